"""Labels are values. This finds the candidates that carry them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.voting.election import Candidate
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.training.example import Example


class Sample(NamedTuple):
    example: Example
    extractor: Extractor
    fold: int = 0
    weight: float = 1.0
    kind: Literal["given", "bare", "altered"] = "given"


class LabelledElection(NamedTuple):
    sample: Sample
    part: tuple[Hashable, ...]
    candidates: list[Candidate[Any]]
    rights: list[bool]
    answerable: bool
    weight: float

    @property
    def is_lost(self) -> bool:
        """Whether no candidate carries the label."""
        return self.answerable and not any(self.rights)


def labelled_elections(field: Field[Any], samples: Iterable[Sample]) -> Iterator[LabelledElection]:
    for sample in samples:
        if (labels := sample.example.labels_for(field)) is None:
            continue
        for part, is_right, answerable, weight in field.questions(sample.extractor, labels):
            candidates = field.nominate(sample.extractor, *part)
            rights = list(map(is_right, candidates))
            yield LabelledElection(
                sample, part, candidates, rights, answerable, weight * sample.weight
            )


def lost_labels(
    field: Field[Any], elections: Iterable[LabelledElection]
) -> list[tuple[Example, str]]:
    """Those worth telling the user of: a page's own, as it was given."""
    samples = (e.sample for e in elections if e.is_lost and field.label != "products")
    return [(s.example, field.label) for s in samples if s.kind == "given" and not s.example.bare]
