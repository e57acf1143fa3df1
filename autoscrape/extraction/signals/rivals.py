"""How an amount ranks in the smallest block that also holds a different one."""

from __future__ import annotations

from autoscrape.extraction.blocks.blocks import Blocks
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.voting.signals import indicators

_REACH = 8  # amounts
_MAX_VALUES = 4
_TINY = 3  # times smaller than the highest amount: a saving or a fee
_TIGHT_TEXT, _TEXT_A_PRICE = 40, 15  # characters


def among_rivals(page: Page, blocks: Blocks, found: Price) -> list[str]:
    """In a tight block of two or three amounts, the lowest or the largest is usually paid."""
    tree, value = page.tree, found.amount.value
    nearby = page.prices[max(found.order - _REACH, 0) : found.order + _REACH]
    joints = [tree.common_ancestor(found.node, p.node) for p in nearby if p.amount.value != value]
    joint = max(joints, default=NOWHERE)
    block = max(
        blocks.innermost(joint), blocks.main if tree.contains(blocks.main, joint) else NOWHERE
    )
    if block == NOWHERE:
        return ["no rival"]
    prices = page.prices_in(block)[: 4 * _REACH]
    values = {price.amount.value for price in prices}
    if len(values) > _MAX_VALUES:
        return ["many rivals"]
    highest, size = max(values), page.styles.look(found.node).size
    sizes = [page.styles.look(p.node).size for p in prices if p.amount.value != value]
    ranks = indicators(
        highest=value == highest,
        lowest=value == min(other for other in values if _TINY * other > highest),
        tiny=_TINY * value <= highest,
        first=prices[0].amount.value == value,
        last=prices[-1].amount.value == value,
        largest=size > max(sizes, default=0),
        smaller=size < max(sizes, default=0),
    )
    fit = "tight" if tree.length(block) < _TIGHT_TEXT + _TEXT_A_PRICE * len(prices) else "loose"
    return [f"{fit} {rank}" for rank in ranks]
