"""Which pages to render: a few of each kind on a site, and more only if that gains something."""

from __future__ import annotations

import logging

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse
from scrapy.utils.asyncio import is_asyncio_available

from autoscrape.crawling.browser.chromium import Chromium
from autoscrape.crawling.browser.program import find_program
from autoscrape.crawling.browser.tab import Rendering, Task
from autoscrape.crawling.links.load_more import more_url
from autoscrape.crawling.links.page_links import all_links
from autoscrape.crawling.links.pagers import needs_a_script
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import SeenCard, SiteState
from autoscrape.crawling.scheduling.site_crawl import SiteCrawl
from autoscrape.crawling.visit import GUESSES, Kind, Visit
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.fields.product.availability import AVAILABILITY
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.vocabulary import terms
from autoscrape.items import Article, Product
from autoscrape.plugin.analysis import Analysis, AnalysisRegistry
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.routes import as_query, is_route

logger = logging.getLogger("autoscrape")

_MOUNT_POINTS = terms("values", "mount points")
_OF_PRODUCTS = ("unpriced", "sold out")
_TRIALS = 3  # in a row without gain, for each reason
_ONCE_GAINED = 5  # times as many
_MAX_SHELL_TEXT, _NO_TEXT, _EMPTY_MOUNT = 1500, 200, 20  # characters
_FEW_LINKS = 3
_MAX_NEEDLESS = 20


def is_shell(page: Page) -> bool:
    """Tell whether the page has scripts, and next to no text or an empty place to fill."""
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


def _worth(analysis: Analysis) -> tuple[bool, int]:
    """Return whether the page's own item is whole, and count its amounts."""
    page, own = analysis.extractor.page, (d.item for d in analysis.result.drafts if not d.card)
    is_whole = any(isinstance(item, Article) or item.price for item in own)
    return is_whole, len(page.prices)


class Trials:
    def __init__(self, crawler: Crawler) -> None:
        self._registry = AnalysisRegistry.of(crawler)
        all_rules = self._registry.site_rules.tables.values()
        program = find_program(crawler.settings, any(r.browser == "always" for r in all_rules))
        self._chromium = Chromium(crawler, program) if program else None

    async def best_reading(
        self, crawl: SiteCrawl, response: Response, plain: Analysis
    ) -> Analysis | None:
        """Return None where the page's request is kept for a later run."""
        assert isinstance(response, TextResponse)
        request = response.request
        assert request
        rules, evidence, visit = crawl.plan.rules, crawl.record.state.browser, Visit.of(request)
        route = urls.split(request.url).fragment
        is_forced = rules.browser == "always" or is_route(route)
        if not (reason := "forced" if is_forced else _reason(plain, visit, crawl.record.state)):
            return plain
        if rules.browser == "never" or not (chromium := self._usable_chromium()):
            # A link to a page with no box for its script to fill only raises an alert.
            is_guessed, has_box = visit.kind in GUESSES, plain.extractor.tree.by_tag["div"]
            is_a_home = visit.kind == Kind.START and crawl.plan.strategy.covers_site
            leads_on = is_a_home and len(all_links(plain.extractor.page)) > _FEW_LINKS
            if reason == "shell" and (has_box or not is_guessed) and not leads_on:
                crawl.admission.note(request, Cause.NEEDS_BROWSER)
            return plain
        limit = _TRIALS * (_ONCE_GAINED if reason in evidence.gainful else 1)
        if not is_forced and evidence.misses.get(reason, 0) >= limit:
            if evidence.has_failed:
                crawl.admission.note(request, Cause.UNRENDERED)
            return plain

        url = response.url.partition("#")[0] + (f"#{route}" if is_route(route) else "")
        task = _task(url, plain.extractor.page, reason, crawl.record.cards.get(visit.key))
        rendering = await chromium.render(response, task, rules, crawl.pace.deadline)
        if crawl.pace.deadline.is_up():
            crawl.leave(request, Cause.TIME_LIMIT)
            return None
        if not rendering:
            evidence.has_failed = True
            crawl.admission.note(request, Cause.UNRENDERED)
        elif rendered := await self._read(rendering, request, plain):
            if not _is_whole(crawl, request, rendering, rendered, reason):
                return None
            if is_forced or _gains(crawl.record, rendered, plain, reason):
                evidence.gainful, evidence.misses[reason] = sorted({*evidence.gainful, reason}), 0
                self._registry.adopt(response, rendered)
                return rendered
        evidence.misses[reason] = evidence.misses.get(reason, 0) + 1
        return plain

    async def _read(
        self, rendering: Rendering, request: Request, plain: Analysis
    ) -> Analysis | None:
        """Read the first page, and hang the further pages of its list on it."""
        analyses: list[Analysis] = []
        for html in rendering.pages:
            page = HtmlResponse(as_query(rendering.url), body=html, encoding="utf-8")
            if analysis := await self._registry.read(page, request):
                analysis.scraped_at, analysis.is_rendered = plain.scraped_at, True
                analysis.page_type = "listing" if analyses else analysis.page_type
                analyses.append(analysis)
        if analyses and analyses[0].result.page_type == "listing":
            result = analyses[0].result
            analyses[0].later_pages = analyses[1:]
            result.next_page = (
                as_query(rendering.next_url) if rendering.next_url else result.next_page
            )
        return next(iter(analyses), None)

    def _usable_chromium(self) -> Chromium | None:
        if self._chromium and not is_asyncio_available():
            logger.warning("The browser needs the asyncio reactor, so no page is rendered")
            self._chromium = None
        return self._chromium


