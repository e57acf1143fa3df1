"""Storing what a run saw on a site, and deriving the changes from what was known."""

from __future__ import annotations

import sqlite3
from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from autoscrape.catalogue import doubts, following, stores
from autoscrape.catalogue.absences import absences
from autoscrape.catalogue.products import Known, products_of
from autoscrape.catalogue.sightings import WATCH_LIST, WHOLE_SITE, Sighting, SiteRun, now, parent_of
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

# This is the first run of the last day before a run's own on which its site was crawled.
_YESTERDAYS_FIRST = """
SELECT min(id) FROM runs WHERE substr(started_at, 1, 10) = (
    SELECT max(substr(started_at, 1, 10)) FROM site_runs JOIN runs ON id = run WHERE site = ?
    AND started_at < (SELECT substr(started_at, 1, 10) FROM runs WHERE id = ?))"""


class Verdict(NamedTuple):
    """What only the history can tell of a run."""

    jumped: int = 0  # So many prices, or their currency, changed at once.
    vanished: int = 0  # So many products wait for a later run to confirm that they have gone.
    last_time: int = 0  # The last run of this kind that read every list found so many.


class _Change(NamedTuple):
    product: Known
    kind: str
    old: str | None
    new: str | None
    doubts: list[str]


def record_run(db: sqlite3.Connection, number: int, run: SiteRun) -> Verdict:
    """Call it within a transaction. A complete record is written once, however often it comes."""
    db.execute("DELETE FROM pending WHERE site = ? AND origin = ?", (run.site, run.origin))
    if run.site.folder:
        db.execute("DELETE FROM pending WHERE site = ? AND run = ?", (run.site.host, number))
        stores.take_over_from_mall(db, run.site)
    written = "SELECT 1 FROM site_runs WHERE site = ? AND token = ? AND complete"
    if db.execute(written, (run.site, run.token)).fetchone():
        return Verdict()
    return _Comparison(db, number, run).apply()


