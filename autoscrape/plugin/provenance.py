"""Which values in a user's items came from us. An exporter leaves all others to Scrapy."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

from cachetools import LRUCache

from autoscrape.extraction.text.normalising import squash

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")
_REMEMBERED = 50_000  # Far fewer values are on their way through the pipelines at once.


def is_formula(value: object) -> bool:
    """Tell whether a spreadsheet would compute this cell of a CSV file."""
    return isinstance(value, str) and bool(_FORMULA.match(value)) and not _NUMBER.fullmatch(value)


class Provenance:
    """It goes by value, so that it holds when a pipeline copies an item or renames a field."""

    def __init__(self) -> None:
        self.is_all_ours = False  # It is so in the generic spiders.
        self._values = LRUCache[int, bool](_REMEMBERED)
        self._amounts = LRUCache[tuple[str, str], Decimal](_REMEMBERED)
        self._blank_fields: set[str] = set()

    def note(self, field: str, value: Any, original: Any) -> None:
        """`value` was filled in for our `original`."""
        if value is None:
            self._blank_fields.add(field)
        elif isinstance(original, Decimal) and isinstance(value, str):
            self._amounts[field, value] = original
        elif is_formula(value) or not isinstance(value, str):
            self._values[_key(value)] = True

    def is_ours(self, field: str, value: Any) -> bool:
        if value is None:
            return self.is_all_ours or field in self._blank_fields
        return self.is_all_ours or _key(value) in self._values

    def original(self, field: str, value: Any) -> Any:
        """Return an amount of ours as a number again."""
        return self._amounts.get((field, value), value) if isinstance(value, str) else value


def _key(value: Any) -> int:
    """A pipeline may have trimmed a text, cut it short or changed its case."""
    return hash(squash(value)[:16] if isinstance(value, str) else repr(value))
