"""The rows of a spreadsheet or list, as people type or save it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path

from w3lib.encoding import html_to_unicode

from autoscrape.errors import AutoscrapeError

_DELIMITERS = "\t;,|"  # of equally likely ones, the first
_ONE_ADDRESS = re.compile(r"\S+\.\w+/\S*[^/\s][,;|](?!http|www)\S*[\d./=]\S*")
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
    text = html_to_unicode("text/csv; charset=utf-8", data)[1]
    if "\0" in text:
        raise AutoscrapeError(f"{noun} {path} is not text: save it as CSV or TXT, in UTF-8")
    return text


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
    return bool(_ONE_ADDRESS.fullmatch(line))


def _rows(path: Path, text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise AutoscrapeError(f"{path}, line {reader.line_num}: {error}") from error
    return {number: cells for number, cells in rows if any(cells)}
