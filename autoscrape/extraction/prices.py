"""The amounts in a page's text that look like money."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from autoscrape.extraction.amounts import Amount, find_amounts
from autoscrape.extraction.tree import Tree

if TYPE_CHECKING:
    from autoscrape.extraction.page import Page

_LABELS = frozenset({"price", "sale", "regular"})
_MAX_PRICES = 6000


@dataclass(slots=True, eq=False)
class Price:
    amount: Amount
    order: int
    run: int
    node: int


def find_prices(page: Page) -> list[Price]:
    tree, starts, prices = page.tree, page.tree.run_starts, list[Price]()
    currency = page.markup.first("pricecurrency") or page.domain_currency
    for amount in find_amounts(tree.text, currency):
        if not amount.value:
            continue
        run = tree.run_at(amount.start)
        node = tree.run_nodes[run]
        if amount.stop >= starts[run + 1]:
            if rest := _without_count(tree, amount, run, currency):
                amount, run = rest, run + 1
            last = tree.run_nodes[tree.run_at(amount.stop - 1)]
            node = tree.common_ancestor(tree.run_nodes[run], last)
        if amount.sign or _is_called_a_price(page, amount, run, node):
            prices.append(Price(amount, len(prices), run, node))
            if len(prices) == _MAX_PRICES:
                break
    return prices


def _without_count(tree: Tree, amount: Amount, run: int, currency: str | None) -> Amount | None:
    """In `<b>2</b> <i>340 €</i>` the second tag is a whole price, and the first a count."""
    start, text = tree.run_starts[run + 1], tree.text
    is_count = text[amount.start : start - 1].isdecimal() and text[start - 1] == " "
    if is_count and text[start] in "123456789":
        rest = next(find_amounts(tree.runs[run + 1][:40], currency), None)
        if rest and rest.sign and rest.value >= 100:
            return replace(rest, start=start, stop=start + rest.stop)
    return None


def _is_called_a_price(page: Page, amount: Amount, run: int, node: int) -> bool:
    """A number with no sign needs a short run, and a label, a class name or markup."""
    tree = page.tree
    rest = tree.run_lengths[run] - (amount.stop - amount.start)
    if rest > 11 or (amount.shape == "whole" and amount.value < 10):
        return False
    if "%" in tree.text[amount.stop : amount.stop + 2]:
        return False
    return (
        page.is_named(node, "price")
        or (not rest and "price" in page.hints(_wrapper(tree, node)))
        or page.markup.properties.get(node) == "price"
        or not _LABELS.isdisjoint(page.concepts_between(amount.start - 12, amount.start))
    )


def _wrapper(tree: Tree, node: int) -> int:
    """The outermost tag that holds no more text than the node."""
    while node and tree.length(tree.parents[node]) == tree.length(node):
        node = tree.parents[node]
    return node
