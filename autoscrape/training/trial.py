"""A contest's votes on sites that it was not fitted to, to be recounted under other settings."""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy.special import expit

from autoscrape.extraction.blocks.blocks import Blocks, Cutting, Genre
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.rivals import among_rivals
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.voting.block_votes import block_signals
from autoscrape.extraction.voting.election import Vote
from autoscrape.extraction.voting.model import Model, Weights
from autoscrape.training.lessons import Subject
from autoscrape.training.vote_matrix import Floats, Lesson, VoteMatrix, by_group

FOLDS = 3
_NO_FOLD = -1
_CUT_CONTESTS: dict[str, Genre] = {"name": "shop", "price": "shop", "headline": "news"}
_THRESHOLD_SOFTNESS = 0.06
_SURPRISE_COST = 0.5


class Trial:
    """`caution` multiplies the penalties, which hold the weights to where they start."""

    def __init__(
        self,
        subject: Subject,
        lessons: list[Lesson],
        matrix: VoteMatrix,
        penalties: Floats,
        model: Model,
    ) -> None:
        self.subject, self.name = subject, subject.contest.name
        self._lessons, self._matrix, self._penalties = lessons, matrix, penalties
        self._start, self._cutting = model.weights.get(self.name, {}), model.cutting
        self._design = matrix.design(model.tag_weights)
        self._answerable = np.array([lesson.answerable for lesson in lessons])
        self._pages = len({id(lesson.extractor.tree) for lesson in lessons if lesson.answerable})
        pools: dict[object, int] = {}
        keys = ((index, c.key) for index, lesson in enumerate(lessons) for c in lesson.candidates)
        self._pools = np.array([pools.setdefault(key, len(pools)) for key in keys])
        self._vector = cache(self._fit)
        self._votes_by_tag = cache(self._count_votes_by_tag)
        self._block_votes = cache(self._count_block_votes)

    def weights(self, caution: float = 1.0, without_fold: int = _NO_FOLD) -> Weights:
        return self._matrix.table(self._vector(caution, without_fold), self._start)

    def merit(
        self, caution: float, threshold: float, tag_weights: dict[str, float], cutting: Cutting
    ) -> float:
        """F1 in pages, softened and charged for surprise: its bare steps are mostly luck."""
        matrix = self._matrix
        starts, owners, weights = matrix.starts, matrix.owners, matrix.weights
        scores = self._votes_by_tag(caution) @ by_group(tag_weights)
        if self.name in _CUT_CONTESTS and cutting != self._cutting:
            scores += self._block_votes(cutting) - self._block_votes(self._cutting)
        odds, everyone, right = matrix.odds(scores)
        shares = np.bincount(self._pools, odds)[self._pools] / everyone[owners]
        best = np.maximum.reduceat(shares, starts)
        leads = np.logical_or.reduceat(matrix.rights & (shares == best[owners]), starts)
        answered = weights * expit((best - threshold) / _THRESHOLD_SOFTNESS)
        f1 = 2 * (answered @ leads) / (answered.sum() + weights @ self._answerable)
        surprise = np.average(np.log(everyone / right), weights=weights)
        return float(self._pages * (f1 - _SURPRISE_COST * surprise))

    def _fit(self, caution: float, without_fold: int) -> Floats:
        centre = self._matrix.vector(self._start)
        guess = centre if caution == 1 else self._vector(1.0, without_fold)
        penalties = caution * self._penalties
        return self._matrix.fit(self._design, centre, penalties, guess, without_fold)

    def _count_votes_by_tag(self, caution: float) -> Floats:
        return self._matrix.by_tag([self._vector(caution, fold) for fold in range(FOLDS)])

    def _count_block_votes(self, cutting: Cutting) -> Floats:
        votes = []
        for extractor, _, candidates, *_ in self._lessons:
            blocks = Blocks(extractor.page, _CUT_CONTESTS[self.name], cutting)
            anchor = anchor_of(extractor) if self.name == "price" else NOWHERE
            for candidate in candidates:
                signals = []
                if candidate.node != NOWHERE:
                    signals = block_signals(blocks, candidate.node, anchor)
                    if self.name == "price":
                        signals += among_rivals(extractor.page, blocks, candidate.origin)
                votes.append(extractor.weigh(self.name, [Vote(NOWHERE, "block", signals)]))
        return np.array(votes)
