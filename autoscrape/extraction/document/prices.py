"""The amounts in a page's text that look like money."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.text.amounts import Amount, Notation, find_amounts

_CODE = re.compile(r"[A-Z]{1,2}\d+")
_MAX_PRICES = 6000
_MAX_BESIDE_BARE = 11  # characters that may share a run with a price that has no sign
_MIN_BARE = 10  # smaller whole numbers are counts


@dataclass(slots=True, eq=False)
class Price:
    amount: Amount
    order: int
    run: int
    node: int


def find_prices(
    tree: Tree, notation: Notation, is_called_a_price: Callable[[Amount, int], bool]
) -> list[Price]:
    """A number with no sign counts only where it stands apart and its node is called a price."""
    starts, prices = tree.run_starts, list[Price]()
    for amount in find_amounts(tree.text, notation):
        if not amount.value:
            continue
        run = tree.run_at(amount.start)
        node = tree.run_nodes[run]
        if amount.stop >= starts[run + 1]:
            if rest := _without_count(tree, amount, run, notation):
                amount, run = rest, run + 1
            last = tree.run_nodes[tree.run_at(amount.stop - 1)]
            node = tree.common_ancestor(tree.run_nodes[run], last)
        is_signed = amount.sign and not _may_be_a_code(tree, amount, notation)
        if is_signed or (_stands_apart(tree, amount, run) and is_called_a_price(amount, node)):
            prices.append(Price(amount, len(prices), run, node))
            if len(prices) == _MAX_PRICES:
                break
    return prices


def _may_be_a_code(tree: Tree, amount: Amount, notation: Notation) -> bool:
    """`RM2210` is money in Malaysia, and a model number elsewhere."""
    is_glued = amount.sign.isalpha() and _CODE.fullmatch(tree.text, amount.start, amount.stop)
    return bool(is_glued) and notation.currency_of(amount.sign) not in notation.currencies


def _without_count(tree: Tree, amount: Amount, run: int, notation: Notation) -> Amount | None:
    """In `<b>2</b> <i>340 €</i>` the second tag is a whole price, and the first a count."""
    start, text = tree.run_starts[run + 1], tree.text
    is_count = text[amount.start : start - 1].isdecimal() and text[start - 1] == " "
    if is_count and text[start] in "123456789":
        rest = next(find_amounts(tree.runs[run + 1][:40], notation), None)
        if rest and rest.sign and rest.value >= 100:
            return replace(rest, start=start, stop=start + rest.stop)
    return None


def _stands_apart(tree: Tree, amount: Amount, run: int) -> bool:
    rest = tree.run_lengths[run] - (amount.stop - amount.start)
    if rest > _MAX_BESIDE_BARE or (amount.shape == "whole" and amount.value < _MIN_BARE):
        return False
    return "%" not in tree.text[amount.start - 1] + tree.text[amount.stop : amount.stop + 2]
