"""Which pages to render: a few of each kind on a site, and more only if that gains something."""

from __future__ import annotations

import logging

from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse
from scrapy.utils.asyncio import is_asyncio_available

from autoscrape._analysis import Analysis, AnalysisRegistry
from autoscrape.crawling.browser.chromium import Chromium, find_program
from autoscrape.crawling.choosing.links import all_links
from autoscrape.crawling.choosing.load_more import more_buttons, more_url
from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.plan import Plan
from autoscrape.crawling.routes import as_query, is_route
from autoscrape.crawling.visit import GUESSES, Visit
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.fields.product.availability import AVAILABILITY
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.vocabulary import terms
from autoscrape.items import Article, Product

logger = logging.getLogger("autoscrape")

_MOUNT_POINTS = terms("values", "mount points")
_OF_PRODUCTS = ("unpriced", "sold out")
_TRIALS = 3  # in a row without gain, for each reason
_ONCE_GAINED = 5  # times as many
_MAX_SHELL_TEXT, _NO_TEXT, _EMPTY_MOUNT = 1500, 200, 20  # characters
_FEW_LINKS = 3


def is_shell(page: Page) -> bool:
    """Scripts, and next to no text or an empty place for them to fill."""
    tree = page.tree
    if not tree.by_tag["script"] or page.prices or len(tree.text) > _MAX_SHELL_TEXT:
        return False
    holders = (*tree.by_tag["div"], *tree.by_tag["main"])
    mounts = (n for n in holders if tree.get(n, "id") in _MOUNT_POINTS or tree.tags[n] == "main")
    is_bare = len(tree.text) < _NO_TEXT and len(tree.by_tag["a"]) < _FEW_LINKS
    is_a_picture = tree.by_tag["h1"] and tree.by_tag["img"]
    return (is_bare and not is_a_picture) or any(tree.length(n) < _EMPTY_MOUNT for n in mounts)


def _is_scripted(page: Page) -> bool:
    tree = page.tree
    return any("json" not in tree.get(node, "type") for node in tree.by_tag["script"])


def _worth(analysis: Analysis) -> tuple[int, int, int]:
    """Whether the page's own item is whole; its other amounts; its links."""
    page, own = analysis.extractor.page, (d.item for d in analysis.result.drafts if not d.card)
    is_whole = any(isinstance(item, Article) or item.price for item in own)
    return is_whole, len(page.prices), len(all_links(page))


class Trials:
    def __init__(self, crawler: Crawler, plan: Plan, frontier: Frontier) -> None:
        self._plan, self._frontier = plan, frontier
        self._registry = AnalysisRegistry.of(crawler)
        is_demanded = any(rules.browser == "always" for rules in plan.rules.by_host.values())
        program = find_program(crawler.settings, is_demanded)
        self._chromium = Chromium(crawler, program) if program else None

    async def best_reading(self, response: Response, plain: Analysis, visit: Visit) -> Analysis:
        assert isinstance(response, TextResponse)
        assert response.request
        rules, count, site = self._plan.of(visit.site).rules, self._frontier.count, visit.site
        route = urls.split(response.request.url).fragment
        is_forced = rules.browser == "always" or is_route(route)
        if not (reason := "forced" if is_forced else self._reason(plain, visit)):
            return plain
        if rules.browser == "never" or not (chromium := self._usable_chromium()):
            # A link to a page with no box for its script to fill only raises an alert.
            is_guessed, has_box = visit.kind in GUESSES, plain.extractor.tree.by_tag["div"]
            if reason == "shell" and (has_box or not is_guessed):
                count(site, "shell")
                count(site, "guessed shell", is_guessed)
            count(site, "unexpanded", reason == "button")
            return plain
        limit = _TRIALS * (_ONCE_GAINED if count(site, f"gains {reason}", 0) else 1)
        if not is_forced and count(site, f"trials {reason}", 0) >= limit:
            count(site, "unrendered", count(site, "unrendered", 0) > 0)
            return plain

        url = response.url.partition("#")[0] + f"#{route}" * is_route(route)
        more = plain.extractor.page.lexicon.phrases("more") if reason not in _OF_PRODUCTS else None
        if not (rendering := await chromium.render(response, url, rules, more)):
            count(site, "unrendered")
            count(site, f"trials {reason}")
            return plain
        count(site, "cut_short", rendering.is_cut_short)
        page = HtmlResponse(as_query(rendering.url), body=rendering.html, encoding="utf-8")
        rendered = await self._registry.read(page, response.request)
        if rendered and (is_forced or self._gains(rendered, plain, reason)):
            count(site, f"gains {reason}")
            count(site, f"trials {reason}", -count(site, f"trials {reason}", 0))
            rendered.is_rendered = True
            self._registry.adopt(response, rendered)
            return rendered
        count(site, f"trials {reason}")
        return plain

    def _usable_chromium(self) -> Chromium | None:
        if self._chromium and not is_asyncio_available():
            logger.warning("The browser needs the asyncio reactor, so no page is rendered")
            self._chromium = None
        return self._chromium

    def _gains(self, rendered: Analysis, plain: Analysis, reason: str) -> bool:
        """Scripts add links to most pages, which is a gain only on a shell."""
        compared = slice(None if reason == "shell" else 1 if reason in _OF_PRODUCTS else 2)
        return _worth(rendered)[compared] > _worth(plain)[compared]

    def _reason(self, analysis: Analysis, visit: Visit) -> str | None:
        page, result, count = analysis.extractor.page, analysis.result, self._frontier.count
        own = next((draft.item for draft in result.drafts if not draft.card), None)
        if not _is_scripted(page) or (isinstance(own, Product) and own.price):
            return None
        if is_shell(page):
            return "shell"
        if isinstance(own, Product):
            is_gone = analysis.extractor.elect(AVAILABILITY).value == "OutOfStock"
            return "sold out" if is_gone else "unpriced"
        if result.page_type != "listing":
            is_lacking = page.from_card or not (own or page.prices or count(visit.site, "taken", 0))
            return "empty" if is_lacking else None
        if result.next_page or visit.kind == "next" or more_url(page):
            return None
        if more_buttons(page):
            return "button"
        # A list that scrolls on shows a full first page, so a longer one gets a new chance.
        if (longer := len(result.drafts) - count(visit.site, "longest list", 0)) > 0:
            count(visit.site, "longest list", longer)
            count(visit.site, "trials scroll", -min(count(visit.site, "trials scroll", 0), 1))
        return "scroll"
