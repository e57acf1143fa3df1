"""Stage 2: candidates stand, nodes vote, and the value with the most votes wins."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE


class Vote(NamedTuple):
    voter: int  # a node, or NOWHERE for the page, a block or markup
    relation: str  # of the voter to the candidate
    signals: Sequence[str]


Value = TypeVar("Value")


@dataclass(slots=True)
class Candidate(Generic[Value]):
    value: Value
    key: Hashable  # candidates with one key pool their votes
    node: int
    votes: list[Vote]
    price: Price | None = None  # the shown amount that the value was read from
    source: str = ""  # where a short value was found


def motion(node: int, votes: list[Vote]) -> list[Candidate[bool]]:
    """A question of yes or no: one candidate against abstention."""
    return [Candidate(True, True, node, votes)]


class Election(Generic[Value]):
    """The outcome. Abstention always stands, with no votes, so shares sum to less than one."""

    def __init__(
        self, candidates: list[Candidate[Value]], scores: list[float], threshold: float
    ) -> None:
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
    def value(self) -> Value | None:
        return self.winner.value if self.winner else None

    def shown_prices(self) -> list[Price]:
        """Where the page shows the winning amount, the strongest first."""
        return [c.price for c in self.ranking if c.price and c.key == self.value]

    def _rank(self) -> list[Candidate[Value]]:
        """By their value's share, then by their own votes."""
        candidates, shares, scores = self.candidates, self.shares, self.scores
        if len(candidates) < 2:
            return candidates
        order = sorted(range(len(scores)), key=lambda i: (-shares[candidates[i].key], -scores[i]))
        return [candidates[i] for i in order]

    def best_seen(self) -> Candidate[Value] | None:
        """The leading candidate that is a node of the page rather than a claim in markup."""
        return next((c for c in self.ranking if c.node != NOWHERE), None)
