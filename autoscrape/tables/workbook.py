"""Writing rows into an Excel workbook, within its limits."""

from __future__ import annotations

import logging
import math
import shutil
from collections.abc import Sequence
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

logger = logging.getLogger("autoscrape")

MAX_ROWS, MAX_CELL = 1_048_576, 32_767  # Excel's; a cell's in UTF-16 units
_WIDTH, _WIDE = 18, 48


class Workbook:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._book = file, openpyxl.Workbook(write_only=True)
        self._sheet: Any = None
        self._headings: list[str] = []
        self._rows = self._cut = 0

    def add(self, headings: list[str], values: list[Any]) -> None:
        """Add a row to a workbook of one table."""
        if self._sheet is None:
            self.begin("Sheet1", headings)
        self.append(values)

    def append(self, values: list[Any]) -> None:
        if self._rows == MAX_ROWS:
            logger.warning(
                "Excel takes %d rows a sheet, so the table continues on another", MAX_ROWS
            )
            self.begin(f"Sheet{len(self._book.worksheets) + 1}", self._headings)
        self._sheet.append(list(map(self._cell, values)))
        self._rows += 1
        self._sheet.auto_filter.ref = f"A1:{get_column_letter(len(self._headings))}{self._rows}"

    def begin(self, title: str, headings: list[str], choices: Sequence[str] = ()) -> None:
        """Begin a sheet. Its first column offers the `choices` in a menu."""
        self._sheet, self._headings = self._book.create_sheet(title), headings
        self._sheet.freeze_panes = "A2"
        cells = list(map(self._cell, headings))
        for column, (heading, cell) in enumerate(zip(headings, cells, strict=True), 1):
            width = _WIDE if heading.endswith(("name", "product")) else _WIDTH
            self._sheet.column_dimensions[get_column_letter(column)].width = width
            cell.font = Font(bold=True)
        if choices:
            menu = DataValidation(type="list", formula1=f'"{",".join(choices)}"', allow_blank=True)
            menu.add(f"A2:A{MAX_ROWS}")
            self._sheet.data_validations.append(menu)
        self._sheet.append(cells)
        self._rows = 1

    def _cell(self, value: Any) -> Any:
        if value is None or (isinstance(value, int | float | Decimal) and math.isfinite(value)):
            return value
        text = ILLEGAL_CHARACTERS_RE.sub("", str(value)).replace("\ufffe", "").replace("\uffff", "")
        units = text.encode("utf-16-le", errors="replace")
        self._cut += len(units) > 2 * MAX_CELL
        cell = WriteOnlyCell(
            self._sheet, units[: 2 * MAX_CELL].decode("utf-16-le", errors="ignore")
        )
        cell.data_type = "s"  # never a formula or an error
        return cell

    def save(self, headings: list[str]) -> None:
        if self._sheet is None:
            self.begin("Sheet1", headings)
        if self._cut:
            logger.warning(
                "%d cells were cut to Excel's limit of %d characters", self._cut, MAX_CELL
            )
        with TemporaryFile() as whole:  # A feed's file may be open for appending, and cannot seek.
            self._book.save(whole)
            whole.seek(0)
            shutil.copyfileobj(whole, self._file)
