"""A response's analysis, on its way from the downloader middleware to the pipeline."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from autoscrape.errors import AutoscrapeError, PageLimitError
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import check_size
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.results import Result, conclude
from autoscrape.extraction.text.lexicon import load_lexicon
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.model import load_model
from autoscrape.items import Article, Product

logger = logging.getLogger("autoscrape")
ROLES = ("main", "listed", "related", "article")


def role_of(item: Product | Article) -> str | None:
    return item.role if isinstance(item, Product) else "article"


class Analysis:
    """It holds the response's tree, never the response, which must stay free to die."""

    def __init__(self, registry: AnalysisRegistry, extractor: Extractor, request: Request) -> None:
        self._registry, self.extractor = registry, extractor
        self.page_type: str | None = request.meta.get("autoscrape_page_type")
        self.aliases: list[str] = request.meta.get("redirect_urls", [])
        self.linked: list[Any] = []  # keeps the ids of the callback's items in use

    @cached_property
    def result(self) -> Result:
        """Stage 2, held once. Items below the chosen confidence are left out."""
        registry = self._registry
        with registry.guard(self.extractor.page.url):
            result = conclude(self.extractor, self.page_type)
            registry.count(f"pages/{result.page_type}")
            now = datetime.now(timezone.utc).isoformat(timespec="seconds")
            for item in result.items:
                item.scraped_at = now
            trusted = [i for i in result.items if (i.confidence or 0) >= registry.min_confidence]
            registry.count("items/low_confidence", len(result.items) - len(trusted))
            return Result(result.page_type, trusted, result.next_page)
        return Result("other", [], None)


class AnalysisRegistry:
    """What one crawler's components share."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self.model = load_model(settings.get("AUTOSCRAPE_MODEL"))
        words = settings.get("AUTOSCRAPE_WORDS")
        self._lexicon = load_lexicon(str(words) if words else None)
        self.min_confidence = settings.getfloat("AUTOSCRAPE_MIN_CONFIDENCE")
        self.roles = [role.strip() for role in settings.getlist("AUTOSCRAPE_ROLES", ["main"])]
        if unknown := set(self.roles) - set(ROLES):
            raise AutoscrapeError(
                f"AUTOSCRAPE_ROLES may hold {', '.join(ROLES)}, not {sorted(unknown)}"
            )
        self._by_response: WeakKeyDictionary[Response, Analysis | None] = WeakKeyDictionary()
        self.by_item: WeakValueDictionary[int, Analysis] = WeakValueDictionary()
        self.by_url: WeakValueDictionary[str, Analysis] = WeakValueDictionary()

    @classmethod
    def of(cls, crawler: Crawler) -> AnalysisRegistry:
        if not hasattr(crawler, "_autoscrape"):
            vars(crawler)["_autoscrape"] = cls(crawler)
        registry: AnalysisRegistry = vars(crawler)["_autoscrape"]
        return registry

    def analyse(self, response: Response, request: Request | None = None) -> Analysis | None:
        """Stage 1, run once for a response. None if the response is not ours to read."""
        if response not in self._by_response:
            self._by_response[response] = None
            request = request or response.request
            if request and _is_page(response, request):
                with self.guard(response.url):
                    self._by_response[response] = self.by_url[response.url] = self._cut(
                        response, request
                    )
        return self._by_response[response]

    def _cut(self, response: Any, request: Request) -> Analysis:
        check_size(response.body)
        extractor = Extractor(
            Page(Tree(response.selector.root), response.url, self._lexicon), self.model
        )
        analysis = Analysis(self, extractor, request)
        extractor.blocks("news" if analysis.page_type == "article" else "shop")
        return analysis

    @contextmanager
    def guard(self, url: str | None) -> Iterator[None]:
        """A failure on one page must cost neither the response, the item nor the crawl."""
        try:
            yield
        except PageLimitError as error:
            logger.warning("Skipped %s: %s", url, str(error))
            self.count("pages/past_limit")
        except Exception:
            logger.exception("Failed on %s", url)
            self.count("errors")

    def count(self, stat: str, amount: int = 1) -> None:
        if amount and self._crawler.stats:
            self._crawler.stats.inc_value(f"autoscrape/{stat}", amount)


def _is_page(response: Response, request: Request) -> bool:
    return (
        isinstance(response, HtmlResponse)
        and 200 <= response.status < 300
        and request.meta.get("autoscrape", True)
        and request.callback is not NO_CALLBACK  # robots.txt and media
    )
