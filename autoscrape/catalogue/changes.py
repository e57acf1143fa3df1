"""Reading the changes in a history."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from autoscrape.catalogue.history import History

FIELDS = ("change", "site", "url", "variant", "name", "old", "new", "currency", "at")
_COLUMNS = "c.change, c.site, p.url, p.variant, p.name, c.old, c.new, c.currency, c.at, c.product"
# Shards are runs of their own, so the last run is each site's, among those of that night.
_LAST = f"""
SELECT {_COLUMNS} FROM (SELECT site, max(run) AS run FROM site_runs GROUP BY site) last
CROSS JOIN runs r ON r.id = last.run
CROSS JOIN changes c ON c.site = last.site AND c.run = last.run
CROSS JOIN products p ON p.id = c.product
WHERE julianday(coalesce(r.ended_at, r.started_at)) + 0.5 >
      (SELECT julianday(max(started_at)) FROM runs WHERE id IN (SELECT max(run) FROM site_runs))"""
_SINCE = f"SELECT {_COLUMNS} FROM changes c CROSS JOIN products p ON p.id = c.product WHERE at >= ?"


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
    product: int

    def row(self) -> dict[str, object]:
        return dict(zip(FIELDS, self, strict=False))


def changes(history: History, since: str | None) -> Iterator[Change]:
    with history.failures_named():
        rows = history.db.execute(_SINCE, [since]) if since else history.db.execute(_LAST)
        for change in map(Change._make, rows):
            if change.change != "stock":
                old, new = (price and Decimal(price) for price in (change.old, change.new))
                change = change._replace(old=old, new=new)
            yield change._replace(variant=change.variant or None)


def prices_over_time(history: History, change: Change) -> list[tuple[str, Decimal]]:
    """In the change's currency, from the product's first sighting on."""
    db, keys = history.db, (change.product, change.currency)
    query = (
        "SELECT at, old, new FROM changes WHERE product = ? AND currency IS ? AND change = 'price'"
    )
    steps = db.execute(query + " ORDER BY id", keys).fetchall()
    first, price = db.execute(
        "SELECT first_seen, price FROM products WHERE id = ?", keys[:1]
    ).fetchone()
    points = [(first, steps[0]["old"] if steps else price), *((at, new) for at, _, new in steps)]
    return [(at, Decimal(amount)) for at, amount in points if amount]
