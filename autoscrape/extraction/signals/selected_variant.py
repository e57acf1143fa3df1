"""Which of the variants in markup and script state is the selected one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from autoscrape.extraction.document.markup import Claim, Entity
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.state import claims_in
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.amounts import parse_amount
from autoscrape.extraction.text.labels import as_list
from autoscrape.extraction.text.vocabulary import any_of

_IDENTIFYING = re.compile(any_of("keys", "variant choices"), re.I)
_MAX_CONTROLS = 300
_MAX_VARIANTS = 250
_MIN_HIDDEN_ID = 5  # characters
_TOO_COMMON = frozenset({"", "0", "1"})


def variant_claims(page: Page, topic: str) -> list[Claim]:
    return [c for record in page.state.variants[:_MAX_VARIANTS] for c in claims_in(record, topic)]


def selected_first(
    page: Page, claims: list[Claim], paid: Decimal | None = None
) -> list[tuple[Claim, list[str]]]:
    """Each claim, with whether its variant is selected.

    The URL decides before a checked option, and that before the price that is `paid`.
    """
    rivals = [c for c in claims if c.entity and not c.aside]
    fits: dict[str, dict[int, tuple[int, ...]]] = {}
    if len({id(claim.entity) for claim in rivals}) > 1:
        for entity, claim in {id(claim.entity): claim for claim in rivals}.items():
            if fit := _fit(page, claim, paid):
                fits.setdefault(claim.source, {})[entity] = fit
    best = {s: max(f.values()) for s, f in fits.items() if len(set(f.values())) > 1}

    def verdict(claim: Claim) -> list[str]:
        if claim.source not in best or id(claim.entity) not in fits[claim.source]:
            return []
        return [
            "selected"
            if fits[claim.source][id(claim.entity)] == best[claim.source]
            else "unselected"
        ]

    return sorted(((c, verdict(c)) for c in claims), key=lambda pair: pair[1] != ["selected"])


def _fit(page: Page, claim: Claim, paid: Decimal | None) -> tuple[int, ...]:
    """Empty where nothing tells the claim's variant from another."""
    entities = _describing(claim)
    choices = {choice for entity in entities for choice in _choices(page, entity)}
    if not choices:
        return ()
    prices = (
        parse_amount(price[:30])
        for entity in entities
        for key, value in (entity.items() if paid else ())
        if key.lower().endswith("price")
        for price in as_list(value)[:1]
        if isinstance(price, str)
    )
    is_paid = paid and not {paid, 100 * paid}.isdisjoint(prices)
    return len(choices & url_choices(page)), len(choices & _checked(page)), bool(is_paid)


def _describing(claim: Claim) -> list[Entity]:
    """A variant's values are spread over a product and its one offer."""
    entity = claim.entity or {}
    for product in (entity, claim.owner or {}):
        offers = as_list(product.get("offers"))
        if len(offers) == 1 and isinstance(offers[0], dict):
            return [product, offers[0]]
    return [entity]


def _choices(page: Page, entity: Entity) -> Iterator[str]:
    for key, value in entity.items():
        if key in ("url", "@id"):
            for address in _texts(value):
                yield from _parts(page.link(address) or address)
        elif _IDENTIFYING.search(key):
            yield from (text.lower() for text in _texts(value))


def _texts(value: Any) -> list[str]:
    parts = value.values() if isinstance(value, dict) else as_list(value)
    return [part for part in parts if isinstance(part, str)]


def _parts(url: str | None) -> list[str]:
    return [urls.split(url).path.rstrip("/"), *map(str.lower, urls.query_of(url).values())]


@memoized
def url_choices(page: Page) -> frozenset[str]:
    return frozenset(_parts(page.url)) - _TOO_COMMON


@memoized
def _checked(page: Page) -> frozenset[str]:
    """What the page's forms would send, and the words of their selected options."""
    tree, texts = page.tree, []
    for node in tree.by_tag["option"][:_MAX_CONTROLS] + tree.by_tag["input"][:_MAX_CONTROLS]:
        attributes, value = tree.elements[node].attrib, tree.get(node, "value")
        if "selected" in attributes or "checked" in attributes:
            texts += [value, tree.text_of(node)]
        elif (
            len(value) >= _MIN_HIDDEN_ID and value.isdigit() and attributes.get("type") == "hidden"
        ):
            texts.append(value)
    return frozenset(map(str.lower, texts)) - _TOO_COMMON
