"""What a run saw on one site, in the form that the history takes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from decimal import Decimal
from typing import Any, NamedTuple

from autoscrape.extraction.text.amounts import parse_amount
from autoscrape.extraction.text.normalising import squash, tokens
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

VARIANT_MARK = "\t"  # In a key, it stands between the product's part and the variant's.
_STOCK = ("InStock", "OutOfStock", "PreOrder")


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


class Sighting(NamedTuple):
    key: str
    url: str
    variant: str | None
    name: str | None
    sku: str | None
    gtin: str | None
    price: str | None
    currency: str | None
    availability: str | None
    page_url: str
    at: str

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Sighting | None:
        """Read an item's fields. Return None where they are no offer of the site's own."""
        url, role = values.get("url") or values.get("page_url"), values.get("role")
        price = _amount(values.get("price"))
        is_an_offer = role != "related" and "headline" not in values
        if not (isinstance(url, str) and is_an_offer and (price or values.get("name"))):
            return None

        def text(name: str) -> str | None:
            return str(values[name]) if values.get(name) else None

        key: str = PageKey.of_product(values.get("parent_url") or values.get("input_url") or url)
        variant = text("variant")
        if role == "variant":
            variant = variant or ""
            key += VARIANT_MARK + (" ".join(sorted(tokens(variant))) or squash(text("sku") or ""))
        stock = text("availability") if values.get("availability") in _STOCK else None
        if role == "listed" and price:  # A card speaks of its stock only when there is none.
            stock = stock or "InStock"
        page_url = url if role == "listed" else text("page_url") or url
        names = text("name"), text("sku"), text("gtin")
        currency = text("currency") if price else None
        return cls(key, url, variant, *names, price, currency, stock, page_url, now())


def _amount(value: object) -> str | None:
    """A record holds our amounts as plain decimals. The user's own may be written in any way."""
    text = str(value or "")[:40]
    is_plain = text.replace(".", "", 1).isdecimal()
    amount = Decimal(text) if is_plain else parse_amount(text)
    return f"{amount:f}" if amount else None


@dataclass
class SiteRun:
    site: Site
    origin: str  # It says what the crawl covers, so that only like runs are compared.
    is_complete: bool
    sightings: Iterable[Sighting]
    gone: Collection[PageKey] = ()
    moved: Mapping[PageKey, PageKey] = field(default_factory=dict)
