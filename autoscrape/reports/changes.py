"""Changes as tables for the terminal, and as a page with each product's price over time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from rich import box
from rich.table import Table

from autoscrape.catalogue.changes import Change, prices_over_time
from autoscrape.catalogue.history import History
from autoscrape.catalogue.period import Period
from autoscrape.reports.html import Cell, Total, stream
from autoscrape.reports.plots import price_plot
from autoscrape.reports.wording import from_to, plain_text

_ROWS = 500  # A table has so many, so that memory stays flat.
_KINDS = {"drop": "drops", "rise": "rises", "stock": "stock changes", "gone": "gone", "new": "new"}
_STYLES = {"drop": "against", "rise": "for"}
_COLUMNS = {
    **{"change": "short", "product": "wide", "shop": "", "from and to": "number"},
    **{"percent": "number", "day": "number", "price over time": ""},
}


def change_tables(found: Iterator[Change]) -> Iterator[Table | str]:
    rows = list(islice(found, _ROWS))
    if not rows:
        yield "No changes."
    while rows:
        table = Table("change", "site", "product", box=box.SIMPLE_HEAD, pad_edge=False)
        for heading in ("from and to", "percent"):
            table.add_column(heading, justify="right")
        for column in table.columns:
            column.overflow = "fold"
        for change in rows:
            name = plain_text(f"{change.name or change.url} {change.variant or ''}")
            if change.doubt:
                name.append(f"\ndoubt: {change.doubt}", "yellow")
            amounts = from_to(change), f"{change.percent:+.1f}%" if change.percent else ""
            table.add_row(change.kind, plain_text(change.site), name, *map(plain_text, amounts))
        yield table
        rows = list(islice(found, _ROWS))


def changes_page(history: History, period: Period, found: Iterable[Change]) -> Iterator[str]:
    changes = sorted(found, key=_urgency)
    counts = Counter(change.kind for change in changes)
    totals = [Total(counts[kind], label, _STYLES.get(kind, "")) for kind, label in _KINDS.items()]
    totals.append(Total(sum(bool(change.doubt) for change in changes), "in doubt", "doubt"))
    when, *troubles = period.remarks()
    return stream(
        "report.html",
        title="Changes" if changes else "No changes",
        remarks=[when],
        alerts=troubles,
        counts=totals,
        tables=[("Products", _COLUMNS, [_row(history, change) for change in changes])],
    )


def _urgency(change: Change) -> tuple[int, bool, float]:
    return [*_KINDS].index(change.kind), bool(change.doubt), -abs(change.percent or 0)


def _row(history: History, change: Change) -> list[Cell]:
    style, amounts = _STYLES.get(change.kind, ""), (change.new, change.old)
    amount = next((float(a) for a in amounts if a and change.change != "stock"), None)
    name = " ".join(filter(None, (change.name or change.url, change.variant)))
    doubt = f"doubt: {change.doubt}" if change.doubt else ""
    return [
        Cell(change.kind, style=style),
        Cell(name, url=change.url, note=doubt, style="doubt" if doubt else ""),
        Cell(change.site),
        Cell(from_to(change), amount or 0),
        Cell(f"{change.percent:+.1f}%" if change.percent else "", change.percent, style=style),
        Cell(change.at[:10]),
        Cell(drawing=price_plot(prices_over_time(history, change))),
    ]
