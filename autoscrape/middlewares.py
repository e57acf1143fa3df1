"""The downloader middleware that cuts pages into blocks, and its link to the pipeline."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.extraction.drafts import Item
from autoscrape.pipelines import VotingPipeline
from autoscrape.plugin.analysis import Analysis, AnalysisRegistry, role_of
from autoscrape.plugin.carrying import CARRIED, pass_on
from autoscrape.plugin.component import Component
from autoscrape.plugin.internals import is_for_scrapy_shell, items_shown_by_scrapy_parse

__all__ = ["BlocksMiddleware", "ItemsMiddleware"]

_Preview = tuple[Callable[[], list[Any]], int]  # what `scrapy parse` will print; its earlier length


class BlocksMiddleware(Component):
    """Downloader middleware: stage 1. The response passes unchanged."""

    def __init__(self, crawler: Crawler) -> None:
        self._registry = AnalysisRegistry.of(crawler)
        self._registry.components.add("BlocksMiddleware")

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


class ItemsMiddleware(Component):
    """Spider middleware: ties a callback's items to their page, or yields ours if it has none."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._registry = crawler, AnalysisRegistry.of(crawler)
        self._emits = crawler.settings.getbool("AUTOSCRAPE_EMIT", True)
        self._previews: WeakKeyDictionary[Response, _Preview] = WeakKeyDictionary()
        self._in_shell: WeakSet[Response] = WeakSet()

    def process_spider_input(self, response: Response) -> None:
        if response.request and (shown := items_shown_by_scrapy_parse(response.request)):
            self._previews[response] = shown, len(shown())
        if response.request and is_for_scrapy_shell(response.request):
            self._in_shell.add(response)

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
        registry = self._registry
        analysis = registry.analysis_of(response)
        if isinstance(output, Request):
            pass_on(registry, response, analysis, output)
        elif output is not None:
            if response.request and (carried := response.meta.get(CARRIED)):
                registry.carried[id(output)] = carried
            if analysis:
                registry.link(output, analysis)
        return output

    def _emit(self, response: Response) -> Iterator[Any]:
        analysis = self._registry.analysis_of(response)
        if analysis and response in self._previews:
            self._preview(analysis, *self._previews[response])
        elif analysis and response not in self._in_shell:
            for item in self._ours(analysis):
                self._registry.count("items/emitted")
                self._registry.link(item, analysis)
                yield item

    def _ours(self, analysis: Analysis) -> list[Item]:
        drafts = analysis.drafts if self._emits and not analysis.linked else ()
        return [draft.item for draft in drafts if role_of(draft.item) in self._registry.roles]

    def _preview(self, analysis: Analysis, shown: Callable[[], list[Any]], before: int) -> None:
        """`scrapy parse` prints what a crawl would hand to your pipelines, and runs none."""
        items = shown()
        items += [] if items[before:] else self._ours(analysis)
        if pipeline := self._crawler.get_item_pipeline(VotingPipeline):
            for item in items[before:]:
                self._registry.link(item, analysis)
                pipeline.process_item(item)
