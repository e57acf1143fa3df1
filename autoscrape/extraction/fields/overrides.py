"""A user's selector or currency for one site, in place of the vote."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from cssselect import SelectorError
from lxml import etree
from parsel import css2xpath

from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.identifiers import as_gtin
from autoscrape.extraction.fields.variants.variant import stock_in
from autoscrape.extraction.text import currencies
from autoscrape.extraction.text.amounts import find_amounts
from autoscrape.extraction.text.normalising import tidy
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import OVERRIDDEN, Override

_ADDRESSES = ("data-src", "src", "href", "content")


def _amount(page: Page, text: str) -> object:
    amounts = [amount for amount in find_amounts(text, page.notation) if amount.value]
    return min(amounts, key=lambda amount: not amount.sign).value if amounts else None


def _currency(page: Page, text: str) -> str | None:
    return page.notation.currency_of(text) if text in currencies.signs() else None


_READERS: dict[str, Callable[[Page, str], object]] = {
    **dict.fromkeys(
        ("name", "sku", "mpn", "brand", "description", "category"), lambda _, text: text
    ),
    **dict.fromkeys(("price", "regular_price"), _amount),
    **dict.fromkeys(("image", "next_page"), Page.link),
    "availability": stock_in,
    "currency": _currency,
    "gtin": lambda _, text: as_gtin(text),
}
SELECTABLE = tuple(sorted(_READERS))


class Selector:
    def __init__(self, text: str) -> None:
        """CSS, with Scrapy's `::text` and `::attr()`, or XPath. Raises `ValueError`."""
        self.text = text = text.strip()
        try:
            is_xpath = text.startswith(("/", "./", "(", "string(", "normalize-space("))
            self._find = etree.XPath(text if is_xpath else css2xpath(text))
            self._find(etree.Element("html"))
        except (SelectorError, etree.XPathError) as error:
            raise ValueError(f"{text!r} is neither CSS nor XPath ({error})") from error

    def matches(self, page: Page, wants_address: bool) -> list[tuple[int, str]]:
        """Each match's node and text."""
        found: Any = self._find(page.tree.root)
        nodes = {element: node for node, element in enumerate(page.tree.elements)}
        matches = []
        for match in found if isinstance(found, list) else [str(found)]:
            if isinstance(match, str):
                parent = match.getparent() if hasattr(match, "getparent") else None
                matches.append((nodes.get(parent, NOWHERE), tidy(match)))  # type: ignore[arg-type]
                continue
            node = nodes.get(match, NOWHERE)
            text = "".join(match.itertext()) if node == NOWHERE else page.tree.text_of(node)
            stated = next(filter(None, map(match.get, _ADDRESSES if wants_address else ())), "")
            matches.append((node, stated or tidy(text) or match.get("content", "")))
        return matches


def overrides(selectors: Mapping[str, Selector], currency: str | None) -> dict[str, Override]:
    rules: dict[str, Override] = {f: partial(_select, f, s) for f, s in selectors.items()}
    if currency:
        rules["currency"] = lambda _: [_chosen(currency, NOWHERE, f"currency = {currency}")]
    if "price" in selectors:
        rules["page_type"] = partial(_as_product, selectors["price"])
    return rules


def _chosen(value: object, node: int, rule: str) -> Candidate[Any]:
    return Candidate(value, value, node, [Vote(node, OVERRIDDEN, [rule])])


def _select(field: str, selector: Selector, page: Page) -> list[Candidate[Any]]:
    """The first match that can be read. Those on other products' cards come last."""
    read = _READERS[field]
    matches = selector.matches(page, read is Page.link)
    for node, text in sorted(matches, key=lambda match: bool(card_around(page, match[0]))):
        if text and (value := read(page, text)):
            candidate = _chosen(value, node, selector.text)
            shown = page.prices_in(node) if node != NOWHERE and read is _amount else []
            candidate.price = next((p for p in shown if p.amount.value == value), None)
            return [candidate]
    return []


def _as_product(price: Selector, page: Page) -> list[Candidate[Any]] | None:
    """A page is a product's where the price's selector finds one thing, and that on no card."""
    own = [
        node for node, text in price.matches(page, False) if text and not card_around(page, node)
    ]
    return [_chosen("product", NOWHERE, price.text)] if len(own) == 1 else None
