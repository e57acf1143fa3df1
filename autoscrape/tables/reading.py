"""The rows of a spreadsheet or list, as people type or save it."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from w3lib.encoding import html_to_unicode

from autoscrape.errors import AutoscrapeError

_DELIMITERS = "\t;,|"  # of equally likely ones, the first
_UNPACKED = 10  # times the limit: a workbook's XML is that much longer than its text
_HOST_END = re.compile(r"\S\.\w+/")
_MARK_IN_PATH = re.compile(r"[^/][,;|](?!http|www)")
_MORE_PATH = re.compile(r"[\d./=]")
_DOTTED = re.compile(r"://|\w\.[^\W\d]{2}")
_REMARK = re.compile(r"(?:^\W?|\s)#.*|^//\s.*")

Rows = dict[int, list[str]]  # by line number, without the empty ones


def read_text(path: Path, noun: str, max_size: int) -> str:
    """Bytes that fit no declared encoding become U+FFFD."""
    try:
        with path.open("rb") as file:
            data = file.read(max_size + 1)
    except OSError as error:
        raise AutoscrapeError(f"cannot read {noun} {path}: {error.strerror}") from error
    if len(data) > max_size:
        raise AutoscrapeError(f"{noun} {path} is past the limit of {max_size // 10**6} MB")
    if data.startswith(b"PK\x03\x04"):
        return _workbook_as_text(path, noun, max_size)
    text = html_to_unicode("text/csv; charset=utf-8", data)[1]
    if "\0" in text:
        raise AutoscrapeError(f"{noun} {path} is not text: save it as XLSX, or as CSV in UTF-8")
    return text


def _workbook_as_text(path: Path, noun: str, max_size: int) -> str:
    """The first sheet that is shown and holds an address or a file's name, as text with tabs."""
    from openpyxl import load_workbook  # slow to import

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions that it does not know
            if sum(part.file_size for part in ZipFile(file).infolist()) > _UNPACKED * max_size:
                raise AutoscrapeError(f"{noun} {path} is past the limit of {max_size // 10**6} MB")
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            texts = (_sheet_as_text(sheet) for sheet in sheets if sheet.sheet_state == "visible")
            return next(filter(_DOTTED.search, texts), "")
    except (BadZipFile, KeyError, ValueError, TypeError, OSError, SyntaxError) as error:
        raise AutoscrapeError(f"{noun} {path} is no readable .xlsx workbook ({error})") from error


def _sheet_as_text(sheet: Any) -> str:
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab", lineterminator="\n")
    sheet.reset_dimensions()
    for row in sheet.iter_rows():
        writer.writerow([*map(_cell_as_text, row), ""][: max(len(row), 2)])
    return text.getvalue()


def _cell_as_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        digits = f"{Decimal(f'{value:.15g}'):f}"
        return (
            digits.zfill(len(cell.number_format)) if not cell.number_format.strip("0") else digits
        )
    return "" if value is None else " ".join(str(value).splitlines())


def without_remark(text: str) -> str:
    return _REMARK.sub("", text).strip()


def split_rows(path: Path, text: str, is_header: Callable[[list[str]], bool] | None = None) -> Rows:
    """Split at the delimiter that most lines hold, of those that give a header if one is needed."""
    lines = [line for line in map(without_remark, text.splitlines()) if not _is_one_address(line)]
    likeliest = sorted(_DELIMITERS, key=lambda mark: -sum(mark in line for line in lines))
    for delimiter in likeliest:
        rows = _rows(path, text, delimiter)
        if is_header is None or any(map(is_header, rows.values())):
            return rows
    return {}


def _is_one_address(line: str) -> bool:
    """As `https://shop.example/p,12.html` is."""
    host = _HOST_END.search(line)  # step by step: one pattern would backtrack for minutes
    mark = host and _MARK_IN_PATH.search(line, host.end())
    return bool(mark and _MORE_PATH.search(line, mark.end())) and len(line.split()) == 1


def _rows(path: Path, text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise AutoscrapeError(f"{path}, line {reader.line_num}: {error}") from error
    return {number: cells for number, cells in rows if any(cells)}
