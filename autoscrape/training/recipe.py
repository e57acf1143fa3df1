"""What to train, and what comes of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.voting.model import Model
from autoscrape.extraction.voting.signals import is_lexical
from autoscrape.training.example import Example
from autoscrape.training.labelled_elections import LabelledElection
from autoscrape.training.vote_matrix import Column

MIN_SITES = 4  # that show a word before it gets a weight
LEXICAL_PENALTY = 3.0  # times that of other signals
_FIXED_PENALTY = 1e5
_SITES_FOR_EACH_MORE = 20

Progress = Callable[[str, float], None]  # what is being done, and the share that is done


@dataclass(frozen=True)
class Recipe:
    start: Model | None = None  # None trains from scratch
    seed: int = 0
    without: frozenset[str] = frozenset()  # of blocks, neighbours and genetic
    words: str | None = None


class Training(NamedTuple):
    model: Model
    unfound: list[tuple[Example, str]]  # the labels that no candidate on their page carries


def least_sites(elections: Sequence[LabelledElection]) -> int:
    """How many sites must show a word before it gets a weight. A small corpus asks for fewer."""
    sites = {election.sample.example.family for election in elections}
    return min(MIN_SITES, 1 + len(sites) // _SITES_FOR_EACH_MORE)


def is_common(column: Column, least: int) -> bool:
    return column.sites >= (least if is_lexical(column.signal) else min(least, 2))


def penalty_of(field: Field[Any], column: Column) -> float:
    if column.signal in field.fixed.get(column.relation, ()):
        return _FIXED_PENALTY
    return field.penalty * (LEXICAL_PENALTY if is_lexical(column.signal) else 1)
