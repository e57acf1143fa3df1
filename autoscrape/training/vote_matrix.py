"""A contest's elections over many pages, as sparse matrices, and the fit of their weights."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.voting.election import Candidate
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.model import Weights

Floats = NDArray[np.float64]
Column = tuple[str, str]  # relation, signal

# Tags that share a weight. Any other voter has the weight 1.
TAG_GROUPS = (
    ("h1",), ("h2",), ("h3", "h4", "h5", "h6"), ("a",), ("span",), ("div",), ("p",), ("li",),
    ("td", "th", "dd", "dt"), ("b", "strong", "em"), ("del", "s", "strike"), ("button", "input"),
)  # fmt: skip
_GROUP_OF = {tag: index for index, tags in enumerate(TAG_GROUPS) for tag in tags}
_MAX_SCORE = 60


class Lesson(NamedTuple):
    extractor: Extractor
    part: tuple[Hashable, ...]
    candidates: list[Candidate]
    rights: list[bool]
    answerable: bool
    weight: float
    group: str  # the site
    fold: int


def by_group(tag_weights: dict[str, float]) -> Floats:
    return np.array([*(tag_weights.get(tags[0], 1.0) for tags in TAG_GROUPS), 1.0])


class VoteMatrix:
    def __init__(self, lessons: Sequence[Lesson], admits: Callable[[str, str, int], bool]) -> None:
        """`admits(relation, signal, sites)` says which signals get a weight."""
        sizes = [len(lesson.candidates) for lesson in lessons]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.owners = np.repeat(np.arange(len(lessons)), sizes)  # each candidate's election
        self.rights = np.array([right for lesson in lessons for right in lesson.rights])
        self._hopeless = ~np.logical_or.reduceat(self.rights, self.starts)
        self.weights = np.array([lesson.weight for lesson in lessons])
        self.folds = np.array([lesson.fold for lesson in lessons])
        votes, columns = self._tabulate(lessons)

        names, site_numbers = np.unique([lesson.group for lesson in lessons], return_inverse=True)
        by_site = _summing(site_numbers[self.owners[self._voted_for]], len(names)) @ votes
        sites = np.bincount(by_site.indices, minlength=len(columns))
        kept = sorted((c, i) for c, i in columns.items() if admits(*c, int(sites[i])))
        self.columns = [column for column, _ in kept]
        self._votes = votes[:, [index for _, index in kept]]
        self._votes.sort_indices()

    def _tabulate(self, lessons: Sequence[Lesson]) -> tuple[sparse.csr_array, dict[Column, int]]:
        """A row for each vote, a column for each signal."""
        numbers = partial(next, count())
        tables: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(numbers))
        cells, row_ends, voted_for, groups = array("i"), array("i", [0]), array("i"), array("i")
        candidates = (
            (lesson.extractor.tree.tags, c) for lesson in lessons for c in lesson.candidates
        )
        for index, (tags, candidate) in enumerate(candidates):
            for voter, relation, signals in candidate.votes:
                cells.extend(map(tables[relation].__getitem__, signals))
                row_ends.append(len(cells))
                voted_for.append(index)
                groups.append(
                    _GROUP_OF.get("" if voter == NOWHERE else tags[voter], len(TAG_GROUPS))
                )
        self._voted_for, self._tag_groups = np.array(voted_for), np.array(groups)
        columns = {(r, signal): i for r, table in tables.items() for signal, i in table.items()}
        data = (np.ones(len(cells)), np.array(cells), np.array(row_ends))
        return sparse.csr_array(data, shape=(len(voted_for), len(columns))), columns

    def vector(self, weights: Weights) -> Floats:
        return np.array([weights.get(r, {}).get(signal, 0.0) for r, signal in self.columns])

    def table(self, vector: Floats, start: Weights) -> Weights:
        """The starting weights, overwritten by the fitted ones."""
        weights = {relation: dict(signals) for relation, signals in start.items()}
        for (relation, signal), weight in zip(self.columns, vector.round(3).tolist(), strict=True):
            if abs(weight) >= 0.005 or signal in start.get(relation, ()):
                weights.setdefault(relation, {})[signal] = weight
        return weights

    def design(self, tag_weights: dict[str, float]) -> sparse.csr_array:
        """A row for each candidate: its votes summed, each times its tag's weight."""
        factors = by_group(tag_weights)[self._tag_groups]
        matrix: sparse.csr_array = (
            _summing(self._voted_for, len(self.rights), factors) @ self._votes
        )
        matrix.sort_indices()
        return matrix

    def by_tag(self, vectors: Sequence[Floats]) -> Floats:
        """Each candidate's votes by tag group, under the weights for its election's fold."""
        folds = self.folds[self.owners[self._voted_for]]
        opinions = np.choose(folds, [self._votes @ vector for vector in vectors])
        totals = np.zeros((len(self.rights), len(TAG_GROUPS) + 1))
        np.add.at(totals, (self._voted_for, self._tag_groups), opinions)
        return totals

    def odds(self, scores: Floats) -> tuple[Floats, Floats, Floats]:
        """Each candidate's odds; and each election's total, and that of its right outcomes."""
        odds = np.exp(np.clip(scores, -_MAX_SCORE, _MAX_SCORE))
        everyone = np.add.reduceat(odds, self.starts) + 1
        return odds, everyone, np.add.reduceat(odds * self.rights, self.starts) + self._hopeless

    def fit(
        self,
        design: sparse.csr_array,
        centre: Floats,
        penalty: Floats,
        guess: Floats,
        without_fold: int,
    ) -> Floats:
        """Maximise the share of the right candidates, or of abstention where none is right."""
        weights = self.weights * (self.folds != without_fold)
        # Scaling by a guess at the curvature cuts the iterations to a third.
        steps = 1 / np.sqrt(
            penalty + 0.02 * (design.T @ (weights / np.bincount(self.owners))[self.owners])
        )

        def loss(point: Floats) -> tuple[float, Floats]:
            change = point * steps
            odds, everyone, right = self.odds(design @ (centre + change))
            pull = (weights / everyone)[self.owners] - self.rights * (weights / right)[self.owners]
            value = (weights * np.log(everyone / right)).sum() + (penalty * change**2).sum() / 2
            return value, (design.T @ (odds * pull) + penalty * change) * steps

        if not len(centre):
            return centre
        found = optimize.minimize(
            loss,
            (guess - centre) / steps,
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": 150, "ftol": 1e-6},
        )
        return np.asarray(centre + found.x * steps)


def _summing(rows: NDArray[np.intp], size: int, factors: Floats | None = None) -> sparse.csr_array:
    """The matrix that adds row `i` of another into row `rows[i]`."""
    data = np.ones(len(rows)) if factors is None else factors
    return sparse.csr_array((data, (rows, np.arange(len(rows)))), shape=(size, len(rows)))
