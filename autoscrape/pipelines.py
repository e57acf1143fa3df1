"""The item pipeline in which nodes vote on the fields."""

from __future__ import annotations

from collections.abc import MutableMapping
from typing import TYPE_CHECKING, Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from autoscrape._analysis import Analysis, AnalysisRegistry, role_of
from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.items import Article, Product

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["VotingPipeline"]


class VotingPipeline:
    """Stage 2: fills the empty fields that an item can hold, and never overwrites."""

    def __init__(self, crawler: Crawler) -> None:
        self._registry = AnalysisRegistry.of(crawler)
        self._field_map: dict[str, str | None] = crawler.settings.getdict("AUTOSCRAPE_FIELD_MAP")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        registry = self._registry
        analysis = registry.by_item.pop(id(item), None)
        if isinstance(item, Product | Article) and item.scraped_at:  # one of ours
            return item
        with registry.guard(analysis.extractor.page.url if analysis else "an item"):
            adapter = ItemAdapter(item)
            url = adapter.get(self._field_map.get("url") or "url")
            url = url if isinstance(url, str) else ""
            # An earlier pipeline may have copied the item, but its URL still names the page.
            analysis = analysis or registry.by_url.get(url)
            if analysis and (source := self._source(analysis, url)):
                self._fill(adapter, source)
                registry.count("items/filled")
        return item

    def _source(self, analysis: Analysis, url: str) -> Product | Article | None:
        """The page's own product or article, or the card with the item's URL."""
        page, items = analysis.extractor.page, analysis.result.items
        if "article" not in self._registry.roles and analysis.page_type != "article":
            items = [item for item in items if isinstance(item, Product)]
        own = next((item for item in items if role_of(item) in ("main", "article")), None)
        if not url:
            return own
        wanted = page.link(url) or ""
        places = [(page.url or "", own), *((item.url or "", item) for item in items)]
        matches = [
            item for place, item in places if item and url_identity(place) == url_identity(wanted)
        ]
        # The item may hold the URL that was asked for, before a redirect.
        return matches[0] if matches else own if url in analysis.aliases else None

    def _fill(self, adapter: ItemAdapter, source: Product | Article) -> None:
        declared = ItemAdapter.get_field_names_from_class(type(adapter.item))
        holds_any = declared is None and isinstance(adapter.item, MutableMapping)
        for name, value in vars(source).items():
            field = self._field_map.get(name, name)
            if not field or not (holds_any or field in (declared or ())):
                continue
            # A dict gets unknown fields as None, since a CSV feed's first item fixes its columns.
            if value is None and holds_any:
                adapter.setdefault(field, None)
            elif value is not None and adapter.get(field) in (None, "", []):
                adapter[field] = value
