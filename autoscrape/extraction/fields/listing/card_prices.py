"""What a card's product costs, and what it cost before."""

from __future__ import annotations

from decimal import Decimal

from autoscrape.extraction.blocks.cards import Card
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.listing.card_labels import card_questions
from autoscrape.extraction.fields.shared.agreement import same_amount
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.signals.priors import NOT_A_PRICE, PRICE_WORDING, says
from autoscrape.extraction.signals.surroundings import (
    is_conditional,
    is_plain,
    is_struck,
    surroundings,
)
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale
from autoscrape.extraction.voting.voters import own_votes

_MAX_PRICES = 10


def _prices(extractor: Extractor, card: Card) -> list[Candidate[Decimal]]:
    page = extractor.page
    prices = page.prices_in(card.node)[:_MAX_PRICES]
    values = [found.amount.value for found in prices]
    standing = {found.amount.value for found in prices if not is_struck(page, found)}
    has_plain = any(is_plain(page, found) for found in prices)
    candidates = []
    for rank, (found, value) in enumerate(zip(prices, values, strict=True)):
        signals = [*scale("rank", rank), *scale("values", len(set(values)) - 1)]
        signals += indicators(
            lowest=value == min(values),
            highest=value == max(values),
            struck=page.styles.look(found.node).struck,
            only_standing=standing == {value},
            repeated=values.count(value) > 1,
            conditional=has_plain and is_conditional(page, found),
        )
        votes = [
            *own_votes(extractor.page, found.node),
            *surroundings(page, found),
            Vote(NOWHERE, "card", signals),
        ]
        candidates.append(Candidate(value, value, found.node, votes, found))
    return candidates


def _higher_prices(extractor: Extractor, card: Card) -> list[Candidate[Decimal]]:
    page, candidates = extractor.page, []
    prices = page.prices_in(card.node)[:_MAX_PRICES]
    for found in prices:
        value = found.amount.value
        if any(other.amount.value < value for other in prices):
            signals = indicators(stands=True, struck=is_struck(page, found))
            votes = [*surroundings(page, found), Vote(NOWHERE, "card", signals)]
            candidates.append(Candidate(value, value, found.node, votes, found))
    return candidates


CARD_PRICE: Field[Decimal] = Field(
    name="card_price",
    nominate=_prices,
    holder="card",
    attribute="price",
    early=True,
    label="products",
    agrees=same_amount,
    ask=lambda extractor, labels: card_questions(CARD_PRICE, "prices", extractor.page, labels),
    priors={**PRICE_WORDING, "card": {"conditional": -3, "only_standing": 2}},
    fixed={"card": {"struck": -8}},
)
CARD_REGULAR_PRICE = Field(
    name="card_regular_price",
    nominate=_higher_prices,
    holder="card",
    attribute="regular_price",
    label="",
    priors={
        "card": {"stands": -3, "struck": 6},
        "before": says(5, "regular") | says(-5, f"{NOT_A_PRICE} save"),
        "after": says(-5, "unit"),
    },
)
