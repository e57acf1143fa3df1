"""A response's analysis, on its way from the downloader middleware to the pipeline."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import datetime, timezone
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from autoscrape.errors import AutoscrapeError, PageLimitError
from autoscrape.extraction.blocks.scoring import Genre
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import check_size
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.drafts import Draft, Item
from autoscrape.extraction.fields.registry import taught_names
from autoscrape.extraction.results import DraftResult, draft_result
from autoscrape.extraction.text.lexicon import load_lexicon
from autoscrape.extraction.voting.extractor import Bar, Extractor
from autoscrape.extraction.voting.model_file import load_model
from autoscrape.extraction.wanted import read_wanted
from autoscrape.items import Product
from autoscrape.plugin.internals import time_of_caching
from autoscrape.plugin.provenance import Provenance
from autoscrape.plugin.setting_names import warn_of_unknown_settings
from autoscrape.plugin.site_rules import RulesBySite
from autoscrape.plugin.stylesheets import Stylesheets

logger = logging.getLogger("autoscrape")
ROLES = ("main", "listed", "related", "article", "variant")
FROM_CARD = "autoscrape_from_card"  # in a request's meta: a product's card linked to it
reading_failed = object()  # This signal carries a `request` and its `error`.
_RECORDED = (
    "name price regular_price currency availability sku gtin brand mpn condition tax_included"
).split()
_LACKS = {
    "BlocksMiddleware": "no page is read, so no item is made or filled",
    "VotingPipeline": "our items hold only name, price and image, and yours stay unfilled",
}


def role_of(item: Item) -> str | None:
    return item.role if isinstance(item, Product) else "article"


class Analysis:
    """It holds the response's tree, never the response, which must stay free to die."""

    def __init__(self, registry: AnalysisRegistry, extractor: Extractor, request: Request) -> None:
        self._registry, self.extractor, self._request = registry, extractor, request
        self.page_type: str | None = request.meta.get("autoscrape_page_type")
        self.aliases: list[str] = request.meta.get("redirect_urls", [])
        self.is_recorded = registry.has_history
        self.is_rendered = False
        self.later_pages: list[Analysis] = []  # A script's pager drew them at the same address.
        self.scraped_at = datetime.now(timezone.utc)
        self.linked: list[Any] = []  # keeps the ids of the callback's items in use

    def guard(self) -> AbstractContextManager[None]:
        return self._registry.guard(self._request)

    @cached_property
    def result(self) -> DraftResult:
        """What emitting and following links need. Items of too low a confidence are left out."""
        registry = self._registry
        with self.guard():
            result = draft_result(self.extractor, self.page_type)
            registry.count(f"pages/{result.page_type}")
            for item in result.items:
                item.scraped_at = self.scraped_at.isoformat(timespec="seconds")
            trusted = [
                d for d in result.drafts if (d.item.confidence or 0) >= registry.min_confidence
            ]
            registry.count("items/low_confidence", len(result.drafts) - len(trusted))
            return replace(result, drafts=trusted)
        return DraftResult("other", [], None)

    def vote_again(self, barred: Mapping[str, Bar]) -> None:
        """Read the page anew, without the candidates that other pages speak against."""
        self._registry.count(f"pages/{self.result.page_type}", -1)
        self.extractor = self.extractor.without(barred)
        for name in ("result", "variants"):
            vars(self).pop(name, None)

    @cached_property
    def variants(self) -> list[Draft]:
        with self.guard():
            return self.result.variants()
        return []

    @property
    def drafts(self) -> list[Draft]:
        """With the variants, where they are emitted."""
        return [*self.result.drafts, *(self.variants if "variant" in self._registry.roles else ())]


