"""A field's one definition, which extraction, explaining, training and measuring all read."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from autoscrape.extraction.fields.shared.agreement import Tally, same_text
from autoscrape.extraction.text.labels import as_typed, each
from autoscrape.extraction.voting.election import Candidate, Value
from autoscrape.extraction.voting.extractor import Contest, Extractor
from autoscrape.extraction.voting.model import Weights

Holder = Literal["page", "product", "listing", "card", "article"]
_ITS_NAME = "its name"


class Question(NamedTuple):
    """One election on a labelled page."""

    part: tuple[Hashable, ...]  # the card or line that it is about, if any
    is_right: Callable[[Candidate[Any]], bool]
    answerable: bool  # whether abstaining is a miss
    weight: float = 1.0


def yes_or_no(part: tuple[Hashable, ...], truth: bool, weight: float = 1.0) -> Question:
    return Question(part, lambda _: truth, truth, weight)


@dataclass(eq=False, kw_only=True)
class Field(Contest[Value]):
    holder: Holder
    attribute: str = _ITS_NAME  # of the item; empty if the election only serves another
    shown_as: str = _ITS_NAME  # in explanations; empty to leave it out
    early: bool = False  # whether emitting the item needs it, before the pipeline
    value: Callable[[Extractor], object] | None = None  # where that is not just the winner

    label: str = _ITS_NAME  # that it learns from; empty if it cannot be taught
    read_label: Callable[[Any], list[Any]] = each(as_typed)  # noqa: RUF009
    agrees: Callable[[Any, str], bool] = same_text
    ask: Callable[[Extractor, list[Any]], Iterable[Question]] | None = None  # default: one a page
    figure: str = _ITS_NAME  # under which it is measured
    tally: Callable[[Any, list[Any]], Tally | None] | None = None  # default: right or wrong
    averages_pages: bool = False

    priors: Weights = field(default_factory=dict)  # where the weights start
    penalty: float = 2.0  # how strongly they are held there
    fixed: Weights = field(default_factory=dict)  # what the field means, whatever labels say
    thresholds: tuple[float, float] = (0.1, 0.7)  # between which the genetic algorithm chooses
    weighs_tags: bool = True  # False leaves voters' tags to the gradient
    ignored_signals: tuple[str, ...] = ()  # prefixes of those that would only fit noise
    learns_bare: bool = False  # whether it is also trained on pages without their markup
    # A corpus that never uses the second label means it too by the first.
    implied_labels: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for role in ("attribute", "shown_as", "label", "figure"):
            if getattr(self, role) == _ITS_NAME:
                setattr(self, role, self.name)
        self.priors = {
            relation: self.priors.get(relation, {}) | self.fixed.get(relation, {})
            for relation in self.priors | self.fixed
        }

    def value_on(self, extractor: Extractor) -> object:
        return self.value(extractor) if self.value else extractor.elect(self).value

    def is_right(self, answer: object, labels: Sequence[str]) -> bool:
        return answer is not None and any(self.agrees(answer, label) for label in labels)

    def question(self, labels: Sequence[str], *part: Hashable, weight: float = 1.0) -> Question:
        return Question(part, lambda c: self.is_right(c.value, labels), bool(labels), weight)

    def questions(self, extractor: Extractor, labels: list[Any]) -> Iterable[Question]:
        return self.ask(extractor, labels) if self.ask else [self.question(labels)]

    def judge(self, answer: object, labels: list[Any]) -> Tally | None:
        if self.tally:
            return self.tally(answer, labels)
        right = self.is_right(answer, labels)
        return Tally(right, answer is not None and not right, bool(labels) and not right)
