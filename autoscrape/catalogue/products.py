"""A site's products as the history holds them."""

from __future__ import annotations

import sqlite3
from dataclasses import dataclass
from decimal import Decimal

from autoscrape.catalogue.sightings import Sighting, parent_of
from autoscrape.urls.page_key import PageKey

_KEPT_IF_UNREAD = ("name", "sku", "gtin", "brand", "mpn", "condition", "availability")
_OTHER_CONFIDENCE = 0.2  # A smaller difference is no reason for another observation.


@dataclass(eq=False)
class Known:
    """A row of `products`."""

    site: str
    key: str
    first_seen: str
    id: int | None = None
    url: str = ""
    page_url: str = ""
    variant: str | None = None
    name: str | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    mpn: str | None = None
    condition: str | None = None
    price: str | None = None
    regular_price: str | None = None
    currency: str | None = None
    availability: str | None = None
    confidence: float | None = None
    tax_included: bool | None = None
    origin: str = ""
    last_run: int = 0
    last_seen: str = ""
    gone: bool = False
    checked_at: str | None = None  # The newest evidence, of presence or of absence, is so old.
    missing_since: str | None = None  # It stays set on a product that has gone with a doubt.
    stock_seen: str | None = None  # Its availability was last seen then.
    watched_at: str | None = None  # A watch list had it then.
    setup: str | None = None  # Its price was read in this way.
    is_untold: bool = False  # A run of part of the site met it, and could not tell if it was new.

    @property
    def pages(self) -> tuple[PageKey, PageKey]:
        """Return the keys under which a crawl may speak of its page."""
        return PageKey(parent_of(self.key)), PageKey.of(self.page_url)

    def take(self, seen: Sighting, setup: str) -> None:
        for name in _KEPT_IF_UNREAD:
            setattr(self, name, getattr(seen, name) or getattr(self, name))
        if seen.price or not self.price:
            self.price, self.regular_price = seen.price, seen.regular_price
            self.currency = seen.currency or self.currency
            self.tax_included = seen.tax_included
            self.confidence, self.setup = seen.confidence, setup
        self.url, self.page_url, self.variant = seen.url, seen.page_url, seen.variant
        self.last_seen = self.checked_at = seen.at
        if seen.availability or not seen.is_carried:
            self.stock_seen = seen.at
        self.gone, self.missing_since = False, None

    def save(self, db: sqlite3.Connection) -> None:
        values = vars(self)
        insertion = f"REPLACE INTO products ({', '.join(values)}) VALUES (:{', :'.join(values)})"
        self.id = db.execute(insertion, values).lastrowid

    def observe(self, db: sqlite3.Connection, seen: Sighting) -> None:
        """Add an observation, unless the last one says the same."""
        query = "SELECT * FROM observations WHERE product = ? ORDER BY id DESC LIMIT 1"
        last = db.execute(query, [self.id]).fetchone()
        if last and seen.is_carried and not seen.availability:
            seen = seen._replace(availability=last["availability"])
        if not (last and _says_the_same(last, seen)):
            offer = seen.price, seen.regular_price, seen.currency, seen.availability
            db.execute(
                "INSERT INTO observations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (self.id, self.last_run, seen.at, *offer, seen.confidence),
            )

    def last_price_in(self, db: sqlite3.Connection, currency: str | None) -> str | None:
        if not (currency and self.currency) or currency == self.currency:
            return self.price
        query = "SELECT price FROM observations WHERE product = ? AND currency = ? ORDER BY id DESC"
        last = db.execute(query, (self.id, currency)).fetchone()
        return last[0] if last else None


def products_of(db: sqlite3.Connection, site: str) -> dict[str, Known]:
    rows = db.execute("SELECT * FROM products WHERE site = ?", [site])
    return {row["key"]: Known(**row) for row in rows}


def _says_the_same(last: sqlite3.Row, seen: Sighting) -> bool:
    return (
        Decimal(last["price"] or 0) == Decimal(seen.price or 0)
        and Decimal(last["regular_price"] or 0) == Decimal(seen.regular_price or 0)
        and (last["currency"], last["availability"]) == (seen.currency, seen.availability)
        and abs((last["confidence"] or 0) - (seen.confidence or 0)) < _OTHER_CONFIDENCE
    )