class AnalysisRegistry:
    """What one crawler's components share."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        warn_of_unknown_settings(settings)
        self._model = load_model(settings.get("AUTOSCRAPE_MODEL"))
        words = settings.get("AUTOSCRAPE_WORDS")
        self._lexicon = load_lexicon(str(words) if words else None)
        self.site_rules = RulesBySite(settings.get("AUTOSCRAPE_SITES"))
        self.wanted = read_wanted(settings.getlist("AUTOSCRAPE_FIELDS") or None, self._model)
        self.has_history = bool(settings.get("AUTOSCRAPE_HISTORY"))
        self.elected = self.wanted  # These fields are elected for our own items.
        if self.wanted and self.has_history:
            self.elected = (*self.wanted, *_RECORDED)
        self.taught_names = taught_names(self._model, "product")
        self.provenance = Provenance()
        self.carried: dict[int, dict[str, Any]] = {}  # an earlier page's values, by item
        self.min_confidence = settings.getfloat("AUTOSCRAPE_MIN_CONFIDENCE")
        self.roles = [role.strip() for role in settings.getlist("AUTOSCRAPE_ROLES", ["main"])]
        if unknown := set(self.roles) - set(ROLES):
            raise AutoscrapeError(
                f"AUTOSCRAPE_ROLES may hold {', '.join(ROLES)}, not {sorted(unknown)}"
            )
        self.stylesheets = (
            Stylesheets(crawler) if settings.getbool("AUTOSCRAPE_STYLESHEETS") else None
        )
        self.components: set[str] = set()  # each stage's component adds its name
        self._missing: list[str] = []
        self._by_response: WeakKeyDictionary[Response, Analysis | None] = WeakKeyDictionary()
        self.by_item: WeakValueDictionary[int, Analysis] = WeakValueDictionary()
        self.by_url: WeakValueDictionary[str, Analysis] = WeakValueDictionary()
        crawler.signals.connect(self._warn_of_missing_stages, signals.spider_opened)

    @classmethod
    def of(cls, crawler: Crawler) -> AnalysisRegistry:
        if not hasattr(crawler, "_autoscrape"):
            vars(crawler)["_autoscrape"] = cls(crawler)
        registry: AnalysisRegistry = vars(crawler)["_autoscrape"]
        return registry

    def _warn_of_missing_stages(self) -> None:
        self._missing = [name for name in _LACKS if name not in self.components]
        if self._missing:
            logger.warning("%s", ". ".join(f"{n} is off: {_LACKS[n]}" for n in self._missing))

    def open(self, response: Response, request: Request) -> Page | None:
        """None if the response is not ours to read."""
        self._by_response[response] = None
        if isinstance(response, HtmlResponse) and _is_page(response, request):
            with self.guard(request):
                check_size(response.body)
                return Page(
                    Tree(response.selector.root),
                    response.url,
                    self._lexicon,
                    from_card=bool(request.meta.get(FROM_CARD)),
                    encoding=response.encoding,
                )
        return None

    def cut(self, page: Page, response: Response, request: Request) -> None:
        """Stage 1."""
        with self.guard(request):
            extractor = Extractor(page, self._model, self.site_rules.of(page.url).overrides)
            analysis = Analysis(self, extractor, request)
            if "cached" in response.flags:
                analysis.scraped_at = time_of_caching(response, request)
            for genre in self._genres(analysis.page_type):
                analysis.extractor.blocks(genre)
            self._by_response[response] = self.by_url[response.url] = analysis

    async def read(self, response: Response, request: Request) -> Analysis | None:
        """Stage 1, with the page's style sheets if they are on."""
        if page := self.open(response, request):
            if self.stylesheets:
                with self.guard(request):
                    page.find_sheet = (await self.stylesheets.of(page)).get
            self.cut(page, response, request)
        return self._by_response.get(response)

    def adopt(self, response: Response, analysis: Analysis) -> None:
        """Take another reading of the page for the response's own."""
        self._by_response[response] = analysis

    def _genres(self, page_type: str | None) -> list[Genre]:
        if page_type == "article":
            return ["news"]
        return ["shop", "news"] if page_type is None and "article" in self.roles else ["shop"]

    def analysis_of(self, response: Response) -> Analysis | None:
        """None if the response is not ours to read, or if stage 1 is off."""
        is_on = "BlocksMiddleware" not in self._missing
        request = response.request
        was_replaced = is_on and response not in self._by_response  # by a later middleware
        if was_replaced and request and (page := self.open(response, request)):
            page.find_sheet = self.stylesheets.known if self.stylesheets else None
            self.cut(page, response, request)
        return self._by_response.get(response)

    def link(self, item: Any, analysis: Analysis) -> None:
        """Let the pipeline find the item's page."""
        analysis.linked.append(item)
        self.by_item[id(item)] = analysis
        if isinstance(item, Item) and item.scraped_at:  # an earlier pipeline may copy one of ours
            self.by_url[getattr(item, "page_url", item.url) or ""] = analysis

    @contextmanager
    def guard(self, request: Request | None) -> Iterator[None]:
        """A failure on one page must cost neither the response, the item nor the crawl."""
        try:
            yield
        except Exception as error:
            url = request.url if request else "an item"
            if isinstance(error, PageLimitError):
                logger.warning("Skipped %s: %s", url, str(error))
                self.count("pages/past_limit")
            else:
                logger.exception("Failed on %s", url)
                self.count("errors")
            if request:
                self._crawler.signals.send_catch_log(reading_failed, request=request, error=error)

    def count(self, stat: str, amount: int = 1) -> None:
        if amount and self._crawler.stats:
            self._crawler.stats.inc_value(f"autoscrape/{stat}", amount)


def _is_page(response: Response, request: Request) -> bool:
    return (
        200 <= response.status < 300
        and request.meta.get("autoscrape", True)
        and request.callback is not NO_CALLBACK  # robots.txt and media
    )
