"""Whether a listed path is a store of a mall, and so a site of its own, or just a category."""

from __future__ import annotations

import re

from autoscrape.crawling.links.page_links import Link, all_links
from autoscrape.crawling.plan import SitePlan
from autoscrape.extraction.blocks.cards import find_cards
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.signals.card_links import card_url
from autoscrape.extraction.text.normalising import squash
from autoscrape.urls.site import Site

_INDEX = re.compile(r"/(?:index|default|home)(?:\.\w+)?$", re.I)
_LOCALE = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2,4})?)*", re.I)
_MOST, _NEARLY_ALL = 0.5, 0.8


def store_of(plan: SitePlan, url: str, page: Page) -> Site | None:
    """Return the store that a listed URL lies in, judged by its page."""
    listed = _place_of(url)
    others = [start.url for start in plan.whole.listed[plan.site]]
    for folder in listed.lineage():
        if _LOCALE.fullmatch(folder.folder):
            break
        # Above the listed path, a store matters only if the crawl or the list reaches past it.
        matters = (
            folder == listed or plan.strategy.covers_site or not all(map(folder.holds, others))
        )
        if matters and _keeps_to(page, folder, is_listed=folder == listed):
            return folder
    return None


def _keeps_to(page: Page, folder: Site, is_listed: bool) -> bool:
    """A store's products lie under it, and it is its own home. A category's menu leads out."""
    priced = (card_url(page, card.node) for card in find_cards(page) if page.prices_in(card.node))
    cards = {*filter(None, priced)}
    if sum(map(folder.names, cards)) < _MOST * len(cards):
        return False
    to_itself = [link for link in all_links(page) if _place_of(link.url) == folder]
    inside = {_place_of(link.url) for link in all_links(page) if folder.names(link.url)}
    if inside <= {folder} or not (is_listed or to_itself):
        return False
    if any(_is_home_link(page, link) for link in to_itself):
        return True
    menu = {_place_of(link.url) for link in all_links(page) if link.url not in cards}
    links_the_root = any(_LOCALE.fullmatch(place.folder) for place in menu)
    return len(menu & inside) > (_NEARLY_ALL if links_the_root else _MOST) * len(menu)


def _is_home_link(page: Page, link: Link) -> bool:
    is_logo = link.node != NOWHERE and "logo" in page.region(link.node)
    is_worded = squash(link.text) in map(squash, page.lexicon.phrases("home"))
    return is_logo or is_worded or "home" in link.element.get("rel", "")


def _place_of(url: str) -> Site:
    return Site(_INDEX.sub("", Site.at(url)))
