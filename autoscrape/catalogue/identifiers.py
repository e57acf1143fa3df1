"""The one record of what tells a product from others."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from autoscrape.extraction.text.normalising import squash
from autoscrape.urls.page_key import PageKey

_GTIN_DIGITS = 14
_PLACEHOLDER = re.compile(r"(\w)\1{5}|12345678")
_ALIKE = 0.8
_LONGEST_NAME = 200  # Comparing takes quadratic time.
_NUMBER = re.compile(r"\d+")
_REAL_CODE = re.compile(r"(?=.*[1-9]).{3,}")


@dataclass(frozen=True)
class Identifiers:
    """Each is in a form that can be compared, and is empty where it is unknown.

    Exporting a product once and following it to a new address are policies over this record.
    """

    page: PageKey
    name: str = ""
    gtin: str = ""
    sku: str = ""
    brand: str = ""
    mpn: str = ""

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Identifiers:
        """Read an item's fields."""
        texts = {n: squash(str(values.get(n) or "")) for n in ("name", "sku", "brand", "mpn")}
        page = PageKey.of_product(values["url"]) if values.get("url") else PageKey()
        return cls(page, gtin=as_gtin(str(values.get("gtin") or "")), **texts)

    @property
    def has_real_sku(self) -> bool:
        """Shops also put `N/A`, zeros or a word where the SKU belongs."""
        return bool(_REAL_CODE.fullmatch(self.sku))


def names_agree(one: str | None, other: str | None) -> bool:
    """A name may be cut short or reworded a little, but another number makes another product."""
    short, long = sorted((squash(name or "")[:_LONGEST_NAME] for name in (one, other)), key=len)
    is_alike = short in long or SequenceMatcher(None, short, long).ratio() >= _ALIKE
    numbers = [{*map(squash, _NUMBER.findall(name or ""))} for name in (one, other)]
    return bool(short) and is_alike and (numbers[0] <= numbers[1] or numbers[1] <= numbers[0])


def as_gtin(text: str) -> str:
    digits = squash(text).lstrip("0")
    telling = digits[:-1] if len(set(digits)) < 4 else digits[:8]
    return digits.zfill(_GTIN_DIGITS) if digits and not _PLACEHOLDER.search(telling) else ""
