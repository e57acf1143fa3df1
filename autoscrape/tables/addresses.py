"""Web addresses as people type them."""

from __future__ import annotations

import ipaddress
import re
from typing import NamedTuple

from w3lib.url import safe_url_string

from autoscrape.extraction.text import urls
from autoscrape.tables.delimited import without_remark
from autoscrape.tables.sheet import Cell
from autoscrape.urls.routes import is_route

_HOST = re.compile(r"(?:[a-z0-9_](?:[a-z0-9_-]*[a-z0-9])?\.)+(?:[a-z]{2,}|xn--[a-z0-9-]+)\.?")
_MAY_BE_A_HOST = re.compile(r"\w[.。]\w|localhost|\[", re.I)
_INVISIBLE = "\ufeff\u200b \xa0\u3000\t'\"<>"
_LONGEST = 8192
# A password may hold any sign. A port's digits are none.
_LOGIN = re.compile(
    r"(?<=://)(?:[^\s/:@]{0,200}:(?!\d+(?:[/?#]|$))\S{0,200}?|[^\s/?#@]{1,200})@(?![^\s/@]{0,200}@)"
    r"|^(?!mailto:)[\w.-]{1,200}:(?!//|\d+/)\S{1,200}@(?=[\w-]+\.)"
)
_BETWEEN_ADDRESSES = re.compile(r"\s*\n\s*|[,;|\s]+(?=https?://|www\.)(?<![=/])", re.I)


class Start(NamedTuple):
    url: str
    guessed_scheme: bool


def without_login(text: str) -> str:
    """Drop the name and password from each URL in the text."""
    return _LOGIN.sub("", text) if "@" in text else text


def address(text: str) -> Start | None:
    text = without_login(text.strip(_INVISIBLE)) if len(text) <= _LONGEST else ""
    guessed = "://" not in text
    if not _MAY_BE_A_HOST.search(text) or len(text.split()) > 1:
        return None
    if guessed and "@" in text.partition("/")[0]:
        return None
    typed = "https://" + text.removeprefix("//") if guessed else text
    try:
        url = safe_url_string(typed)
    except ValueError:
        return None
    parts = urls.split(urls.absolute(None, url))
    # An IP address must be typed whole, since a browser would read `55.5` as 55.0.0.5.
    is_ip = is_local(urls.split(typed).hostname or "")
    if not (parts.hostname and (is_ip or _HOST.fullmatch(parts.hostname))):
        return None
    route = urls.split(url).fragment
    plain = parts._replace(netloc=parts.netloc.rpartition("@")[2], path=parts.path or "/").geturl()
    return Start(f"{plain}#{route}" if is_route(route) else plain, guessed)


def is_local(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return host == "localhost"


def addresses_in(cell: Cell) -> dict[str, Start]:
    """Return a cell's addresses by their text. What it shows counts where it has no link."""
    if cell.number is not None and not cell.link:
        return {}
    for text in filter(None, (cell.link, without_remark(cell.text[:_LONGEST]))):
        parts = {*_BETWEEN_ADDRESSES.split(text)} - {""}
        found = {part: start for part in sorted(parts, key=text.find) if (start := address(part))}
        if found and len(found) == len(parts):
            return found
    return {}
