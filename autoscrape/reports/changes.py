"""Changes as tables for the terminal, and as a page with each product's price over time."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from rich import box
from rich.table import Table
from rich.text import Text

from autoscrape.catalogue.changes import Change, changes, prices_over_time
from autoscrape.catalogue.history import History
from autoscrape.catalogue.period import Period
from autoscrape.reports.html import stream

_ROWS = 500  # a table, so that memory stays flat
_WIDTH, _HEIGHT = 160, 32
_ORDER = (
    "change",
    "site",
    "name",
    "variant",
    "old",
    "new",
    "currency",
    "percent",
    "doubt",
    "at",
    "url",
)


def change_tables(found: Iterator[Change]) -> Iterator[Table | str]:
    rows = list(islice(found, _ROWS))
    if not rows:
        yield "No changes."
    while rows:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        for name in _ORDER:
            table.add_column(name, overflow="fold", no_wrap=name in ("change", "old", "new"))
        for change in rows:
            table.add_row(*(plain_text(str(getattr(change, name) or "")) for name in _ORDER))
        yield table
        rows = list(islice(found, _ROWS))


def plain_text(text: str) -> Text:
    """Neither markup nor a terminal's escape codes take effect."""
    return Text("".join(filter(str.isprintable, text)))


def changes_page(history: History, period: Period) -> Iterator[str]:
    rows = ((change, *_plot(history, change)) for change in changes(history, period))
    return stream("changes.html", changes=rows, remarks=[*period.remarks()])


def _plot(history: History, change: Change) -> tuple[str, str]:
    """The points of a stepped line, and the prices in words."""
    if not (points := prices_over_time(history, change)):
        return "", ""
    times = [datetime.fromisoformat(at).timestamp() for at, _ in points]
    prices = [float(price) for _, price in points]
    span, low, spread = times[-1] - times[0], min(prices), max(prices) - min(prices)
    starts = [(t - times[0]) / span if span else n / len(times) for n, t in enumerate(times)]
    edges = [*(0.85 * _WIDTH * start for start in starts), _WIDTH]
    heights = [_HEIGHT * (1 - (price - low) / spread if spread else 0.5) for price in prices]
    line = (f"{x:.0f},{y:.0f}" for n, y in enumerate(heights) for x in edges[n : n + 2])
    return " ".join(line), ", ".join(f"{at[:10]}: {price}" for at, price in points)
