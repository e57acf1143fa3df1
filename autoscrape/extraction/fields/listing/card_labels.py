"""A listing's label, `products`, and the cards that it describes."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from autoscrape.extraction.blocks.cards import Card, find_cards
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.fields.shared.agreement import Tally, similar_text
from autoscrape.extraction.fields.shared.definition import Field, Question
from autoscrape.extraction.signals.card_links import card_url
from autoscrape.extraction.text.labels import as_amount, as_list, each
from autoscrape.extraction.text.normalising import squash
from autoscrape.items import Product

CardLabel = dict[str, Any]
_PAGE_WEIGHT = 4  # of all a page's cards together


def read_cards(given: Any) -> list[CardLabel]:
    return [_read_card(card) for card in as_list(given)]


def _read_card(card: Any) -> CardLabel:
    if not isinstance(card, dict) or not isinstance(card.get("names"), list) or not card["names"]:
        raise ValueError("needs a list of names in each entry")
    prices = each(as_amount)(card.get("price") or None)[:1]
    return {"url": card.get("url"), "names": list(map(str, card["names"])), "prices": prices}


def labelled_cards(page: Page, labels: list[CardLabel]) -> list[tuple[Card, CardLabel | None]]:
    """Each card on the page, with the label that has its URL or its name."""
    by_url = {label["url"]: label for label in labels if label["url"]}
    pairs = []
    for card in find_cards(page):
        text = squash(page.tree.text_of(card.node))
        named = [label for label in labels if any(squash(n) in text for n in label["names"])]
        longest = max(named, key=lambda label: len(label["names"][0]), default=None)
        pairs.append((card, by_url.get(card_url(page, card.node), longest)))
    return pairs


def card_questions(
    field: Field[Any], key: str, page: Page, labels: list[CardLabel]
) -> list[Question]:
    pairs = [(card, label) for card, label in labelled_cards(page, labels) if label]
    return [
        field.question(label[key], card, weight=_PAGE_WEIGHT / len(pairs)) for card, label in pairs
    ]


def tally_cards(items: list[Product], labels: list[CardLabel]) -> Tally:
    unmatched = list(labels)
    for item in items:
        if label := next((label for label in unmatched if _describes(label, item)), None):
            unmatched.remove(label)
    right = len(labels) - len(unmatched)
    return Tally(right, len(items) - right, len(unmatched))


def _describes(label: CardLabel, item: Product) -> bool:
    is_priced_alike = item.price == next(map(Decimal, label["prices"]), None)
    return is_priced_alike and any(similar_text(item.name or "", name) for name in label["names"])
