"""The downloader middleware that cuts pages into blocks, and its link to the pipeline."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from autoscrape.extraction.drafts import Item
from autoscrape.pipelines import VotingPipeline
from autoscrape.plugin.analysis import Analysis, AnalysisRegistry, role_of
from autoscrape.plugin.callbacks import callback_of, function_of, only_follows_links
from autoscrape.plugin.carrying import CARRIED, pass_on
from autoscrape.plugin.component import Component
from autoscrape.plugin.internals import is_for_scrapy_shell, items_shown_by_scrapy_parse

__all__ = ["BlocksMiddleware", "ItemsMiddleware"]

logger = logging.getLogger("autoscrape")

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
    """Spider middleware: ties a callback's items to their page, or yields ours in their place."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._registry = crawler, AnalysisRegistry.of(crawler)
        is_set = crawler.settings.get("AUTOSCRAPE_EMIT") is not None
        self._emits = crawler.settings.getbool("AUTOSCRAPE_EMIT") if is_set else None
        self._with_items: set[str] = set()  # These callbacks have yielded items.
        self._passed_over: set[str] = set()  # These were silent on a page that has an item.
        crawler.signals.connect(self._warn_of_silent_callbacks, signals.spider_closed)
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
            if self._emits is None:
                self._with_items.add(_name_of(self._callback(response)))
            if response.request and (carried := response.meta.get(CARRIED)):
                registry.carried[id(output)] = carried
            if analysis:
                registry.link(output, analysis)
        return output

    def _emit(self, response: Response) -> Iterator[Any]:
        analysis = self._registry.analysis_of(response)
        if analysis and response in self._previews:
            self._preview(response, analysis, *self._previews[response])
        elif analysis and response not in self._in_shell:
            for item in self._ours(response, analysis):
                self._registry.count("items/emitted")
                self._registry.link(item, analysis)
                yield item

    def _ours(self, response: Response, analysis: Analysis) -> list[Item]:
        if self._emits is False or analysis.linked:
            return []
        callback = self._callback(response)
        spider: Any = type(self._crawler.spider)
        if self._emits is None and _name_of(callback) in self._with_items | self._passed_over:
            return []
        items = [d.item for d in analysis.drafts if role_of(d.item) in self._registry.roles]
        if items and not (self._emits or only_follows_links(callback, spider)):
            self._passed_over.add(_name_of(callback))
            return []
        return items

    def _callback(self, response: Response) -> Any:
        request, spider = response.request, self._crawler.spider
        return function_of(callback_of(request, spider)) if request and spider else None

    def _warn_of_silent_callbacks(self) -> None:
        for callback in self._passed_over - self._with_items:
            logger.warning(
                "%s may yield items of its own, so it got none of ours. "
                "If it only follows links, set AUTOSCRAPE_EMIT = True",
                callback,
            )

    def _preview(
        self, response: Response, analysis: Analysis, shown: Callable[[], list[Any]], before: int
    ) -> None:
        """`scrapy parse` prints what a crawl would hand to your pipelines, and runs none."""
        items = shown()
        items += [] if items[before:] else self._ours(response, analysis)
        if pipeline := self._crawler.get_item_pipeline(VotingPipeline):
            for item in items[before:]:
                self._registry.link(item, analysis)
                pipeline.process_item(item)


def _name_of(callback: Any) -> str:
    return str(getattr(callback, "__qualname__", type(callback).__name__))
