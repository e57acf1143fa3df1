"""The downloader middleware that cuts pages into blocks, and its link to the pipeline."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape._analysis import AnalysisRegistry, role_of

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["BlocksMiddleware", "ItemsMiddleware"]


class BlocksMiddleware:
    """Downloader middleware: stage 1. The response passes unchanged."""

    def __init__(self, crawler: Crawler) -> None:
        self._registry = AnalysisRegistry.of(crawler)
        self._registry.components.add("BlocksMiddleware")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(
        self, request: Request, response: Response
    ) -> Response | Awaitable[Response]:
        """Awaitable only with `AUTOSCRAPE_STYLESHEETS`."""
        registry = self._registry
        if registry.stylesheets:
            return self._read_with_sheets(request, response)
        if page := registry.open(response, request):
            registry.cut(page, response, request)
        return response

    async def _read_with_sheets(self, request: Request, response: Response) -> Response:
        await self._registry.read(response, request)
        return response


class ItemsMiddleware:
    """Spider middleware: ties a callback's items to their page, or yields ours if it has none."""

    def __init__(self, crawler: Crawler) -> None:
        self._registry = AnalysisRegistry.of(crawler)
        self._emits = crawler.settings.getbool("AUTOSCRAPE_EMIT", True)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_spider_output(self, response: Response, result: Iterable[Any]) -> Iterator[Any]:
        for output in result:
            yield self._link(response, output)
        yield from self._emit(response)

    async def process_spider_output_async(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            yield self._link(response, output)
        for item in self._emit(response):
            yield item

    def _link(self, response: Response, output: Any) -> Any:
        is_item = output is not None and not isinstance(output, Request)
        if is_item and (analysis := self._registry.analysis_of(response)):
            self._registry.link(output, analysis)
        return output

    def _emit(self, response: Response) -> Iterator[Any]:
        registry = self._registry
        analysis = registry.analysis_of(response) if self._emits else None
        if analysis and not analysis.linked:
            for item in analysis.result.items:
                if role_of(item) in registry.roles:
                    registry.count("items/emitted")
                    registry.link(item, analysis)
                    yield item
