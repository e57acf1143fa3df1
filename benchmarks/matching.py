"""Score each matching task with the others' weights: python -m benchmarks.matching TASKS

A task is a folder with catalogue.csv, offers.csv and truth.csv (`id` and `url` of each true pair).
With --ship, the package's weights are fitted on all of them.
"""

import argparse
import csv
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from autoscrape.comparing.catalogue import read_catalogue
from autoscrape.comparing.matcher import WEIGHTS
from autoscrape.comparing.matching import match_all, matcher_for
from autoscrape.comparing.names import Name
from autoscrape.comparing.offers import read_offers

PENALTY = 0.001
# Few tasks show these, and no task may teach that they speak for a match.
PRIORS = dict.fromkeys(
    (
        *("other colour", "other size", "other wearer", "other measure", "other pack", "accessory"),
        *("other edition", "other number", "other word", "other suffix", "far other price"),
    ),
    -1.0,
)


class Task:
    def __init__(self, folder):
        self.name, self.offers = folder.name, [*read_offers(folder / "offers.csv")]
        self.products = read_catalogue(folder / "catalogue.csv").products
        for product in self.products:
            product.currency = self.offers[0].currency
        with (folder / "truth.csv").open(encoding="utf-8", newline="") as lines:
            self.truth = {(row["id"], row["url"]) for row in csv.DictReader(lines)}
        matcher = matcher_for(self.products, self.offers, PRIORS)
        self.elections = [
            [(c.signals, (c.product.cells["id"], offer.url) in self.truth) for c in candidates]
            for offer in self.offers
            if (candidates := [*matcher.candidates(offer, Name(offer.description))])
        ]

    def score(self, weights):
        found = match_all(self.products, self.offers, {}, weights)
        pairs = {(p.cells["id"], m.offer.url): m.is_sure for p, ms in found.items() for m in ms}
        sure = {pair for pair, is_sure in pairs.items() if is_sure}
        return {
            "precision": len(sure & self.truth) / len(sure),
            "recall": len(sure & self.truth) / len(self.truth),
            "with maybe": len(pairs.keys() & self.truth) / len(self.truth),
            "maybes a true pair": (len(pairs) - len(sure)) / len(self.truth),
        }


def fit(tasks):
    """Make the right candidates likely in each offer's election. Each task counts alike."""
    elections = [(e, 1 / len(task.elections)) for task in tasks for e in task.elections]
    candidates = [candidate for election, _ in elections for candidate in election]
    names = sorted({*PRIORS, *(name for signals, _ in candidates for name in signals)})
    design = np.array(
        [[signals.get(name, 0) for name in names] for signals, _ in candidates], float
    )
    is_right = np.array([right for _, right in candidates])
    owners = np.repeat(range(len(elections)), [len(election) for election, _ in elections])
    shares = np.array([share for _, share in elections]) / len(tasks)
    has_none = np.bincount(owners, is_right) == 0
    centre = np.array([PRIORS.get(name, 0) for name in names])

    def loss(weights):
        odds, drift = np.exp(design @ weights), weights - centre
        everyone = 1 + np.bincount(owners, odds)
        right = has_none + np.bincount(owners, odds * is_right)
        slope = shares[owners] * odds * (1 / everyone[owners] - is_right / right[owners])
        value = shares @ np.log(everyone / right) + PENALTY * drift @ drift
        return value, design.T @ slope + 2 * PENALTY * drift

    fitted = minimize(loss, centre, jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 2) for name, weight in zip(names, fitted, strict=True)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--ship", action="store_true")
    arguments = parser.parse_args()
    tasks = [Task(folder) for folder in sorted(arguments.tasks.iterdir()) if folder.is_dir()]
    for task in tasks:
        figures = task.score(fit([other for other in tasks if other is not task]))
        print(f"{task.name:12}", *(f"{name} {value:.3f} " for name, value in figures.items()))
    if arguments.ship:
        WEIGHTS.write_text(json.dumps(fit(tasks), indent=1) + "\n")


if __name__ == "__main__":
    main()
