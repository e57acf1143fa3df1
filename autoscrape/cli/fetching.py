"""Single pages for `extract`, `explain` and `train`, fetched as politely as in a crawl."""

from __future__ import annotations

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response, TextResponse
from scrapy.settings import Settings
from scrapy.spidermiddlewares.httperror import HttpError

from autoscrape.crawling.settings import be_polite
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.document.parsing import MAX_SIZE
from autoscrape.extraction.text.urls import absolute


def fetch(urls: list[str]) -> dict[str, tuple[str, str] | AutoscrapeError]:
    """For each URL, its final address and its text, or why there are none."""
    pages: dict[str, tuple[str, str] | AutoscrapeError] = {
        url: AutoscrapeError(f"cannot fetch {url}: not an http or https address") for url in urls
    }

    def keep(response: Response, asked: str) -> None:
        is_text = isinstance(response, TextResponse)
        pages[asked] = (
            (response.url, response.text)
            if is_text
            else AutoscrapeError(f"{asked} is not a web page")
        )

    def fail(failure: Any) -> None:
        error, asked = failure.value, failure.request.cb_kwargs["asked"]
        reason = f"status {error.response.status}" if isinstance(error, HttpError) else error
        pages[asked] = AutoscrapeError(f"cannot fetch {asked}: {reason}")

    class Fetcher(Spider):
        name = "fetcher"

        async def start(self) -> AsyncIterator[Request]:
            for url in pages:
                if absolute(None, url):
                    yield Request(
                        url, keep, errback=fail, cb_kwargs={"asked": url}, dont_filter=True
                    )

    settings = Settings({"LOG_ENABLED": False, "DOWNLOAD_MAXSIZE": MAX_SIZE})
    be_polite(settings)
    process = AsyncCrawlerProcess(settings)
    process.crawl(Fetcher)
    process.start()
    return pages
