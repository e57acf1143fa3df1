"""`autoscrape evaluate`"""

from __future__ import annotations

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from autoscrape.cli.console import print_figures, progress_bar
from autoscrape.cli.fetching import fetch
from autoscrape.errors import AutoscrapeError
from autoscrape.training.corpus import read_corpus
from autoscrape.training.evaluation import Answer, cross_validate, figures
from autoscrape.training.recipe import Recipe


def run(arguments: Namespace) -> int:
    examples = read_corpus(arguments.corpus, fetch)
    sites = len({example.family for example in examples})
    if not 2 <= arguments.folds <= sites:
        raise AutoscrapeError(f"--folds must be from 2 to the number of sites, which is {sites}")
    recipe = Recipe(
        seed=arguments.seed, without=frozenset(arguments.without), words=arguments.words
    )
    with progress_bar() as progress:
        whole, bare = cross_validate(examples, recipe, arguments.folds, progress)
    print(f"F1 in {arguments.folds} folds by site; bare is with markup removed")
    columns = {"whole": figures(whole, arguments.told), "bare": figures(bare, arguments.told)}
    print_figures({"bare": columns["bare"]} if arguments.bare else columns)
    if arguments.predictions:
        write_predictions(arguments.predictions, bare if arguments.bare else whole, arguments.told)
    return 0


def write_predictions(path: Path, answers: list[Answer], told: bool) -> None:
    with path.open("w", encoding="utf-8") as file:
        for example, with_type, without in answers:
            result = with_type if told else without
            row = {"id": example.id, **asdict(result)}
            file.write(json.dumps(row, ensure_ascii=False, default=str) + "\n")
