"""Held-out answers and figures."""

from __future__ import annotations

import gc
import multiprocessing
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lxml import etree

from autoscrape.extraction.document.parsing import parse
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.fields.page_type import PAGE_TYPES
from autoscrape.extraction.fields.shared.agreement import Tally
from autoscrape.extraction.results import Result, conclude
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.model import Model
from autoscrape.training import measure
from autoscrape.training.example import Example, assign_folds, load_page
from autoscrape.training.recipe import Progress, Recipe
from autoscrape.training.trainer import train

_MARKUP_ATTRIBUTES = ("itemprop", "itemtype", "itemscope", "property", "typeof", "content")
_VISIBLE_FIELDS = ("name", "price", "regular_price")
_MAX_WORKERS = 2  # each holds a whole corpus's trees


class Answer(NamedTuple):
    example: Example
    told: Result  # with the page's type given
    untold: Result


def without_markup(example: Example) -> Example:
    """The page without scripts, meta tags, microdata and RDFa, and the labels it still shows."""
    root = parse(example.html())
    root.extend(list(root.itersiblings("*")))
    etree.strip_elements(root, "script", "meta", with_tail=False)
    etree.strip_attributes(root, *_MARKUP_ATTRIBUTES)
    html, text = etree.tostring(root, encoding="unicode", method="html"), squash(Tree(root).text)

    def is_shown(field: str, label: str) -> bool:
        return squash(label.rstrip("0") if field != "name" and "." in label else label) in text

    fields = {
        field: labels
        for field, labels in example.fields.items()
        if field in _VISIBLE_FIELDS
        and (not labels or any(is_shown(field, label) for label in labels))
    }
    return replace(example, html=html.__str__, fields=fields)


def answer(example: Example, model: Model, words: str | None = None) -> Answer:
    extractor = Extractor(load_page(example, words), model)
    told = conclude(extractor, example.type if example.type in PAGE_TYPES else None)
    return Answer(replace(example, html=str), told, conclude(extractor))


def folds_of(examples: Sequence[Example], folds: int, seed: int) -> tuple[list[int], str]:
    """Each example's fold, by site where there are enough sites; and by what."""
    by_site = len({example.family for example in examples}) >= folds
    groups = [example.family if by_site else example.id for example in examples]
    return assign_folds(groups, folds, seed), "site" if by_site else "page"


def cross_validate(
    examples: Sequence[Example], recipe: Recipe, folds: int, progress: Progress
) -> tuple[list[Answer], list[Answer]]:
    """Each page's answer from a model that never saw its site: as it is, and without markup."""
    assigned, _ = folds_of(examples, folds, recipe.seed)
    jobs = [(examples, assigned, fold, recipe) for fold in sorted(set(assigned))]
    answers: tuple[list[Answer], list[Answer]] = [], []
    for done, (whole, bare) in enumerate(_run(jobs, progress, parallel=len(examples) > 100), 1):
        progress(f"Cross-validating: {done} of {len(jobs)} folds", done / len(jobs))
        answers[0].extend(whole)
        answers[1].extend(bare)
    return answers


_Job = tuple[Sequence[Example], list[int], int, Recipe]


def _run(
    jobs: list[_Job], progress: Progress, parallel: bool
) -> Iterator[tuple[list[Answer], list[Answer]]]:
    progress("Cross-validating", 0)
    if not parallel:
        yield from map(_hold_out, jobs)
        return
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        yield from pool.map(_hold_out, jobs)


def _hold_out(job: _Job) -> tuple[list[Answer], list[Answer]]:
    examples, assigned, fold, recipe = job
    model = train([e for e, f in zip(examples, assigned, strict=True) if f != fold], recipe).model
    gc.collect()
    held_out = [e for e, f in zip(examples, assigned, strict=True) if f == fold]
    bare = (without_markup(example) for example in held_out if example.type == "product")
    ask = partial(answer, model=model, words=recipe.words)
    return list(map(ask, held_out)), list(map(ask, bare))


def figures(answers: Sequence[Answer], told: bool = True) -> dict[str, tuple[float, int]]:
    """F1 and pages by field. The figures for page types are never told the type."""
    judgements: list[tuple[str, Tally]] = []
    for example, with_type, without in answers:
        judgements += measure.judge_fields(example, with_type if told else without)
        judgements += measure.judge_type(example, without)
    return measure.summarise(judgements)
