"""One site's quick night.

The visits to known products are held back while the lists are read. Then those pages are fetched
that no card confirms, and those unread for longest. If these bear the cards out, the other
products are exported as they were stored.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any

from scrapy.settings import BaseSettings

from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import days_ago, now
from autoscrape.crawling.links import kinds
from autoscrape.crawling.links.cards import names_a_known_product
from autoscrape.crawling.nights import known_links
from autoscrape.crawling.nights.known_cards import SOLD_OUT, KnownCards
from autoscrape.crawling.nights.stored_pages import MOST_DAYS
from autoscrape.crawling.plan import Plan, SitePlan
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import CardLook, Owner, StoredPage
from autoscrape.crawling.strategies import CATEGORY, SITE
from autoscrape.crawling.visit import GUESSES, Kind, Lead, Place, Visit
from autoscrape.errors import AutoscrapeError
from autoscrape.urls.page_key import PageKey

Held = tuple[str, Visit]

_NIGHTS = 14
_TO_PRODUCTS = (*GUESSES, Kind.TARGET, Kind.STAND_IN)
_RUNS = "FROM site_runs WHERE site = ? AND origin = ? AND products ORDER BY serial DESC"


def quick_nights(settings: BaseSettings, plan: Plan, reads_shops: bool) -> int:
    """Return within how many nights each page is read, or 0 for an ordinary night."""
    if not settings.getbool("AUTOSCRAPE_QUICK"):
        return 0
    if not settings.get("AUTOSCRAPE_HISTORY"):
        raise AutoscrapeError("a quick night needs a history: add --history prices.sqlite")
    if not reads_shops or plan.strategy not in (SITE, CATEGORY):
        raise AutoscrapeError("a quick night is for products, with strategy=site or category")
    nights = str(settings.get("AUTOSCRAPE_QUICK_NIGHTS", _NIGHTS)).strip()
    if not (nights.isdecimal() and 0 < int(nights) <= MOST_DAYS):
        raise AutoscrapeError(f"AUTOSCRAPE_QUICK_NIGHTS must be 1 to {MOST_DAYS}, not {nights!r}")
    return int(nights)


class QuickNight:
    """An ordinary night has one too, which only checks the cards."""

    def __init__(
        self, history: History, plan: SitePlan, record: SiteRecord, cards: KnownCards, nights: int
    ) -> None:
        """Each page is read within so many `nights`."""
        self._history, self._plan, self._record, self._nights = history, plan, record, nights
        self.cards = cards

    def begin(self, start: Visit) -> Iterator[Lead]:
        """Make the night quick unless the cards misled last time, and yield the lists to read."""
        record, plan = self._record, self._plan
        last = self._history.row(f"SELECT cards_mislead {_RUNS} LIMIT 1", plan.site, plan.origin)
        if record.state.is_quick or not last or last[0] or plan.strategy.exports_cards:
            return
        record.state.is_quick = True
        if plan.strategy.covers_site:
            turns = self._nights, self._due_since
            for url in known_links.tonights_links(self._history, plan.site, *turns):
                record.tried[PageKey.of(url)] = url
                yield Lead(url, start._replace(place=Place.MENU), Kind.LINK)

    def holds_back(self, url: str, visit: Visit) -> bool:
        record = self._record
        if not record.state.is_quick or visit.kind not in (*_TO_PRODUCTS, Kind.FOREIGN):
            return False
        pairing = self.cards.of_address(visit.key)
        if not pairing and self._is_needless_guess(visit):
            return True
        if not (pairing or self._may_be_another_address(url, visit)):
            return False
        if pairing and pairing.is_own:
            if self.cards.has_changed(pairing):
                return False
            record.item_shapes.add(kinds.shape_of(pairing.page.url))
        record.pages[visit.key] = visit.key
        record.held[visit.key] = [pairing and pairing.page, url, visit._asdict()]
        record.state.held += 1
        return True

    def _may_be_another_address(self, url: str, visit: Visit) -> bool:
        """Such a visit must follow its product, which would otherwise change its address."""
        is_a_guess = visit.kind in GUESSES and visit.key not in self._record.carded
        is_an_alias = is_a_guess and names_a_known_product(self._record, url)
        return visit.kind == Kind.STAND_IN or (is_an_alias and visit.key not in self._record.tried)

    def _is_needless_guess(self, visit: Visit) -> bool:
        record = self._record
        is_a_guess = visit.kind in (*GUESSES, Kind.FOREIGN) and self._plan.strategy.covers_site
        is_chosen = not is_a_guess or visit.key in record.tried
        return not is_chosen and known_links.is_known(self._history, record.site, visit.key)

    def pages_to_read(self) -> Iterator[Held]:
        """Sort the held products into those that cards confirm, and those to visit."""
        record, confirmed = self._record, list[tuple[str, PageKey]]()
        pages = {PageKey(page) for _, (page, *_) in record.held.stored() if page}
        for page in sorted(page for page in pages if record.judged.add(page)):
            pairings = self.cards.of_page(page)
            if pairings and page not in record.stored_pages:
                has_failed = any(pairing.key in record.failed for pairing in pairings)
                if self.cards.confirming(pairings) and not has_failed:
                    confirmed.append((pairings[0].read_at, page))
                else:
                    yield from self._release_own(page)
        confirmed.sort()
        due = sum(read_at <= self._due_since for read_at, _ in confirmed)
        share = max(math.ceil(len(confirmed) / self._nights), due)
        for _, page in confirmed[:share]:
            yield from self._release_own(page)
        for _, page in confirmed[share:]:
            record.confirmed.add(page)

    @cached_property
    def _due_since(self) -> str:
        """A night is a day or a run, whichever passes sooner."""
        plan, query = self._plan, f"SELECT at {_RUNS} LIMIT 1 OFFSET ?"
        run = self._history.row(query, plan.site, plan.origin, self._nights - 1)
        return max(days_ago(self._nights), run[0] if run else "")

    def _release_own(self, page: PageKey) -> Iterator[Held]:
        """A product without a card at its own address is visited as one that the history knows."""
        own = (pairing.key for pairing in self.cards.of_page(page) if pairing.is_own)
        if key := next(filter(self._record.held.__contains__, own), None):
            yield self._release(key)

    def _release(self, key: PageKey) -> Held:
        _, url, values = self._record.held.get(key) or []
        del self._record.held[key]
        del self._record.pages[key]
        return url, Visit.from_values(values)

    def check(self, page: PageKey, fresh: StoredPage) -> None:
        """Note whether a page that was just read has changed behind its cards."""
        pairings, state = self.cards.of_page(page), self._record.state
        if self.cards.confirming(pairings):
            old, new = pairings[0], fresh.items[0]
            state.cards_mislead |= Decimal(old.price or 0) != Decimal(new["price"] or 0)
            state.cards_hide_stock |= old.availability != new["availability"]

    def pages_of_misleading_cards(self) -> Iterator[Held]:
        for page in self.take_confirmed() if self._record.state.cards_mislead else ():
            yield from self._release_own(page)

    def take_confirmed(self) -> list[PageKey]:
        pages = [PageKey(page) for page, _ in self._record.confirmed.stored()]
        for page in pages:
            del self._record.confirmed[page]
        return pages

    def rows(self, page: PageKey, stored: StoredPage) -> list[dict[str, Any]]:
        """Return a confirmed product and its variants. Only the product's price is tonight's."""
        if not (looks := self.cards.confirming(self.cards.of_page(page))):
            return []
        dated = {"page_read_at": stored.read_at, "site": str(self._record.site)}
        product, *variants = (row | dated | {"scraped_at": stored.read_at} for row in stored.items)
        stock = self._stock(looks, product["availability"])
        return [product | {"scraped_at": now(), "availability": stock}, *variants]

    def _stock(self, looks: list[CardLook], last_read: str | None) -> str | None:
        if any(look.is_sold_out for look in looks):
            return SOLD_OUT
        is_telling = self._cards_show_stock and not self._record.state.cards_hide_stock
        return last_read if is_telling and last_read == "InStock" else None

    @cached_property
    def _cards_show_stock(self) -> bool:
        return self.cards.show_stock()

    def remaining_visits(self) -> Iterator[Held]:
        """Yield the visits to further addresses, unless these still stand for their products."""
        record = self._record
        for key, (page, *_) in [*record.held.stored()]:
            pairing = self.cards.of_address(key)
            is_exported = page in record.carried or page in record.stored_pages
            if pairing and is_exported and not self.cards.has_changed(pairing):
                record.owners[key] = Owner(pairing.page, pairing.is_own)
                record.kept.add(key)
                del record.held[key]
            else:
                yield self._release(key)
