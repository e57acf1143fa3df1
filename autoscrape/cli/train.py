"""`autoscrape train`"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from autoscrape.cli import complain
from autoscrape.cli.console import print_figures, progress_bar
from autoscrape.cli.fetching import fetch
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.voting.model import Model
from autoscrape.extraction.voting.model_file import load_model, save_model
from autoscrape.training.corpus import read_corpus
from autoscrape.training.evaluation import answer, cross_validate, figures, folds_of
from autoscrape.training.example import Example
from autoscrape.training.markup_labels import saved_pages, teachers
from autoscrape.training.recipe import Recipe
from autoscrape.training.stored_pages import packed_pages, pages_file, resume, save_pages
from autoscrape.training.trainer import train, unteachable_labels


def run(arguments: Namespace) -> int:
    if arguments.output.resolve() == arguments.corpus.resolve():
        raise AutoscrapeError(f"-o would overwrite {arguments.corpus}: choose another name")
    start, examples = _inputs(arguments)
    source = arguments.corpus if _is_a_model(arguments.corpus) else arguments.model
    packed = packed_pages(start, Path(source)) if start and source else b""
    untaught, examples = resume(start, packed, examples) if start else (None, examples)
    if not examples:
        raise AutoscrapeError(f"{pages_file(arguments.corpus)} is missing: train from the labels")
    if start and start.pages_digest and not packed:
        complain(f"{pages_file(Path(source))} is missing, so what it taught is kept as it is")
    recipe = Recipe(untaught, arguments.seed, words=arguments.words)
    if ignored := unteachable_labels(examples):
        print(f"Ignored, since they cannot be taught: {', '.join(sorted(ignored))}")
    with progress_bar() as progress:
        model, unfound = train(examples, recipe, progress)
    save_model(save_pages(model, examples, arguments.output) if start else model, arguments.output)
    for example, field in unfound:
        print(f"Not found on {example.id}: {field} {str(example.fields.get(field))[1:-1][:80]}")
    print(f"Wrote {arguments.output}, from {len(examples)} pages")
    if start:
        print(f"The pages are in {pages_file(arguments.output)}, which you need not share")
    if min(arguments.folds, len(examples)) > 1:
        _print_held_out(examples, start, recipe, arguments.folds)
    return 0


def _is_a_model(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _inputs(arguments: Namespace) -> tuple[Model | None, list[Example]]:
    """The model to start from, and the new pages."""
    if _is_a_model(arguments.corpus):
        return load_model(arguments.corpus), []
    start = None if arguments.from_scratch else load_model(arguments.model)
    if arguments.from_markup:
        return start, _from_markup(arguments)
    return start, read_corpus(arguments.corpus, partial(fetch, with_sheets=False))


def _from_markup(arguments: Namespace) -> list[Example]:
    skipped: list[str] = []
    pages = list(saved_pages(arguments.corpus))
    examples = list(teachers(pages, skipped))
    for problem in skipped:
        complain(f"skipped {problem}")
    if not examples:
        raise AutoscrapeError(
            f"none of the {len(pages)} pages in {arguments.corpus} shows the price in its markup"
        )
    print(f"{len(examples)} of {len(pages)} pages have markup that agrees with their text")
    return examples


def _print_held_out(
    examples: Sequence[Example], start: Model | None, recipe: Recipe, folds: int
) -> None:
    columns = {}
    with progress_bar() as progress:
        if start:
            progress("Trying the starting model", 0)
            columns["before"] = figures([answer(e, start, recipe.words) for e in examples])
        columns["after"] = figures(cross_validate(examples, recipe, folds, progress)[0])
    print(f"Held-out F1, in {folds} folds by {folds_of(examples, folds, recipe.seed)[1]}")
    print_figures(columns)
