"""Changes as tables for the terminal, and as a page with each product's price over time."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from rich import box
from rich.table import Table
from rich.text import Text

from autoscrape.catalogue.changes import Change, prices_over_time
from autoscrape.catalogue.history import History
from autoscrape.reports.html import stream

_ROWS = 500  # a table, so that memory stays flat
_WIDTH, _HEIGHT = 160, 32
_ORDER = ("change", "site", "name", "variant", "old", "new", "currency", "at", "url")


def change_tables(changes: Iterator[Change]) -> Iterator[Table | str]:
    rows = list(islice(changes, _ROWS))
    if not rows:
        yield "No changes."
    while rows:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        for name in _ORDER:
            table.add_column(name, overflow="fold", no_wrap=name in ("change", "old", "new"))
        for change in rows:
            cells = (str(getattr(change, name) or "") for name in _ORDER)
            table.add_row(*(Text("".join(filter(str.isprintable, cell))) for cell in cells))
        yield table
        rows = list(islice(changes, _ROWS))


def changes_page(history: History, changes: Iterator[Change]) -> Iterator[str]:
    return stream("changes.html", changes=((change, *_plot(history, change)) for change in changes))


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
