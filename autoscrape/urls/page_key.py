"""Which URLs are one page."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import quote, unquote

from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import (
    is_identifying,
    is_routing,
    without_page_number,
    without_referrals,
)
from autoscrape.extraction.text.url_parameters import without_parameters, without_tracking
from autoscrape.urls.routes import as_query
from autoscrape.urls.site import Site

_REMEMBERED = 4000
_ESCAPES = re.compile(r"(?:%[0-9a-fA-F]{2})+")
# Unescaped, these would mean something else; and so would bytes that are not UTF-8.
_MEANINGFUL_IN_PATH = re.compile("[/?#%\udc80-\udcff]")
_MEANINGFUL_IN_QUERY = re.compile("[&+#%\udc80-\udcff]")


class PageKey(str):
    """What the URLs of one page share, whatever their scheme, `www`, tags and order of query.

    It reads `host/path?query`. Jobs and histories store it in that form.
    """

    __slots__ = ()

    @classmethod
    @lru_cache(maxsize=_REMEMBERED)
    def of(cls, url: str | None) -> PageKey:
        url = without_tracking(as_query(url or ""))
        parts = urls.split(url)
        path = _unescaped(parts.path, _MEANINGFUL_IN_PATH).rstrip("/")
        query = _unescaped(parts.query, _MEANINGFUL_IN_QUERY)
        return cls(f"{Site.of(url)}{path}?{'&'.join(sorted(set(query.split('&'))))}")

    @classmethod
    @lru_cache(maxsize=_REMEMBERED)
    def of_product(cls, url: str | None) -> PageKey:
        """Also drop the parameters that say where a click came from."""
        return cls.of(without_referrals(as_query(url or "")))

    @classmethod
    def of_list(cls, url: str | None) -> PageKey:
        """Also drop the page number, so that all pages of one list share the key."""
        return cls.of(without_page_number(url or ""))

    @classmethod
    def of_ids(cls, url: str | None) -> PageKey:
        """Keep only the parameters that usually name a product, a category or a kind of page."""
        return cls.of(without_parameters(url or "", _names_nothing))

    @property
    def url(self) -> str:
        """The page's URL without a scheme."""
        return f"//{self}"

    @property
    def address(self) -> str:
        """The host and the path."""
        return self.partition("?")[0]

    @property
    def query(self) -> str:
        return self.partition("?")[2]


def _names_nothing(name: str, value: str) -> bool:
    return not (is_identifying(name) or is_routing(name, value))


def _unescaped(text: str, meaningful: re.Pattern[str]) -> str:
    def unescape(escapes: re.Match[str]) -> str:
        plain = unquote(escapes[0], errors="surrogateescape")
        return meaningful.sub(lambda c: quote(c[0], safe="", errors="surrogateescape"), plain)

    return _ESCAPES.sub(unescape, text)
