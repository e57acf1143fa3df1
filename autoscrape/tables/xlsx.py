"""A workbook's sheets. A small file can unpack to a huge one, so all that is read is counted."""

from __future__ import annotations

import warnings
import zlib
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from lxml import etree
from openpyxl import load_workbook
from openpyxl.packaging.relationship import get_dependents
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.xml.constants import REL_NS

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.text.normalising import tidy
from autoscrape.tables.hyperlinks import link_in_formula
from autoscrape.tables.sheet import Cell, Row, Sheet

_UNPACKED = 10  # A workbook's XML is so many times longer than its text.
_PLACE = 2  # An empty row or cell counts for so many characters.
_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    OSError,
    SyntaxError,
)


def workbook_sheets(file: IO[bytes], path: Path, max_size: int) -> list[Sheet]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # It warns of styles and extensions that it lacks.
            return _Workbook(file, path, max_size).sheets()
    except _DAMAGE as error:
        raise AutoscrapeError(f"{path} is no readable .xlsx workbook ({error})") from error


class _Workbook:
    def __init__(self, file: IO[bytes], path: Path, max_size: int) -> None:
        self._file, self._path, self._archive = file, path, ZipFile(file)
        self._max_size = self._left = max_size
        if sum(part.file_size for part in self._archive.infolist()) > _UNPACKED * max_size:
            self._spend(max_size + 1)

    def _spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            limit = self._max_size // 10**6
            raise AutoscrapeError(f"{self._path} unpacks to more than the limit of {limit} MB")

    def sheets(self) -> list[Sheet]:
        worksheets: list[Any] = load_workbook(self._file, read_only=True, data_only=True).worksheets
        sheets = []
        for worksheet in worksheets:
            rows: dict[int, Row] = {}
            for line, column, cell in self._cells(worksheet):
                if (read := _as_cell(cell)).text:
                    rows.setdefault(line, {})[column] = read
            for line, column, link in [*self._links(worksheet, rows)]:
                self._spend(len(link))
                row = rows.setdefault(line, {})
                row[column] = row.get(column, Cell(link))._replace(link=link)
            name = tidy(worksheet.title)
            source = f"{self._path}, sheet {name}" if len(worksheets) > 1 else str(self._path)
            ordered = {line: dict(sorted(row.items())) for line, row in sorted(rows.items())}
            sheets.append(Sheet(source, name, ordered, worksheet.sheet_state != "visible"))
        return sheets

    def _cells(self, worksheet: Any) -> Iterator[tuple[int, int, Any]]:
        worksheet.reset_dimensions()  # Programs state wrong ones.
        for line, cells in enumerate(worksheet.iter_rows(), 1):
            self._spend(1 + _PLACE * len(cells))
            for column, cell in enumerate(cells):
                if cell.value is not None:
                    self._spend(len(str(cell.value)))
                    yield line, column, cell

    def _links(self, worksheet: Any, rows: dict[int, Row]) -> Iterator[tuple[int, int, str]]:
        """openpyxl reads hyperlinks only where it loads a whole workbook into memory."""
        part = worksheet._worksheet_path
        xml = self._archive.read(part)
        if b"HYPERLINK(" in xml.upper():
            yield from self._formula_links(worksheet.title, rows)
        folder, _, name = part.rpartition("/")
        if (relations := f"{folder}/_rels/{name}.rels") not in self._archive.namelist():
            return
        targets = {r.Id: r.Target for r in get_dependents(self._archive, relations)}
        for _, element in etree.iterparse(self._archive.open(part), resolve_entities=False):
            target = targets.get(element.get(f"{{{REL_NS}}}id"))
            if target and str(element.tag).endswith("}hyperlink"):
                link = "#".join(filter(None, (target, element.get("location"))))
                yield from ((*place, link) for place in self._filled(element.get("ref", ""), rows))
            element.clear()

    def _filled(self, reference: str, rows: dict[int, Row]) -> Iterator[tuple[int, int]]:
        """One hyperlink may cover a range of cells."""
        left, top, right, bottom = (edge or 0 for edge in range_boundaries(reference))
        self._spend(abs(bottom - top + 1) * abs(right - left + 1))
        for line in range(top, bottom + 1):
            yield from ((line, c) for c in range(left - 1, right) if c in rows.get(line, ()))

    def _formula_links(self, title: str, rows: dict[int, Row]) -> Iterator[tuple[int, int, str]]:
        def text_at(letters: str, line: int) -> str:
            return rows.get(line, {}).get(column_index_from_string(letters) - 1, Cell("")).text

        for line, column, cell in self._cells(load_workbook(self._file, read_only=True)[title]):
            if cell.data_type == "f" and (link := link_in_formula(str(cell.value), text_at)):
                yield line, column, link


def _as_cell(cell: Any) -> Cell:
    value = cell.value
    if isinstance(value, datetime):
        return Cell(value.isoformat(" ").removesuffix(" 00:00:00"))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return Cell(str(value).strip())
    digits = f"{Decimal(f'{value:.15g}'):f}"
    # A format of only zeros shows a code's leading zeros.
    shown = digits if cell.number_format.strip("0") else digits.zfill(len(cell.number_format))
    return Cell(shown, number=value if shown == digits else None)
