"""How values are put into words, alike in all reports."""

from __future__ import annotations

import re
from decimal import Decimal

from rich.text import Text

from autoscrape.catalogue.changes import Change


def printable(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split(None))))


def plain_text(text: str, style: str = "") -> Text:
    """Neither markup nor a terminal's escape codes take effect."""
    return Text(printable(text), style)


def money(amount: Decimal | None, currency: str | None = None, sign: str = "") -> str:
    return "" if amount is None else f"{amount:{sign},f} {currency or ''}".strip()


def moment(time: str) -> str:
    return time and f"{time[:10]} {time[11:16]} UTC"


def from_to(change: Change) -> str:
    values = [value for value in (change.old, change.new) if value]
    shown = (money(v) if isinstance(v, Decimal) else _as_words(v) for v in values)
    currency = change.currency if values and change.change != "stock" else None
    return f"{' → '.join(shown)} {currency or ''}".strip()


def _as_words(availability: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", availability).lower()
