"""Amounts that the page shows side by side: variants, formats and quantity breaks."""

from __future__ import annotations

import re
from itertools import islice, pairwise

from autoscrape.extraction.blocks.cards import card_around, shape_of
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.signals.price_boxes import box_of
from autoscrape.extraction.signals.selected_variant import url_choices
from autoscrape.extraction.text import urls

_CHOICE_LEVELS = 5  # from an amount up to its tile
_MAX_CHOICE_TEXT = 200
_SHORT_ID = 4  # digits
_MAX_CHOICES = 30
_MARKING_NAMES = frozenset({".selected", ".active", ".checked"})
_MARKING_ATTRIBUTES = ("aria-checked", "aria-selected", "aria-current", "aria-pressed")
_QUANTITY = re.compile(r"(?<![\d.,])\d{1,3}(?:[,.]?\d{3})?(?![\d%]|[.,]\d| ?%)")
_LEAST_BULK_SHARE = 0.3  # of the price above; an instalment falls further


def template_of(page: Page, found: Price) -> tuple[int, str]:
    return shape_of(page, found.node), page.tree.classes(found.node)


def as_variant(page: Page, found: Price, alike: list[Price]) -> list[str]:
    """The selected one of several choices; else, among prices in one template, the lowest."""
    selection = _selection(page, found.node)
    if card_around(page, found.node):  # a carousel marks its current slide too
        return [selection] if selection == "unselected variant" else []
    if selection:
        return [selection]
    values = {price.amount.value for price in alike}
    if len(values) < 2:
        return []
    if (quantity := _quantities(page, alike).get(found.order)) is not None:
        return ["quantity break" if quantity > 1 else "single piece"]
    in_choice = page.tree.tags[found.node] in ("option", "label") or "variant" in page.region(
        found.node
    )
    kind = "variant" if in_choice else "of its kind"
    return [f"lowest {kind}" if found.amount.value == min(values) else f"higher {kind}"]


def _selection(page: Page, node: int) -> str | None:
    tree = page.tree
    for tile in islice(tree.lineage(node), _CHOICE_LEVELS):
        if tree.length(tile) > _MAX_CHOICE_TEXT or tree.parents[tile] == NOWHERE:
            break
        if (chosen := _chosen_child(page, tree.parents[tile], tree.tags[tile])) != NOWHERE:
            return "selected variant" if chosen == tile else "unselected variant"
    return None


@memoized
def _chosen_child(page: Page, parent: int, tag: str) -> int:
    """Of a node's priced children, the only one that is marked."""
    tree = page.tree
    children = islice(tree.children(parent), _MAX_CHOICES)
    tiles = [n for n in children if tree.tags[n] == tag and tree.count(n, page.price_nodes)]
    marked = [tile for tile in tiles if is_marked(page, tile)] if len(tiles) > 1 else []
    return marked[0] if len(marked) == 1 else NOWHERE


def is_marked(page: Page, tile: int) -> bool:
    tree = page.tree
    before = [tile - 1] if tree.tags[tile - 1] == "input" and tree.tags[tile] == "label" else []
    inner = [n for n in islice(tree.children(tile), 1) if tree.length(n) == tree.length(tile)]
    for control in (tile, *inner, *(before or tree.inside(tile, tree.by_tag["input"])[:2])):
        attributes = tree.elements[control].attrib
        if attributes.get("type") != "checkbox" and (
            "selected" in attributes
            or "checked" in attributes
            or _is_chosen_by_the_url(page, control)
            or "true" in map(attributes.get, _MARKING_ATTRIBUTES)
            or not _MARKING_NAMES.isdisjoint(page.names(control))
        ):
            return True
    return False


def _is_chosen_by_the_url(page: Page, control: int) -> bool:
    """A short value must stand under its control's name, since `id=2` may be the product's."""
    tree, value = page.tree, page.tree.get(control, "value").lower()
    if value not in url_choices(page):
        return False
    name = tree.get(control, "name") or tree.get(or_root(tree.enclosing(control, "select")), "name")
    asked = urls.query_of(page.url)
    is_short = value.isdecimal() and len(value) <= _SHORT_ID
    return not is_short or value in (asked.get(name), asked.get("variant"))


def is_quantity_table(page: Page, found: Price) -> bool:
    alike = [p for p in page.prices if template_of(page, p) == template_of(page, found)]
    return bool(_quantities(page, alike))


def _quantities(page: Page, alike: list[Price]) -> dict[int, int]:
    """Where prices fall as the counts before them rise, each price's count by its order."""
    rows = []
    for price in sorted(alike, key=lambda price: price.order):
        box = box_of(page, price)
        start = page.tree.span(box)[0] if box != NOWHERE else price.amount.start
        if count := _QUANTITY.search(page.tree.text[start : price.amount.start]):
            rows.append((price, int(re.sub(r"\D", "", count[0]))))
    falls = all(
        fewer < more and _LEAST_BULK_SHARE < cheap.amount.value / dear.amount.value < 1
        for (dear, fewer), (cheap, more) in pairwise(rows)
    )
    if len(rows) < 2 or not falls:
        return {}
    # Where no other price is shown, the smallest order is what a buyer pays.
    is_all = len(rows) == len(page.prices) or rows[0][1] <= 1
    return {price.order: 1 if is_all and price is rows[0][0] else count for price, count in rows}
