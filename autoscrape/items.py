"""The items that autoscrape yields. Unknown is None."""

from __future__ import annotations

from dataclasses import dataclass, field, make_dataclass
from decimal import Decimal
from functools import cache
from typing import Any

__all__ = ["Article", "Product"]


@dataclass
class Product:
    url: str | None = None
    name: str | None = None
    price: Decimal | None = None
    regular_price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    image: str | None = None
    description: str | None = None
    category: str | None = None
    role: str | None = None
    confidence: float | None = None
    page_url: str | None = None
    site: str | None = None
    scraped_at: str | None = None
    variant: str | None = None
    parent_url: str | None = None
    image_urls: list[str] | None = None
    rating: float | None = None
    review_count: int | None = None
    attributes: dict[str, str] | None = None
    mpn: str | None = None
    unit_price: Decimal | None = None
    unit: str | None = None
    tax_included: bool | None = None
    condition: str | None = None
    page_read_at: str | None = None


@dataclass
class Article:
    url: str | None = None
    headline: str | None = None
    body: str | None = None
    date_published: str | None = None
    authors: list[str] | None = None
    image: str | None = None
    confidence: float | None = None
    site: str | None = None
    scraped_at: str | None = None


class WatchRow(dict[str, Any]):
    """A row of a watch list with its answer. The pipeline leaves it as it is."""


@cache
def _with_fields(base: type, names: tuple[str, ...]) -> type:
    """The item class, extended by the fields that a user taught."""
    if not names:
        return base
    return make_dataclass(
        base.__name__,
        [(name, Any, field(default=None)) for name in names],
        bases=(base,),
        # Pickle cannot import a class made at run time, and JOBDIR pickles request meta.
        namespace={"__reduce__": lambda item: (_blank, (base, names), vars(item))},
    )


def _blank(base: type, names: tuple[str, ...]) -> Any:
    return _with_fields(base, names)()
