"""Whether an item is one that the site's crawl has exported."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from autoscrape.catalogue.identifiers import Identifiers
from autoscrape.crawling.links.places import place_of, repeats
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import FirstSeen
from autoscrape.extraction.drafts import Draft, Item
from autoscrape.extraction.fields.product.identifiers import GTIN, labelled_sku
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.url_meaning import is_routing
from autoscrape.extraction.text.url_parameters import without_parameters
from autoscrape.items import Product
from autoscrape.urls.page_key import PageKey


class Find(NamedTuple):
    """An item, with what tells it from others."""

    item: Item
    identifiers: Identifiers
    language: str = ""
    listing: str | None = None  # A card was found on the page at this URL.
    link_ids: Sequence[str] = ()  # These parts of a card's link hold under any category.

    @classmethod
    def of(cls, item: Item) -> Find:
        return cls(item, Identifiers.of(vars(item)))

    @classmethod
    def on_page(cls, draft: Draft, link_ids: Sequence[str]) -> Find:
        item, extractor, page = draft.item, draft.extractor, draft.extractor.page
        if draft.card:
            return cls.of(item)._replace(listing=page.url, link_ids=link_ids)
        if not isinstance(item, Product):
            return cls.of(item)
        codes = {"sku": labelled_sku(extractor), "gtin": extractor.elect(GTIN).value}
        return cls(item, Identifiers.of(vars(item) | codes), page.language[:2])


def is_first(record: SiteRecord, find: Find) -> bool:
    """Tell whether the item is new. All its keys are noted either way."""
    item = find.item
    if not isinstance(item, Product):
        place = place_of(PageKey.of_ids(item.url))
        return record.product_keys.add(f"{place} {squash(item.headline or '')}")
    price = item.price and item.price.normalize()
    are_new = [record.product_keys.add(key) for key in {*_keys(find, item)}]
    if item.url:
        are_new.append(record.product_pages.add(find.identifiers.page))
    are_new += _unlike_the_first(record, find, item)
    for link_id in find.link_ids:  # Its reviews' page is then no further product.
        record.product_keys.add(f"ids {link_id} {price}")
    return all(are_new)


def has_namesake(record: SiteRecord, product: Product) -> bool:
    """Tell whether a product of this name and price was exported."""
    return _name_and_price(product) in record.namesakes


def _name_and_price(product: Product) -> str:
    return f"{squash(product.name or '')} {product.price}"


def _keys(find: Find, product: Product) -> Iterator[str]:
    """Two products that share any one of these are the same."""
    ids, price = find.identifiers, product.price and product.price.normalize()
    if not product.url:
        yield f"unlinked {ids.name} {price} {product.image}"
        return
    yield f"place {place_of(ids.page, find.listing)} {ids.name} {price} {ids.sku}"
    yield from (f"link {link_id} {ids.name} {price}" for link_id in find.link_ids)
    unrouted = without_parameters(product.url, is_routing)
    if "?" in unrouted and unrouted != product.url and price:  # Its reviews are another route.
        yield f"ids {PageKey.of(unrouted)} {price}"
    # Shops give one code to several products, so a name or a price must agree too.
    if ids.gtin:
        yield f"gtin {ids.gtin} {ids.name}"
        if price:
            yield f"gtin {ids.gtin} {price}"
    if price and (ids.has_real_sku or ids.sku not in ids.name):  # A word of the name is no code.
        yield f"sku {ids.sku} {ids.name} {price}"


def _unlike_the_first(record: SiteRecord, find: Find, product: Product) -> Iterator[bool]:
    """Compare with the first product of this name and price, and with the first of this SKU."""
    url, sku = product.url or "", find.identifiers.sku
    own = FirstSeen(url, sku, find.language, is_card=bool(find.listing))
    first = record.namesakes.setdefault(_name_and_price(product), own)
    if first.is_card != own.is_card:  # Either URL may say more than the other.
        yield not (url and first.url and (repeats(url, first.url) or repeats(first.url, url)))
    elif first is not own and not own.is_card:
        yield not (repeats(url, first.url) and sku in ("", first.sku))
    if find.identifiers.has_real_sku:
        first = record.skus.setdefault(sku, own)
        is_translated = len({first.language, own.language} - {""}) == 2
        yield not is_translated
