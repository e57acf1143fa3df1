"""Which of a product's variants the URL or the page selects."""

from __future__ import annotations

from itertools import islice

from autoscrape.extraction.blocks.cards import card_around, shape_of
from autoscrape.extraction.document.markup import Claim, stated
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.text import urls


def template_of(page: Page, found: Price) -> tuple[int, str]:
    return shape_of(page, found.node), page.tree.classes(found.node)


def as_variant(page: Page, found: Price, alike: list[Price]) -> list[str]:
    """Among prices in one template: the selected one, else the lowest."""
    values = {price.amount.value for price in alike}
    if len(values) < 2 or card_around(page, found.node):
        return []
    chosen = {price.order for price in alike if _is_selected(page, price.node)}
    if found.order in chosen:
        return ["selected variant"]
    if chosen:
        return ["unselected variant"]
    in_choice = page.tree.tags[found.node] in ("option", "label") or "variant" in page.region(
        found.node
    )
    kind = "variant" if in_choice else "of its kind"
    return [f"lowest {kind}" if found.amount.value == min(values) else f"higher {kind}"]


@memoized
def _is_selected(page: Page, node: int) -> bool:
    tree, wanted = page.tree, _url_choices(page)
    for holder in islice(tree.lineage(node), 3):
        if len({price.amount.value for price in page.prices_in(holder)[:6]}) > 1:
            break
        for control in (holder, *tree.inside(holder, tree.by_tag["input"])[:2]):
            attributes = tree.elements[control].attrib
            if (
                "selected" in attributes
                or "checked" in attributes
                or attributes.get("value") in wanted
            ):
                return True
            if "true" in (attributes.get("aria-checked"), attributes.get("aria-selected")):
                return True
        if not {".selected", ".active", ".checked"}.isdisjoint(page.names(holder)):
            return True
    return False


@memoized
def _url_choices(page: Page) -> frozenset[str]:
    return frozenset(value for value in urls.query_of(page.url).values() if len(value) > 1)


def selected_first(page: Page, claims: list[Claim]) -> list[tuple[Claim, list[str]]]:
    """Each claim, with whether it is of the variant that the URL selects."""
    wanted = _url_choices(page)
    chosen = [not wanted.isdisjoint(_choices_of(claim)) for claim in claims] if wanted else []
    if all(chosen) or not any(chosen):
        return [(claim, []) for claim in claims]
    pairs = sorted(zip(claims, chosen, strict=True), key=lambda pair: not pair[1])
    return [(claim, ["selected" if is_chosen else "unselected"]) for claim, is_chosen in pairs]


def _choices_of(claim: Claim) -> list[str]:
    address = stated(claim, "url") or stated(claim, "@id")
    return [*urls.query_of(address).values(), stated(claim, "sku")]
