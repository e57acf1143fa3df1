"""The small values of a site's record. All their fields are plain JSON."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import uuid4

from autoscrape.catalogue.sightings import now
from autoscrape.urls.page_key import PageKey


@dataclass
class Session:
    """What is known of the session in which prices are read, and of guests outside it."""

    has_cookies: bool = False
    is_chosen: bool = False  # The user's cookies or start URL may have chosen its prices.
    guests: int = 0  # So many guesses were fetched outside it.
    plain_pages: int = 0  # So many of them were no wall, though they had no items.
    shows_guests: bool = False  # One had items.
    is_needed: bool = False  # The site shows nothing without it, so guesses use it too.


@dataclass
class BrowserEvidence:
    """What rendering has brought, by the reason for which it was tried."""

    gainful: list[str] = field(default_factory=list)
    misses: dict[str, int] = field(default_factory=dict)  # These count the tries since a gain.
    needless: list[str] = field(default_factory=list)  # Pages were whole, though these failed.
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
    listed_cards: int = 0  # Its lists had so many different cards.
    has_priced_cards: bool = False  # Such cards were exported.
    unreached: int = 0  # They count so many more.
    witnesses: int = 0  # So many pages have shown what the site's frame is.
    second_looks: int = 0  # So many pages were asked for again, since their cards disagreed.
    pager: str = ""  # This guessed form has turned a list's page.
    pager_tries: dict[str, int] = field(default_factory=dict)
    skipped: int = 0  # So many known articles, or searches, were rightly without an item.
    search: list[Any] = field(default_factory=list)  # These are the values of its `Search`.
    is_browsing: bool = False  # It cannot be searched, so its lists are gone through.
    has_queued_known: bool = False
    has_tight_cap: bool = False  # The known products then go first.
    is_quick: bool = False  # Its cards may stand for their pages tonight.
    held: int = 0  # So many visits were held back for that.
    confirmed: int = 0  # So many products were exported without a visit.
    cards_mislead: bool = False  # A page's price had changed behind its card.
    cards_hide_stock: bool = False  # So had its stock.
    checks_passed: int = 0  # So many pages proved unchanged, as their 304 had said.
    has_lied: bool = False  # One did not.
    foreign_locales: list[str] = field(default_factory=list)
    fallback_locale: str | None = None  # It is tried where the start page's has no items.
    home: Home = field(default_factory=Home)
    session: Session = field(default_factory=Session)
    browser: BrowserEvidence = field(default_factory=BrowserEvidence)

    @property
    def met(self) -> int:
        """Count the items that the crawl has come across, exported or not."""
        return self.found + self.skipped + self.held

    def dumps(self) -> str:
        return json.dumps(self, default=vars)

    @classmethod
    def loads(cls, text: str) -> SiteState:
        values = json.loads(text)
        parts: dict[str, Any] = {"home": Home, "session": Session, "browser": BrowserEvidence}
        return cls(**values | {name: kind(**values[name]) for name, kind in parts.items()})


class KindScore(NamedTuple):
    """How a kind of URL has done. Each page that brings nothing spends part of a budget."""

    is_fruitful: bool = False
    spent: int = 0


class FirstSeen(NamedTuple):
    """The first product that had some address, name or code."""

    sku: str
    price: str
    language: str
    has_card: bool
    page: str  # It was read there.


class CardLook(NamedTuple):
    """What a listing's card showed."""

    price: str | None
    is_sold_out: bool
    rest: int  # This is a checksum of its name and all its amounts.


class SeenCard(NamedTuple):
    """The first card that led to a page."""

    name: str | None
    price: str | None
    url: str
    marks: list[str]  # These parts of its address told it from its page's other cards.
    picture: str
    looks: list[CardLook]  # Listings, unlike teasers, are expected to agree with the page.
    lists: list[str]  # These lists have a card for it.

    @classmethod
    def load(cls, values: list[Any]) -> SeenCard:
        card = cls._make(values)
        return card._replace(looks=[*map(CardLook._make, card.looks)])

    @property
    def listed_prices(self) -> list[str]:
        return [look.price for look in self.looks if look.price]


class Owner(NamedTuple):
    """The exported product that an address stands for."""

    page: PageKey
    is_own: bool  # It was exported from this address.


class ReadList(NamedTuple):
    url: str
    pages: int  # It has so many, by its count if it was not read to its end.
    is_a_start: bool


class Shortfall(NamedTuple):
    """A list that ended before it had shown all its products."""

    url: str
    missing: int
    counted: int  # If it is zero, only the list's script tells that it has more.
    is_apart: bool  # Its products are mostly on no earlier list.
    is_near_its_end: bool  # Its pager worked, and less than a page is missing.


class Shown(NamedTuple):
    """What a card or the history says that a page will show."""

    name: str | None
    price: str | None


class StoredPage(NamedTuple):
    """What lets a later crawl accept a 304 or a card in place of a page."""

    etag: str
    modified: str
    fingerprint: str
    vary: dict[str, str]  # It has a digest of each header of the request that the page depends on.
    items: list[dict[str, Any]]
    read_at: str
