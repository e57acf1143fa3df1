"""Whether an item is one that the site's crawl has exported."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from autoscrape.catalogue.identifiers import Identifiers, names_agree
from autoscrape.crawling.links.places import key_without_tokens, parts_of, place_of
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import FirstSeen
from autoscrape.extraction.drafts import Draft, Item
from autoscrape.extraction.fields.product.identifiers import GTIN, labelled_sku
from autoscrape.extraction.text.normalising import squash
from autoscrape.items import Product
from autoscrape.urls.page_key import PageKey


class Find(NamedTuple):
    """An item, with what tells it from others."""

    item: Item
    identifiers: Identifiers  # Its page is the one that the item calls its own.
    language: str = ""
    marks: Sequence[str] | None = None  # They tell its card's address from others, if it has one.
    is_card: bool = False

    @classmethod
    def of(cls, item: Item) -> Find:
        return cls(item, Identifiers.of(vars(item)))

    @classmethod
    def on_page(cls, draft: Draft, marks: Sequence[str] | None) -> Find:
        item, extractor = draft.item, draft.extractor
        if draft.card or not isinstance(item, Product):
            return cls.of(item)._replace(marks=marks, is_card=bool(draft.card))
        codes = {"sku": labelled_sku(extractor), "gtin": extractor.elect(GTIN).value}
        return cls(item, Identifiers.of(vars(item) | codes), extractor.page.language[:2], marks)

    def without_tokens(self, idle: Container[str], key: PageKey) -> Find:
        """A token must not make a known product seem new. What a card's `key` keeps is none."""
        if self.marks is not None and key_without_tokens(key.url, idle) != key:
            return self
        page = key_without_tokens(self.identifiers.page.url, idle)
        return self._replace(identifiers=replace(self.identifiers, page=page))

    @property
    def seen(self) -> FirstSeen:
        price = getattr(self.item, "price", None)
        has_card = self.marks is not None
        shown = f"{price.normalize():f}" if price else ""
        page = PageKey.of_product(getattr(self.item, "page_url", None))
        return FirstSeen(self.identifiers.sku, shown, self.language, has_card, page)


def is_new(record: SiteRecord, find: Find) -> bool:
    """Two pages that have a card each and differ in SKU or price are two, whatever they share."""
    own = find.seen
    for key in _keys(find):
        if (first := record.product_keys.get(key)) is None:
            continue
        differs = any(a and b and a != b for a, b in zip(first[:2], own[:2], strict=True))
        is_apart = differs and first.has_card and own.has_card and not find.is_card
        if key.startswith("gtin"):  # A page without a SKU may give its GTIN for one.
            is_apart |= len({sku for sku in (first.sku, own.sku) if sku not in key}) == 2
        if not is_apart or f"{key} {own[:2]}" in record.product_keys:
            return False
    if not own.has_card and _repeats_a_card(record, find):
        return False
    first = record.product_keys.get(f"code {own.sku}")
    return not (first and len({first.language, own.language} - {""}) == 2)  # It is translated.


def _repeats_a_card(record: SiteRecord, find: Find) -> bool:
    """A page of reviews, for one, holds the id and the name of a product that a card led to."""
    for part in parts_of(find.identifiers.page) if isinstance(find.item, Product) else ():
        key = record.marks.get(part)
        card = record.cards.get(key) if key and key in record.kept else None
        is_as_dear = card and Decimal(card.price or 0) == Decimal(find.seen.price or 0)
        if card and ("=" in part or is_as_dear) and names_agree(card.name, vars(find.item)["name"]):
            return True
    return False


def note(record: SiteRecord, find: Find) -> None:
    own, item = find.seen, find.item
    for key in _keys(find):
        if record.product_keys.setdefault(key, own)[:-1] != own[:-1]:
            record.product_keys[f"{key} {own[:2]}"] = own
    if isinstance(item, Product):
        record.namesakes.add(_name_and_price(item))
        record.marks.setdefault(find.identifiers.name, find.identifiers.page)
        if find.identifiers.has_real_sku:
            record.product_keys.setdefault(f"code {own.sku}", own)
        if item.url:
            record.product_pages.add(PageKey.of_product(item.url))


def is_first(record: SiteRecord, find: Find) -> bool:
    """Tell whether the item is new, and note it either way."""
    was_new = is_new(record, find)
    note(record, find)
    return was_new


def page_of_the_first(record: SiteRecord, find: Find) -> PageKey | None:
    """Return where the product was exported from that this one repeats."""
    pages = (first.page for first in map(record.product_keys.get, _keys(find)) if first)
    return next((PageKey(page) for page in pages if page != find.seen.page), None)


def is_another_view(record: SiteRecord, find: Find) -> bool:
    """A switch adds to a known product's address, and may change its price but not its name."""
    known = record.marks.get(find.identifiers.name)
    return bool(known) and {*parts_of(known or PageKey())} <= {*parts_of(find.identifiers.page)}


def has_namesake(record: SiteRecord, product: Product) -> bool:
    """Tell whether a product of this name and price was exported."""
    return _name_and_price(product) in record.namesakes


def _name_and_price(product: Product) -> str:
    return f"{squash(product.name or '')} {product.price}"


def _keys(find: Find) -> Iterator[str]:
    """Two items that share any one of these are the same."""
    item, ids, price = find.item, find.identifiers, find.seen.price
    if not isinstance(item, Product):
        yield f"{parts_of(PageKey.of_ids(item.url))[:1]} {squash(item.headline or '')}"
        return
    if not item.url:
        yield f"unlinked {ids.name} {price} {item.image}"
        return
    yield f"page {ids.page}"
    yield f"place {place_of(ids.page)} {ids.name} {price} {ids.sku}"
    yield from (f"mark {mark} {ids.name} {price} {ids.sku}" for mark in find.marks or ())
    if find.is_card:  # Another list may show it with another price, or with none.
        yield from (f"card {mark} {ids.name}" for mark in find.marks or ())
        yield f"card {ids.name} {price} {item.image or ids.page}"
    if price and item.image:  # A translated copy has another name.
        yield f"pictured {place_of(ids.page)} {item.image} {price} {ids.sku}"
    # Shops give one code to several products, so a name or a price must agree too.
    if ids.gtin:
        yield f"gtin {ids.gtin} {ids.name}"
        if price:
            yield f"gtin {ids.gtin} {price}"
    if price and (ids.has_real_sku or ids.sku not in ids.name):  # A word of the name is no code.
        yield f"sku {ids.sku} {ids.name} {price}"
