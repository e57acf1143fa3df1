"""A page under a model, and the elections held on it so far."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse, repeat
from typing import Any, Generic

from autoscrape.extraction.blocks.blocks import Blocks
from autoscrape.extraction.blocks.scoring import Genre
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.text.domains import domain_of
from autoscrape.extraction.voting import format1
from autoscrape.extraction.voting.election import Candidate, Election, Value, Vote
from autoscrape.extraction.voting.layout import layout_relation, layout_signals
from autoscrape.extraction.voting.model import DEFAULT_THRESHOLD, Model, Weighting

_ZEROS = repeat(0.0)
OVERRIDDEN, OVERRIDE_SCORE = "site rule", 10.0  # the relation of such a vote, and its weight


@dataclass(eq=False, kw_only=True)
class Contest(Generic[Value]):
    """A question that is put to the vote, once a page or once for each of its parts."""

    name: str  # the model's key for it
    nominate: Callable[..., list[Candidate[Value]]]
    # For a value that is no node of the page: what may stand for it on a taught site.
    site_signals: Callable[[Extractor, Value], list[str]] | None = None


# A user's rule for one site. It names an election's winner, or no one; None leaves it to the vote.
Override = Callable[[Page], "list[Candidate[Any]] | None"]
Bar = Callable[[Candidate[Any]], bool]


class Extractor:
    """Elections are held on demand, and may consult earlier ones."""

    def __init__(
        self, page: Page, model: Model, overrides: Mapping[str, Override] | None = None
    ) -> None:
        self.page, self.tree, self.model = page, page.tree, model
        self._overrides = overrides or {}
        self._barred: Mapping[str, Bar] = {}
        self.site = domain_of(page.url)
        self.memo: dict[Any, Any] = {}
        self.elections: dict[tuple[Any, ...], Election[Any]] = {}

    def without(self, barred: Mapping[str, Bar]) -> Extractor:
        """Return the same page for a new vote, in which the barred candidates do not stand."""
        again = Extractor(self.page, self.model, self._overrides)
        again._barred = barred
        return again

    @memoized
    def blocks(self, genre: Genre) -> Blocks:
        return Blocks(self.page, genre, self.model.genes)

    def elect(self, contest: Contest[Value], *part: Hashable) -> Election[Value]:
        key = (contest, *part)
        if key not in self.elections:
            override = self._overrides.get(contest.name)
            if override and (chosen := override(self.page)) is not None:
                election = Election(chosen, [OVERRIDE_SCORE] * len(chosen), DEFAULT_THRESHOLD)
            else:
                candidates = contest.nominate(self, *part)
                if is_barred := self._barred.get(contest.name):
                    candidates = [*filterfalse(is_barred, candidates)]
                election = self.count(contest, candidates)
            self.elections[key] = election
        return self.elections[key]

    def count(self, contest: Contest[Value], candidates: list[Candidate[Value]]) -> Election[Value]:
        """No one stands in an election that the model does not know."""
        weightings = self.model.weightings(contest.name, self.site)
        threshold, standing = DEFAULT_THRESHOLD, candidates if weightings else []
        scores = [0.0] * len(standing)
        for weighting in weightings:
            threshold = threshold if weighting.threshold is None else weighting.threshold
            for index, candidate in enumerate(standing):
                scores[index] += self.weigh(weighting, self.votes(contest, candidate, weighting))
        return Election(standing, scores, threshold)

    def votes(
        self, contest: Contest[Value], candidate: Candidate[Value], weighting: Weighting
    ) -> list[Vote]:
        """With the vote of the site's layout, where that was taught."""
        if layout_relation(self.site) in weighting.weights:
            return [*candidate.votes, self.layout_vote(contest, candidate)]
        if format1.LAYOUT in weighting.weights and candidate.node != NOWHERE:
            signals = format1.layout_signals(self.page, candidate.node)
            return [*candidate.votes, Vote(NOWHERE, format1.LAYOUT, signals)]
        return candidate.votes

    def layout_vote(self, contest: Contest[Value], candidate: Candidate[Value]) -> Vote:
        signals = []
        if contest.site_signals:
            signals = contest.site_signals(self, candidate.value)
        elif candidate.node != NOWHERE:
            signals = layout_signals(self.page, candidate.node)
        return Vote(NOWHERE, layout_relation(self.site), signals)

    def weigh(self, weighting: Weighting, votes: Sequence[Vote]) -> float:
        """The sum of the voters' opinions, each times the weight of the voter's tag."""
        weights, tag_weights = weighting.weights, weighting.tag_weights
        tags, total = self.tree.tags, 0.0
        for voter, relation, signals in votes:
            if signals and relation in weights:
                opinion = sum(map(weights[relation].get, signals, _ZEROS))
                total += opinion if voter == NOWHERE else opinion * tag_weights.get(tags[voter], 1)
        return total
