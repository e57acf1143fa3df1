"""Evolving stage 1's genes on the blocks' own fitness: how many main blocks are tight."""

from __future__ import annotations

from collections.abc import Sequence

from autoscrape.extraction.blocks.blocks import Blocks
from autoscrape.extraction.blocks.genes import BlockGenes
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tag_groups import TAG_GROUPS
from autoscrape.extraction.document.tree import NOWHERE, Tree
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.name import NAME
from autoscrape.training.example import Example
from autoscrape.training.genetic import Gene, evolve

_GENERATIONS = 20
_MIN_PAGES = 20
_SLACK_FACTOR, _SLACK_TAGS = 2, 50  # by which a tight block may exceed the tags that it needs
_COST = 0.5  # in pages, for each unit that a gene drifts
_RANGES = {
    "word_score": (0.25, 3.0),
    "substance_score": (1.0, 6.0),
    "title_score": (0.5, 6.0),
    "match_score": (0.0, 10.0),
    "button_score": (0.0, 6.0),
    "depth_weight": (0.0, 2.0),
    "flag_threshold": (0.1, 2.0),
    "merge_share": (0.25, 0.75),
    "growth": (0.1, 1.5),
}
_TAG_SCORE = Gene(start=1.0, low=0.5, high=4.0, cost=_COST)


def evolve_block_genes(examples: Sequence[Example], pages: Sequence[Page], seed: int) -> BlockGenes:
    needs = ((page, _needed(example, page)) for example, page in zip(examples, pages, strict=True))
    judged = [(page, needed) for page, needed in needs if needed != NOWHERE]
    if len(judged) < _MIN_PAGES:
        return BlockGenes()

    def merit(values: Sequence[float]) -> float:
        genes = _decode(values)
        return sum(_is_tight(p.tree, Blocks(p, "shop", genes).main, needed) for p, needed in judged)

    genes = [Gene(getattr(BlockGenes, name), *limits, _COST) for name, limits in _RANGES.items()]
    return _decode(evolve([*genes, *(_TAG_SCORE for _ in TAG_GROUPS)], merit, _GENERATIONS, seed))


def _decode(values: Sequence[float]) -> BlockGenes:
    groups = zip(TAG_GROUPS.values(), values[len(_RANGES) :], strict=True)
    tag_scores = {tag: score for tags, score in groups if score != 1 for tag in tags}
    return BlockGenes(**dict(zip(_RANGES, values, strict=False)), tag_scores=tag_scores)


def _needed(example: Example, page: Page) -> int:
    """The smallest subtree that shows the labelled name, in an `h1` if any does, with the price."""
    tree, names, prices = page.tree, example.fields.get("name"), example.fields.get("price")
    if not (names and prices):
        return NOWHERE
    named = [node for node in page.title_nodes if NAME.is_right(tree.text_of(node), names)]
    named = [node for node in named if tree.tags[node] == "h1"] or named
    priced = [found.node for found in page.prices if PRICE.is_right(found.amount.value, prices)]
    joints = (tree.common_ancestor(name, price) for name in named for price in priced)
    return min(joints, key=tree.size, default=NOWHERE)


def _is_tight(tree: Tree, block: int, needed: int) -> bool:
    return (
        tree.contains(block, needed)
        and tree.size(block) <= _SLACK_FACTOR * tree.size(needed) + _SLACK_TAGS
    )
