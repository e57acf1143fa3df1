"""The genetic algorithm, for what has no gradient: caution, thresholds, tag weights and stage 1."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from deap import algorithms, base, tools

from autoscrape.extraction.blocks.blocks import Cutting
from autoscrape.extraction.voting.model import Model
from autoscrape.training.trial import Trial
from autoscrape.training.vote_matrix import TAG_GROUPS

# A new caution costs a refit and a new cutting a pass over all pages, so both come in levels.
_CAUTIONS = (1.0, 4.0, 16.0)  # less would please the likelihood, but costs F1 on other sites
_CUTTING_LEVELS = ((0.0, 0.5, 1.0), (0.25, 0.75, 1.75), (0.35, 0.5, 0.65))
_GENERATIONS = 12


class _Gene(NamedTuple):
    """A gene leaves its start only for a gain that is more than noise: `cost` pages a unit."""

    start: float
    low: float
    high: float
    cost: float

    @classmethod
    def choosing(cls, levels: Sequence[float], start: float) -> _Gene:
        nearest = min(range(len(levels)), key=lambda index: abs(levels[index] - start))
        return cls(nearest, 0, len(levels) - 1, cost=3)


def evolve(model: Model, trials: list[Trial], seed: int, progress: Callable[[float], None]) -> None:
    """Tune the model in place: first each contest's own genes, then those that all share."""
    random.seed(seed)  # DEAP draws from the global generator
    cautions = {}
    for done, trial in enumerate(trials):
        progress(0.5 * done / len(trials))
        cautions[trial], model.thresholds[trial.name] = _own_genes(model, trial)
        model.weights[trial.name] = trial.weights(cautions[trial])
    progress(0.5)
    model.tag_weights, model.cutting = _shared_genes(model, cautions)


def _own_genes(model: Model, trial: Trial) -> tuple[float, float]:
    def decode(values: Sequence[float]) -> tuple[float, float]:
        return _CAUTIONS[round(values[0])], round(values[1], 3)

    def merit(values: Sequence[float]) -> float:
        return trial.merit(*decode(values), model.tag_weights, model.cutting)

    threshold = _Gene(model.thresholds[trial.name], *trial.subject.thresholds, cost=15)
    return decode(_search([_Gene.choosing(_CAUTIONS, 1), threshold], merit))


def _shared_genes(model: Model, cautions: dict[Trial, float]) -> tuple[dict[str, float], Cutting]:
    def decode(values: Sequence[float]) -> tuple[dict[str, float], Cutting]:
        groups = zip(TAG_GROUPS, values, strict=False)
        tag_weights = {tag: round(weight, 3) for tags, weight in groups for tag in tags}
        if math.isinf(model.cutting.flag_threshold):  # trained without blocks
            return tag_weights, model.cutting
        choices = zip(_CUTTING_LEVELS, values[len(TAG_GROUPS) :], strict=True)
        return tag_weights, Cutting(*(levels[round(index)] for levels, index in choices))

    def merit(values: Sequence[float]) -> float:
        shared = decode(values)
        return sum(
            trial.merit(caution, model.thresholds[trial.name], *shared)
            for trial, caution in cautions.items()
        )

    genes = [_Gene(model.tag_weights.get(tags[0], 1.0), 0.5, 1.5, cost=10) for tags in TAG_GROUPS]
    genes += map(_Gene.choosing, _CUTTING_LEVELS, model.cutting)
    return decode(_search(genes, merit))


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0,)


class _Genome(list[float]):
    def __init__(self, values: Sequence[float]) -> None:
        super().__init__(values)
        self.fitness = _Fitness()


def _search(genes: list[_Gene], merit: Callable[[Sequence[float]], float]) -> Sequence[float]:
    def fitness(genome: _Genome) -> tuple[float]:
        drift = (g.cost * abs(value - g.start) for g, value in zip(genes, genome, strict=True))
        return (merit(genome) - sum(drift),)

    start = [min(max(gene.start, gene.low), gene.high) for gene in genes]
    bounds = {"low": [gene.low for gene in genes], "up": [gene.high for gene in genes]}
    toolbox = base.Toolbox()
    toolbox.register("evaluate", fitness)
    toolbox.register("mate", tools.cxUniform, indpb=0.5)
    toolbox.register("mutate", tools.mutPolynomialBounded, eta=4, indpb=1.5 / len(genes), **bounds)
    toolbox.register("select", tools.selBest)
    size = 8 + 2 * len(genes)
    mutants = (toolbox.mutate(_Genome(start))[0] for _ in range(size - 1))
    survivors, _ = algorithms.eaMuPlusLambda(
        [_Genome(start), *mutants], toolbox, size // 3, size, 0.4, 0.6, _GENERATIONS, verbose=False
    )
    return list(survivors[0])
