"""Whether an item is one that the crawl has exported."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from autoscrape.crawling.choosing.places import bare_identity, place_of, repeats
from autoscrape.crawling.frontier import Frontier
from autoscrape.extraction.drafts import Draft, Item
from autoscrape.extraction.fields.product.identifiers import GTIN, labelled_sku
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.url_identity import url_identity, without_parameters
from autoscrape.extraction.text.url_meaning import is_routing, without_referrals
from autoscrape.items import Product

_PLACEHOLDER = re.compile(r"(\w)\1{5}|12345678")
_REAL_CODE = re.compile(r"(?=.*[1-9]).{3,}")


class Sighting(NamedTuple):
    """An item, with what tells it from others."""

    item: Item
    sku: str = ""
    gtin: str = ""
    language: str = ""
    listing: str | None = None  # for a card
    marks: Sequence[str] = ()  # of a card's link, which hold under any category

    @classmethod
    def of(cls, draft: Draft, marks: Sequence[str]) -> Sighting:
        extractor, page = draft.extractor, draft.extractor.page
        if draft.card or not isinstance(draft.item, Product):
            return cls(draft.item, listing=page.url if draft.card else None, marks=marks)
        sku, gtin = labelled_sku(extractor), extractor.elect(GTIN).value
        return cls(draft.item, sku or "", gtin or "", page.language[:2])


def claim(frontier: Frontier, site: str, sighting: Sighting, owner: str) -> bool:
    """Whether the item is new, or this owner's. All its keys are noted either way."""
    item = sighting.item
    are_new = [frontier.claim(f"item {site} {key}", owner) for key in _keys(sighting)]
    if isinstance(item, Product):
        are_new += _unlike_the_first(frontier, site, sighting, item, owner)
        for mark in sighting.marks:  # so that its reviews' page is no further product
            frontier.claim(f"item {site} ids {mark} {item.price and item.price.normalize()}", owner)
    return all(are_new)


def is_product_page(frontier: Frontier, site: str, identity: str) -> bool:
    return frontier.knows(f"item {site} url {identity}")


def has_namesake(frontier: Frontier, site: str, product: Product) -> bool:
    """Whether a product of this name and price was exported."""
    return frontier.knows(f"item {site} {_name_key(product)}")


def _name_key(product: Product) -> str:
    return f"named {squash(product.name or '')} {product.price}"


def _keys(sighting: Sighting) -> Iterator[str]:
    item, sku, gtin = sighting.item, squash(sighting.sku), sighting.gtin.lstrip("0")
    identity = url_identity(without_referrals(item.url or ""))
    if not isinstance(item, Product):
        yield f"{place_of(bare_identity(item.url or ''))} {squash(item.headline or '')}"
        return
    name, price = squash(item.name or ""), item.price and item.price.normalize()
    if not item.url:
        yield f"unlinked {name} {price} {item.image}"
        return
    yield f"url {identity}"
    yield f"place {place_of(identity, sighting.listing)} {name} {price} {sku}"
    yield from (f"mark {mark} {name} {price}" for mark in sighting.marks)
    unrouted = without_parameters(item.url, is_routing)
    if "?" in unrouted and unrouted != item.url and price:  # its reviews are another route
        yield f"ids {url_identity(unrouted)} {price}"
    # Shops give one code to several products, so a name or a price must agree too.
    if gtin and not _PLACEHOLDER.search(gtin[:-1] if len(set(gtin)) < 4 else gtin[:8]):
        yield f"gtin {gtin} {name}"
        yield f"gtin {gtin} {price or name}"
    if price and (_REAL_CODE.fullmatch(sku) or sku not in name):  # a word of the name is no code
        yield f"sku {sku} {name} {price}"


def _unlike_the_first(
    frontier: Frontier, site: str, sighting: Sighting, product: Product, owner: str
) -> Iterator[bool]:
    """Compare with the first product of this name and price, and of this SKU."""
    url, sku = product.url or "", squash(sighting.sku)
    role = "card" if sighting.listing else "page"

    def first(key: str, *own: str) -> list[str] | None:
        by, *stored = json.loads(frontier.first(f"item {site} {key}", json.dumps([owner, *own])))
        return None if by == owner else stored

    if earlier := first(_name_key(product), url, sku, role):
        first_url, first_sku, first_role = earlier
        if first_role != role:  # either URL may say more
            yield not (url and first_url and (repeats(url, first_url) or repeats(first_url, url)))
        elif not sighting.listing:
            yield not (repeats(url, first_url) and sku in ("", first_sku))
    if _REAL_CODE.fullmatch(sku) and (earlier := first(f"coded {sku}", sighting.language, url)):
        is_translated = len({earlier[0], sighting.language} - {""}) == 2
        yield not is_translated
