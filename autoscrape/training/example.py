"""A labelled page."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

from autoscrape.errors import PageLimitError
from autoscrape.extraction.document.css.sheet import compile_sheet
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import parse
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.fields.page_type import PAGE_TYPE
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.text.domains import split_host
from autoscrape.extraction.text.lexicon import load_lexicon


@dataclass(frozen=True)
class Example:
    id: str
    url: str | None
    site: str
    type: str
    fields: dict[str, list[Any]]  # acceptable answers; [] if the page has none; absent if unknown
    html: Callable[[], str | bytes]
    bare: bool = False  # to be learned from as if it had no markup
    sheets: Mapping[str, str] = field(default_factory=dict)  # These style sheets go by their URL.

    def labels_for(self, field: Field[Any]) -> list[Any] | None:
        """None where the page says nothing of the field."""
        if field is PAGE_TYPE:
            return ["listing", "other"] if self.type == "front" else [self.type]
        is_of_other_kind = {field.holder, self.type} == {"product", "article"}
        return None if is_of_other_kind else self.fields.get(field.label)

    @property
    def family(self) -> str:
        """A shop's sites in several countries share a template, so they count as one."""
        return split_host(self.site)[0] or self.site


def assign_folds(groups: Sequence[str], folds: int, seed: int) -> list[int]:
    """A fold for each entry, the same within a group."""
    shuffled = sorted(set(groups), key=lambda group: (crc32(f"{seed} {group}".encode()), group))
    fold_of = {group: index % folds for index, group in enumerate(shuffled)}
    return [fold_of[group] for group in groups]


def load_page(example: Example, words: str | None = None) -> Page:
    try:
        tree = Tree(parse(example.html()))
    except PageLimitError as error:
        raise PageLimitError(f"{example.id}: {error}") from error
    page = Page(tree, example.url, load_lexicon(words), bare=example.bare)
    if sheets := example.sheets:
        page.find_sheet = lambda url: compile_sheet(sheets[url]) if url in sheets else None
    return page
