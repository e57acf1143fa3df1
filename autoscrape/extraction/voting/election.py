"""Stage 2: candidates stand, nodes vote, and the value with the most votes wins."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from autoscrape.extraction.document.tree import NOWHERE


class Vote(NamedTuple):
    voter: int  # a node, or NOWHERE for the page, a block or markup
    relation: str  # of the voter to the candidate
    signals: Sequence[str]


@dataclass(slots=True)
class Candidate:
    value: Any
    key: Hashable  # candidates with one key pool their votes
    node: int
    votes: list[Vote]
    origin: Any = None  # what the value was read from


class Contest(NamedTuple):
    """A question that is put to the vote, once a page or once for each of its parts."""

    name: str
    nominate: Callable[..., list[Candidate]]


def contest(nominate: Callable[..., list[Candidate]]) -> Contest:
    return Contest(nominate.__name__, nominate)


def motion(node: int, votes: list[Vote]) -> list[Candidate]:
    """A question of yes or no: one candidate against abstention."""
    return [Candidate(True, True, node, votes)]


class Election:
    """The outcome. Abstention always stands, with no votes, so shares sum to less than one."""

    def __init__(self, candidates: list[Candidate], scores: list[float], threshold: float) -> None:
        self.candidates, self.scores, self.threshold = candidates, scores, threshold
        top = max([0.0, *scores])
        odds = [math.exp(score - top) for score in scores]
        total = sum(odds) + math.exp(-top)
        self.shares: dict[Hashable, float] = {}
        for candidate, odd in zip(candidates, odds, strict=True):
            self.shares[candidate.key] = self.shares.get(candidate.key, 0.0) + odd / total
        self.share = max(self.shares.values(), default=0.0)
        self.ranking = self._rank()
        self.winner = self.ranking[0] if candidates and self.share >= threshold else None

    @property
    def value(self) -> Any:
        return self.winner.value if self.winner else None

    def _rank(self) -> list[Candidate]:
        """By their value's share, then by their own votes."""
        candidates, shares, scores = self.candidates, self.shares, self.scores
        if len(candidates) < 2:
            return candidates
        order = sorted(range(len(scores)), key=lambda i: (-shares[candidates[i].key], -scores[i]))
        return [candidates[i] for i in order]

    def best_seen(self) -> Candidate | None:
        """The leading candidate that is a node of the page rather than a claim in markup."""
        return next((c for c in self.ranking if c.node != NOWHERE), None)
