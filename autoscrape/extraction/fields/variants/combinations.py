"""Variants from several groups of options, of which a buyer chooses one each."""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import product

from autoscrape.extraction.fields.variants.variant import Listing, Variant

_MOST_GROUPS, _MOST_COMBINATIONS = 3, 100


def combinations(listings: list[Listing], paid: Decimal | None) -> Iterator[Listing]:
    """One group may be shown twice, as a list and as swatches."""
    groups: list[Listing] = []
    for listing in sorted(listings, key=lambda listing: listing.node):
        own = {variant.words for variant in listing.variants}
        if all(own.isdisjoint(v.words for v in group.variants) for group in groups):
            groups.append(listing)
    count = math.prod(len(group.variants) for group in groups)
    if 1 < len(groups) <= _MOST_GROUPS and count <= _MOST_COMBINATIONS:
        variants = [_combined(parts, paid) for parts in product(*(g.variants for g in groups))]
        yield Listing("controls", variants, groups[0].node, ["combined"])


def _combined(parts: tuple[Variant, ...], paid: Decimal | None) -> Variant:
    """Each option's price is the product's with that option's surcharge.

    That each option can be had does not show that their combination is in stock.
    """
    prices = [part.price for part in parts if part.price]
    is_priced = paid and len(prices) == len(parts)
    price = paid + sum(price - paid for price in prices) if paid and is_priced else None
    is_gone = any(part.availability == "OutOfStock" for part in parts)
    name = " / ".join(part.name or "" for part in parts)
    return Variant(name, price, availability="OutOfStock" if is_gone else None)
