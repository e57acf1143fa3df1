"""Reading the changes in a history."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from autoscrape.catalogue.history import History
from autoscrape.catalogue.period import Period

_CHANGES = """
SELECT c.change, c.site, p.url, p.variant, p.name, c.old, c.new, c.currency, c.at,
       NULL, p.sku, p.gtin, c.confidence, c.doubt, c.product, c.id
FROM changes c CROSS JOIN products p ON p.id = c.product"""


class Change(NamedTuple):
    change: str
    site: str
    url: str
    variant: str | None
    name: str | None
    old: Decimal | str | None
    new: Decimal | str | None
    currency: str | None
    at: str
    percent: float | None
    sku: str | None
    gtin: str | None
    confidence: float | None
    doubt: str | None
    product: int
    id: int

    @property
    def kind(self) -> str:
        """Tell a price's drop from its rise."""
        if isinstance(self.old, Decimal) and isinstance(self.new, Decimal):
            return "drop" if self.new < self.old else "rise"
        return self.change

    def row(self) -> dict[str, object]:
        return dict(zip(FIELDS, self, strict=False))


FIELDS = Change._fields[:-2]


def changes(history: History, period: Period) -> Iterator[Change]:
    with history.failures_named():
        if period.since:
            yield from _changes_where(history, "c.at >= ?", period.since)
        else:
            for run in period.runs:
                yield from _changes_where(history, "c.site = ? AND c.run = ?", run.site, run.run)


def _changes_where(history: History, condition: str, *values: object) -> Iterator[Change]:
    for change in map(Change._make, history.db.execute(f"{_CHANGES} WHERE {condition}", values)):
        if change.change != "stock":
            old, new = (Decimal(price) if price else None for price in (change.old, change.new))
            percent = float(round(100 * (new - old) / old, 2)) if old and new else None
            change = change._replace(old=old, new=new, percent=percent)
        yield change._replace(variant=change.variant or None)


def prices_over_time(history: History, change: Change) -> list[tuple[str, Decimal]]:
    """Return each price in the change's currency, with the time at which it was first seen."""
    query = (
        "SELECT at, price FROM observations WHERE product = ? AND price IS NOT NULL "
        "AND coalesce(currency = ?, 1) ORDER BY id"
    )
    points: list[tuple[str, Decimal]] = []
    for at, price in history.rows(query, change.product, change.currency):
        if not points or points[-1][1] != Decimal(price):
            points.append((at, Decimal(price)))
    return points
