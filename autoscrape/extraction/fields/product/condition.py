"""Whether the main product is new, used or refurbished."""

from __future__ import annotations

from collections.abc import Iterator

from autoscrape.extraction.document.markup import stated
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.offer_area import in_other_card
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import NAME, is_about
from autoscrape.extraction.fields.shared.short_values import PHRASE, labelled
from autoscrape.extraction.text.amounts import parse_claimed
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

# A text that holds several of these means the first.
_CONCEPTS = {"is_refurbished": "Refurbished", "is_used": "Used", "is_new": "New"}
_IN_MARKUP = {"refurb": "Refurbished", "used": "Used", "damaged": "Used", "new": "New"}
_KEYS = ("itemcondition", "product:condition", "og:condition")
_OPENINGS = tuple("([【（-–,")


def _conditions(extractor: Extractor) -> list[Candidate[str]]:
    return [
        Candidate(value, value, node, [Vote(NOWHERE, "source", signals)])
        for value, node, signals in _statements(extractor)
        if value
    ]


def _statements(extractor: Extractor) -> Iterator[tuple[str | None, int, list[str]]]:
    page, paid = extractor.page, extractor.elect(PRICE).value
    for claim in page.markup.find(*_KEYS, most=8):
        price = parse_claimed(stated(claim, "price")[:30], page.markup.currency, set())
        signals = ["markup", is_about(extractor, claim.subject)]
        signals += indicators(aside=claim.aside, paid=price and price == paid)
        meanings = (value for word, value in _IN_MARKUP.items() if word in claim.value.lower())
        yield next(meanings, None), NOWHERE, signals
    for found in labelled(extractor, "condition", PHRASE):
        if not in_other_card(extractor, found.node):
            yield _said(extractor, found.value), found.node, ["label"]
    # "New" in a name is a model's, and "used" may be a wash of jeans unless it stands apart.
    name = extractor.elect(NAME).value or ""
    for start, stop, concepts in page.lexicon.qualifiers.find(name):
        is_apart = (
            name[:start].rstrip().endswith(_OPENINGS) and not name[stop:].strip()[:1].isalpha()
        )
        if "is_refurbished" in concepts or ("is_used" in concepts and is_apart):
            yield _said(extractor, name[start:stop]), NOWHERE, ["name"]


def _said(extractor: Extractor, text: str) -> str | None:
    concepts = extractor.page.lexicon.qualifiers.concepts(text)
    return next((value for concept, value in _CONCEPTS.items() if concept in concepts), None)


CONDITION = Field(
    name="condition",
    nominate=_conditions,
    holder="product",
    label="",
    priors={
        # Themes state NewCondition for everything, so what a visitor reads counts for more.
        "source": {"markup": 1, "paid": 2, "label": 6, "name": 5, "aside": -6, "other subject": -6}
    },
)
