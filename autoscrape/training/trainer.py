"""Fit every contest in turn, then let the genetic algorithm tune the rest."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from autoscrape.errors import AutoscrapeError, PageLimitError
from autoscrape.extraction.blocks.blocks import Cutting
from autoscrape.extraction.collector import collector_paused
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import parse
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.text.lexicon import load_lexicon
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.model import DEFAULT_THRESHOLD, Model
from autoscrape.extraction.voting.signals import is_lexical
from autoscrape.extraction.voting.voters import LAYOUT, NEIGHBOURS
from autoscrape.training import genetic
from autoscrape.training.example import Example, assign_folds
from autoscrape.training.lessons import CURRICULUM, Subject, taught_subject
from autoscrape.training.priors import PRIORS
from autoscrape.training.trial import FOLDS, Trial
from autoscrape.training.vote_matrix import Lesson, VoteMatrix

_MIN_SITES = 4  # that show a word before it gets a weight
_MIN_SITES_TO_EVOLVE = 30
_LEXICAL_PENALTY = 3.0
_TAUGHT_PENALTY = 15.0  # on what the starting model knows; a site's own layout moves freely
_LAYOUT_PENALTY = 0.02
_LEARNED_BARE = ("name", "price", "regular_price", "")
_SILENCED = {"blocks": {"block"}, "neighbours": NEIGHBOURS}
STANDARD_FIELDS = frozenset(subject.field for subject in CURRICULUM)
_CONTEST_NAMES = frozenset(subject.contest.name for subject in CURRICULUM)
UNTEACHABLE_FIELDS = frozenset(
    "url image description category role confidence page_url site scraped_at".split()
)

Progress = Callable[[str, float], None]  # what is being done, and the share that is done


@dataclass(frozen=True)
class Recipe:
    start: Model | None = None  # None trains from scratch
    seed: int = 0
    without: frozenset[str] = frozenset()  # of blocks, neighbours and genetic
    words: str | None = None


class _Sample(NamedTuple):
    example: Example
    extractor: Extractor
    fold: int


def load_page(example: Example, words: str | None = None) -> Page:
    try:
        tree = Tree(parse(example.html()))
    except PageLimitError as error:
        raise PageLimitError(f"{example.id}: {error}") from error
    return Page(tree, example.url, load_lexicon(words), example.bare)


class Training(NamedTuple):
    model: Model
    unfound: list[tuple[Example, str]]  # the labels that no candidate on their page carries


@collector_paused()
def train(
    examples: Sequence[Example], recipe: Recipe, progress: Progress = lambda *_: None
) -> Training:
    """Each page is read by a model fitted without its site.

    So later contests learn from the mistakes that earlier ones make on new sites, and the
    genetic algorithm is scored on held-out votes.
    """
    model = copy.deepcopy(recipe.start or Model(weights=PRIORS))
    model.knows_layouts = recipe.start is not None
    for part in recipe.without & _SILENCED.keys():
        model.weights = {
            contest: {r: table for r, table in weights.items() if r not in _SILENCED[part]}
            for contest, weights in model.weights.items()
        }
    if "blocks" in recipe.without:
        model.cutting = Cutting(flag_threshold=math.inf)
    if clashing := {f for e in examples for f in e.fields} & _CONTEST_NAMES - STANDARD_FIELDS:
        raise AutoscrapeError(f"{min(clashing)!r} is reserved: give the field another name")
    new_fields = {
        f: e.type
        for e in examples
        for f in e.fields
        if f not in STANDARD_FIELDS | UNTEACHABLE_FIELDS
    }
    curriculum = [*CURRICULUM, *map(taught_subject, sorted(new_fields))]
    siblings = [copy.deepcopy(model) for _ in range(FOLDS)]

    samples: list[_Sample] = []
    folds = assign_folds([example.family for example in examples], FOLDS, recipe.seed + 1)
    for done, (example, fold) in enumerate(zip(examples, folds, strict=True)):
        progress("Reading pages", 0.15 * done / len(examples))
        samples += _samples(example, fold, siblings[fold], recipe)

    trials, unfound = [], list[tuple[Example, str]]()
    families = {example.family for example in examples}
    for done, subject in enumerate(curriculum):
        progress(f"Fitting {subject.contest.name}", 0.15 + 0.5 * done / len(curriculum))
        if lessons := list(_lessons(subject, samples, recipe, unfound)):
            trials.append(_fit(subject, lessons, model, siblings, recipe, families))
    # A column that was found on no page, such as remarks, is no field.
    model.taught |= {field: kind for field, kind in new_fields.items() if field in model.weights}
    if "genetic" not in recipe.without and len(families) >= _MIN_SITES_TO_EVOLVE and trials:
        genetic.evolve(
            model, trials, recipe.seed, lambda done: progress("Evolving", 0.65 + 0.35 * done)
        )
    return Training(model, unfound)


def _samples(example: Example, fold: int, model: Model, recipe: Recipe) -> Iterator[_Sample]:
    """A product page also teaches without its markup, or the eyes would lean on it."""
    page = load_page(example, recipe.words)
    yield _Sample(example, Extractor(page, model), fold)
    if example.type == "product" and not example.bare and recipe.start is None:
        fields = {field: v for field, v in example.fields.items() if field in _LEARNED_BARE}
        bare = Page(page.tree, page.url, page.lexicon, bare=True)
        bare.styles = page.styles
        yield _Sample(replace(example, fields=fields, bare=True), Extractor(bare, model), fold)


def _lessons(
    subject: Subject, samples: Sequence[_Sample], recipe: Recipe, unfound: list[tuple[Example, str]]
) -> Iterator[Lesson]:
    for example, extractor, fold in samples:
        if subject.field and subject.field not in example.fields:
            continue
        for part, is_right, answerable, weight in subject.ask(extractor, example):
            candidates = subject.contest.nominate(extractor, *part)
            rights = list(map(is_right, candidates))
            if answerable and not any(rights) and subject.field != "products" and not example.bare:
                unfound.append((example, subject.field))
                if recipe.start:  # most likely a typing mistake, which must not teach abstention
                    continue
            if candidates:
                weight *= 0.5 if example.bare else 1
                yield Lesson(
                    extractor, part, candidates, rights, answerable, weight, example.family, fold
                )


def _fit(
    subject: Subject,
    lessons: list[Lesson],
    model: Model,
    siblings: list[Model],
    recipe: Recipe,
    families: set[str],
) -> Trial:
    name = subject.contest.name
    start = model.weights.get(name, {})
    low, high = subject.thresholds
    model.thresholds.setdefault(name, min(max(DEFAULT_THRESHOLD, low), high))
    is_known = recipe.start is not None and name in recipe.start.weights
    silenced = set().union(*(_SILENCED.get(part, ()) for part in recipe.without))
    least_sites = (
        _MIN_SITES if is_known else min(_MIN_SITES, 1 + len({x.group for x in lessons}) // 20)
    )

    def admits(relation: str, signal: str, sites: int) -> bool:
        if relation in silenced:
            return False
        if relation == LAYOUT or signal in start.get(relation, ()):
            return True
        if signal.startswith(subject.deaf_to):
            return False
        if is_lexical(signal):
            return sites >= least_sites and (recipe.start is not None or signal[1:] not in families)
        return sites >= min(least_sites, 2)

    def penalty(relation: str, signal: str) -> float:
        if relation == LAYOUT:
            return _LAYOUT_PENALTY if is_known else _LEXICAL_PENALTY
        strength = subject.penalty * (_LEXICAL_PENALTY if is_lexical(signal) else 1)
        return strength * (_TAUGHT_PENALTY if is_known else 1)

    matrix = VoteMatrix(lessons, admits)
    penalties = np.array([penalty(*column) for column in matrix.columns])
    trial = Trial(subject, lessons, matrix, penalties, model)
    for fold, sibling in enumerate(siblings):
        sibling.weights[name] = trial.weights(without_fold=fold)
        sibling.thresholds[name] = model.thresholds[name]
    model.weights[name] = trial.weights()
    for lesson in lessons:
        if not lesson.part:  # spare the contests that consult it a second nomination
            lesson.extractor.elections[name,] = lesson.extractor.count(name, lesson.candidates)
    return trial
