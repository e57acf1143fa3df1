"""Comparing what a run saw on a site with what was known, once the run is through with it."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from autoscrape.catalogue.identifiers import Identifiers
from autoscrape.catalogue.sightings import VARIANT_MARK, SiteRun, now
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

_LEAST_JUMP, _LEAST_JUMPED = Decimal("0.05"), 5  # of a price; prices
_SEEN = "FROM sightings s WHERE s.site = :site AND s.run = :run"
_PAIRS = """
SELECT s.*, p.id, p.price AS old_price, p.currency AS old_currency, p.gone,
       p.availability AS old_availability, p.held_price, p.held_currency
FROM sightings s LEFT JOIN products p ON p.site = s.site AND p.key = s.key
WHERE s.site = :site AND s.run = :run ORDER BY s.key"""
_UNSEEN = f"""
SELECT * FROM products p WHERE site = :site AND last_run != :run
AND NOT EXISTS (SELECT 1 {_SEEN} AND s.key = p.key)"""


def _differs(one: str | None, other: str | None) -> bool:
    """Unread is not different."""
    return one is not None and other is not None and one != other


def _is_repriced(old: str | None, new: str | None, by: Decimal = Decimal(0)) -> bool:
    return bool(old and new and abs(Decimal(new) - Decimal(old)) > by * Decimal(old))


class Verdict(NamedTuple):
    held: int  # So many prices wait for a later run to confirm them.
    last_time: int  # The last whole run of this kind found so many products.


def record_run(db: sqlite3.Connection, run: int, seen: SiteRun) -> Verdict:
    """Call it within a transaction."""
    site = seen.site
    sightings = ((site, run, *sighting) for sighting in seen.sightings)
    db.executemany(f"REPLACE INTO sightings VALUES ({', '.join('?' * 13)})", sightings)
    fates = [*seen.moved.items(), *((page, None) for page in seen.gone)]
    db.executemany("REPLACE INTO fates VALUES (?, ?, ?, ?)", ((site, run, *f) for f in fates))
    return _Comparison(db, site, run, seen.origin, seen.is_complete).apply()


@dataclass
class _Comparison:
    db: sqlite3.Connection
    site: str
    run: int
    origin: str  # what the crawl covers, so that only like runs are compared
    is_complete: bool

    def apply(self) -> Verdict:
        earlier = "SELECT products, origin FROM site_runs WHERE site = :site AND run != :run"
        whole = self._ask(f"{earlier} AND complete AND products ORDER BY run DESC").fetchall()
        self._adopt()
        self._follow_moves()
        held, last_id = self._jumps(), self._ask("SELECT max(id) FROM products").fetchone()[0]
        for pair in self._ask(_PAIRS):
            is_new = (
                pair["id"] is None and whole and not self._is_first_reading(pair["key"], last_id)
            )
            self._compare(pair, holds=bool(held), is_new=bool(is_new or pair["gone"]))
        if self.is_complete:
            self._note_gone()
        self._ask(
            "INSERT OR REPLACE INTO site_runs SELECT :site, :run, :origin, count(*), :is_complete "
            "FROM products WHERE site = :site AND last_run = :run AND variant IS NULL AND NOT gone"
        )
        for table in ("sightings", "fates"):  # with those of runs that were killed
            self._ask(f"DELETE FROM {table} WHERE site = :site AND run <= :run")
        last = next((products for products, origin in whole if origin == self.origin), 0)
        return Verdict(held, last)

    def _ask(self, statement: str, **more: object) -> sqlite3.Cursor:
        return self.db.execute(statement, vars(self) | more)

    def _fates(self) -> dict[str, str | None]:
        rows = self._ask("SELECT page, moved_to FROM fates WHERE site = :site AND run = :run")
        return dict(map(tuple, rows))

    def _adopt(self) -> None:
        """A page's product stays one row when another spider calls its site by another name."""
        query = (
            "SELECT p.id, p.page_url, s.page_url FROM sightings s CROSS JOIN products p "
            "ON p.site IN (SELECT site FROM site_runs) AND p.key = s.key "
            "WHERE s.site = :site AND s.run = :run AND p.site != :site"
        )
        for product, earlier, seen in self._ask(query).fetchall():
            if Site.of(earlier) == Site.of(seen):
                self._ask("UPDATE OR IGNORE products SET site = :site WHERE id = :id", id=product)

    def _follow_moves(self) -> None:
        """A product keeps its row when its page redirects, or reappears under another URL."""
        unseen = self._ask(f"{_UNSEEN} AND variant IS NULL").fetchall()
        if not unseen:
            return
        fresh = {p["key"]: p for p in self._ask(_PAIRS) if p["id"] is None and not p["variant"]}
        own = "SELECT key, name, sku, gtin FROM products WHERE site = :site AND variant IS NULL"
        uses = Counter(code for row in (*self._ask(own), *fresh.values()) for code in _codes(row))
        by_code = {
            code: key for key, row in fresh.items() for code in _codes(row) if uses[code] == 2
        }
        by_page: dict[str, str] = {PageKey.of(row["page_url"]): key for key, row in fresh.items()}
        fates = self._fates()
        for product in unseen:
            page = fates.get(PageKey.of(product["page_url"])) or ""
            keys = (by_page.get(page, page), *map(by_code.get, _codes(product)))
            if key := next((key for key in keys if key in fresh), None):
                del fresh[key]
                self._ask(
                    "UPDATE products SET key = :new || substr(key, length(:old) + 1) WHERE "
                    "site = :site AND key >= :old AND key < :old || char(10)",
                    old=product["key"],
                    new=key,
                )

    def _jumps(self) -> int:
        """How many prices or currencies jumped, if most did and no earlier run saw them so."""
        priced = jumped = switched = 0
        for pair in self._ask(_PAIRS):
            if pair["price"] and pair["old_price"]:
                priced += 1
                jumped += _has_jumped(pair)
                switched += _has_jumped(pair) and _differs(pair["currency"], pair["old_currency"])
        return jumped if 2 * jumped > priced and (jumped >= _LEAST_JUMPED or switched) else 0

    def _compare(self, pair: sqlite3.Row, holds: bool, is_new: bool) -> None:
        values = dict(pair) | {"held_price": None, "held_currency": None}
        is_switched = _differs(pair["currency"], pair["old_currency"])
        if pair["id"] is None:
            insertion = "INSERT INTO products (site, key, first_seen) VALUES (:site, :key, :at)"
            values["id"] = self._ask(insertion, **values).lastrowid
        if is_new:
            self._note(values, "new", None, pair["price"])
        elif holds and pair["price"] and _has_jumped(pair):
            held = {"held_price": pair["price"], "held_currency": pair["currency"]}
            values |= held | {"price": None, "currency": None}
        elif _is_repriced(pair["old_price"], pair["price"]) and not is_switched:
            self._note(values, "price", pair["old_price"], pair["price"])
        if not pair["gone"] and _differs(pair["old_availability"], pair["availability"]):
            self._note(values, "stock", pair["old_availability"], pair["availability"])
        kept = ("name", "sku", "gtin", "price", "currency", "availability")
        self._ask(
            f"UPDATE products SET {', '.join(f'{c} = coalesce(:{c}, {c})' for c in kept)}, "
            "url = :url, variant = :variant, page_url = :page_url, origin = :origin, gone = 0, "
            "held_price = :held_price, held_currency = :held_currency, last_run = :run "
            "WHERE id = :id",
            **values,
        )

    def _is_first_reading(self, key: str, last_id: int) -> bool:
        """Variants of a known product that had none are not new: they were not read before."""
        parent, mark, _ = key.partition(VARIANT_MARK)
        known = (
            "SELECT count(*) FROM products WHERE site = :site AND id <= :last_id "
            "AND key >= :parent AND key < :parent || char(10)"
        )
        return bool(mark and self._ask(known, parent=parent, last_id=last_id).fetchone()[0] == 1)

    def _note_gone(self) -> None:
        gone = {page for page, moved_to in self._fates().items() if moved_to is None}
        for product in self._ask(f"{_UNSEEN} AND NOT gone").fetchall() if gone else ():
            pages = (product["key"].partition(VARIANT_MARK)[0], PageKey.of(product["page_url"]))
            if (
                not gone.isdisjoint(pages)
                and not self._ask(f"SELECT 1 {_SEEN} AND s.key = :key", key=pages[0]).fetchone()
            ):
                self._note(dict(product) | {"at": now()}, "gone", product["price"], None)
                self._ask("UPDATE products SET gone = 1 WHERE id = :id", id=product["id"])

    def _note(self, product: dict[str, object], change: str, old: object, new: object) -> None:
        self._ask(
            "INSERT INTO changes "
            "VALUES (NULL, :id, :site, :run, :at, :change, :old, :new, :currency)",
            **product | {"change": change, "old": old, "new": new},
        )


def _has_jumped(pair: sqlite3.Row) -> bool:
    is_confirmed = pair["held_price"] and not (
        _is_repriced(pair["held_price"], pair["price"], _LEAST_JUMP)
        or _differs(pair["held_currency"], pair["currency"])
    )
    return not is_confirmed and (
        _is_repriced(pair["old_price"], pair["price"], _LEAST_JUMP)
        or _differs(pair["old_currency"], pair["currency"])
    )


def _codes(row: sqlite3.Row) -> Iterator[tuple[str, str]]:
    ids = Identifiers.of(dict(row))
    yield from (code for code in (("gtin", ids.gtin), ("sku", ids.sku)) if code[1])
    if row["name"]:  # the same page under another category's path
        yield row["key"].rpartition("/")[2], row["name"]
