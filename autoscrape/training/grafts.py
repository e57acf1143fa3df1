"""Copies of labelled pages with one trouble grafted in, in the page's own language and classes.

Few real pages show any one such trouble. What a copy should give is known from how it was made.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from random import Random
from typing import NamedTuple

from lxml import etree

from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import parse
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE, Tree
from autoscrape.extraction.signals.price_boxes import box_of
from autoscrape.extraction.text.lexicon import phrases_of
from autoscrape.extraction.text.normalising import squash, tidy
from autoscrape.training.alterations import serialised, without_price
from autoscrape.training.example import Example

_NUMBER = re.compile(r"\d(?:[\d.,'’\s]*\d)?")
_CENTS = re.compile(r"([.,])\d\d$")
_LEAST_PRICE = 3  # A share of less would round to nothing.
_NOT_IN_XML = re.compile("[\x00-\x1f]")


class _Rival(NamedTuple):
    """An amount that is not the price."""

    concept: str  # A phrase of this concept labels it.
    shares: tuple[str, ...]  # It is one of these shares of the price.


_SURCHARGE = _Rival("", ("0.07", "0.15", "0.4"))
_ADD_ON = _Rival("extra", ("0.08", "0.2"))
# Without a dearer rival, the others would teach that the higher of two amounts is paid.
_FORMER = _Rival("regular", ("1.12", "1.35", "1.6"))
_RIVALS = (
    _FORMER,
    _FORMER,
    _Rival("tax_out", ("0.83333", "0.84034", "0.90909")),
    _Rival("member", ("0.8", "0.9", "0.95")),
    _Rival("multibuy", ("0.7", "0.85")),
    _SURCHARGE,
    _ADD_ON,
)


def grafted_copies(example: Example, page: Page) -> Iterator[Example]:
    """Each page gets the same grafts on every run."""
    grafter = _Grafter(example, page)
    if example.type == "product" and not example.bare:
        grafts = {
            grafter.with_a_rival: 0.5,
            grafter.with_the_price_withheld: 0.25,
            grafter.under_the_shops_name: 0.45,
            grafter.with_a_badge: 0.15,
        }
        for graft, share in grafts.items():
            if grafter.choose.random() < share:
                yield from graft()
    elif example.type in ("other", "front"):
        yield from grafter.with_a_buy_word()


class _Grafter:
    def __init__(self, example: Example, page: Page) -> None:
        self._example, self._page, self.choose = example, page, Random(example.id)
        self._phrases = phrases_of(page.language[:2].lower() or "en")

    def with_a_rival(self) -> Iterator[Example]:
        rival, paid = self.choose.choice(_RIVALS), self._paid()
        # Where a shop already shows tax apart, a further net price would contradict its label.
        if paid and not (rival.concept == "tax_out" and self._page.mentions["tax_out"]):
            tree = self._tree()
            if self._add(tree, paid, rival):
                taught = ["price"] if rival == _FORMER else ["price", "regular_price"]
                yield self._copy(tree, self._labels(*taught), bare=True)

    def with_the_price_withheld(self) -> Iterator[Example]:
        """A notice stands in its place, or nothing does, and another amount stands nearby."""
        if (paid := self._paid()) and not self._example.fields.get("variants"):
            tree = without_price(self._example, self._page, keeps_sign=False)
            if self.choose.random() < 0.5:
                tree.elements[paid.node].text = self._phrase("no_price")
            if self._add(tree, paid, self.choose.choice((_SURCHARGE, _ADD_ON))):
                yield self._copy(tree, {"price": []}, bare=True)

    def under_the_shops_name(self) -> Iterator[Example]:
        """The shop's name is the `h1`, or all of the title, or both."""
        tree, choose = self._tree(), self.choose
        shop = tidy(self._page.markup.first("og:site_name")) or self._example.family.title()
        if not ((own := self._headings(tree)) and tree.by_tag["body"] and tree.by_tag["title"]):
            return
        for h1 in own:
            tree.elements[h1].tag = choose.choice(("h2", "h2", "h3", "div"))
        heading = _element(choose.choice(("h1", "h1", "div")), "", "")
        link = choose.choice(({"href": "/"}, {}))
        etree.SubElement(heading, "a" if link else "span", link).text = shop
        tree.elements[tree.by_tag["body"][0]].insert(0, heading)
        parts = (
            choose.sample([shop, tidy(tree.text_of(own[0]))], 2)
            if choose.random() < 0.6
            else [shop]
        )
        tree.elements[tree.by_tag["title"][0]].text = choose.choice((" / ", " | ", " - ")).join(
            parts
        )
        yield self._copy(tree, self._labels("name"), bare=True)

    def with_a_badge(self) -> Iterator[Example]:
        tree = self._tree()
        phrase = self._phrase(self.choose.choice(("sale", "free_shipping", "in_stock", "wishlist")))
        for h1 in self._headings(tree)[:1] if phrase else ():
            tree.elements[h1].append(
                _element(self.choose.choice(("span", "small")), "", f" {phrase}")
            )
            yield self._copy(tree, self._labels("name"), bare=True)

    def _headings(self, tree: Tree) -> list[int]:
        names = [*map(squash, self._example.fields.get("name", []))]
        return [h1 for h1 in tree.by_tag["h1"] if squash(tree.text_of(h1)) in names]

    def with_a_buy_word(self) -> Iterator[Example]:
        tree, phrase = self._tree(), self._phrase("buy")
        links = [node for node in tree.by_tag["a"][:30] if tree.tags[tree.parents[node]] == "li"]
        if links and phrase:
            model = tree.elements[self.choose.choice(links)]
            model.addnext(_element("a", model.get("class", ""), phrase))
            yield self._copy(tree, {}, bare=False)

    def _paid(self) -> Price | None:
        page, labels = self._page, [*map(Decimal, self._example.fields.get("price", [])[:1])]
        for found in page.prices:
            look, amount = page.styles.look(found.node), found.amount
            is_shown = not (look.hidden or look.struck or card_around(page, found.node))
            if is_shown and amount.sign and amount.value in labels and amount.value > _LEAST_PRICE:
                return found if box_of(page, found) != NOWHERE else None
        return None

    def _add(self, tree: Tree, paid: Price, rival: _Rival) -> bool:
        """Put the rival beside the price's box, in a box of the same build."""
        label = self._phrase(rival.concept) if rival.concept else "XL +"
        box = box_of(self._page, paid)
        if not label or tree.elements[box].getparent() is None:
            return False
        if rival == _FORMER and self.choose.random() < 0.5:
            label = ""  # As when a style sheet that we lack strikes it through.
        shown = self._written(paid, paid.amount.value * Decimal(self.choose.choice(rival.shares)))
        parts = [
            _element("span", "", f" {label} "),
            _element("span", tree.classes(paid.node), shown),
        ]
        if rival.concept and self.choose.random() < 0.4:
            parts.reverse()
        if rival.concept and self.choose.random() < 0.4:
            parts[0].tag = "div"  # The label has a line of its own.
        graft = _element("div", tree.classes(box) if box != paid.node else "", "")
        graft.extend(parts)
        model = tree.elements[box]
        is_first = rival not in (_SURCHARGE, _ADD_ON) and self.choose.random() < 0.5
        (model.addprevious if is_first else model.addnext)(graft)
        return True

    def _written(self, paid: Price, value: Decimal) -> str:
        """Write an amount as the page writes its price."""
        text = _NOT_IN_XML.sub("", self._page.tree.text[paid.amount.start : paid.amount.stop])
        number = _NUMBER.search(text)
        cents = number and _CENTS.search(number[0])
        digits = f"{value:.2f}".replace(".", cents[1]) if cents else f"{max(value, Decimal(1)):.0f}"
        return f"{text[: number.start()]}{digits}{text[number.end() :]}" if number else text

    def _phrase(self, concept: str) -> str:
        return self.choose.choice(self._phrases.get(concept, [""])[:6]).capitalize()

    def _tree(self) -> Tree:
        return Tree(parse(self._example.html()))

    def _labels(self, *names: str) -> dict[str, list[str]]:
        return {name: labels for name, labels in self._example.fields.items() if name in names}

    def _copy(self, tree: Tree, labels: dict[str, list[str]], bare: bool) -> Example:
        return replace(self._example, html=serialised(tree).__str__, fields=labels, bare=bare)


def _element(tag: str, classes: str, text: str) -> etree._Element:
    element = etree.Element(tag, {"class": _NOT_IN_XML.sub(" ", classes)})
    element.text = text
    return element