class _Comparison:
    def __init__(self, db: sqlite3.Connection, number: int, run: SiteRun) -> None:
        self._db, self._number, self._run = db, number, run
        self._seen = {sighting.key: sighting for sighting in run.sightings}
        self._known = products_of(db, run.site)
        self._adopt()
        self._variants: dict[str, list[Known]] = defaultdict(list)
        for product in self._known.values():
            if product.variant is not None:
                self._variants[parent_of(product.key)].append(product)
        self._changes: list[_Change] = []
        self._compared = Counter[str]()  # By kind of change, so many products could have had it.
        self._switched = 0  # So many prices have another currency.
        self._moved_from = {landing: page for page, landing in run.moved.items()}
        self._unread = {
            k for (k,) in db.execute("SELECT key FROM unread WHERE site = ?", [run.site])
        }
        self._baseline = db.execute(
            "SELECT * FROM site_runs WHERE site = ? AND origin = ? AND token IS NOT ? "
            "AND has_explored AND products ORDER BY serial DESC",
            (run.site, run.origin, run.token),
        ).fetchone()
        self._yesterdays_first = (
            db.execute(_YESTERDAYS_FIRST, (run.site, number)).fetchone()[0] or 0
        )

    def apply(self) -> Verdict:
        for old, new in [*following.moves(self._known, self._seen, self._run)]:
            self._rekey(old, new)
        vanished = self._note_absences()
        arrivals = set[str]()
        for key, sighting in sorted(self._seen.items()):  # A product precedes its variants.
            self._take(key, sighting, arrivals)
        if not self._baseline:
            unread = ((self._run.site, page) for page in self._run.unread)
            self._db.executemany("REPLACE INTO unread VALUES (?, ?)", unread)
        jumped = self._write_changes()
        self._write_site_run(vanished)
        return Verdict(jumped, vanished, self._baseline["products"] if self._baseline else 0)

    def _adopt(self) -> None:
        """A page's product stays one row when another spider calls its site by another name."""
        query = "SELECT * FROM products WHERE site IN (SELECT value FROM json_each(?)) AND key = ?"
        others = "SELECT json_group_array(DISTINCT site) FROM site_runs WHERE site != ?"
        sites = self._db.execute(others, [self._run.site]).fetchone()[0]
        for key in self._seen.keys() - self._known.keys():
            for row in self._db.execute(query, (sites, key)).fetchall():
                if Site.of(row["page_url"]) == Site.of(self._seen[key].page_url):
                    self._known[key] = replace(Known(**row), site=self._run.site)

    def _rekey(self, old: str, new: str) -> None:
        self._variants[new] = self._variants.pop(old, [])
        for product in (self._known[old], *self._variants[new]):
            del self._known[product.key]
            product.key = new + product.key.removeprefix(old)
            self._known[product.key] = product
            product.save(self._db)

    def _note_absences(self) -> int:
        """Return how many products wait for a later run."""
        found = absences(self._known.values(), self._seen, self._run)
        for product in found.missing:
            product.missing_since = product.missing_since or self._run.began_at
            product.save(self._db)
        for product, why_doubted in found.gone:
            self._note_gone(product, why_doubted)
        return found.unconfirmed

    def _take(self, key: str, seen: Sighting, arrivals: set[str]) -> None:
        """`arrivals` gathers the products that are new, or back."""
        run, product = self._run, self._known.get(key)
        if product and seen.at < (product.checked_at or ""):
            return  # An overlapping run has seen it since.
        setup = run.setup + (" card" if seen.is_card else "")
        self._compared["new"] += 1
        news = self._news(product, seen, arrivals)
        if product and seen.variant is None and following.is_replaced(product, seen):
            news = [doubts.OTHER_SETUP] if product.setup != setup else []
            for each in (product, *self._variants[key]):
                self._note_gone(each, news)
            self._rekey(key, f"replaced {product.id} {key}")
            product = None
        if not product:
            product = Known(run.site, key, first_seen=seen.at, is_untold=news is None)
        elif not product.gone or product.missing_since:  # It may never have gone.
            self._compare(product, seen, setup)
        if news is not None:
            arrivals.add(key)
            self._changes.append(_Change(product, "new", None, seen.price, news))
        if product.id and product.last_run < self._yesterdays_first:
            gap = product.id, product.last_run, self._number
            self._db.execute("INSERT INTO gaps VALUES (?, ?, ?)", gap)
        product.take(seen, setup)
        product.origin, product.last_run = run.origin, self._number
        product.is_untold = product.is_untold and run.origin != WHOLE_SITE
        product.watched_at = seen.at if run.origin.startswith(WATCH_LIST) else product.watched_at
        product.save(self._db)
        product.observe(self._db, seen)

    def _news(self, product: Known | None, seen: Sighting, arrivals: set[str]) -> list[str] | None:
        """Return the doubts about a product that is new or back, and None for any other."""
        run, page = self._run, parent_of(seen.key)
        if product and product.gone:
            return [doubts.CAME_BACK] if product.missing_since else []
        if product:  # A watch list may have met it before the site's own crawl could.
            is_new = product.is_untold and run.origin == WHOLE_SITE and page in run.offered
        elif seen.variant is not None:  # Variants that were never read before are no news.
            is_new = page in arrivals or bool(self._variants.get(page))
        else:
            is_new = True
        if not (is_new and self._baseline) or not self._unread.isdisjoint(self._pages_of(seen)):
            return None
        return [doubts.OTHER_SETUP] if self._baseline["setup"] != run.setup else []

    def _pages_of(self, seen: Sighting) -> set[str]:
        page = PageKey.of(seen.page_url)
        return {parent_of(seen.key), page, self._moved_from.get(page, page)}

    def _compare(self, product: Known, seen: Sighting, setup: str) -> None:
        if seen.price and product.price:
            self._compared["price"] += 1
            self._switched += len({seen.currency, product.currency} - {None}) == 2
            old = product.last_price_in(self._db, seen.currency)
            if old and Decimal(old) != Decimal(seen.price):
                found = [*doubts.about_prices(Decimal(old), Decimal(seen.price))]
                found += doubts.about_readings(product, seen, setup)
                self._changes.append(_Change(product, "price", old, seen.price, found))
        if (old := product.availability) and seen.availability:
            self._compared["stock"] += 1
            if old != seen.availability:
                found = [*doubts.about_readings(product, seen, setup)]
                self._changes.append(_Change(product, "stock", old, seen.availability, found))

    def _note_gone(self, product: Known, why_doubted: list[str]) -> None:
        if not product.gone:
            self._changes.append(_Change(product, "gone", product.price, None, why_doubted))
            product.gone, product.checked_at = True, now()
            product.missing_since = product.missing_since if why_doubted else None
            product.save(self._db)

    def _write_changes(self) -> int:
        """Return how many prices or currencies changed, if most did."""
        counts = Counter(change.kind for change in self._changes)
        self._compared["gone"] = self._compared["new"]
        is_wholesale = {k: doubts.is_most(counts[k], self._compared[k]) for k in doubts.AT_ONCE}
        for product, kind, old, new, found in self._changes:
            doubt = "; ".join(
                dict.fromkeys([*found, doubts.AT_ONCE[kind]] if is_wholesale[kind] else found)
            )
            self._db.execute(
                "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(product.id, product.site, self._number, product.checked_at, kind, old, new),
                    *(product.currency, product.confidence, doubt or None),
                ),
            )
        if 2 * self._switched > self._compared["price"]:
            return self._switched
        return counts["price"] if is_wholesale["price"] else 0

    def _write_site_run(self, vanished: int) -> None:
        run = self._run
        values = vars(run) | {
            "run": self._number,
            "products": sum(seen.variant is None for seen in self._seen.values()),
            "complete": run.is_complete and not vanished,
            "trouble": run.trouble or (doubts.VANISHED if vanished else None),
            "at": now(),
            "has_explored": run.has_explored and not vanished,
        }
        self._db.execute(
            "REPLACE INTO site_runs SELECT :site, :run, :origin, :products, :complete, :trouble, "
            ":at, coalesce(max(serial), 0) + 1, :token, :setup, :has_explored, :has_lied, "
            ":cards_mislead "
            "FROM site_runs WHERE site = :site",
            values,
        )
