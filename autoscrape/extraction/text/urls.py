"""URLs from pages, which may be broken or of any scheme."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import SplitResult, parse_qsl, urljoin, urlsplit

_MAX_URL_LENGTH = 4000
_PLAIN_URL = re.compile(r"(https?://[a-z0-9.-]+)?(/[!\"$-\[\]-~]*)")  # no fragment or backslash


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
        url = urljoin(base or "", href)
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return url.partition("#")[0] if valid else None


@lru_cache(maxsize=16)
def _plain_origin(url: str | None) -> str | None:
    plain = _PLAIN_URL.match(url or "")
    return plain[1] if plain else None


def query_of(url: str | None) -> dict[str, str]:
    return dict(parse_qsl(split(url).query))
