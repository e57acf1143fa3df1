"""Whether a card says that its product is sold out."""

from __future__ import annotations

from collections import defaultdict

from autoscrape.extraction.blocks.cards import Card, card_around
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.signals.stock_notices import (
    Notice,
    is_idle_badge,
    is_seen,
    stock_notices,
)
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

_MIN_GRID = 3


@memoized
def _by_card(page: Page) -> dict[int, list[Notice]]:
    notices = defaultdict(list)
    for notice in stock_notices(page):
        if notice.concept == "sold_out" and (card := card_around(page, notice.node)):
            notices[card.node].append(notice)
    return dict(notices)


def _notices(extractor: Extractor, card: Card) -> list[Candidate[str]]:
    page, by_card, candidates = extractor.page, _by_card(extractor.page), []
    for notice in by_card.get(card.node, ()):
        is_everywhere = len(card.grid) >= _MIN_GRID and all(map(by_card.__contains__, card.grid))
        signals = indicators(
            sold_out=True,
            hidden=not is_seen(page, notice),
            idle_badge=is_everywhere and is_idle_badge(page, notice),
        )
        votes = [Vote(notice.node, "label", signals)]
        candidates.append(Candidate("OutOfStock", "OutOfStock", notice.node, votes))
    return candidates


CARD_AVAILABILITY = Field(
    name="card_availability",
    nominate=_notices,
    holder="card",
    attribute="availability",
    label="",
    priors={"label": {"sold_out": 3, "hidden": -9, "idle_badge": -9}},
)
