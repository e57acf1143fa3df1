"""Reading cards. Recommendations reuse the clear elections of earlier cards in their grid."""

from __future__ import annotations

from typing import NamedTuple

from autoscrape.extraction.blocks.cards import Card
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import Tree, or_root
from autoscrape.extraction.fields.listing.card_name import CARD_NAME, CUT_SHORT
from autoscrape.extraction.fields.listing.card_prices import CARD_PRICE
from autoscrape.extraction.text.normalising import tidy
from autoscrape.extraction.voting.extractor import Extractor

_CLEAR = 0.5  # the share of an election whose outcome the grid reuses


class CardValues(NamedTuple):
    name: str | None
    price: Price | None
    confidence: float


# Where a node stands in its card's template: its tag, depth, classes and parent's classes.
_Place = tuple[str, int, str, str]


class _Template(NamedTuple):
    names: dict[_Place, float]  # with the election's share
    prices: dict[tuple[_Place, ...], tuple[int, float]]  # by all amounts' places: rank and share


@memoized
def read_card(extractor: Extractor, card: Card, quickly: bool) -> CardValues:
    template = _template_of(extractor, card.grid[0]) if quickly else _Template({}, {})
    name, name_share = _name(extractor, card, template)
    paid, price_share = _price(extractor, card, template)
    return CardValues(name, paid, name_share * (price_share if paid else 0.5))


@memoized
def _template_of(_extractor: Extractor, _grid: int) -> _Template:
    return _Template({}, {})


def _name(extractor: Extractor, card: Card, template: _Template) -> tuple[str | None, float]:
    tree = extractor.tree
    for place, share in template.names.items():
        tag, depth, *_ = place
        alike = tree.inside(card.node, tree.by_tag[tag])
        nodes = [n for n in alike if tree.depths[n] == depth and _place(tree, n) == place]
        if len(nodes) == 1 and (text := _text(tree, nodes[0])) and not text.endswith(CUT_SHORT):
            return text, share
    election = extractor.elect(CARD_NAME, card)
    nodes = [c.node for c in election.ranking if c.value == election.value]
    node = next((node for node in nodes if _text(tree, node) == election.value), None)
    if node is not None and election.share > _CLEAR:
        template.names[_place(tree, node)] = election.share
    return election.value, election.share


def _price(extractor: Extractor, card: Card, template: _Template) -> tuple[Price | None, float]:
    prices = extractor.page.prices_in(card.node)
    places = tuple(_place(extractor.tree, found.node) for found in prices)
    if places in template.prices:
        rank, share = template.prices[places]
        return prices[rank], share
    election = extractor.elect(CARD_PRICE, card)
    paid = election.winner.price if election.winner else None
    if paid and election.share > _CLEAR:
        template.prices[places] = prices.index(paid), election.share
    return paid, election.share


def _place(tree: Tree, node: int) -> _Place:
    parent = or_root(tree.parents[node])
    return tree.tags[node], tree.depths[node], tree.classes(node), tree.classes(parent)


def _text(tree: Tree, node: int) -> str:
    return tidy(tree.get(node, "alt") if tree.tags[node] == "img" else tree.text_of(node))
