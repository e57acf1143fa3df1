"""URLs from pages, which may be broken or of any scheme."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, unquote, urljoin, urlsplit

from w3lib.url import safe_url_string

_MAX_URL_LENGTH = 4000
_PLAIN_URL = re.compile(r"(https?://[a-z0-9.-]+)?(/[!\"$-\[\]-~]*)")  # no fragment or backslash
_HOST = re.compile(r"[\w:-]{1,63}(?:\.[\w-]{1,63})*\.?")
_ESCAPED = re.compile(r"\s*(?:https?(?:%3A|:))?%2F", re.I)


def split(url: str | None) -> SplitResult:
    try:
        return urlsplit(url or "")
    except ValueError:
        return urlsplit("")


def absolute(base: str | None, href: str) -> str | None:
    """An http or https URL without its fragment, or None."""
    href = href.strip()
    if not href or href[0] == "#" or len(href) > _MAX_URL_LENGTH:
        return None
    if href.startswith("//") and _plain_origin(base):
        href = f"{base}".partition("/")[0] + href
    if plain := _PLAIN_URL.fullmatch(href):  # most links; urljoin is slow
        origin, path = plain[1] or _plain_origin(base), plain[2]
        if origin and "/." not in path and "//" not in path:
            return origin + path
    try:
        path, mark, query = href.partition("?")
        url = urljoin(base or "", path.replace("\\", "/") + mark + query)
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.port != 0
        valid = valid and bool(_HOST.fullmatch(parts.hostname or ""))
    except ValueError:
        return None
    return url.partition("#")[0] if valid else None


@lru_cache(maxsize=16)
def _plain_origin(url: str | None) -> str | None:
    plain = _PLAIN_URL.match(url or "")
    return plain[1] if plain else None


def unescaped(href: str) -> str:
    """Undo the escaping for a query or a script that templates give a whole URL by mistake."""
    return unquote(href) if _ESCAPED.match(href) else href.replace("\\/", "/")


def escaped(url: str, encoding: str = "utf-8") -> str:
    """As a browser sends it from a page in this encoding, which only the query follows."""
    return safe_url_string(url, encoding)


def query_of(url: str | None) -> dict[str, str]:
    query = split(url).query
    return dict(parse_qsl(query, errors="backslashreplace")) if query else {}
