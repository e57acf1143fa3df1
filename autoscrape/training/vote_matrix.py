"""An election's votes over many pages, as sparse matrices, and the fit of their weights."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from autoscrape.extraction.document.tag_groups import TAG_GROUPS
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.voting.model import Weights
from autoscrape.training.labelled_elections import LabelledElection

Floats = NDArray[np.float64]
NO_FOLD = -1
_GROUP_OF = {tag: index for index, tags in enumerate(TAG_GROUPS.values()) for tag in tags}
_UNGROUPED = len(TAG_GROUPS)  # such voters have the weight 1
_MAX_SCORE = 60
_LEAST_WEIGHT = 0.005  # smaller ones are not worth storing


class Column(NamedTuple):
    relation: str
    signal: str
    sites: int  # that show it
    is_voters_tag: bool


class VoteMatrix:
    def __init__(
        self, elections: Sequence[LabelledElection], admits: Callable[[Column], bool]
    ) -> None:
        """`admits` says which signals get a weight."""
        sizes = [len(election.candidates) for election in elections]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.owners = np.repeat(np.arange(len(elections)), sizes)  # each candidate's election
        self.rights = np.array([right for election in elections for right in election.rights])
        self._hopeless = ~np.logical_or.reduceat(self.rights, self.starts)
        self.weights = np.array([election.weight for election in elections])
        self.folds = np.array([election.sample.fold for election in elections])
        self._cast_by_nodes: set[str] = set()
        votes, indexes = self._tabulate(elections)

        names, numbers = np.unique(
            [e.sample.example.family for e in elections], return_inverse=True
        )
        by_site = _summing(numbers[self.owners[self._voted_for]], len(names)) @ votes
        sites = np.bincount(by_site.indices, minlength=len(indexes))
        columns = {
            Column(r, signal, int(sites[i]), signal[0] == "<" and r in self._cast_by_nodes): i
            for (r, signal), i in indexes.items()
        }
        self.columns = sorted(filter(admits, columns))
        self._votes = votes[:, [columns[column] for column in self.columns]]
        self._votes.sort_indices()

    def _tabulate(
        self, elections: Sequence[LabelledElection]
    ) -> tuple[sparse.csr_array, dict[tuple[str, str], int]]:
        """A row for each vote, a column for each signal."""
        numbers = partial(next, count())
        tables: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(numbers))
        cells, row_ends, voted_for, groups = array("i"), array("i", [0]), array("i"), array("i")
        candidates = ((e.sample.extractor.tree.tags, c) for e in elections for c in e.candidates)
        for index, (tags, candidate) in enumerate(candidates):
            for voter, relation, signals in candidate.votes:
                cells.extend(map(tables[relation].__getitem__, signals))
                row_ends.append(len(cells))
                voted_for.append(index)
                groups.append(_GROUP_OF.get("" if voter == NOWHERE else tags[voter], _UNGROUPED))
                if voter != NOWHERE:
                    self._cast_by_nodes.add(relation)
        self._voted_for, self._tag_groups = np.array(voted_for), np.array(groups)
        indexes = {(r, signal): i for r, table in tables.items() for signal, i in table.items()}
        data = (np.ones(len(cells)), np.array(cells), np.array(row_ends))
        return sparse.csr_array(data, shape=(len(voted_for), len(indexes))), indexes

    def vector(self, weights: Weights) -> Floats:
        return np.array([weights.get(c.relation, {}).get(c.signal, 0.0) for c in self.columns])

    def table(self, vector: Floats, start: Weights) -> Weights:
        """The starting weights, overwritten by the fitted ones."""
        weights = {relation: dict(signals) for relation, signals in start.items()}
        for (relation, signal, *_), weight in zip(
            self.columns, vector.round(3).tolist(), strict=True
        ):
            if abs(weight) >= _LEAST_WEIGHT or signal in start.get(relation, ()):
                weights.setdefault(relation, {})[signal] = weight
        return weights

    def design(self, group_weights: Sequence[float] | None = None) -> sparse.csr_array:
        """A row for each candidate: its votes summed, each times its tag group's weight."""
        factors = np.array([*group_weights, 1.0])[self._tag_groups] if group_weights else None
        matrix: sparse.csr_array = (
            _summing(self._voted_for, len(self.rights), factors) @ self._votes
        )
        matrix.sort_indices()
        return matrix

    def by_tag_group(self, vectors: Sequence[Floats]) -> Floats:
        """Each candidate's votes by tag group, under the weights for its election's fold."""
        folds = self.folds[self.owners[self._voted_for]]
        opinions = np.choose(folds, [self._votes @ vector for vector in vectors])
        totals = np.zeros((len(self.rights), _UNGROUPED + 1))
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
        scores: Floats,
        penalty: Floats,
        without_fold: int = NO_FOLD,
        guess: Floats | None = None,
    ) -> Floats:
        """The change of weights, from those that gave `scores`, that most favours what is right.

        Where no candidate is right, abstention is.
        """
        weights = self.weights * (self.folds != without_fold)
        # Scaling by a guess at the curvature cuts the iterations to a third.
        steps = 1 / np.sqrt(
            penalty + 0.02 * (design.T @ (weights / np.bincount(self.owners))[self.owners])
        )

        def loss(point: Floats) -> tuple[float, Floats]:
            change = point * steps
            odds, everyone, right = self.odds(scores + design @ change)
            pull = (weights / everyone)[self.owners] - self.rights * (weights / right)[self.owners]
            value = (weights * np.log(everyone / right)).sum() + (penalty * change**2).sum() / 2
            return value, (design.T @ (odds * pull) + penalty * change) * steps

        start = np.zeros(len(penalty)) if guess is None else guess / steps
        if not len(start):
            return start
        options: Any = {"maxiter": 150, "ftol": 1e-6}
        found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
        return np.asarray(found.x * steps)


def _summing(rows: NDArray[np.intp], size: int, factors: Floats | None = None) -> sparse.csr_array:
    """The matrix that adds row `i` of another into row `rows[i]`."""
    data = np.ones(len(rows)) if factors is None else factors
    return sparse.csr_array((data, (rows, np.arange(len(rows)))), shape=(size, len(rows)))
