"""The small values of a site's record. All their fields are plain JSON."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import uuid4

from autoscrape.catalogue.sightings import now


@dataclass
class TokenEvidence:
    """What is known of the parts of a site's URLs that change on every visit."""

    pages: int = 0  # So many pages have been compared.
    parameters: list[str] = field(default_factory=list)
    steps: list[list[int]] = field(default_factory=list)  # Each is a place and a length.
    earlier: dict[str, str] = field(default_factory=dict)  # A link's digest gives a part's value.


@dataclass
class BrowserEvidence:
    """What rendering has brought, by the reason for which it was tried."""

    gainful: list[str] = field(default_factory=list)
    misses: dict[str, int] = field(default_factory=dict)  # These count the tries since a gain.
    longest_list: int = 0
    has_failed: bool = False


@dataclass
class Home:
    """What the start pages say about the shop."""

    hosts: list[str] = field(default_factory=list)
    stated_name: str = ""
    title_parts: list[str] = field(default_factory=list)


@dataclass
class SiteState:
    token: str = field(default_factory=lambda: uuid4().hex)  # It names this crawl of the site.
    began_at: str = field(default_factory=now)
    requested: int = 0  # It counts towards `max_pages`.
    pages: int = 0  # So many were read.
    found: int = 0  # It counts products and articles, but no variants, towards `max_items`.
    largest_count: int = 0  # One of the site's lists says that it has so many products.
    skipped: int = 0  # So many links led to articles that an earlier crawl exported.
    has_queued_known: bool = False
    has_tight_cap: bool = False  # The known products then go first.
    checks_passed: int = 0  # So many pages proved unchanged, as their 304 had said.
    has_lied: bool = False  # One did not.
    foreign_locales: list[str] = field(default_factory=list)
    fallback_locale: str | None = None  # It is tried where the start page's has no items.
    home: Home = field(default_factory=Home)
    tokens: TokenEvidence = field(default_factory=TokenEvidence)
    browser: BrowserEvidence = field(default_factory=BrowserEvidence)

    def dumps(self) -> str:
        return json.dumps(self, default=vars)

    @classmethod
    def loads(cls, text: str) -> SiteState:
        values = json.loads(text)
        parts: dict[str, Any] = {"home": Home, "tokens": TokenEvidence, "browser": BrowserEvidence}
        return cls(**values | {name: kind(**values[name]) for name, kind in parts.items()})


class KindScore(NamedTuple):
    """How a kind of URL has done. Each page that brings nothing spends part of a budget."""

    is_fruitful: bool = False
    spent_by_links: int = 0
    spent_by_sitemaps: int = 0


class FirstSeen(NamedTuple):
    """The first product that had some name and price, or some SKU."""

    url: str
    sku: str
    language: str
    is_card: bool


class Shown(NamedTuple):
    """What a card or the history says that a page will show."""

    name: str | None
    price: str | None


class StoredPage(NamedTuple):
    """What lets a later crawl accept a 304 for a page."""

    etag: str
    modified: str
    fingerprint: str
    vary: dict[str, str]  # It has a digest of each header of the request that the page depends on.
    items: list[dict[str, Any]]
