"""The ways to crawl a site, as one table."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Strategy:
    name: str
    follows_lists: bool = False  # It follows cards and next pages.
    explores: bool = False  # It follows a page's other links, and the sitemaps.
    descends: bool = False  # Of those, it follows only subcategories.
    exports_cards: bool = False  # It exports a card in place of visiting its page.
    covers_site: bool = False  # It also visits all that the history knows.


SITE = Strategy("site", follows_lists=True, explores=True, covers_site=True)
CATEGORY = Strategy("category", follows_lists=True, descends=True)
URLS = Strategy("urls")
CARDS = Strategy("cards", follows_lists=True, explores=True, exports_cards=True)
WATCH = Strategy("watch")
SEARCH = Strategy("search", follows_lists=True)  # The argument `search` chooses it.

STRATEGIES = {strategy.name: strategy for strategy in (SITE, CATEGORY, URLS, CARDS, WATCH)}
