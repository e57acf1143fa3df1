"""All that a crawl knows of one site."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from autoscrape.crawling.problems import Cause, Problem, Promise
from autoscrape.crawling.records.database import Database, Statement
from autoscrape.crawling.records.items import StoredItem
from autoscrape.crawling.records.queue import Queue
from autoscrape.crawling.records.state import (
    FirstSeen,
    KindScore,
    Owner,
    ReadList,
    SeenCard,
    Shortfall,
    SiteState,
    StoredPage,
)
from autoscrape.crawling.records.tables import KeySet, Table
from autoscrape.plugin.internals import as_json
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

SCHEMA = ("CREATE TABLE sites (site TEXT PRIMARY KEY, state TEXT)",)
_OUTCOME = (
    "token",
    "began_at",
    "pages",
    "found",
    "largest_count",
    "skipped",
    "has_lied",
    "unreached",
    "listed_cards",
    *("is_quick", "confirmed", "cards_mislead"),
)


class SiteRecord:
    """Changes gather in memory until `commit` stores them all in one transaction."""

    def __init__(self, db: Database, site: Site, state: str | None) -> None:
        self._db, self.site, self._stored_state = db, site, state
        self.state = SiteState.loads(state) if state else SiteState()
        self.queue = Queue(db, site)
        self._new_items: list[Statement] = []

        # These tell which links are worth a request.
        self.pages = Table[PageKey, PageKey](db, site, "pages", PageKey)  # See `reserve`.
        self.carded = KeySet[PageKey](db, site, "carded")  # A card has led to each.
        self.listings = KeySet[PageKey](db, site, "listings")
        self.grids = KeySet[str](db, site, "grids")  # Each is a digest of a listing's cards.
        self.card_looks = Table[str, PageKey](db, site, "card_looks", PageKey)
        self.twins = Table[PageKey, list[str]](db, site, "twins", list)  # See `Cards`.
        self.link_looks = Table[str, PageKey](db, site, "link_looks", PageKey)
        self.marks = Table[str, PageKey](db, site, "marks", PageKey)  # See `SeenCard`.
        self.idle_parameters = KeySet[str](db, site, "idle_parameters")  # See `card_keys`.
        self.url_kinds = Table[str, KindScore](db, site, "url_kinds", KindScore._make)
        self.item_shapes = KeySet[str](db, site, "item_shapes")
        self.list_shapes = KeySet[str](db, site, "list_shapes")
        self.guesses = Table[PageKey, list[Any]](db, site, "guesses", list)  # See `guests`.

        # These tell whether a page shows what it should.
        self.cards = Table[PageKey, SeenCard](db, site, "cards", SeenCard.load)
        self.listed = KeySet[PageKey](db, site, "listed")  # These cards are on listings.
        self.kept = KeySet[str](db, site, "kept")  # These cards have led to a product.
        self.failed = Table[str, int](db, site, "failed", int)  # So many stand-ins were tried.
        self.made_good = KeySet[PageKey](db, site, "made_good")  # A stand-in had their product.
        self.shortfalls = Table[PageKey, Shortfall](db, site, "shortfalls", Shortfall._make)
        self.looks = Table[str, dict[str, str]](db, site, "looks", dict)  # See `Inspection`.
        self.frame = Table[str, int](db, site, "frame", int)  # So many witnesses show each mark.
        self.strays = Table[str, str](db, site, "strays", str)  # Each won against what a card said.
        self.itemless = KeySet[PageKey](db, site, "itemless")  # A card earns each another visit.

        # These tell which products have been exported.
        self.product_pages = KeySet[PageKey](db, site, "product_pages")
        self.product_keys = Table[str, FirstSeen](db, site, "product_keys", FirstSeen._make)
        self.namesakes = KeySet[str](db, site, "namesakes")
        self.opens = Table[str, bool](db, site, "opens", bool)  # See `addresses`.

        # These are the stages of a product on a quick night.
        self.held = Table[PageKey, list[Any]](db, site, "held", list)  # See `QuickNight`.
        self.judged = KeySet[PageKey](db, site, "judged")
        self.confirmed = KeySet[PageKey](db, site, "confirmed")
        self.carried = Table[PageKey, PageKey](db, site, "carried", PageKey)  # It has its product.

        # These let a later night be quick.
        self.owners = Table[PageKey, Owner](db, site, "owners", Owner._make)
        self.lists = Table[PageKey, ReadList](db, site, "lists", ReadList._make)
        self.tried = Table[PageKey, str](db, site, "tried", str)  # A guess has its URL if fetched.

        # With the items, these are the outcome.
        self._problems = Table[str, Problem](db, site, "problems", _problem)
        self.watched = KeySet[PageKey](db, site, "watched")  # Their rows have been answered.
        self.variants = Table[PageKey, list[dict[str, Any]]](db, site, "variants", list)
        self.gone = KeySet[PageKey](db, site, "gone")
        self.moved = Table[PageKey, PageKey](db, site, "moved", PageKey)
        self.articles = Table[PageKey, PageKey](
            db, site, "articles", PageKey
        )  # Each alias has its key.
        self.stored_pages = Table[PageKey, StoredPage](db, site, "stored_pages", StoredPage._make)

    def tables(self) -> list[Table[Any, Any]]:
        return [value for value in vars(self).values() if isinstance(value, Table)]

    def reserve(self, page: PageKey, visit: PageKey) -> bool:
        """Give a page to the first visit that reaches it, and tell whether this is that one."""
        return self.pages.setdefault(page, visit) == visit

    def note(self, problem: Problem) -> None:
        """A URL keeps its first problem, since later ones follow from it."""
        self._problems.setdefault(problem.url, problem)

    def has_problem(self, url: str) -> bool:
        return url in self._problems

    def give_another_chance(self, key: PageKey, url: str) -> None:
        """Forget a visit that gave no item."""
        del self.itemless[key]
        del self.listings[key]
        del self.pages[key]
        del self.gone[key]
        del self._problems[url]

    def problems(self) -> Iterator[Problem]:
        for problem in chain((p for _, p in self._problems.stored()), self.queue.unfetched()):
            if problem.promise != Promise.CARD or PageKey.of(problem.url) not in self.made_good:
                yield problem

    def add_item(self, item: StoredItem, is_in_feed: bool) -> None:
        insertion = "INSERT INTO items VALUES (?, ?, ?, ?)"
        self._new_items.append((insertion, (self.site, *item, is_in_feed)))

    def items(self) -> Iterator[StoredItem]:
        query = "SELECT shape, item FROM items WHERE site = ? ORDER BY rowid"
        return map(StoredItem._make, self._db.rows(query, self.site))

    def commit(self) -> None:
        changes, self._new_items = [*self._new_items, *self.queue.take_changes()], []
        for table in self.tables():
            changes += table.take_changes()
        if (state := self.state.dumps()) != self._stored_state:
            changes.append(("REPLACE INTO sites VALUES (?, ?)", (self.site, state)))
            self._stored_state = state
        if changes:
            self._db.write(*changes)

    def outcome(self) -> str:
        """Return as JSON what another machine needs for its feed, report and history."""
        state = [getattr(self.state, name) for name in _OUTCOME]
        tables = [[*table.stored()] for table in self._outcome_tables()]
        return as_json([state, [*self.items()], [*self.problems()], tables])

    def take_over(self, outcome: str) -> None:
        state, items, problems, tables = json.loads(outcome)
        for name, value in zip(_OUTCOME, state, strict=True):
            setattr(self.state, name, type(getattr(self.state, name))(value))
        for item in items:
            self.add_item(StoredItem._make(item), is_in_feed=False)
        for problem in problems:
            self.note(_problem(problem))
        for table, pairs in zip(self._outcome_tables(), tables, strict=True):
            for key, value in pairs:
                table[key] = value
        self.commit()

    def _outcome_tables(self) -> list[Table[Any, Any]]:
        return [
            *(self.watched, self.variants, self.carded, self.gone, self.moved, self.articles),
            *(self.stored_pages, self.cards, self.twins, self.owners, self.carried),
            *(self.lists, self.tried),
        ]


def _problem(values: list[Any]) -> Problem:
    url, cause, promise = values
    return Problem(url, Cause(cause), promise and Promise(promise))
