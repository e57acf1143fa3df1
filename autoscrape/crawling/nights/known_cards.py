"""The cards that led to each stored page, and whether tonight's still confirm it."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from autoscrape.catalogue.history import History
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import CardLook, SeenCard
from autoscrape.urls.page_key import PageKey

SOLD_OUT = "OutOfStock"
_PAIRINGS = """
SELECT c.key, c.page, c.is_own, c.looks, c.read_at = p.read_at, p.read_at, p.price, p.availability
FROM cards c {} JOIN pages p ON p.key = c.page WHERE c.site = ? AND p.fingerprint = ? AND {} = ?"""
_OF_ADDRESS = _PAIRINGS.format("", "c.key")
# Left to itself, SQLite reads all of the site's cards for each page.
_OF_PAGE = _PAIRINGS.format("INDEXED BY cards_of_page", "c.page")
_SHOWS_STOCK = f"""
SELECT min(is_sold_out) FROM cards c JOIN pages p ON p.key = c.page AND p.read_at = c.read_at
WHERE c.site = ? AND p.availability = '{SOLD_OUT}' AND looks != '[]'"""
_WRITING = """
INSERT OR {} INTO cards SELECT ?, ?, key, ?, ?, ?, read_at FROM pages WHERE key = ?"""


class Pairing(NamedTuple):
    """An address that has led to a stored page."""

    key: PageKey
    page: PageKey
    is_own: bool  # The product was exported from this address.
    looks: list[CardLook]
    is_current: bool  # Its card had these looks on the night when the page was last read.
    read_at: str
    price: str | None  # This and the availability are the page's.
    availability: str | None

    def agrees_with(self, look: CardLook) -> bool:
        """A card without a price neither contradicts the page's nor shows it."""
        is_as_dear = self.is_shown_by(look) or not look.price
        return is_as_dear and (self.availability == SOLD_OUT or not look.is_sold_out)

    def is_shown_by(self, look: CardLook) -> bool:
        return Decimal(look.price or 0) == Decimal(self.price or 0)


class KnownCards:
    def __init__(self, history: History, record: SiteRecord, fingerprint: str) -> None:
        """Pages that were stored with another `fingerprint` count as unknown."""
        self._history, self._record, self._fingerprint = history, record, fingerprint

    def of_address(self, key: PageKey) -> Pairing | None:
        return next(self._pairings(_OF_ADDRESS, key), None)

    def of_page(self, page: PageKey) -> list[Pairing]:
        return [*self._pairings(_OF_PAGE, page)]

    def _pairings(self, query: str, value: PageKey) -> Iterator[Pairing]:
        rows = self._history.rows(query, self._record.site, self._fingerprint, value)
        for key, page, is_own, looks, *rest in rows:
            looks = [*map(CardLook._make, json.loads(looks))]
            yield Pairing(PageKey(key), PageKey(page), is_own, looks, *rest)

    def has_changed(self, pairing: Pairing) -> bool:
        """Tell whether tonight's card at this address differs from the stored one."""
        card = self._record.cards.get(pairing.key)
        return bool(card and _differs(card, pairing))

    def confirming(self, pairings: list[Pairing]) -> list[CardLook]:
        """Return tonight's looks of a page's cards, if each is as it was and agrees with it."""
        looks, is_witnessed = list[CardLook](), False
        for pairing in pairings:
            if card := self._record.cards.get(pairing.key):
                agrees = all(map(pairing.agrees_with, _looks_or_teaser(card)))
                if not agrees or _differs(card, pairing):
                    return []
                looks += card.looks
                shows_price = any(map(pairing.is_shown_by, card.looks))
                is_witnessed |= shows_price and _can_compare(card, pairing)
        return looks if is_witnessed else []

    def show_stock(self) -> bool:
        """Tell whether some products were sold out, and the cards of all of them said so."""
        return bool(self._history.rows(_SHOWS_STOCK, self._record.site)[0][0])


def _can_compare(card: SeenCard, pairing: Pairing) -> bool:
    return bool(pairing.is_current and pairing.looks and card.looks)


def _differs(card: SeenCard, pairing: Pairing) -> bool:
    if _can_compare(card, pairing):
        return any(look not in pairing.looks for look in card.looks)
    return not all(map(pairing.agrees_with, _looks_or_teaser(card)))


def _looks_or_teaser(card: SeenCard) -> list[CardLook]:
    """A recommendation confirms nothing, but its price may show a change first."""
    return card.looks or [CardLook(card.price, False, 0)] * bool(card.price)


def owner_of(record: SiteRecord, key: PageKey) -> PageKey | None:
    """Return the page of the product that was exported for this address."""
    twin = record.twins.get(key)
    owner = record.owners.get(key) or (twin and record.owners.get(PageKey(twin[0])))
    return owner.page if owner else None


def write_cards(db: sqlite3.Connection, record: SiteRecord) -> None:
    """Call it once tonight's pages are stored. A page that was not read keeps its cards."""
    for key, card in record.cards.stored():
        if page := owner_of(record, key):
            owner, is_sold_out = record.owners.get(key), all(k.is_sold_out for k in card.looks)
            values = bool(owner and owner.is_own), json.dumps(card.looks), is_sold_out
            statement = _WRITING.format("REPLACE" if page in record.stored_pages else "IGNORE")
            db.execute(statement, (record.site, key, *values, page))
    orphans = "DELETE FROM cards WHERE site = ? AND page NOT IN (SELECT key FROM pages)"
    db.execute(orphans, [record.site])
