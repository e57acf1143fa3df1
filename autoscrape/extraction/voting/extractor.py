"""A page under a model, and the elections held on it so far."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import repeat
from typing import Any

from autoscrape.extraction.blocks.blocks import Blocks, Genre
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.voting.election import Candidate, Contest, Election, Vote
from autoscrape.extraction.voting.model import DEFAULT_THRESHOLD, Model

_ZEROS = repeat(0.0)


class Extractor:
    """A page under a model. Elections are held on demand, and may consult earlier ones."""

    def __init__(self, page: Page, model: Model) -> None:
        self.page, self.tree, self.model = page, page.tree, model
        self.memo: dict[Any, Any] = {}
        self.elections: dict[tuple[Any, ...], Election] = {}

    @memoized
    def blocks(self, genre: Genre) -> Blocks:
        return Blocks(self.page, genre, self.model.cutting)

    def elect(self, contest: Contest, *part: Hashable) -> Election:
        key = (contest.name, *part)
        if key not in self.elections:
            self.elections[key] = self.count(contest.name, contest.nominate(self, *part))
        return self.elections[key]

    def count(self, name: str, candidates: list[Candidate]) -> Election:
        scores = [self.weigh(name, candidate.votes) for candidate in candidates]
        return Election(candidates, scores, self.model.thresholds.get(name, DEFAULT_THRESHOLD))

    def weigh(self, name: str, votes: Sequence[Vote]) -> float:
        """The sum of the voters' opinions, each times the weight of the voter's tag."""
        weights, tag_weights = self.model.weights.get(name, {}), self.model.tag_weights
        tags, total = self.tree.tags, 0.0
        for voter, relation, signals in votes:
            if signals and relation in weights:
                opinion = sum(map(weights[relation].get, signals, _ZEROS))
                total += opinion if voter < 0 else opinion * tag_weights.get(tags[voter], 1.0)
        return total
