"""The main product's brand."""

from __future__ import annotations

import re
from collections.abc import Iterator

from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import NAME, name_key
from autoscrape.extraction.fields.shared.short_values import (
    PHRASE,
    ShortValue,
    around_name,
    claimed,
    labelled,
    named_like,
    seen,
    stand,
)
from autoscrape.extraction.signals.priors import CLAIMED
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.amounts import find_amounts
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

_SHORT = re.compile(r"(?=.*[^\W\d]).{2,40}")
_BRAND_PAGE = re.compile(any_of("urls", "brand pages"), re.I)
_MAX_LENGTH = 50
_MAX_LABELS = 6
_TRIMMINGS = "[]【】®™,-"
_BRAND_KEYS = ("brand", "manufacturer", "product:brand", "og:brand")


def _brands(extractor: Extractor) -> list[Candidate[str]]:
    page = extractor.page
    values = [
        *claimed(extractor, page.markup.find(*_BRAND_KEYS)),
        *claimed(
            extractor,
            [c for c in page.state.find("brand") if not c.key.lower().endswith(("id", "url"))],
        ),
        *labelled(extractor, "brand", PHRASE),
        *_labelled_logos(extractor),
        *named_like(extractor, "brand", _SHORT),
        *_links_by_the_name(extractor),
    ]
    values += _first_words(extractor, {squash(found.value) for found in values})
    values += _before_the_name(extractor)
    if site := page.markup.first("og:site_name"):
        values.append(ShortValue(site, "site", NOWHERE, [Vote(NOWHERE, "markup", ["site"])]))
    values = [found._replace(value=found.value.partition(" | ")[0]) for found in values]  # a slogan
    return stand(extractor, [found for found in values if _may_be_a_brand(extractor, found)])


def _labelled_logos(extractor: Extractor) -> Iterator[ShortValue]:
    """A label whose row holds nothing but a picture names the brand in the picture's `alt`."""
    tree = extractor.tree
    for run in extractor.page.mentions["brand"][:_MAX_LABELS]:
        label = tree.run_nodes[run]
        row = or_root(tree.parents[label])
        pictures = tree.inside(row, tree.by_tag["img"])
        if len(pictures) == 1 and tree.length(row) == tree.length(label) < _MAX_LENGTH:
            vote = Vote(label, "label", ["brand", "logo"])
            yield seen(extractor, tree.get(pictures[0], "alt"), "label", pictures[0], vote)


def _may_be_a_brand(extractor: Extractor, found: ShortValue) -> bool:
    """Not the product's own name, unless the page calls it the brand; and never an amount."""
    text = found.value
    if len(text) > _MAX_LENGTH or text.isdigit() or _is_an_amount(text):
        return False
    return found.source in ("label", "jsonld", "microdata") or squash(text) != name_key(extractor)


def _is_an_amount(text: str) -> bool:
    amounts = find_amounts(text) if any(map(str.isdigit, text)) else ()
    return not any(map(str.isalpha, text)) or any(a.sign and not a.sign.isalpha() for a in amounts)


def _first_words(extractor: Extractor, found: set[str]) -> Iterator[ShortValue]:
    """A name's first words are a brand only if the page also shows them on their own."""
    page, parts = extractor.page, (extractor.elect(NAME).value or "").split()
    for count in range(1, min(len(parts), 3)):
        start = " ".join(parts[:count]).strip(_TRIMMINGS)
        backing = indicators(
            found=squash(start) in found,
            site=squash(start) in page.site_names,
            alone=_shows_alone(page, start),
            linked=_has_own_page(extractor, start),
        )
        if backing:
            yield ShortValue(
                start, "name", NOWHERE, [Vote(NOWHERE, "name", [f"first {count}", *backing])]
            )


def _shows_alone(page: Page, text: str) -> bool:
    """Whether a run or a picture's label is just this text, other than as a card's name."""
    tree, spellings = page.tree, {text, text.upper(), text.title(), text.lower()}
    nodes = [node for node, alt in page.alts.items() if alt in spellings]
    if not spellings.isdisjoint(tree.runs):
        nodes += (n for n, run in zip(tree.run_nodes, tree.runs, strict=True) if run in spellings)
    return not all(card_around(page, node) for node in nodes)


def _has_own_page(extractor: Extractor, words: str) -> bool:
    """Whether a link just under the name says the words, and leads to a page named after them."""
    tree, key = extractor.tree, squash(words)
    for run in around_name(extractor, 0, 4)[1:]:
        link = tree.enclosing(tree.run_nodes[run], "a")
        if link != NOWHERE and words in tree.runs[run] and len(tree.runs[run]) < _MAX_LENGTH:
            return key in map(squash, urls.split(tree.get(link, "href")).path.split("/"))
    return False


def _before_the_name(extractor: Extractor) -> Iterator[ShortValue]:
    """Titles put the brand before a name that lacks it: "Acme Oak Tray | Corner Shop"."""
    parts = [squash(part) for part in (extractor.elect(NAME).value or "").split()[:2]]
    title = extractor.page.title.split()
    for count in range(1, 4):
        is_joined = title[count - 1 : count] and title[count - 1][-1] not in "|｜/:-–—"
        if parts and is_joined and [*map(squash, title[count : count + len(parts)])] == parts:
            start = " ".join(title[:count]).strip(_TRIMMINGS)
            yield ShortValue(start, "title", NOWHERE, [Vote(NOWHERE, "name", ["before it"])])


def _links_by_the_name(extractor: Extractor) -> Iterator[ShortValue]:
    page, tree = extractor.page, extractor.tree
    title, product = page.title_key, name_key(extractor)
    for run in around_name(extractor, 4, 6):
        text, link = tree.runs[run], tree.enclosing(tree.run_nodes[run], "a")
        if len(text) > 30:
            continue
        to_brand = link != NOWHERE and _BRAND_PAGE.search(tree.get(link, "href"))
        key = squash(text)
        is_echoed = product.startswith(key) or (key in title and key not in product)
        if to_brand or (is_echoed and key not in page.site_names):
            signals = indicators(link=link != NOWHERE, to_brand=to_brand)
            yield seen(
                extractor, text, "beside", tree.run_nodes[run], Vote(NOWHERE, "link", signals)
            )


BRAND = Field(
    name="brand",
    nominate=_brands,
    holder="product",
    thresholds=(0.35, 0.7),
    priors={
        "markup": {**CLAIMED, "site": -1},
        "label": {"brand": 3},
        "name": {"first 1": -1, "first 2": -1, "linked": 4, "before it": 1.5},
    },
)
