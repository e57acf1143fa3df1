"""The products that a search is for: what to ask a shop, and what may be one of them."""

from __future__ import annotations

import re
from pathlib import Path

from autoscrape.catalogue.identifiers import as_gtin
from autoscrape.comparing.catalogue import Catalogue, read_catalogue
from autoscrape.comparing.goods import OwnProduct
from autoscrape.comparing.index import Index
from autoscrape.comparing.names import Name, stem_of
from autoscrape.comparing.signals import Rarity
from autoscrape.extraction.text.normalising import squash

_FILES = (".csv", ".tsv", ".txt", ".xlsx", ".xls")
_MAX_WORDS, _FEWER_WORDS = 6, 2  # Most shops find nothing unless every word fits.
_FEW = 50  # So many products are gone through without an index.
_ENOUGH = 0.6  # A name shows this share of a product's words.


def read_wanted(text: str) -> Catalogue:
    return read_catalogue(Path(text)) if text.lower().endswith(_FILES) else Catalogue.of_one(text)


def queries_for(product: OwnProduct, is_typed: bool) -> list[str]:
    """Return the words to try in turn. What the user typed goes first, as it is."""
    words, codes = product.name.split(), Name(product.name).codes
    code = next((word.strip(",()") for word in words if squash(word) in codes), "")
    starts = (" ".join(words[:count]) for count in (_MAX_WORDS, _FEWER_WORDS))
    tries = [product.name * is_typed, product.mpn or code, *starts, product.gtin]
    return [*dict.fromkeys(query.strip(" ,-") for query in tries if query)][:3]


class Wanted:
    """It is lenient, since `compare` decides later."""

    def __init__(self, products: list[OwnProduct]) -> None:
        names = {product: Name(product.description) for product in products}
        self._index = Index(Rarity(names.values()))
        self._gtins = {as_gtin(product.gtin) for product in products} - {""}
        for product, name in names.items():
            self._index.add(product, name)

    def may_be(self, text: str, product: OwnProduct | None = None) -> bool:
        """Tell whether the text may name this product, or else any of them."""
        name, names = Name(text), self._index.names
        if product:
            return _shows(name, names[product])
        if self._gtins & {*map(as_gtin, re.findall(r"\d{8,14}", text))}:
            return True
        others = names if len(names) <= _FEW else self._index.candidates(name)
        return any(_shows(name, names[own]) for own in others)


def _shows(name: Name, own: Name) -> bool:
    if any(stem_of(code) in name.squashed for code in own.codes if len(stem_of(code)) > 3):
        return True
    shown = sum(
        name.shows(word) or (not word.isascii() and word in name.text) for word in own.words
    )
    is_within = len(name.words) > 1 and all(map(own.shows, name.words))
    return bool(own.words) and (is_within or shown >= _ENOUGH * min(len(own.words), _MAX_WORDS))
