"""Which of a run's sightings is which known product."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from decimal import Decimal

from autoscrape.catalogue.identifiers import Identifiers, names_agree
from autoscrape.catalogue.products import Known
from autoscrape.catalogue.sightings import WHOLE_SITE, Sighting, SiteRun
from autoscrape.extraction.text.url_meaning import is_language
from autoscrape.extraction.text.url_parameters import without_parameters
from autoscrape.urls.page_key import PageKey

_OTHER_PRICE = Decimal("1.25")


def identifiers(product: Known | Sighting) -> Identifiers:
    return Identifiers.of({"name": product.name, "sku": product.sku, "gtin": product.gtin})


def codes_agree(known: Known, seen: Sighting) -> bool | None:
    """Return None where the two have no kind of code in common."""
    old, new = identifiers(known), identifiers(seen)
    if old.gtin and new.gtin:
        return old.gtin == new.gtin
    return old.sku == new.sku if old.has_real_sku and new.has_real_sku else None


def is_renamed(known: Known, seen: Sighting) -> bool:
    return bool(known.name and seen.name) and not names_agree(known.name, seen.name)


def is_replaced(known: Known, seen: Sighting) -> bool:
    """Tell whether another product stands at the address. It takes two signs."""
    if known.name == seen.name:
        return False
    if (agreement := codes_agree(known, seen)) is not None:
        return not agreement and is_renamed(known, seen)
    prices = sorted(Decimal(price) for price in (known.price, seen.price) if price)
    is_comparable = len(prices) == 2 and known.currency == seen.currency
    return is_renamed(known, seen) and is_comparable and prices[1] > _OTHER_PRICE * prices[0]


def is_same(known: Known, seen: Sighting) -> bool:
    """Tell whether the product at the end of a redirect is the one that stood at its start."""
    agreement = codes_agree(known, seen)
    if agreement is None:
        return not is_renamed(known, seen)
    return agreement or known.name == seen.name


def moves(
    known: Mapping[str, Known], seen: Mapping[str, Sighting], run: SiteRun
) -> Iterator[tuple[str, str]]:
    """Yield the old and the new key of each product that redirects or has turned up elsewhere."""
    fresh = {key: s for key, s in seen.items() if key not in known and s.variant is None}
    if not fresh:
        return
    products = [product for product in known.values() if product.variant is None]
    all_of_them: list[Known | Sighting] = [*products, *fresh.values()]
    uses = Counter(mark for product in all_of_them for mark in _marks(product))
    by_mark = {mark: key for key, s in fresh.items() for mark in _marks(s) if uses[mark] == 2}
    by_page: dict[str | None, str] = {PageKey.of(s.page_url): key for key, s in fresh.items()}
    for product in (product for product in products if product.key not in seen):
        landings = [run.moved.get(page) for page in product.pages]
        keys = [by_page.get(page, page) for page in (*landings, product.pages[1])]
        is_sought = run.has_explored and run.origin in (WHOLE_SITE, product.origin)
        for mark in _marks(product):
            if mark[0] != "name" or (is_sought and product.pages[1] not in run.unread):
                keys.append(by_mark.get(mark))
        for key in keys:
            if key in fresh and is_same(product, fresh[key]):
                yield product.key, fresh.pop(key).key
                break


def _marks(product: Known | Sighting) -> Iterator[tuple[str, ...]]:
    ids = identifiers(product)
    if ids.gtin:
        yield "gtin", ids.gtin
    if ids.has_real_sku:
        yield "sku", ids.sku
    if ids.name:
        page = without_parameters(product.key, lambda name, _: is_language(name)).rstrip("?")
        yield "page under any category", page.rpartition("/")[2], ids.name
        yield "name", ids.name, ids.sku
