"""The item pipeline in which nodes vote on the fields."""

from __future__ import annotations

import inspect
from collections.abc import MutableMapping
from contextlib import suppress
from decimal import Decimal
from functools import cache
from typing import Any, get_type_hints

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.utils.misc import load_object

from autoscrape.extraction.drafts import Draft, Item
from autoscrape.extraction.text.url_parameters import is_referral, without_parameters
from autoscrape.extraction.wanted import empty_unwanted
from autoscrape.items import Product, WatchRow
from autoscrape.plugin.analysis import Analysis, AnalysisRegistry
from autoscrape.plugin.component import Component
from autoscrape.urls.page_key import PageKey

__all__ = ["VotingPipeline"]


class VotingPipeline(Component):
    """Stage 2: elects the empty fields of our items and of yours, and never overwrites."""

    def __init__(self, crawler: Crawler) -> None:
        self._registry = AnalysisRegistry.of(crawler)
        self._registry.components.add("VotingPipeline")
        self._field_map: dict[str, str | None] = crawler.settings.getdict("AUTOSCRAPE_FIELD_MAP")

        is_set = crawler.settings.get("AUTOSCRAPE_JSON_VALUES") is not None
        self._wants_json = crawler.settings.getbool("AUTOSCRAPE_JSON_VALUES") if is_set else None
        pipelines = crawler.settings.getwithbase("ITEM_PIPELINES")
        self._downloads_images = any(
            order is not None and hasattr(load_object(pipeline), "get_images")
            for pipeline, order in pipelines.items()
        )

    def process_item(self, item: Any) -> Any:
        registry = self._registry
        analysis, carried = (
            registry.by_item.pop(id(item), None),
            registry.carried.pop(id(item), None),
        )
        if isinstance(item, WatchRow):
            return item
        with analysis.guard() if analysis else registry.guard(None):
            adapter = ItemAdapter(item)
            is_ours = isinstance(item, Item) and bool(item.scraped_at)
            field_map = {} if is_ours else self._field_map
            url, page_url = (
                _text(adapter, field_map.get(name) or name) for name in ("url", "page_url")
            )
            # An earlier pipeline may have copied the item, but its URLs still name the page.
            analysis = analysis or registry.by_url.get(page_url) or registry.by_url.get(url)
            draft = analysis and (_draft_of(item, analysis) or self._source(analysis, url))
            is_elsewhere = draft and url and PageKey.of(url) == PageKey.of(draft.item.url)
            if is_ours and draft:
                self._fill(adapter, vars(draft.complete(registry.elected)), {})
                empty_unwanted(item, registry.elected)
            elif carried and not is_elsewhere:
                self._fill_yours(adapter, carried)
            elif draft:
                self._fill_yours(
                    adapter, vars(draft.complete(self._names(adapter, vars(draft.item))))
                )
        return item

    def _names(self, adapter: ItemAdapter, values: dict[str, Any]) -> tuple[str, ...]:
        """Return the names of our fields that are wanted, and that your item can hold."""
        field_map, declared = self._field_map, _declared_fields(adapter)
        wanted = (
            name for name in self._registry.wanted or values if name not in field_map.values()
        )
        return tuple(
            name
            for name in (*wanted, *field_map)
            if (field := field_map.get(name, name)) and (declared is None or field in declared)
        )

    def _fill_yours(self, adapter: ItemAdapter, values: dict[str, Any]) -> None:
        names = self._names(adapter, values)
        self._fill(adapter, {n: v for n, v in values.items() if n in names}, self._field_map)
        self._registry.count("items/filled")

    def _fill(
        self, adapter: ItemAdapter, values: dict[str, Any], field_map: dict[str, str | None]
    ) -> None:
        declared, provenance = _declared_fields(adapter), self._registry.provenance
        is_ours = isinstance(adapter.item, Item) and adapter.item.scraped_at
        for name, original in values.items():
            field = field_map.get(name, name)
            if not field or (declared is not None and field not in declared):
                continue
            value = original
            if isinstance(original, Decimal):
                value = self._amount_for(type(adapter.item), field, original)
            is_empty = value is not None and adapter.get(field) in (None, "", [])
            # A dict gets unknown fields as None, since a CSV feed's first item fixes its columns.
            is_unknown = value is None and declared is None and field not in adapter
            if is_empty or is_unknown or (is_ours and adapter.get(field) == original):
                adapter[field] = value
                provenance.note(field, value, original)
        # Scrapy's media pipelines take only a list.
        urls = adapter.get("image_urls", [])
        if isinstance(urls, str) and field_map.get("image") == "image_urls":
            adapter["image_urls"] = [urls]
        elif urls is None and self._downloads_images:
            adapter["image_urls"] = []

    def _amount_for(self, kind: type, field: str, amount: Decimal) -> Decimal | float | str:
        """A plain JSON value passes any pipeline, so only a wish or an annotation gets more."""
        if self._wants_json is not None:
            return f"{amount:f}" if self._wants_json else amount
        annotation = _annotations(kind).get(field, "")
        if "Decimal" in annotation:
            return amount
        return float(amount) if "float" in annotation else f"{amount:f}"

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
            for identity in (PageKey.of, _loose_identity)
            for place, draft in places
            if draft and identity(place or "") == identity(page.link(url) or "")
        )
        # The item may hold the URL that was asked for, before a redirect.
        return next(matches, own if url in analysis.aliases else None)


def _loose_identity(url: str) -> PageKey:
    return PageKey.of(without_parameters(url, lambda name, _: is_referral(name)))


def _text(adapter: ItemAdapter, field: str) -> str:
    value = adapter.get(field)
    return value if isinstance(value, str) else ""


def _draft_of(item: Any, analysis: Analysis) -> Draft | None:
    """Where the item is one of ours, or a copy of it."""
    return next((draft for draft in analysis.drafts if draft.item == item), None)


def _declared_fields(adapter: ItemAdapter) -> list[str] | None:
    """Return None for an item that can hold any field."""
    declared = ItemAdapter.get_field_names_from_class(type(adapter.item))
    return declared or (None if isinstance(adapter.item, MutableMapping) else [])


@cache
def _annotations(kind: type) -> dict[str, str]:
    """A name that is imported only for type checkers cannot be resolved, and stays as written."""
    hints = {n: a for base in kind.__mro__[::-1] for n, a in inspect.get_annotations(base).items()}
    with suppress(NameError, TypeError):
        hints |= get_type_hints(kind)
    return {name: str(annotation) for name, annotation in hints.items()}
