"""Training a whole model: stage 1's genes, then every election in turn."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autoscrape.extraction.blocks.genes import BlockGenes
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.fields.registry import FIELDS
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.model import Model, Weighting
from autoscrape.extraction.voting.signals import is_lexical
from autoscrape.extraction.voting.voters import NEIGHBOURS
from autoscrape.training.alterations import altered_copies
from autoscrape.training.block_genes import evolve_block_genes
from autoscrape.training.election_fit import FOLDS, ElectionFit
from autoscrape.training.example import Example, assign_folds, load_page
from autoscrape.training.grafts import grafted_copies
from autoscrape.training.labelled_elections import (
    LabelledElection,
    Sample,
    labelled_elections,
    lost_labels,
)
from autoscrape.training.recipe import (
    Progress,
    Recipe,
    Training,
    is_common,
    least_sites,
    penalty_of,
)
from autoscrape.training.vote_matrix import NO_FOLD, Column, VoteMatrix

_MIN_SITES_TO_EVOLVE = 30
_BARE_WEIGHT, _ALTERED_WEIGHT = 0.5, 0.5
_UNPRICED_WEIGHT = 1.0  # A price that is made up does more harm than one that is missed.
_SILENCED = {"blocks": {"block"}, "neighbours": NEIGHBOURS}


def train_from_scratch(examples: Sequence[Example], recipe: Recipe, progress: Progress) -> Training:
    """Each page is read by a model fitted without its site.

    So later elections learn from the mistakes that earlier ones make on new sites.
    """
    families = {example.family for example in examples}
    evolves = "genetic" not in recipe.without and len(families) >= _MIN_SITES_TO_EVOLVE
    examples, pages = _with_implied_labels(examples), []
    for done, example in enumerate(examples):
        progress("Reading pages", 0.15 * done / len(examples))
        pages.append(load_page(example, recipe.words))

    genes = BlockGenes()
    if "blocks" in recipe.without:
        genes = BlockGenes(flag_threshold=math.inf)
    elif evolves:
        progress("Evolving blocks", 0.15)
        genes = evolve_block_genes(examples, pages, recipe.seed)

    model, *held_out = (Model(block_genes=genes) for _ in range(1 + FOLDS))
    folds = assign_folds([example.family for example in examples], FOLDS, recipe.seed + 1)
    samples: list[Sample] = []
    for done, (example, page, fold) in enumerate(zip(examples, pages, folds, strict=True)):
        progress("Altering pages", 0.4 + 0.1 * done / len(examples))
        samples += _samples(example, page, fold, held_out[fold], recipe)
    unfound = []
    for done, field in enumerate(FIELDS):
        progress(f"Fitting {field.name}", 0.5 + 0.5 * done / len(FIELDS))
        usable = (s for s in samples if field.learns_bare or s.kind != "bare")
        elections = list(labelled_elections(field, usable))
        unfound += lost_labels(field, elections)
        elections = [election for election in elections if election.candidates]
        weightings = _weightings(field, elections, recipe, families, evolves)
        for reader, weighting in zip([model, *held_out], weightings, strict=False):
            reader.elections[field.name] = weighting
        for (_, extractor, *_), part, candidates, *_ in elections:
            if not part:  # spare the elections that consult it a second nomination
                extractor.elections[field,] = extractor.count(field, candidates)
    return Training(model, unfound)


def _with_implied_labels(examples: Sequence[Example]) -> Sequence[Example]:
    for field in FIELDS:
        for given, implied in field.implied_labels.items():
            if not any(implied in example.fields.get(field.label, ()) for example in examples):
                examples = [
                    replace(e, fields=e.fields | {field.label: [*e.fields[field.label], implied]})
                    if given in e.fields.get(field.label, ())
                    else e
                    for e in examples
                ]
    return examples


def _samples(
    example: Example, page: Page, fold: int, model: Model, recipe: Recipe
) -> Iterator[Sample]:
    """A page also teaches without its markup, or the eyes would lean on it."""
    yield Sample(example, Extractor(page, model), fold)
    if not example.bare:
        bare = Page(page.tree, page.url, page.lexicon, bare=True)
        bare.styles = page.styles
        yield Sample(
            replace(example, bare=True), Extractor(bare, model), fold, _BARE_WEIGHT, "bare"
        )
    for copy in (*altered_copies(example, page), *grafted_copies(example, page)):
        weight = _UNPRICED_WEIGHT if copy.fields.get("price") == [] else _ALTERED_WEIGHT
        extractor = Extractor(load_page(copy, recipe.words), model)
        yield Sample(replace(copy, html=str), extractor, fold, weight, "altered")


def _weightings(
    field: Field[Any],
    elections: list[LabelledElection],
    recipe: Recipe,
    families: set[str],
    evolves: bool,
) -> list[Weighting]:
    """Fitted to all pages, then without each fold. None without labels or priors."""
    silenced = set[str]().union(*(_SILENCED.get(part, ()) for part in recipe.without))
    priors = {r: table for r, table in field.priors.items() if r not in silenced}
    if not elections:
        return [Weighting(priors)] * (1 + FOLDS) if priors else []
    least = least_sites(elections)

    def admits(column: Column) -> bool:
        relation, signal = column.relation, column.signal
        if relation in silenced or (column.is_voters_tag and field.weighs_tags):
            return False
        if signal in priors.get(relation, ()):
            return True
        names_a_site = is_lexical(signal) and signal[1:] in families
        return is_common(column, least) and not (
            names_a_site or signal.startswith(field.ignored_signals)
        )

    matrix = VoteMatrix(elections, admits)
    penalties = np.array([penalty_of(field, column) for column in matrix.columns])
    fit = ElectionFit(field, elections, matrix, priors, penalties)
    genes = fit.evolved_genes(recipe.seed) if evolves else fit.starting_genes()
    return [fit.weighting(genes, fold) for fold in (NO_FOLD, *range(FOLDS))]
