"""The one reader of tables: lists of shops, catalogues and labels, as people keep them."""

from __future__ import annotations

import io
import re
from pathlib import Path

from w3lib.encoding import read_bom

from autoscrape.errors import AutoscrapeError
from autoscrape.tables.delimited import delimited_sheet
from autoscrape.tables.sheet import Row, RowTest, Sheet

MAX_SIZE = 10_000_000
_ZIP = b"PK\x03\x04"
_COMMENT = re.compile(r"(?:#+|//)\s+\D")


def read_sheets(path: Path, noun: str, fits: RowTest, max_size: int = MAX_SIZE) -> list[Sheet]:
    """`fits` tells a row that the caller can use, which shows the right separator."""
    data = _read_bytes(path, noun, max_size)
    if data.startswith(_ZIP):
        from autoscrape.tables.xlsx import workbook_sheets  # It is slow to import.

        return workbook_sheets(io.BytesIO(data), path, max_size)
    advice = 'save it as .xlsx or as UTF-8 ("CSV UTF-8" in Excel)'
    return [delimited_sheet(_decoded(data, f"{noun} {path}", advice), path, fits)]


def read_text(path: Path, noun: str, max_size: int) -> str:
    return _decoded(_read_bytes(path, noun, max_size), f"{noun} {path}", "save it as UTF-8")


def is_comment(row: Row) -> bool:
    """`#1002` and `#N/A` are values, where other cells follow."""
    first = row[0].text if 0 in row else ""
    return bool(_COMMENT.match(first)) or (first.startswith("#") and len(row) == 1)


def _read_bytes(path: Path, noun: str, max_size: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_size + 1)
    except OSError as error:
        raise AutoscrapeError(f"cannot read {noun} {path}: {error.strerror}") from error
    if len(data) > max_size:
        raise AutoscrapeError(f"{noun} {path} is past the limit of {max_size // 10**6} MB")
    return data


def _decoded(data: bytes, description: str, advice: str) -> str:
    try:
        text = data.decode(read_bom(data)[0] or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise AutoscrapeError(f"{description} is not UTF-8 text: {advice}") from error
    if "\0" in text:
        raise AutoscrapeError(f"{description} is not UTF-8 text: {advice}")
    return text
