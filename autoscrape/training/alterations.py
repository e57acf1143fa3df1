"""Altered copies of labelled pages. Nearly every real page has a price, a SKU and a brand, so
only copies without them can teach that "none" is an answer.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from html import escape
from zlib import crc32

from lxml import etree

from autoscrape.extraction.blocks.cards import find_cards
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import decode, parse
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.text.normalising import squash
from autoscrape.training.example import Example

_NUMBER = re.compile(r"\d(?:[\d.,'’\xa0\u202f ]*\d)?")
_IDENTIFIERS = ("sku", "gtin", "brand")
_MIN_ERASED = 3  # characters; a shorter value is part of too much else
_MAX_CARDS_LEFT = 3


def altered_copies(example: Example, page: Page) -> Iterator[Example]:
    """Each copy has only the labels that it teaches."""
    if example.type == "product" and not example.bare:
        yield from _unpriced(example, page)
        yield from _unidentified(example)
    elif example.type == "listing":
        yield from _thinned(example, page)


def _unpriced(example: Example, page: Page) -> Iterator[Example]:
    """As the page arrives when a script loads its price."""
    labels = example.fields
    if not labels.get("price") or any(v.get("price") for v in labels.get("variants", ())):
        return
    if any(found.amount.value in map(Decimal, labels["price"]) for found in page.prices):
        tree = without_price(example, page, keeps_sign=bool(_lot(example, 2)))
        stock = {key: labels[key] for key in ["availability"] if labels.get(key) == ["InStock"]}
        yield _copy(example, serialised(tree), {"price": [], **stock}, bare=True)


def without_price(example: Example, page: Page, keeps_sign: bool) -> Tree:
    labels = example.fields
    erased = {Decimal(label) for label in labels["price"] + labels.get("regular_price", [])}
    tree = Tree(parse(example.html()))
    for amount in (found.amount for found in page.prices if found.amount.value in erased):
        for run in range(tree.run_at(amount.start), tree.run_at(amount.stop - 1) + 1):
            start = tree.run_starts[run]
            part = tree.runs[run][max(amount.start - start, 0) : amount.stop - start]
            _replace(tree, run, part, _NUMBER.sub("", part).strip(".,") if keeps_sign else "")
    return tree


def _replace(tree: Tree, run: int, old: str, new: str) -> None:
    element = tree.elements[tree.run_nodes[run]]
    pattern = r"\s*".join(map(re.escape, old.split()))
    for holder, place in [(element, "text"), *((child, "tail") for child in element)]:
        if text := getattr(holder, place):
            printable = "".join(c if c.isprintable() else " " for c in text)
            setattr(holder, place, re.sub(pattern, lambda _: new, printable))


def _unidentified(example: Example) -> Iterator[Example]:
    """Without its codes and its brand, wherever the page states them."""
    address, html = squash(example.url or ""), decode(example.html())
    labels: dict[str, list[str]] = {}
    for field in _IDENTIFIERS:
        values = example.fields.get(field, [])
        is_erasable = all(len(v) >= _MIN_ERASED and squash(v) not in address for v in values)
        if values and is_erasable:
            spellings = {spelling for value in values for spelling in (value, escape(value))}
            pattern = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
            html, labels[field] = (
                re.sub(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", "", html, flags=re.I),
                [],
            )
    if labels:
        yield _copy(example, html, labels)


def _thinned(example: Example, page: Page) -> Iterator[Example]:
    """With the few cards of a small category, or of a last page."""
    grid = max((card.grid for card in find_cards(page)), key=len, default=())
    if len(grid) > _MAX_CARDS_LEFT:
        tree = Tree(parse(example.html()))
        for node in grid[1 + _lot(example, _MAX_CARDS_LEFT) :]:
            tree.elements[node].clear()
        yield _copy(example, serialised(tree), {})


def _lot(example: Example, count: int) -> int:
    return crc32(example.id.encode()) % count


def serialised(tree: Tree) -> str:
    roots = (tree.root, *tree.root.itersiblings("*"))
    return "".join(etree.tostring(root, encoding="unicode", method="html") for root in roots)


def _copy(example: Example, html: str, labels: dict[str, list[str]], bare: bool = False) -> Example:
    return replace(example, html=html.__str__, fields=labels, bare=bare)
