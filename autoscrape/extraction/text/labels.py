"""Labels as people type them. A reader raises ValueError, saying what is wrong with the text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from autoscrape.extraction.text.amounts import parse_amount

_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|#{3,}")
_EXPONENT = re.compile(r"\d[.,]\d+E\+\d+", re.I)


def each(read: Callable[[str], list[str]]) -> Callable[[Any], list[str]]:
    """A reader of one acceptable answer or several, from one that gives a text's meanings."""

    def read_all(given: Any) -> list[str]:
        texts = (_unharmed(str(value).strip()) for value in as_list(given))
        return [meaning for text in texts for meaning in read(text)]

    return read_all


def as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [] if given is None else [given]


def _unharmed(text: str) -> str:
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError(f"{text!r} is a spreadsheet error: mend the cell or empty it")
    if _EXPONENT.fullmatch(text):
        raise ValueError(f"{text!r} lost its digits in a spreadsheet: format the column as text")
    return text


def as_typed(text: str) -> list[str]:
    return [text]


def as_amount(text: str) -> list[str]:
    if re.fullmatch(r"\d+\.\d{4,}", text):
        return [text]
    # 1.234 is thousands in Germany and a fraction in Kuwait. Both stand, and the page decides.
    readings = dict.fromkeys(parse_amount(text, currency) for currency in ("EUR", "KWD"))
    if None in readings:
        raise ValueError(f"{text!r} is not an amount")
    return list(map(str, readings))
