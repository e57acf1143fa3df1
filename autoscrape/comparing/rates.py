"""The user's own exchange rates. No rate is ever guessed or fetched."""

from __future__ import annotations

import re
from decimal import Decimal
from pathlib import Path

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.text import currencies
from autoscrape.tables.reading import is_comment, read_sheets
from autoscrape.tables.sheet import Row

_RATE = re.compile(r"\d+(?:[.,]\d+)?")


def read_rates(path: Path) -> dict[str, Decimal]:
    """Return what one unit of each currency is worth in the user's."""
    rates: dict[str, Decimal] = {}
    for sheet in read_sheets(path, "the rates", _rate_in):
        for line, row in sheet.rows.items() if not sheet.is_hidden else ():
            is_above = not rates and not (_codes_in(row) and re.search(r"\d", str(_texts(row))))
            if is_above or is_comment(row) or (not _codes_in(row) and len(row) == 1):
                continue
            if not _rate_in(row):
                raise AutoscrapeError(
                    f"{sheet.place(line)}: give one currency and its rate, as in USD,0.92"
                )
            (code,), (rate,) = _codes_in(row), _numbers_in(row)
            if rates.setdefault(code, rate) != rate:
                raise AutoscrapeError(f"{sheet.place(line)}: {code} has two rates")
    if not rates:
        raise AutoscrapeError(f"{path} has no rates: give a row such as USD,0.92 for each currency")
    return rates


def _rate_in(row: Row) -> bool:
    return len(_codes_in(row)) == len(_numbers_in(row)) == 1 and all(_numbers_in(row))


def _texts(row: Row) -> list[str]:
    return [cell.text for cell in row.values()]


def _codes_in(row: Row) -> list[str]:
    return [text.upper() for text in _texts(row) if text.upper() in currencies.codes()]


def _numbers_in(row: Row) -> list[Decimal]:
    return [Decimal(text.replace(",", ".")) for text in _texts(row) if _RATE.fullmatch(text)]
