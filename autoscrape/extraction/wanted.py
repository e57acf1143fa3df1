"""The fields that a user asks for."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.text.vocabulary import terms_by_name
from autoscrape.extraction.voting.model import Model
from autoscrape.items import Article, Product

Wanted = tuple[str, ...] | None  # None for all
# They cost nothing, and say what an item is.
BOOKKEEPING = frozenset(
    "url role confidence page_url site scraped_at page_read_at variant parent_url".split()
)


class UnknownFieldError(AutoscrapeError, ValueError):
    pass


def read_wanted(names: Iterable[str] | None, model: Model) -> Wanted:
    if names is None:
        return None
    known = [*Product.__annotations__, *Article.__annotations__, *model.taught_fields]
    typed = (name.strip() for name in (names.split(",") if isinstance(names, str) else names))
    wanted = tuple(dict.fromkeys(name if name in known else name.lower() for name in typed if name))
    for name in wanted:
        if name not in known:
            meant = {
                word: f for f, words in terms_by_name("field synonyms").items() for word in words
            }
            (nearest,) = difflib.get_close_matches(name, [*known, *meant], 1, 0)
            raise UnknownFieldError(
                f"there is no field {name!r}; did you mean {meant.get(nearest, nearest)}?"
            )
    return wanted


def is_wanted(name: str, wanted: Wanted) -> bool:
    return wanted is None or name in wanted


def empty_unwanted(item: Product | Article, wanted: Wanted) -> None:
    for name in () if wanted is None else vars(item).keys() - BOOKKEEPING - {*wanted}:
        setattr(item, name, None)
