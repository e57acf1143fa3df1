"""Which cards are a listing's own, and which a product page's recommendations."""

from __future__ import annotations

from collections.abc import Iterator

from autoscrape.extraction.blocks.cards import Card, find_cards
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.listing.card_availability import CARD_AVAILABILITY
from autoscrape.extraction.fields.listing.card_labels import (
    CardLabel,
    labelled_cards,
    read_cards,
    tally_cards,
)
from autoscrape.extraction.fields.shared.definition import Field, Question, yes_or_no
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.signals.card_links import card_url, product_href
from autoscrape.extraction.signals.priors import alike, says
from autoscrape.extraction.text import urls
from autoscrape.extraction.voting.election import Candidate, Vote, motion
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, nearest, offset, scale, share
from autoscrape.extraction.voting.voters import look_vote, own_votes, position, run_signals

_NEARLY_AS_CLOSE = 1 / 3


def _motion(extractor: Extractor, card: Card) -> list[Candidate[bool]]:
    """Whether the card belongs to a listing's main grid."""
    page, tree, node = extractor.page, extractor.tree, card.node
    is_unpriced = not page.prices_in(node) and not _says_sold_out(extractor, card)
    neighbour = next((other for other in card.grid[:5] if page.prices_in(other)), node)
    own = indicators(
        priced=page.prices_in(node),
        pictured=tree.count(node, tree.by_tag["img"]),
        linked=card_url(page, node),
        unpriced_among_priced=is_unpriced and neighbour != node,
        promotion=is_unpriced and _folder(page, node) != _folder(page, neighbour),
    )
    grid = _grid_votes(page, card.grid)
    return motion(
        node,
        [
            *own_votes(extractor.page, node),
            look_vote(page, node),
            Vote(NOWHERE, "card", own),
            *grid,
        ],
    )


def _says_sold_out(extractor: Extractor, card: Card) -> bool:
    return bool(extractor.elect(CARD_AVAILABILITY, card).winner)


def _folder(page: Page, card: int) -> str:
    """`p` for `/p/123`: a shop keeps its products together, and its promotions elsewhere."""
    first, slash, _ = urls.split(product_href(page, card)).path.strip("/").partition("/")
    return first if slash else ""


def listed_cards(extractor: Extractor) -> list[Card]:
    """A listing has a main grid: where no card wins, the one that came closest."""
    cards = find_cards(extractor.page)
    elections = {card.node: extractor.elect(LISTED, card) for card in cards}
    if winners := [card for card in cards if elections[card.node].winner]:
        return winners
    best = max((election.share for election in elections.values()), default=0.0)
    return [card for card in cards if elections[card.node].share >= best * _NEARLY_AS_CLOSE]


def related_cards(extractor: Extractor) -> list[Card]:
    """On a product page, the priced cards that lead elsewhere."""
    page = extractor.page
    return [
        card
        for card in find_cards(page)
        if page.prices_in(card.node)
        and not page.tree.contains(card.node, anchor_of(extractor))
        and card_url(page, card.node) not in (None, page.url)
    ]


@memoized
def _grid_votes(page: Page, grid: tuple[int, ...]) -> list[Vote]:
    tree, cards = page.tree, find_cards(page)
    first, last = tree.first_runs[grid[0]], tree.last_runs[grid[-1]]
    signals = [
        "stands",
        *scale("cards", min(len(grid), 16)),
        *share("of the largest", len(grid) / max(len(card.grid) for card in cards)),
        *share("of the text", sum(map(tree.length, grid)) / len(tree.text)),
        *share("priced", sum(bool(page.prices_in(node)) for node in grid) / len(grid)),
        *share(
            "pictured", sum(bool(tree.count(node, tree.by_tag["img"])) for node in grid) / len(grid)
        ),
        *scale("card text", tree.length(grid[0]) // 16),
        *offset("sort", nearest(page.mentions["sort"], first)),
        *offset("next", nearest(page.mentions["next"], last)),
        *position(page, grid[0], next(iter(tree.by_tag["h1"]), NOWHERE), "h1"),
    ]
    votes = [Vote(NOWHERE, "grid", signals)]
    if first:
        votes.append(Vote(tree.run_nodes[first - 1], "heading", run_signals(page, first - 1)))
    return votes


def _ask(extractor: Extractor, labels: list[CardLabel]) -> Iterator[Question]:
    pairs = labelled_cards(extractor.page, labels)
    matched = {card.node for card, label in pairs if label}
    for card, label in pairs:
        # A recommendation may repeat a listed product, so its grid decides too.
        in_main_grid = 2 * len(matched.intersection(card.grid)) > len(card.grid)
        yield yes_or_no((card,), bool(label) and in_main_grid, 2 / len(card.grid) ** 0.7)


LISTED = Field(
    name="listed",
    nominate=_motion,
    holder="listing",
    label="products",
    read_label=read_cards,
    ask=_ask,
    figure="cards",
    tally=tally_cards,
    averages_pages=True,
    thresholds=(0.3, 0.7),
    priors={
        "card": {"unpriced_among_priced": -2},
        "region": {"related": -2, **alike(-1, "slider nav basket side")},
        "heading": says(-2, "related"),
    },
    fixed={"card": {"promotion": -7}},
)
