"""Single pages for `extract`, `explain` and `train`, fetched as politely as in a crawl."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response, TextResponse
from scrapy.settings import Settings
from scrapy.spidermiddlewares.httperror import HttpError

from autoscrape.crawling.network.private import allow_hosts
from autoscrape.crawling.settings import be_polite
from autoscrape.errors import AutoscrapeError, PageLimitError
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import MAX_SIZE, SavedPage, parse
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.text.lexicon import load_lexicon
from autoscrape.extraction.text.urls import absolute
from autoscrape.plugin.stylesheets import Stylesheets
from autoscrape.tables.addresses import without_login


def fetch(
    urls: list[str], with_sheets: bool = True, sites: str | None = None
) -> dict[str, SavedPage | AutoscrapeError]:
    """For each URL, its page, or why there is none."""
    pages: dict[str, SavedPage | AutoscrapeError] = {
        url: AutoscrapeError(f"cannot fetch {url}: not an http or https address") for url in urls
    }

    async def keep(response: Response, asked: str) -> None:
        if not isinstance(response, TextResponse):
            pages[asked] = AutoscrapeError(f"{response.url} is not a web page")
            return
        try:
            page = Page(Tree(parse(response.text)), response.url, load_lexicon())
        except PageLimitError as error:
            pages[asked] = PageLimitError(f"{response.url}: {error}")
            return
        sheets = await stylesheets.of(page) if with_sheets else {}
        texts = {url: sheet.css for url, sheet in sheets.items()}
        pages[asked] = SavedPage(response.text, response.url, texts)

    def fail(failure: Any) -> None:
        error, asked = failure.value, failure.request.cb_kwargs["asked"]
        reason = f"status {error.response.status}" if isinstance(error, HttpError) else error
        pages[asked] = AutoscrapeError(f"cannot fetch {failure.request.url}: {reason}")

    class Fetcher(Spider):
        name = "fetcher"

        async def start(self) -> AsyncIterator[Request]:
            for url in pages:
                if absolute(None, url):
                    yield Request(
                        without_login(url),
                        keep,
                        errback=fail,
                        cb_kwargs={"asked": url},
                        dont_filter=True,
                    )

    settings = Settings({"LOG_ENABLED": False, "DOWNLOAD_MAXSIZE": MAX_SIZE})
    settings.set("AUTOSCRAPE_SITES", sites)
    be_polite(settings)
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(Fetcher)
    allow_hosts(crawler, urls)
    stylesheets = Stylesheets(crawler)
    process.crawl(crawler)
    process.start()
    return pages
