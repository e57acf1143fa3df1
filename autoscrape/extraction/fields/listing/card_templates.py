"""Judging cards. Recommendations follow the clear elections of earlier cards in their grid."""

from __future__ import annotations

from typing import NamedTuple

from autoscrape.extraction.blocks.cards import Card
from autoscrape.extraction.document.memo import remembered
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.fields.listing.card_fields import card_name, card_price
from autoscrape.extraction.text.normalising import tidy
from autoscrape.extraction.voting.extractor import Reading

_CLEAR = 0.5  # the share of an election that sets a precedent


class Verdict(NamedTuple):
    name: str | None
    price: Price | None
    confidence: float


# Where a node stands in its card's template: its tag, depth, classes and parent's classes.
_Place = tuple[str, int, str, str]


class _Precedents(NamedTuple):
    names: dict[_Place, float]  # with the election's share
    prices: dict[tuple[_Place, ...], tuple[int, float]]  # by all amounts' places: rank and share


def judge_card(reading: Reading, card: Card, quickly: bool) -> Verdict:
    precedents = _precedents(reading, card.grid[0]) if quickly else _Precedents({}, {})
    name, name_share = _name(reading, card, precedents)
    paid, price_share = _price(reading, card, precedents)
    return Verdict(name, paid, name_share * (price_share if paid else 0.5))


@remembered
def _precedents(_reading: Reading, _grid: int) -> _Precedents:
    return _Precedents({}, {})


def _name(reading: Reading, card: Card, precedents: _Precedents) -> tuple[str | None, float]:
    tree = reading.tree
    for place, share in precedents.names.items():
        tag, depth, *_ = place
        alike = tree.inside(card.node, tree.by_tag[tag])
        nodes = [n for n in alike if tree.depths[n] == depth and _place(tree, n) == place]
        if len(nodes) == 1 and (text := _text(tree, nodes[0])):
            return text, share
    election = reading.elect(card_name, card)
    nodes = [c.node for c in election.ranking if c.value == election.value]
    node = next((node for node in nodes if _text(tree, node) == election.value), None)
    if node is not None and election.share > _CLEAR:
        precedents.names[_place(tree, node)] = election.share
    return election.value, election.share


def _price(reading: Reading, card: Card, precedents: _Precedents) -> tuple[Price | None, float]:
    prices = reading.page.prices_in(card.node)
    places = tuple(_place(reading.tree, found.node) for found in prices)
    if places in precedents.prices:
        rank, share = precedents.prices[places]
        return prices[rank], share
    election = reading.elect(card_price, card)
    paid = election.winner.origin if election.winner else None
    if paid and election.share > _CLEAR:
        precedents.prices[places] = prices.index(paid), election.share
    return paid, election.share


def _place(tree: Tree, node: int) -> _Place:
    return tree.tags[node], tree.depths[node], tree.classes(node), tree.classes(tree.parents[node])


def _text(tree: Tree, node: int) -> str:
    return tidy(tree.get(node, "alt") if tree.tags[node] == "img" else tree.text_of(node))
