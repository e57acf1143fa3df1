"""Pages vouch for each other: what they all show is the site's, and a card foretells its page."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from autoscrape.catalogue.identifiers import names_agree
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import SeenCard
from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import or_root
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.name import NAME
from autoscrape.extraction.signals.surroundings import adds_tax
from autoscrape.extraction.signals.titles import title_parts
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.voting.election import Candidate
from autoscrape.items import Product
from autoscrape.plugin.analysis import Analysis

_WITNESSES = 6  # So many pages without a product show what the site's frame is.
_MAX_MARKS, _MAX_CONTEXT = 40, 60
_OF_SEVERAL = ""  # A stray was elected against several different cards.
_ROUNDING = Decimal("0.01")  # A card may round its price by this share.


def vouch(record: SiteRecord, analysis: Analysis, card: SeenCard | None) -> None:
    """Learn the site's frame from the page, or vote again if it was taken for the product."""
    page, product = analysis.extractor.page, product_of(analysis)
    if not product:
        _note_frame(record, page)
        return
    if card:
        _note_stray(record, analysis, product, card)

    def is_the_sites(candidate: Candidate[Any]) -> bool:
        mark = _mark(page, candidate)
        pages = record.frame.get(mark) or 0
        is_common = pages >= 2 and 2 * pages > record.state.witnesses
        return (is_common or record.strays.get(mark) == _OF_SEVERAL) and not _says(card, candidate)

    has_its_name, has_its_price = (
        not any(map(is_the_sites, _elected(analysis, contest))) for contest in (NAME, PRICE)
    )
    if has_its_name and has_its_price:
        return
    if card or (product.price and has_its_price):
        analysis.page_type = "product"
    analysis.vote_again(dict.fromkeys((NAME.name, PRICE.name), is_the_sites))
    if card and not has_its_name and (again := product_of(analysis)):
        again.name = card.name if prefers_another_name(analysis, card) else again.name


def contradicts(analysis: Analysis, card: SeenCard) -> bool:
    """A card may show a variant's price, a former one, or one without tax."""
    product = product_of(analysis)
    if not (product and product.price and card.listed_prices):
        return False
    said = [*map(Decimal, card.listed_prices)]
    if _holds_any([product.price], said):
        return False
    shown = [candidate.value for candidate in analysis.extractor.elect(PRICE).candidates]
    variants = [price for draft in analysis.variants if (price := vars(draft.item)["price"])]
    return not _holds_any([*shown, *variants], said)


def prefers_another_name(analysis: Analysis, card: SeenCard) -> bool:
    """Tell whether the page shows its card's name, and has elected a quite different one."""
    extractor = analysis.extractor
    is_other = card.name and not names_agree(card.name, extractor.elect(NAME).value)
    return bool(is_other) and squash(card.name or "") in squash(extractor.tree.text)


def _holds_any(amounts: list[Decimal], said: list[Decimal]) -> bool:
    return any(
        abs(one - other) <= _ROUNDING * other or adds_tax(min(one, other), max(one, other))
        for one in amounts
        for other in said
    )


def product_of(analysis: Analysis) -> Product | None:
    item = next((draft.item for draft in analysis.result.drafts if not draft.card), None)
    return item if isinstance(item, Product) else None


def _note_frame(record: SiteRecord, page: Page) -> None:
    if record.state.witnesses >= _WITNESSES:
        return
    record.state.witnesses += 1
    tree = page.tree
    headings = (n for n in (*tree.by_tag["h1"], *tree.by_tag["h2"]) if not card_around(page, n))
    names = [*map(squash, (*title_parts(page.title), *map(tree.text_of, headings)))]
    amounts = [_amount_mark(page, p) for p in page.prices if not card_around(page, p.node)]
    for mark in {*names[:_MAX_MARKS], *amounts[:_MAX_MARKS]} - {""}:
        record.frame[mark] = (record.frame.get(mark) or 0) + 1


def _note_stray(record: SiteRecord, analysis: Analysis, product: Product, card: SeenCard) -> None:
    """Where the card confirms one of name and price, the other may be part of the template."""
    is_named = names_agree(card.name, product.name)
    is_priced = bool(card.price) and Decimal(card.price or 0) == product.price
    contest, said = (PRICE, card.price) if is_named else (NAME, card.name)
    if said and is_named != is_priced and (is_named or prefers_another_name(analysis, card)):
        for candidate in _elected(analysis, contest):
            mark = _mark(analysis.extractor.page, candidate)
            if mark and record.strays.setdefault(mark, said) != said:
                record.strays[mark] = _OF_SEVERAL


def _elected(analysis: Analysis, contest: Any) -> list[Candidate[Any]]:
    election = analysis.extractor.elect(contest)
    return [c for c in election.candidates if election.winner and c.key == election.winner.key]


def _says(card: SeenCard | None, candidate: Candidate[Any]) -> bool:
    if card and isinstance(candidate.value, Decimal):
        return candidate.value in map(Decimal, filter(None, (card.price, *card.listed_prices)))
    return bool(card) and candidate.key == squash((card and card.name) or "")


def _mark(page: Page, candidate: Candidate[Any]) -> str:
    """An amount that only markup states has none."""
    if candidate.price:
        return _amount_mark(page, candidate.price)
    return "" if isinstance(candidate.value, Decimal) else str(candidate.key)


def _amount_mark(page: Page, price: Price) -> str:
    """A product may cost as much as free delivery needs, but not in the same words."""
    context = page.tree.text_of(or_root(page.tree.parents[price.node]))
    own = page.tree.text_of(price.node)
    words = own if len(own) > price.amount.stop - price.amount.start + 1 else context
    return f"{price.amount.value} {squash(words[:_MAX_CONTEXT])}"
