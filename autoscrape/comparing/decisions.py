"""The user's answers to doubtful matches. A history keeps them, and so does each workbook."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from autoscrape.catalogue.history import History
from autoscrape.comparing.catalogue import key_of
from autoscrape.comparing.matching import Decisions, offer_key
from autoscrape.comparing.words import folded, meanings
from autoscrape.errors import AutoscrapeError
from autoscrape.tables.reading import read_sheets
from autoscrape.tables.sheet import Sheet

KEY, ANSWER = "product_key", "decision"  # These are headings.
_ANSWERS = meanings("decisions")


class Decision(NamedTuple):
    product_key: str
    url: str
    variant: str
    is_same: bool


def by_offer(decisions: Iterable[Decision]) -> Decisions:
    found: dict[str, dict[str, bool]] = defaultdict(dict)
    for product, url, variant, is_same in decisions:
        found[offer_key(url, variant)][product] = is_same
    return dict(found)


def latest(decisions: Iterable[Decision]) -> list[Decision]:
    return [*{(d.product_key, offer_key(d.url, d.variant)): d for d in decisions}.values()]


def stored_in(history: History) -> list[Decision]:
    return [*map(Decision._make, history.rows("SELECT * FROM decisions"))]


def store(history: History, decisions: Iterable[Decision]) -> None:
    with history.writing() as db:
        db.executemany("REPLACE INTO decisions VALUES (?, ?, ?, ?)", decisions)


def read_decisions(path: Path, key_headings: list[list[str]]) -> list[Decision]:
    """`key_headings` name the product in a table that has no key. Earlier sheets win."""
    sheets = read_sheets(path, "the decisions", lambda row: len(row) > 2, max_size=100_000_000)
    tables = [(sheet, top) for sheet in sheets if (top := _header_line(sheet))]
    if not tables:
        raise AutoscrapeError(
            f"{path} needs the columns url and {ANSWER}, as compare's workbook has"
        )
    return latest(d for sheet, top in reversed(tables) for d in _read(sheet, top, key_headings))


def _header_line(sheet: Sheet) -> int:
    for line, row in sheet.rows.items():
        if {"url", ANSWER} <= {cell.text.lower() for cell in row.values()}:
            return line
    return 0


def _read(sheet: Sheet, top: int, key_headings: list[list[str]]) -> Iterator[Decision]:
    headings = {n: cell.text.lower() for n, cell in sheet.rows[top].items()}
    choices = [[KEY], *([heading.lower() for heading in some] for some in key_headings)]
    keyed = next((some for some in choices if {*some} <= {*headings.values()}), None)
    if not keyed:
        raise AutoscrapeError(f"{sheet.source} lacks the column {', '.join(choices[-1])}")
    for line, row in sheet.rows.items():
        cells = {headings[n]: cell.text for n, cell in row.items() if n in headings}
        if line <= top or cells.get(ANSWER, ANSWER).lower() == ANSWER:
            continue
        if not (answer := _ANSWERS.get(folded(cells[ANSWER]))):
            raise AutoscrapeError(f"{sheet.place(line)}: {cells[ANSWER]!r} is neither yes nor no")
        if url := cells.get("url"):
            key = cells.get(KEY) or key_of([cells.get(heading) for heading in keyed])
            yield Decision(key, url, cells.get("variant", ""), answer == "yes")
