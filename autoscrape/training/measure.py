"""F1 by field."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

from autoscrape.extraction.fields.listing.listed import LISTED
from autoscrape.extraction.fields.registry import FIELDS, field_labelled
from autoscrape.extraction.fields.shared.agreement import Tally, f1, tally_verdict
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.results import Result
from autoscrape.items import Article, Product
from autoscrape.training.example import Example
from autoscrape.training.trainer import unteachable_labels

_AVERAGED_BY_PAGE = {field.figure for field in FIELDS if field.averages_pages}


def judge_fields(example: Example, result: Result) -> Iterator[tuple[str, Tally]]:
    for label in example.fields.keys() - unteachable_labels([example]):
        field = field_labelled(label)
        if tally := field.judge(_answer(field, result), example.fields[label]):
            yield field.figure, tally


def _answer(field: Field[Any], result: Result) -> object:
    if field is LISTED:
        return [item for item in result.items if getattr(item, "role", None) == "listed"]
    subjects = (item for item in result.items if isinstance(item, Article) or item.role == "main")
    holder = result if field.holder == "listing" else next(subjects, None)
    return getattr(holder, field.attribute, None)


def judge_type(example: Example, result: Result) -> Iterator[tuple[str, Tally]]:
    for kind in ("product", "listing", "article"):
        if (example.type, kind) != ("front", "listing"):
            yield f"is_{kind}", tally_verdict(result.page_type == kind, example.type == kind)
    if example.type in ("article", "other"):
        invented = any(isinstance(item, Product) for item in result.items)
        yield "no_product", Tally(not invented, invented, invented)


def summarise(judgements: Iterable[tuple[str, Tally]]) -> dict[str, tuple[float, int]]:
    """Each field's F1, and the number of pages that were judged."""
    by_field = defaultdict(list)
    for field, tally in judgements:
        by_field[field].append(tally)
    return {
        field: ((_macro_f1 if field in _AVERAGED_BY_PAGE else _micro_f1)(tallies), len(tallies))
        for field, tallies in sorted(by_field.items())
        if any(map(any, tallies))
    }


def _micro_f1(tallies: list[Tally]) -> float:
    return f1(*map(sum, zip(*tallies, strict=True)))


def _macro_f1(tallies: list[Tally]) -> float:
    precision = fmean([t.right / (t.right + t.wrong) for t in tallies if t.right + t.wrong] or [0])
    recall = fmean([t.right / (t.right + t.missed) for t in tallies if t.right + t.missed] or [0])
    return 2 * precision * recall / (precision + recall) if precision else 0.0
