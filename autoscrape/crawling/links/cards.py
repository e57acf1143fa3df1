"""From a page's cards to the products that they promise. One product may have many addresses."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from typing import Any
from zlib import crc32

from autoscrape.catalogue.identifiers import names_agree
from autoscrape.crawling.links import kinds, places
from autoscrape.crawling.links.page_links import restyles
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import CardLook, SeenCard
from autoscrape.crawling.visit import Kind, Lead, Place, Visit
from autoscrape.extraction.blocks.cards import Card, find_cards
from autoscrape.extraction.fields.listing.card_availability import CARD_AVAILABILITY
from autoscrape.extraction.fields.listing.card_templates import read_card
from autoscrape.extraction.fields.shared.image import first_picture
from autoscrape.extraction.signals.card_links import card_links, card_url
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.normalising import squash
from autoscrape.items import Product
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey

_REMEMBERED = 8  # So many of a product's lists are kept, and so many of its cards that differ.


class Cards:
    """Notes one page's cards in its site's record."""

    def __init__(self, record: SiteRecord, analysis: Analysis, visit: Visit, teasers: bool) -> None:
        """With `teasers`, recommendations and a home page's offers count too."""
        self._record, self._extractor = record, analysis.extractor
        self._visit, self._list = visit.onward(), PageKey.of(visit.list_url)
        page, result = analysis.extractor.page, analysis.result
        self._listed = [d.card for d in result.drafts if d.card and result.page_type == "listing"]
        others = [card for card in find_cards(page) if page.prices_in(card.node) and teasers]
        self._is_listed = {*self._listed}.__contains__
        by_url = {
            url: card
            for card in (*others, *self._listed)
            if (url := card_url(page, card.node)) and not restyles(page, url)
        }
        keys = places.card_keys([*by_url], record.idle_parameters)
        self._cards = [*zip(by_url.items(), keys, places.marks(keys), strict=True)]

    def leads(self) -> Iterator[Lead]:
        record, visit = self._record, self._visit
        for (url, card), key, marks in self._cards:
            if not self._extractor.page.prices_in(card.node) and leads_to_lists(record, url):
                yield Lead(url, visit._replace(place=Place.DEEP), Kind.LINK)
                continue
            known = record.cards.get(key)
            if known and not self._is_listed(card):
                continue
            seen = self._read(card, url, marks)
            twin = None if known else self._twin(seen, key)
            if self._is_listed(card):
                self._note_listed(known or seen, self._look_of(card, seen))
                record.state.listed_cards += not twin and record.listed.add(key)
            self._note(key, seen, known)
            if twin:
                record.twins[key] = [twin.stands_in_for, twin.url_kind]
                yield Lead(url, twin, Kind.STAND_IN, key)
            elif not known:
                yield Lead(url, visit, Kind.TARGET, key)
                for other in self._other_addresses(card, url):
                    yield Lead(other, visit._replace(stands_in_for=key), Kind.STAND_IN)

    def _read(self, card: Card, url: str, marks: list[str]) -> SeenCard:
        name, paid, _ = read_card(self._extractor, card, not self._is_listed(card))
        picture = urls.split(first_picture(self._extractor.page, card.node)).path
        price = f"{paid.amount.value:f}" if paid else None
        return SeenCard(name, price, url, marks, picture, [], [])

    def _look_of(self, card: Card, seen: SeenCard) -> CardLook:
        amounts = [
            (p.amount.value, p.amount.sign) for p in self._extractor.page.prices_in(card.node)
        ]
        is_sold_out = bool(self._extractor.elect(CARD_AVAILABILITY, card).winner)
        return CardLook(seen.price, is_sold_out, crc32(repr([seen.name, amounts]).encode()))

    def _note_listed(self, card: SeenCard, look: CardLook) -> None:
        _add(card.lists, self._list)
        # What the user's own cookies choose, a guest's list does not show.
        if not (self._visit.is_guest and self._record.state.session.is_chosen):
            _add(card.looks, look)

    def _note(self, key: PageKey, seen: SeenCard, known: SeenCard | None) -> None:
        record = self._record
        record.cards[key] = known or seen
        record.carded.add(key)
        for mark in (*seen.marks, squash(seen.name or "")):
            record.marks.setdefault(mark, key)
        if known or key not in record.itemless:
            return
        # Without its card's vote, a product with recommendations may have passed for a listing.
        if key not in record.listings or (seen.price and not leads_to_lists(record, seen.url)):
            record.give_another_chance(key, seen.url)

    def _twin(self, seen: SeenCard, key: PageKey) -> Visit | None:
        """Return the visit for a card that has two signs of another, and no other price."""
        record = self._record
        for sign in filter(None, (*seen.marks, squash(seen.name or ""))):
            first_key = record.card_looks.setdefault(_look(sign, seen.price), key)
            if not seen.price and sign in seen.marks:
                first_key = record.marks.get(sign) or key
            if first_key == key or not (first := record.cards.get(first_key)):
                continue
            is_named = names_agree(first.name, seen.name)
            is_marked = not {*first.marks}.isdisjoint(seen.marks)
            is_pictured = first.picture == seen.picture != ""
            is_elsewhere = kinds.shape_of(first.url) != kinds.shape_of(seen.url)
            if (is_named and (is_marked or is_elsewhere)) or (is_marked and is_pictured):
                signs = is_named, is_marked, is_pictured
                kind = "" if all(signs) else kinds.kind_of(Place.ALIAS, seen.url) + repr(signs)
                return self._visit._replace(stands_in_for=first_key, url_kind=kind)
        return None

    def _other_addresses(self, card: Card, url: str) -> list[str]:
        """A card's picture and its name may lead to different addresses."""
        page = self._extractor.page
        links = (page.link(href) for href in card_links(page, card.node).values())
        return [other for other in dict.fromkeys(links) if other and other != url][:2]


def _add(values: list[Any], value: Any) -> None:
    if value not in values and len(values) < _REMEMBERED:
        values.append(value)


def note_uncarded(record: SiteRecord, key: PageKey, product: Product) -> None:
    """A later card may show a product that a plain link has led to, under another address."""
    price = f"{product.price:f}" if product.price else None
    (marks,) = places.marks([key])
    record.cards[key] = SeenCard(product.name, price, product.page_url or "", marks, "", [], [])
    for sign in (*marks, squash(product.name or "")):
        record.card_looks.setdefault(_look(sign, price), key)


def _look(sign: str, price: str | None) -> str:
    return f"{sign} {Decimal(price or 0).normalize():f}"


def is_a_tile(record: SiteRecord, key: PageKey) -> bool:
    """A box with no price, among filters or categories, may pass for a card. It is only a guess."""
    card = record.cards.get(key)
    return bool(card and not card.price) and leads_to_lists(record, key.url)


def leads_to_lists(record: SiteRecord, url: str) -> bool:
    return kinds.is_of_lists(record, url) and not kinds.is_of_products(record, url)


def names_a_known_product(record: SiteRecord, url: str) -> bool:
    """Tell whether the URL holds what tells some card from others, or spells a card's name."""
    parts = places.parts_of(PageKey.of(url))
    slug = squash(parts[0].removesuffix(".html")) if parts else ""
    return any(part in record.marks for part in (*parts, slug) if part)
