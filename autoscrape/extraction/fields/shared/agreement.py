"""When an answer agrees with a label, and how many did."""

from __future__ import annotations

import re
from collections import Counter
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Any, NamedTuple
from urllib.parse import unquote

from autoscrape.extraction.text import urls
from autoscrape.extraction.text.amounts import parse_amount
from autoscrape.extraction.text.normalising import squash

_NUMBER = re.compile(r"\d[\d.,]*")
_SIMILAR = 0.9


class Tally(NamedTuple):
    right: float
    wrong: float
    missed: float


def f1(right: float, wrong: float, missed: float) -> float:
    return 2 * right / (2 * right + wrong + missed) if right else 0.0


def tally_overlap(given: Counter[Any], wanted: Counter[Any]) -> Tally:
    right = (given & wanted).total()
    return Tally(right, given.total() - right, wanted.total() - right)


def tally_verdict(said: bool, holds: bool) -> Tally:
    return Tally(said and holds, said and not holds, holds and not said)


def identical(answer: str, label: str) -> bool:
    return answer == label


def same_text(answer: str, label: str) -> bool:
    if all(_NUMBER.fullmatch(text) for text in (answer, label)):
        # 4,90 on the page is the 4.9 that a spreadsheet made of it, and is not 49.
        return answer == label or (parse_amount(answer) or answer) == parse_amount(label)
    return squash(answer) == squash(label)


def similar_text(answer: str, label: str) -> bool:
    ours, theirs = squash(answer), squash(label)
    similarity = SequenceMatcher(None, ours, theirs, autojunk=False)
    return ours == theirs or all(
        f() >= _SIMILAR for f in (similarity.quick_ratio, similarity.ratio)
    )


def same_amount(answer: Decimal, label: str) -> bool:
    return answer == Decimal(label)


def same_address(answer: str, label: str) -> bool:
    """On whatever host."""
    return _place(answer) == _place(label)


def _place(url: str) -> tuple[str, list[str]]:
    parts = urls.split(unquote(url))
    return parts.path.rstrip("/"), sorted(parts.query.split("&"))
