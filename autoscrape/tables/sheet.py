"""What the reader gives: sheets of rows of cells."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    link: str = ""  # A hyperlink behind the text leads here.
    number: int | float | None = None  # Only a workbook tells its numbers from text.

    @property
    def value(self) -> str | int | float:
        return self.text if self.number is None else self.number


Row = dict[int, Cell]  # It holds the cells that are not empty, by their column from 0.
RowTest = Callable[[Row], bool]


class Sheet(NamedTuple):
    source: str  # It names the file, and the sheet where there are several.
    name: str
    rows: dict[int, Row]  # They go by their line from 1, and none is empty.
    is_hidden: bool = False

    def place(self, line: int) -> str:
        return f"{self.source}, line {line}"
