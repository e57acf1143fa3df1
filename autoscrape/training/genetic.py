"""The genetic algorithm, for what has no gradient."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from deap import algorithms, base, tools


class Gene(NamedTuple):
    """It leaves its start only for a gain that is more than noise: `cost` pages a unit."""

    start: float
    low: float
    high: float
    cost: float


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0,)


class _Genome(list[float]):
    def __init__(self, values: Sequence[float]) -> None:
        super().__init__(values)
        self.fitness = _Fitness()


def evolve(
    genes: Sequence[Gene], merit: Callable[[Sequence[float]], float], generations: int, seed: int
) -> list[float]:
    """The fittest values found. `merit` is in pages."""

    def fitness(genome: _Genome) -> tuple[float]:
        drift = (g.cost * abs(value - g.start) for g, value in zip(genes, genome, strict=True))
        return (merit(genome) - sum(drift),)

    random.seed(seed)  # DEAP draws from the global generator
    start = [min(max(gene.start, gene.low), gene.high) for gene in genes]
    bounds = {"low": [gene.low for gene in genes], "up": [gene.high for gene in genes]}
    toolbox = base.Toolbox()
    toolbox.register("evaluate", fitness)
    toolbox.register("mate", tools.cxUniform, indpb=0.5)
    toolbox.register(
        "mutate", tools.mutPolynomialBounded, eta=4, indpb=min(1.5 / len(genes), 1), **bounds
    )
    toolbox.register("select", tools.selBest)
    size = 8 + len(genes)
    mutants = (toolbox.mutate(_Genome(start))[0] for _ in range(size - 1))
    survivors, _ = algorithms.eaMuPlusLambda(
        [_Genome(start), *mutants], toolbox, size // 3, size, 0.4, 0.6, generations, verbose=False
    )
    return [round(value, 3) for value in survivors[0]]
