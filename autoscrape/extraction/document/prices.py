"""The amounts in a page's text that look like money."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.text import currencies
from autoscrape.extraction.text.amounts import Amount, Notation, find_amounts

_CODE = re.compile(r"[A-Z]{1,2}\d+|\d+[A-Z]{1,2}")
_BETWEEN_TWINS = re.compile(r"[\s\x1f/|=≈~()\[\]（）]{0,6}(?:[^\W\d]{1,8}\.?[\s\x1f]{0,2})?")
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
    return _without_conversions(tree, notation, prices)


def _without_conversions(tree: Tree, notation: Notation, prices: list[Price]) -> list[Price]:
    """Of one price in two currencies side by side, only the one that is paid is a price."""
    if len({price.amount.sign for price in prices} - {""}) < 2:
        return prices

    def remoteness(price: Price) -> tuple[bool, bool, bool]:
        currency, start = notation.currency_of(price.amount.sign), price.amount.start
        is_an_aside = not {*"(（≈~"}.isdisjoint(
            tree.text[max(start - 10, 0) : start].rpartition(")")[2]
        )
        return currency in currencies.REPLACED, is_an_aside, currency not in notation.currencies[:1]

    paired, converted = set[Price](), set[Price]()
    for first, second in pairwise(prices):
        meanings = [{*currencies.signs().get(p.amount.sign, ())} for p in (first, second)]
        are_two = all(meanings) and meanings[0].isdisjoint(meanings[1]) and first not in paired
        if are_two and _BETWEEN_TWINS.fullmatch(tree.text, first.amount.stop, second.amount.start):
            paired.add(second)
            converted.add(max(second, first, key=remoteness))
    kept = (price for price in prices if price not in converted)
    return [replace(price, order=order) for order, price in enumerate(kept)]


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
