"""Which of a product's variants the URL or the page selects."""

from __future__ import annotations

from autoscrape.extraction import urls
from autoscrape.extraction.markup import Claim, stated
from autoscrape.extraction.memory import remembered
from autoscrape.extraction.page import Page, Price
from autoscrape.extraction.repeats import card_around, shape_of


def template_of(page: Page, found: Price) -> tuple[int, str]:
    return shape_of(page, found.node), page.tree.classes[found.node]


def as_variant(page: Page, found: Price, seen: list[Price]) -> list[str]:
    """Among prices in one template: the selected one, else the lowest."""
    tree, template = page.tree, template_of(page, found)
    values = {p.amount.value for p in seen if template_of(page, p) == template}
    if len(values) < 2 or card_around(page, found.node):
        return []
    chosen = {
        p.order for p in seen if template_of(page, p) == template and _is_selected(page, p.node)
    }
    if found.order in chosen:
        return ["selected variant"]
    if chosen:
        return ["unselected variant"]
    in_choice = tree.tags[found.node] in ("option", "label") or "variant" in page.region(found.node)
    kind = "variant" if in_choice else "of its kind"
    return [f"lowest {kind}" if found.amount.value == min(values) else f"higher {kind}"]


@remembered
def _is_selected(page: Page, node: int) -> bool:
    tree, wanted = page.tree, _url_choices(page)
    for holder, _ in zip(tree.lineage(node), range(3), strict=False):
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


@remembered
def _url_choices(page: Page) -> frozenset[str]:
    return frozenset(value for value in urls.query_of(page.url).values() if len(value) > 1)


def variant_signals(page: Page, claims: list[Claim]) -> list[list[str]]:
    """For each claim, whether it is of the variant that the URL selects."""
    wanted = _url_choices(page)
    if not wanted:
        return [[] for _ in claims]
    chosen = [
        not wanted.isdisjoint(
            [*urls.query_of(stated(c, "url") or stated(c, "@id")).values(), stated(c, "sku")]
        )
        for c in claims
    ]
    if all(chosen) or not any(chosen):
        return [[] for _ in claims]
    return [["selected" if is_chosen else "unselected"] for is_chosen in chosen]