def _task(url: str, page: Page, reason: str, card: SeenCard | None) -> Task:
    phrases = {concept: page.lexicon.phrases(concept) for concept in ("more", "next")}
    least_text = len(squash(page.tree.text)) - len(squash(page.title)) + _EMPTY_MOUNT
    if not (card and card.price):
        has_lists = reason not in _OF_PRODUCTS
        return Task(url, [], least_text if reason == "shell" else 0, phrases if has_lists else None)
    price = card.price.rstrip("0").rstrip(".") if "." in card.price else card.price
    expected = {"shell": [price, card.name or price], "unpriced": [price]}.get(reason, [])
    return Task(url, expected, 0, None)


def _is_whole(
    crawl: SiteCrawl, request: Request, rendering: Rendering, rendered: Analysis, reason: str
) -> bool:
    """Note what the rendering lacks. Where the site failed on its very content, it is no page."""
    evidence = crawl.record.state.browser
    if rendering.is_cut_short and not rendering.next_url:
        crawl.admission.note(request, Cause.CUT_SHORT)
    if not (failed := {*rendering.failed} - {*evidence.needless}):
        return True
    if not any(isinstance(item, Article) or item.price for item in rendered.result.items):
        if reason in ("shell", "forced") or rendered.extractor.page.from_card:
            crawl.leave(request, Cause.SERVER_ERROR)
            return False
    elif rendering.lacks_a_part:
        crawl.admission.note(request, Cause.SERVER_ERROR)
    else:
        evidence.needless = sorted({*evidence.needless, *failed})[:_MAX_NEEDLESS]
    return True


def _gains(record: SiteRecord, rendered: Analysis, plain: Analysis, reason: str) -> bool:
    """On a page that should lead on, a link that the crawl did not have is a gain."""
    if reason in _OF_PRODUCTS:
        return _worth(rendered)[0] > _worth(plain)[0]
    new, old = ({link.url for link in all_links(a.extractor.page)} for a in (rendered, plain))
    leads_on = any(PageKey.of(url) not in record.pages for url in new - old)
    has_more = bool(rendered.later_pages or rendered.result.next_page)
    is_mounted = reason == "shell" and not is_shell(rendered.extractor.page)
    return leads_on or is_mounted or has_more or _worth(rendered) > _worth(plain)


def _reason(analysis: Analysis, visit: Visit, state: SiteState) -> str | None:
    page, result = analysis.extractor.page, analysis.result
    own = next((draft.item for draft in result.drafts if not draft.card), None)
    if not _is_scripted(page) or (isinstance(own, Product) and own.price):
        return None
    if is_shell(page):
        return "shell"
    if isinstance(own, Product):
        is_gone = analysis.extractor.elect(AVAILABILITY).value == "OutOfStock"
        return "sold out" if is_gone else "unpriced"
    if result.page_type != "listing":
        return "empty" if page.from_card or not (own or page.prices or state.met) else None
    if result.next_page or more_url(page):
        return None
    if needs_a_script(page):
        return "button"
    if visit.kind == Kind.NEXT and "scroll" not in state.browser.gainful:
        return None
    # A list that scrolls on shows a full first page, so a longer one gets a new chance.
    if len(result.drafts) > state.browser.longest_list:
        state.browser.longest_list = len(result.drafts)
        state.browser.misses["scroll"] = max(state.browser.misses.get("scroll", 0) - 1, 0)
    return "scroll"
