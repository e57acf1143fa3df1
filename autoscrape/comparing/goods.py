"""The two sides of a comparison: the user's products and the shops' offers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple


@dataclass(eq=False)
class OwnProduct:
    """A row of the user's catalogue."""

    name: str = ""
    key: str = ""  # Decisions go by it.
    gtin: str = ""
    brand: str = ""
    mpn: str = ""
    price: Decimal | None = None
    currency: str | None = None
    cells: Mapping[str, Any] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return self.name or f"{self.brand} {self.mpn}".strip() or self.gtin

    @property
    def description(self) -> str:
        return _described(self.name, self.brand, self.mpn)


class Offer(NamedTuple):
    url: str
    name: str = ""
    site: str = ""
    variant: str = ""
    page: str = ""  # A variant's product is at this URL.
    gtin: str = ""
    brand: str = ""
    mpn: str = ""
    price: Decimal | None = None
    currency: str = ""
    availability: str = ""
    condition: str = ""
    scraped_at: str = ""
    is_net: bool = False
    is_missing: bool = False  # The last crawl of its site did not find it.
    product: int = 0  # This is its id in a history.

    @property
    def description(self) -> str:
        return _described(f"{self.name} {self.variant}", self.brand, self.mpn)


def _described(name: str, brand: str, mpn: str) -> str:
    """Add the brand and the code to a name that lacks them."""
    brand = brand.partition(" ")[0]
    before, after = (part * (part.lower() not in name.lower()) for part in (brand, mpn))
    return f"{before} {name} {after}".strip()
