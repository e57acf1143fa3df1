"""One election's weights by gradient, and its genes by how they do on held-out sites."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from autoscrape.extraction.document.tag_groups import TAG_GROUPS
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.voting.model import DEFAULT_THRESHOLD, Weighting, Weights
from autoscrape.training.genetic import Gene, evolve
from autoscrape.training.labelled_elections import LabelledElection
from autoscrape.training.vote_matrix import NO_FOLD, Floats, VoteMatrix

FOLDS = 3
# A new factor costs a refit, so it comes in levels. Less than 1 would cost F1 on other sites.
_PENALTY_FACTORS = (1.0, 4.0, 16.0)
_GENERATIONS = 30
_THRESHOLD_SOFTNESS = 0.06
_SURPRISE_COST = 0.5
_TAG_WEIGHT = Gene(start=1.0, low=0.0, high=3.0, cost=1.0)


class ElectionGenes(NamedTuple):
    threshold: float
    penalty_factor: float = 1.0
    group_weights: tuple[float, ...] = ()  # by tag group; none leaves them all at 1


class ElectionFit:
    def __init__(
        self,
        field: Field[Any],
        elections: list[LabelledElection],
        matrix: VoteMatrix,
        priors: Weights,
        penalties: Floats,
    ) -> None:
        self._field, self._matrix, self._priors, self._penalties = field, matrix, priors, penalties
        self._centre = matrix.vector(priors)
        self._answerable = np.array([election.answerable for election in elections])
        self._pages = len({id(e.sample.extractor.tree) for e in elections if e.answerable})
        pools: dict[object, int] = {}
        keys = ((index, c.key) for index, e in enumerate(elections) for c in e.candidates)
        self._pools = np.array([pools.setdefault(key, len(pools)) for key in keys])
        self._design = cache(matrix.design)
        self._change = cache(self._fit)
        self._held_out_votes = cache(self._count_held_out)

    def starting_genes(self) -> ElectionGenes:
        low, high = self._field.thresholds
        return ElectionGenes(min(max(DEFAULT_THRESHOLD, low), high))

    def evolved_genes(self, seed: int) -> ElectionGenes:
        def decode(values: Sequence[float]) -> ElectionGenes:
            return ElectionGenes(values[0], _PENALTY_FACTORS[round(values[1])], tuple(values[2:]))

        genes = [
            Gene(self.starting_genes().threshold, *self._field.thresholds, cost=15),
            Gene(0, 0, len(_PENALTY_FACTORS) - 1, cost=3),
            *(_TAG_WEIGHT for _ in TAG_GROUPS if self._field.weighs_tags),
        ]
        return decode(evolve(genes, lambda v: self._merit(decode(v)), _GENERATIONS, seed))

    def weighting(self, genes: ElectionGenes, without_fold: int = NO_FOLD) -> Weighting:
        vector = self._centre + self._change(
            genes.penalty_factor, genes.group_weights, without_fold
        )
        groups = zip(TAG_GROUPS.values(), genes.group_weights, strict=False)
        tag_weights = {tag: weight for tags, weight in groups if weight != 1 for tag in tags}
        return Weighting(self._matrix.table(vector, self._priors), genes.threshold, tag_weights)

    def _fit(self, factor: float, group_weights: tuple[float, ...], without_fold: int) -> Floats:
        design, is_first = self._design(group_weights), factor == 1 and not group_weights
        guess = None if is_first else self._change(1.0, (), max(without_fold, 0))
        return self._matrix.fit(
            design, design @ self._centre, factor * self._penalties, without_fold, guess
        )

    def _count_held_out(self, factor: float) -> Floats:
        vectors = [self._centre + self._change(factor, (), fold) for fold in range(FOLDS)]
        return self._matrix.by_tag_group(vectors)

    def _merit(self, genes: ElectionGenes) -> float:
        """F1 in pages, softened and charged for surprise: its bare steps are mostly luck."""
        matrix, votes = self._matrix, self._held_out_votes(genes.penalty_factor)
        starts, owners, weights = matrix.starts, matrix.owners, matrix.weights
        scores = votes @ [*genes.group_weights, 1] if genes.group_weights else votes.sum(axis=1)
        odds, everyone, right = matrix.odds(scores)
        shares = np.bincount(self._pools, odds)[self._pools] / everyone[owners]
        best = np.maximum.reduceat(shares, starts)
        leads = np.logical_or.reduceat(matrix.rights & (shares == best[owners]), starts)
        answered = weights * expit((best - genes.threshold) / _THRESHOLD_SOFTNESS)
        f1 = 2 * (answered @ leads) / (answered.sum() + weights @ self._answerable)
        surprise = np.average(np.log(everyone / right), weights=weights)
        return float(self._pages * (f1 - _SURPRISE_COST * surprise))
