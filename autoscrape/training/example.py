"""A labelled page."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from autoscrape.extraction.text.sites import split_host


@dataclass(frozen=True)
class Example:
    id: str
    url: str | None
    site: str
    type: str
    fields: dict[str, list[Any]]  # acceptable answers; [] if the page has none; absent if unknown
    html: Callable[[], str | bytes]
    bare: bool = False  # to be learned from as if it had no markup

    @property
    def family(self) -> str:
        """A shop's sites in several countries share a template, so they count as one."""
        return split_host(self.site)[0] or self.site


def assign_folds(groups: Sequence[str], folds: int, seed: int) -> list[int]:
    """A fold for each entry, the same within a group."""
    shuffled = sorted(set(groups), key=lambda group: (crc32(f"{seed} {group}".encode()), group))
    fold_of = {group: index % folds for index, group in enumerate(shuffled)}
    return [fold_of[group] for group in groups]
