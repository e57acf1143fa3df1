"""From labelled pages to a model."""

from __future__ import annotations

from collections.abc import Sequence

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.collector import collector_paused
from autoscrape.extraction.fields.registry import FIELDS, STANDARD_LABELS
from autoscrape.extraction.fields.shared.taught import taught_field
from autoscrape.training.example import Example
from autoscrape.training.from_scratch import train_from_scratch
from autoscrape.training.recipe import Progress, Recipe, Training
from autoscrape.training.teaching import teach

# These say what an item is or where it was found, or are too long to be taught as short values.
_RESERVED = frozenset("url role confidence page_url site scraped_at description category".split())
_MISNAMED = {"page_type": "type", "out_of_stock": "availability"}


@collector_paused()
def train(
    examples: Sequence[Example], recipe: Recipe, progress: Progress = lambda *_: None
) -> Training:
    kinds = {label: example.type for example in examples for label in example.fields}
    for label in kinds.keys() & _MISNAMED.keys():
        raise AutoscrapeError(f"{label!r} is reserved: label it as {_MISNAMED[label]!r}")
    new_labels = sorted(kinds.keys() - STANDARD_LABELS - unteachable_labels(examples))
    new_fields = [taught_field(label, kinds[label]) for label in new_labels]
    if recipe.start:
        return teach(recipe.start, [*FIELDS, *new_fields], examples, recipe, progress)
    model, unfound = train_from_scratch(examples, recipe, progress)
    labelled = [example for example in examples if not example.fields.keys().isdisjoint(new_labels)]
    taught = teach(model, new_fields, labelled, recipe, progress)
    return Training(taught.model, unfound + taught.unfound)


def unteachable_labels(examples: Sequence[Example]) -> set[str]:
    """Those of fields that are not elected by labels, and those that are not text."""
    return {
        label
        for example in examples
        for label, values in example.fields.items()
        if label in _RESERVED or not all(isinstance(value, str) for value in values)
    } - STANDARD_LABELS
