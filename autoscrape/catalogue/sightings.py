"""What a run saw on one site, in the form that the history takes."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import Any, NamedTuple

from autoscrape.extraction.text.amounts import parse_amount
from autoscrape.extraction.text.normalising import squash, tokens
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

VARIANT_MARK = "\t"  # In a key, it stands between the product's part and the variant's.
WHOLE_SITE = "site"  # This is the origin of a run that looks for all of a site's products.
WATCH_LIST = "watch "  # A watch list's origin begins so.
_STOCK = ("InStock", "OutOfStock", "PreOrder")


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def days_ago(days: float) -> str:
    return (datetime.now(timezone.utc) - timedelta(days)).isoformat(timespec="seconds")


class Sighting(NamedTuple):
    key: str
    url: str
    variant: str | None
    name: str | None
    sku: str | None
    gtin: str | None
    brand: str | None
    mpn: str | None
    condition: str | None
    price: str | None
    regular_price: str | None
    currency: str | None
    availability: str | None
    confidence: float | None
    page_url: str
    at: str
    is_card: bool
    tax_included: bool | None = None
    is_carried: bool = False  # A card confirmed its price, and its page was not read.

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

        watched = values.get("input_url") if values.get("status") != "moved" else None
        key: str = PageKey.of_product(values.get("parent_url") or watched or url)
        variant, confidence = None, values.get("confidence")
        if role == "variant":
            variant = text("variant") or ""
            key += VARIANT_MARK + (" ".join(sorted(tokens(variant))) or squash(text("sku") or ""))
        stock = text("availability") if values.get("availability") in _STOCK else None
        if role == "listed" and price:  # A card speaks of its stock only when there is none.
            stock = stock or "InStock"
        return cls(
            key=key,
            url=url,
            variant=variant,
            name=text("name"),
            sku=text("sku"),
            gtin=text("gtin"),
            brand=text("brand"),
            mpn=text("mpn"),
            condition=text("condition"),
            price=price,
            regular_price=_amount(values.get("regular_price")) if price else None,
            currency=text("currency") if price else None,
            availability=stock,
            confidence=confidence if isinstance(confidence, float | int) else None,
            page_url=url if role == "listed" else text("page_url") or url,
            at=as_moment(values.get("scraped_at")) or now(),
            is_card=role == "listed",
            tax_included=tax if isinstance(tax := values.get("tax_included"), bool) else None,
        )


def parent_of(key: str) -> str:
    """Return the key of a variant's product, or a product's own."""
    return key.partition(VARIANT_MARK)[0]


def as_moment(value: object) -> str:
    """Return a time in UTC, or nothing. One that lies ahead would shut out later ones."""
    with suppress(ValueError):
        if (given := datetime.fromisoformat(str(value))).tzinfo:
            return min(given.astimezone(timezone.utc).isoformat(timespec="seconds"), now())
    return ""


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
    token: str  # It stays the same when a job or another machine brings this record again.
    began_at: str
    sightings: Iterable[Sighting]
    setup: str = ""  # It stands for the release, the model and the site's rules.
    is_complete: bool = True
    has_explored: bool = True  # Every list was read, though some products' pages may not be.
    trouble: str = ""  # It says why the run is incomplete, unless the user chose that.
    has_lied: bool = False  # A page had changed behind a 304.
    cards_mislead: bool = False  # They did not agree with their pages.
    offered: Container[PageKey] = ()  # A card leads to each of these pages.
    unread: Collection[PageKey] = ()  # These should show a product, and could not be read.
    gone: Container[PageKey] = ()  # These say that they have gone.
    moved: Mapping[PageKey, PageKey] = field(default_factory=dict)  # These redirect for good.
