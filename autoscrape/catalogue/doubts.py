"""Why a change may be false. It is reported all the same."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from autoscrape.catalogue.following import codes_agree, is_renamed
from autoscrape.catalogue.products import Known
from autoscrape.catalogue.sightings import Sighting

OTHER_SETUP = "the release, model, site rule or strategy has changed"
VANISHED = "much of the shop vanished at once"
UNREADABLE = "its page has shown no product for a week"
CAME_BACK = "it may never have gone"
AT_ONCE = {
    "price": "most prices moved at once",
    "stock": "most stock changed at once",
    "new": "most products are new at once",
    "gone": VANISHED,
}
_LEAST_AT_ONCE = 3
_TENFOLD = 9  # This leaves room for rounding.
_LOW_CONFIDENCE = 0.7


def is_most(count: int, total: int) -> bool:
    return count >= _LEAST_AT_ONCE and 2 * count > total


def about_readings(known: Known, seen: Sighting, setup: str) -> Iterator[str]:
    """These doubts hold for any difference between the two."""
    if known.setup != setup:
        yield OTHER_SETUP
    if any(c is not None and c < _LOW_CONFIDENCE for c in (known.confidence, seen.confidence)):
        yield "low confidence"
    agreement = codes_agree(known, seen)
    if agreement is False or (not agreement and is_renamed(known, seen)):
        yield "its name or code has changed too"


def about_prices(old: Decimal, new: Decimal) -> Iterator[str]:
    if old >= _TENFOLD * new:
        yield "the price fell to a tenth"
    elif new >= _TENFOLD * old:
        yield "the price rose tenfold"
