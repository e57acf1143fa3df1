"""The item pipeline in which nodes vote on the fields."""

from __future__ import annotations

from collections.abc import MutableMapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.utils.misc import load_object

from autoscrape._analysis import Analysis, AnalysisRegistry
from autoscrape._nested import Row, as_nested
from autoscrape.extraction.drafts import Draft, Item
from autoscrape.extraction.text.url_identity import is_referral, url_identity, without_parameters
from autoscrape.extraction.wanted import empty_unwanted
from autoscrape.items import _OPT_IN, Product

if TYPE_CHECKING:
    from decimal import Decimal
from typing_extensions import Self

__all__ = ["VotingPipeline"]


class VotingPipeline:
    """Stage 2: elects the empty fields of our items and of yours, and never overwrites."""

    def __init__(self, crawler: Crawler) -> None:
        self._registry = AnalysisRegistry.of(crawler)
        self._registry.components.add("VotingPipeline")
        self._field_map: dict[str, str | None] = crawler.settings.getdict("AUTOSCRAPE_FIELD_MAP")

        self._wants_json = crawler.settings.getbool("AUTOSCRAPE_JSON_VALUES")
        pipelines = crawler.settings.getwithbase("ITEM_PIPELINES")
        self._downloads_images = any(
            order is not None and hasattr(load_object(pipeline), "get_images")
            for pipeline, order in pipelines.items()
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        registry = self._registry
        analysis, carried = (
            registry.by_item.pop(id(item), None),
            registry.carried.pop(id(item), None),
        )
        if isinstance(item, Row):
            return item
        with registry.guard(analysis.extractor.page.url if analysis else "an item"):
            adapter = ItemAdapter(item)
            is_ours = isinstance(item, Item) and bool(item.scraped_at)
            field_map = {} if is_ours else self._field_map
            url, page_url = (
                _text(adapter, field_map.get(name) or name) for name in ("url", "page_url")
            )
            # An earlier pipeline may have copied the item, but its URLs still name the page.
            analysis = analysis or registry.by_url.get(page_url) or registry.by_url.get(url)
            draft = analysis and (_draft_of(item, analysis) or self._source(analysis, url))
            is_elsewhere = draft and url and url_identity(url) == url_identity(draft.item.url or "")
            if is_ours and draft:
                self._fill(adapter, vars(draft.complete(registry.elected)), {})
                empty_unwanted(item, registry.elected)
            elif carried and not is_elsewhere:
                self._fill_yours(adapter, carried)
            elif draft:
                self._fill_yours(adapter, vars(draft.complete(self._names(vars(draft.item)))))
        return item

    def _names(self, values: dict[str, Any]) -> tuple[str, ...]:
        """Your items get a field from `_OPT_IN` only where a setting names it."""
        registry = self._registry
        usual = (name for name in values if name not in _OPT_IN or name in registry.taught_names)
        return *(registry.wanted or usual), *self._field_map

    def _fill_yours(self, adapter: ItemAdapter, values: dict[str, Any]) -> None:
        names = self._names(values)
        self._fill(adapter, {n: v for n, v in values.items() if n in names}, self._field_map)
        self._registry.count("items/filled")

    def _fill(
        self, adapter: ItemAdapter, values: dict[str, Any], field_map: dict[str, str | None]
    ) -> None:
        if self._wants_json:
            texts = {n: f"{v:f}" for n, v in values.items() if isinstance(v, Decimal)}
            values = values | texts
            if isinstance(adapter.item, Item) and adapter.item.scraped_at:
                adapter.update(texts)
        _copy(adapter, values, field_map)
        # Scrapy's media pipelines take only a list.
        urls = adapter.get("image_urls", [])
        if isinstance(urls, str) and field_map.get("image") == "image_urls":
            adapter["image_urls"] = [urls]
        elif urls is None and self._downloads_images:
            adapter["image_urls"] = []

    def _source(self, analysis: Analysis, url: str) -> Draft | None:
        """The page's own product or article, or the card with the item's URL."""
        page, drafts = analysis.extractor.page, analysis.result.drafts
        if "article" not in self._registry.roles and analysis.page_type != "article":
            drafts = [draft for draft in drafts if isinstance(draft.item, Product)]
        own = next((draft for draft in drafts if not draft.card), None)
        if not url:
            return own
        places = [(page.url, own), *((draft.item.url, draft) for draft in drafts)]
        matches = (
            draft
            for identity in (url_identity, _loose_identity)
            for place, draft in places
            if draft and identity(place or "") == identity(page.link(url) or "")
        )
        # The item may hold the URL that was asked for, before a redirect.
        return next(matches, own if url in analysis.aliases else None)


def _loose_identity(url: str) -> str:
    return url_identity(without_parameters(url, lambda name, _: is_referral(name)))


def _text(adapter: ItemAdapter, field: str) -> str:
    value = adapter.get(field)
    return value if isinstance(value, str) else ""


def _draft_of(item: Any, analysis: Analysis) -> Draft | None:
    """Where the item is one of ours, or a copy of it."""
    return next((draft for draft in analysis.drafts if draft.item == item), None)


def _copy(adapter: ItemAdapter, values: dict[str, Any], field_map: dict[str, str | None]) -> None:
    declared = ItemAdapter.get_field_names_from_class(type(adapter.item))
    holds_any = declared is None and isinstance(adapter.item, MutableMapping)
    for name, value in values.items():
        field = field_map.get(name, name)
        if not field or not (holds_any or field in (declared or ())):
            continue
        # A dict gets unknown fields as None, since a CSV feed's first item fixes its columns.
        if value is None and holds_any:
            adapter.setdefault(field, None)
        elif value is not None and adapter.get(field) in (None, "", []):
            adapter[field] = as_nested(value) if name in _OPT_IN else value
