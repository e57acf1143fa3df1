"""The list of sites, as people type or save it."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from w3lib.url import safe_url_string

from autoscrape._sheets import Rows, read_text, split_rows, without_remark
from autoscrape.crawling.browser.routes import as_query, is_route
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.extraction.text.vocabulary import any_of

_MAX_SIZE = 10_000_000
_HOST = re.compile(r"(?:[a-z0-9_](?:[a-z0-9_-]*[a-z0-9])?\.)+(?:[a-z]{2,}|xn--[a-z0-9-]+)\.?")
_MAY_BE_A_HOST = re.compile(r"\w[.。]\w|localhost|\[", re.I)
_LIST_FILE = re.compile(r"[^:]*\.(?:txt|csv|tsv|list|xlsx?)|[./~].*", re.I)
_URL_HEADING = re.compile(rf"\b{any_of('sheets', 'address headings')}\b", re.I)
_OTHER_HEADING = re.compile(rf"{any_of('sheets', 'other headings')}s?(?:[ _]\w+)?", re.I)
_INVISIBLE = "\ufeff\u200b \xa0\u3000\t'\"<>"


class Start(NamedTuple):
    url: str
    guessed_scheme: bool


class ShopList(NamedTuple):
    starts: list[Start]
    problems: list[str]  # one for each bad line


def read_shops(sources: Iterable[str]) -> ShopList:
    """Each source is a URL, a file, or several of them with commas between."""
    starts: dict[str, Start] = {}
    problems: list[str] = []
    for source in _separate(sources):
        entries = (
            _read_file(Path(source).expanduser()) if _is_file(source) else [("argument", source)]
        )
        for place, text in entries:
            if start := _address(text):
                starts.setdefault(url_identity(as_query(start.url)), start)
            else:
                problems.append(f"{place}: {text[:80]!r} is not an http or https address")
    return ShopList(list(starts.values()), problems)


def _separate(sources: Iterable[str]) -> Iterator[str]:
    for source in map(str.strip, sources):
        if _exists(source):
            yield source
        else:  # a comma inside a URL's path is no separator
            several = r"[,\s]+(?=https?://)|\s+" if "://" in source else r"\s*,\s*"
            yield from filter(None, (part.rstrip(",") for part in re.split(several, source)))


def _exists(source: str) -> bool:
    return len(source) < 250 and Path(source).expanduser().is_file()


def _is_file(source: str) -> bool:
    return _exists(source) or bool(_LIST_FILE.fullmatch(source))


def _address(text: str) -> Start | None:
    text = text.strip(_INVISIBLE)
    guessed = "://" not in text
    if not _MAY_BE_A_HOST.search(text) or len(text.split()) > 1 or (guessed and "@" in text):
        return None
    try:
        url = safe_url_string("https://" + text.removeprefix("//") if guessed else text)
    except ValueError:
        return None
    parts = urls.split(urls.absolute(None, url))
    host = parts.hostname or ""
    if _is_local(host):
        url = url.replace("https", "http", 1) if guessed else url
    elif not _HOST.fullmatch(host):
        return None
    route = urls.split(url).fragment
    plain = parts._replace(netloc=parts.netloc.rpartition("@")[2], path=parts.path or "/").geturl()
    return Start(f"{plain}#{route}" if is_route(route) else plain, guessed)


def _is_local(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return host == "localhost"


def _read_file(path: Path) -> list[tuple[str, str]]:
    """Each entry's place and text."""
    lines = read_text(path, "the list", _MAX_SIZE).splitlines()
    rows = split_rows(path, "\n".join(line if without_remark(line) else "" for line in lines))
    cleaned = {number: [*map(without_remark, cells)] for number, cells in rows.items()}
    entries = _entries({number: cells for number, cells in cleaned.items() if any(cells)})
    return [(f"{path}, line {number}", entry) for number, entry in entries]


def _entries(rows: Rows) -> Iterator[tuple[int, str]]:
    """The addresses' column, without the header and any title above it."""
    found = {
        number: [i for i, cell in enumerate(cells) if _address(cell)]
        for number, cells in rows.items()
    }
    first = next((number for number, columns in found.items() if columns), 0)
    headers = [n for n, cells in rows.items() if n < first and _is_header(cells)]
    headings = [cell.replace("_", " ") for cell in rows[headers[-1]]] if headers else []
    named = [column for column, heading in enumerate(headings) if _URL_HEADING.search(heading)]
    counted = [column for columns in found.values() for column in columns]
    column = named[0] if named else max(sorted(set(counted)), key=counted.count, default=0)
    for number, cells in rows.items():
        if headers and number <= headers[-1]:
            continue
        if not headers and len(found[number]) > 1:  # several sites on one line
            yield from ((number, cells[i]) for i in found[number])
        elif found[number] and column not in found[number] and not named:
            yield number, cells[found[number][0]]
        else:
            yield number, "".join(cells[column : column + 1]) or ", ".join(cells)


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 or bool(
        _URL_HEADING.search(cells[0].replace("_", " ")) or _OTHER_HEADING.fullmatch(cells[0])
    )
