"""The genetic algorithm, for what has no gradient: tag weights, stage 1 and the thresholds."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean

import numpy as np
from deap import algorithms, base, tools

from autoscrape.extraction.blocks import Blocks, Cutting
from autoscrape.extraction.fields.name import anchor_of
from autoscrape.extraction.model import Model
from autoscrape.extraction.tree import NOWHERE
from autoscrape.training.ballots import TAG_GROUPS, Ballots, Floats, Lesson
from autoscrape.training.lessons import Subject
from autoscrape.training.measure import f1

_POPULATION, _GENERATIONS = 32, 25
# Each new cutting costs a pass over all pages, so its genes choose among a few levels.
_CUTTING_LEVELS = ((0.0, 0.5, 1.0), (0.25, 0.75, 1.75), (0.35, 0.5, 0.65))
_CUT_CONTESTS = {"name": "shop", "price": "shop", "headline": "news"}
_TAG_RANGE = (0.5, 1.5)
_DRIFT_COST = 0.01  # a gene leaves its start only for a gain that is more than noise


class Trial:
    """A contest's held-out votes, ready to be recounted under other genes."""

    def __init__(
        self, subject: Subject, lessons: list[Lesson], ballots: Ballots, held_out: Sequence[Floats]
    ) -> None:
        self.subject, self.name = subject, subject.contest.name
        self._lessons = lessons if self.name in _CUT_CONTESTS else []
        self._by_tag = ballots.by_tag(held_out)
        self._starts, self._owners, self._weights = ballots.starts, ballots.owners, ballots.weights
        self._answerable = np.array([lesson.answerable for lesson in lessons])
        pools: dict[object, int] = {}
        keys = ((index, c.key) for index, lesson in enumerate(lessons) for c in lesson.candidates)
        self._pools = np.array([pools.setdefault(key, len(pools)) for key in keys])
        self._rights = ballots.rights
        self._cutting = lessons[0].reading.model.cutting
        self._block_votes = cache(self._count_block_votes)

    def _count_block_votes(self, cutting: Cutting) -> Floats:
        votes = []
        for reading, _, candidates, *_ in self._lessons:
            blocks = Blocks(reading.page, _CUT_CONTESTS[self.name], cutting)
            anchor = anchor_of(reading) if self.name == "price" else NOWHERE
            for candidate in candidates:
                signals = (
                    [] if candidate.node == NOWHERE else blocks.signals(candidate.node, anchor)
                )
                votes.append(reading.weigh(self.name, [(NOWHERE, "block", signals)]))
        return np.array(votes)

    def f1(self, tag_weights: Floats, cutting: Cutting, threshold: float) -> float:
        scores = self._by_tag @ tag_weights
        if self._lessons and cutting != self._cutting:
            scores += self._block_votes(cutting) - self._block_votes(self._cutting)
        odds = np.exp(np.minimum(scores, 60))
        shares = np.bincount(self._pools, odds)[self._pools]
        shares /= (np.add.reduceat(odds, self._starts) + 1)[self._owners]
        best = np.maximum.reduceat(shares, self._starts)
        answered = best >= threshold
        right = answered & np.logical_or.reduceat(
            self._rights & (shares == best[self._owners]), self._starts
        )
        counts = (right, answered & ~right, self._answerable & ~right)
        return f1(*(float(self._weights[which].sum()) for which in counts))


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0,)


class _Genome(list[float]):
    """Genes from 0 to 1: the tag weights, then the cutting, then a threshold for each trial."""

    def __init__(self, genes: Sequence[float]) -> None:
        super().__init__(genes)
        self.fitness = _Fitness()


def evolve(model: Model, trials: list[Trial], seed: int, progress: Callable[[float], None]) -> None:
    """Tune the model in place, for the mean held-out F1 of its contests."""
    ranges = [
        *[_TAG_RANGE] * len(TAG_GROUPS),
        *[(0.0, 2.0)] * len(_CUTTING_LEVELS),
        *(trial.subject.thresholds for trial in trials),
    ]
    low, high = np.array(ranges).T
    current = [
        *(model.tag_weights.get(tags[0], 1.0) for tags in TAG_GROUPS),
        *(
            np.abs(np.array(levels) - value).argmin()
            for levels, value in zip(_CUTTING_LEVELS, model.cutting, strict=True)
        ),
        *(model.thresholds[trial.name] for trial in trials),
    ]
    start = np.clip((np.array(current) - low) / (high - low), 0, 1)

    def decode(genome: Sequence[float]) -> Model:
        values = iter((low + np.array(genome) * (high - low)).round(3).tolist())
        tag_weights = {
            tag: weight for tags, weight in zip(TAG_GROUPS, values, strict=False) for tag in tags
        }
        cutting = Cutting(*(levels[round(next(values))] for levels in _CUTTING_LEVELS))
        if math.isinf(model.cutting.flag_threshold):  # trained without blocks
            cutting = model.cutting
        thresholds = model.thresholds | {trial.name: next(values) for trial in trials}
        return replace(model, tag_weights=tag_weights, cutting=cutting, thresholds=thresholds)

    def fitness(genome: _Genome) -> tuple[float]:
        tuned = decode(genome)
        tags = np.array([*(tuned.tag_weights[group[0]] for group in TAG_GROUPS), 1.0])
        score = fmean(
            trial.f1(tags, tuned.cutting, tuned.thresholds[trial.name]) for trial in trials
        )
        return (score - _DRIFT_COST * float(np.mean((np.array(genome) - start) ** 2)),)

    best = decode(_search(start.tolist(), fitness, seed, progress))
    model.tag_weights, model.cutting, model.thresholds = (
        best.tag_weights,
        best.cutting,
        best.thresholds,
    )


def _search(
    start: list[float],
    fitness: Callable[[_Genome], tuple[float]],
    seed: int,
    progress: Callable[[float], None],
) -> Sequence[float]:
    random.seed(seed)  # DEAP draws from the global generator
    toolbox = base.Toolbox()
    toolbox.register("evaluate", fitness)
    toolbox.register("mate", tools.cxUniform, indpb=0.5)
    toolbox.register("mutate", tools.mutPolynomialBounded, eta=6, low=0.0, up=1.0, indpb=0.15)
    toolbox.register("select", tools.selTournament, tournsize=4)
    population = [
        _Genome(start),
        *(toolbox.mutate(_Genome(start))[0] for _ in range(_POPULATION - 1)),
    ]
    champions = tools.HallOfFame(1)
    for generation in range(_GENERATIONS):
        progress(generation / _GENERATIONS)
        population, _ = algorithms.eaMuPlusLambda(
            population,
            toolbox,
            _POPULATION,
            _POPULATION,
            0.5,
            0.5,
            1,
            halloffame=champions,
            verbose=False,
        )
    return list(champions[0])
