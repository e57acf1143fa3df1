"""Every use of a Scrapy name or behaviour that its documentation does not promise."""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.exporters import XmlItemExporter
from scrapy.extensions.feedexport import FeedExporter
from scrapy.settings import BaseSettings
from scrapy.utils.conf import feed_process_params_from_cli
from scrapy.utils.serialize import ScrapyJSONEncoder


def requests_in_progress(crawler: Crawler) -> set[Request]:
    """Scrapy has no signal for "this request's items and links are all through"."""
    engine: Any = crawler.engine
    return set(engine._slot.inprogress)


def is_for_robots_txt(request: Request) -> bool:
    return bool(request.meta.get("dont_obey_robotstxt"))


def is_refused_by_robots_txt(error: BaseException | None) -> bool:
    return isinstance(error, IgnoreRequest) and "robots.txt" in str(error)


def feeds_from_flags(
    settings: BaseSettings, append: list[str] | None, overwrite: list[str] | None
) -> dict[str, dict[str, Any]]:
    """The `FEEDS` that `-o` and `-O` stand for. Raises `UsageError`."""
    return feed_process_params_from_cli(settings, append or [], overwrite_output=overwrite)


def overwrites_all_feeds(crawler: Crawler) -> bool:
    exporter = crawler.get_extension(FeedExporter)
    return bool(exporter and all(feed.get("overwrite") for feed in exporter.feeds.values()))


def export_past_pipelines(crawler: Crawler, item: Any) -> None:
    if (exporter := crawler.get_extension(FeedExporter)) and crawler.spider:
        exporter.item_scraped(item, crawler.spider)


def as_json(value: Any) -> str:
    """As a JSON feed would write it."""
    return ScrapyJSONEncoder().encode(value)


def decompress(body: bytes, coding: bytes, max_size: int) -> bytes:
    """Undo a Content-Encoding."""
    return HttpCompressionMiddleware._decode(body, coding, max_size)


class RewritingXmlExporter(XmlItemExporter):
    """Lets a subclass change each element, the nested ones too."""

    def _rewrite(self, name: str, value: Any) -> tuple[str, Any]:
        raise NotImplementedError

    def _export_xml_field(self, name: str, serialized_value: Any, depth: int) -> None:
        super()._export_xml_field(*self._rewrite(name, serialized_value), depth)
