"""Which URLs are the same page."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote, unquote

from autoscrape.extraction.text import urls
from autoscrape.extraction.text.vocabulary import any_of

_TRACKING = re.compile(any_of("urls", "tracking parameters") + "=", re.I)
_REFERRAL = re.compile(any_of("urls", "referral parameters"), re.I)
_SESSION_IN_PATH = re.compile(rf";{any_of('urls', 'sessions in paths')}=[^/?]*", re.I)
_ESCAPES = re.compile(r"(?:%[0-9a-fA-F]{2})+")
# Unescaped, these would mean something else; and so would bytes that are not UTF-8.
_MEANINGFUL_IN_PATH = re.compile("[/?#%\udc80-\udcff]")
_MEANINGFUL_IN_QUERY = re.compile("[&+#%\udc80-\udcff]")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def host_of(url: str) -> str:
    """With its port unless that is the default, and without `www`."""
    parts = urls.split(url)
    host = parts.netloc.rpartition("@")[2].lower()
    host = host.removesuffix(_DEFAULT_PORTS.get(parts.scheme, "")).rstrip(".")
    if not host.isascii():
        with suppress(UnicodeError):
            host = urls.split(urls.escaped(f"http://{host}")).netloc
    return host.removeprefix("www.")


def without_parameters(url: str, is_dropped: Callable[[str, str], object]) -> str:
    """The URL otherwise as it was written."""
    address, _, query = url.partition("#")[0].partition("?")
    kept = [
        p for p in query.split("&") if p and not is_dropped(*map(unquote, p.partition("=")[::2]))
    ]
    return address + ("?" + "&".join(kept) if kept else "")


def without_tracking(url: str) -> str:
    """Without campaign tags and session ids."""
    plain = without_parameters(url, lambda name, value: _TRACKING.match(f"{name}={value}"))
    return _SESSION_IN_PATH.sub("", plain)


def is_referral(parameter: str) -> bool:
    """Whether it usually says where a click came from. On some sites it names the product."""
    return bool(_REFERRAL.fullmatch(parameter))


def url_identity(url: str) -> str:
    """What the URLs of one page share, whatever their scheme, `www`, tags and order of query."""
    parts = urls.split(without_tracking(url))
    path = _unescaped(parts.path, _MEANINGFUL_IN_PATH).rstrip("/")
    query = _unescaped(parts.query, _MEANINGFUL_IN_QUERY)
    return f"{host_of(url)}{path}?{'&'.join(sorted(set(query.split('&'))))}"


def _unescaped(text: str, meaningful: re.Pattern[str]) -> str:
    def unescape(escapes: re.Match[str]) -> str:
        plain = unquote(escapes[0], errors="surrogateescape")
        return meaningful.sub(lambda c: quote(c[0], safe="", errors="surrogateescape"), plain)

    return _ESCAPES.sub(unescape, text)
