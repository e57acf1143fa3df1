"""Teaching a trained model: overlays that mend its fields on a site, and new fields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from autoscrape.extraction.fields.registry import FIELDS
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.voting.election import Election
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.layout import is_layout
from autoscrape.extraction.voting.model import UNKNOWN_SITE, Model, Overlay, Weights
from autoscrape.training.example import Example, load_page
from autoscrape.training.labelled_elections import (
    LabelledElection,
    Sample,
    labelled_elections,
    lost_labels,
)
from autoscrape.training.recipe import (
    LEXICAL_PENALTY,
    MIN_SITES,
    Progress,
    Recipe,
    Training,
    is_common,
    least_sites,
    penalty_of,
)
from autoscrape.training.vote_matrix import Column, VoteMatrix

_KNOWN_PENALTY = 15.0  # times the usual, on signals of an election that is already trained
_LAYOUT_PENALTY = 0.02  # a site's own layout moves freely


def teach(
    start: Model,
    fields: Sequence[Field[Any]],
    examples: Sequence[Example],
    recipe: Recipe,
    progress: Progress,
) -> Training:
    model = replace(start, overlays=[*start.overlays], taught_fields=dict(start.taught_fields))
    samples = [Sample(e, Extractor(load_page(e, recipe.words), model)) for e in examples]
    unfound = []
    for done, field in enumerate(fields):
        progress(f"Fitting {field.attribute or field.name}", done / len(fields))
        elections = list(labelled_elections(field, samples))
        unfound += lost_labels(field, elections)
        # A lost label is most likely a typing mistake, which must not teach abstention.
        elections = [e for e in elections if e.candidates and not e.is_lost]
        is_new = field not in FIELDS
        # A column that was found on no page, such as remarks, is no field.
        if not any(e.answerable or not is_new for e in elections):
            continue
        if weights := _fit(field, elections, is_known=model.trained(field.name) is not None):
            sites = sorted({e.sample.extractor.site or UNKNOWN_SITE for e in elections})
            has_pages = recipe.start is not None
            model.overlays.append(
                Overlay(weights, election=field.name, sites=sites, has_pages=has_pages)
            )
            if is_new:
                model.taught_fields[field.label] = field.holder
    return Training(model, unfound)


def _fit(field: Field[Any], elections: list[LabelledElection], is_known: bool) -> Weights:
    """The weights to add to the model's."""
    before = [e.sample.extractor.count(field, e.candidates) for e in elections]
    scores = [
        score
        for e, outcome in zip(elections, before, strict=True)
        for score in outcome.scores or [0.0] * len(e.candidates)
    ]
    elections = [_with_layout(field, election) for election in elections]
    telling = _telling_signals(elections, before) if field.site_signals else None
    least = MIN_SITES if is_known else least_sites(elections)

    def admits(column: Column) -> bool:
        if is_layout(column.relation):
            return telling is None or (column.relation, column.signal) in telling
        return is_common(column, least) and not column.signal.startswith(field.ignored_signals)

    def penalty(column: Column) -> float:
        if is_layout(column.relation):
            return _LAYOUT_PENALTY if is_known else LEXICAL_PENALTY
        return penalty_of(field, column) * (_KNOWN_PENALTY if is_known else 1)

    matrix = VoteMatrix(elections, admits)
    penalties = np.array([*map(penalty, matrix.columns)])
    return matrix.table(matrix.fit(matrix.design(), np.array(scores), penalties), {})


def _with_layout(field: Field[Any], election: LabelledElection) -> LabelledElection:
    vote_on = partial(election.sample.extractor.layout_vote, field)
    candidates = [replace(c, votes=[*c.votes, vote_on(c)]) for c in election.candidates]
    return election._replace(candidates=candidates)


def _telling_signals(
    elections: list[LabelledElection], before: list[Election[Any]]
) -> set[tuple[str, str]]:
    """Those of a value that the model missed, and never of a wrong one.

    Otherwise ten pages that are in stock would teach that a shop never sells out.
    """
    missed, wrong = set[tuple[str, str]](), set[tuple[str, str]]()
    for election, outcome in zip(elections, before, strict=True):
        for candidate, is_right in zip(election.candidates, election.rights, strict=True):
            _, relation, signals = candidate.votes[-1]
            if not is_right or candidate.value != outcome.value:
                (missed if is_right else wrong).update((relation, signal) for signal in signals)
    return missed - wrong
