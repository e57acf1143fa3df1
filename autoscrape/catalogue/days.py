"""Each product's price by day. A run counts for the day on which it began, in UTC."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from sqlite3 import Row
from typing import Any

from autoscrape.catalogue.history import History

DESCRIPTION = ("site", "url", "name", "variant", "sku", "gtin", "currency")
# A run of format 1 does not tell which products it missed, so only its complete ones count.
_CRAWLED = """
SELECT DISTINCT site, substr(started_at, 1, 10) FROM site_runs JOIN runs ON id = run
WHERE products AND (token IS NOT NULL OR complete)"""
_STATES = """
SELECT substr(coalesce(started_at, at), 1, 10) AS day, price, currency FROM observations o
LEFT JOIN runs ON runs.id = run WHERE product = ? ORDER BY o.id"""
_GONE = """
SELECT change, substr(started_at, 1, 10) FROM changes c JOIN runs ON runs.id = run
WHERE product = ? AND change IN ('gone', 'new') ORDER BY c.id"""


class Days:
    def __init__(self, history: History, since: str = "") -> None:
        self._history, self._crawled = history, defaultdict(set)
        for site, day in history.rows(_CRAWLED):
            self._crawled[site].add(day)
        self._day_of = dict(
            map(tuple, history.rows("SELECT id, substr(started_at, 1, 10) FROM runs"))
        )
        known = sorted(day for day in self._day_of.values() if day >= since[:10])
        first, last = (
            map(date.fromisoformat, (known[0], known[-1])) if known else (date.max, date.min)
        )
        self.days = [str(first + timedelta(n)) for n in range((last - first).days + 1)]

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield a row for each product and currency."""
        with self._history.failures_named():
            for product in self._history.db.execute("SELECT * FROM products ORDER BY site, key"):
                for currency, prices in self._prices(product).items():
                    values = {name: product[name] or None for name in DESCRIPTION}
                    yield values | {"currency": currency} | dict.fromkeys(self.days) | prices

    def _prices(self, product: Row) -> dict[str | None, dict[str, Decimal]]:
        states = {state["day"]: state for state in self._history.rows(_STATES, product["id"])}
        last, gaps = self._day_of.get(product["last_run"], ""), [*self._gaps(product["id"])]
        earlier = [day for day in states if self.days and day < self.days[0]]
        state = states[max(earlier)] if earlier else None
        found: dict[str | None, dict[str, Decimal]] = defaultdict(dict)
        for day in self.days:
            state = states.get(day, state)
            is_crawled = day <= last and day in self._crawled[product["site"]]
            is_seen = is_crawled and not any(after < day < before for after, before in gaps)
            if state and state["price"] and (is_seen or day in states or day == last):
                found[state["currency"]][day] = Decimal(state["price"])
        return found

    def _gaps(self, product: int) -> Iterator[tuple[str, str]]:
        """Yield the two days between which it was not seen."""
        query = "SELECT after, before FROM gaps WHERE product = ?"
        for after, before in self._history.rows(query, product):
            yield self._day_of[after], self._day_of[before]
        went = ""
        for change, day in self._history.rows(_GONE, product):
            if change == "new" and went:
                yield str(date.fromisoformat(went) - timedelta(1)), day
            went = day if change == "gone" else ""
