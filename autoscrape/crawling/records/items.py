"""Exported items as a record keeps them."""

from __future__ import annotations

import json
import re
from dataclasses import fields
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from itemadapter import ItemAdapter

from autoscrape.items import Article, Product, WatchRow, _with_fields
from autoscrape.plugin.internals import as_json

SCHEMA = (
    "CREATE TABLE items (site TEXT, shape TEXT, item TEXT, is_in_feed INTEGER)",
    "CREATE INDEX items_by_site ON items (site)",
    "CREATE INDEX items_for_feed ON items (is_in_feed) WHERE NOT is_in_feed",
)
_AMOUNTS = ("price", "regular_price", "unit_price")
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:E\+\d+)?", re.A)

Shape = Literal["ours", "row", "other"]


class StoredItem(NamedTuple):
    shape: Shape
    text: str  # This JSON holds the fields.

    @classmethod
    def of(cls, item: Any) -> StoredItem:
        shape: Shape = "other"
        if isinstance(item, Product | Article | WatchRow):
            shape = "row" if isinstance(item, WatchRow) else "ours"
        return cls(shape, as_json(ItemAdapter(item).asdict()))

    def values(self) -> dict[str, Any]:
        return dict(json.loads(self.text))

    def item(self) -> Any:
        """An item of the user's own class comes back as a dict."""
        values = self.values()
        if self.shape == "row":
            return WatchRow(values | _amounts(values))
        return item_from(values) if self.shape == "ours" else values


def item_from(values: dict[str, Any]) -> Any:
    base = Article if "headline" in values else Product
    ours = {field.name for field in fields(base)}
    added = tuple(name for name in values if name not in ours)
    try:
        amounts = {name: value for name, value in _amounts(values).items() if name not in added}
        return _with_fields(base, added)(**values | amounts)
    except TypeError:  # A user's pipeline has made something else of it.
        return values


def _amounts(values: dict[str, Any]) -> dict[str, Decimal]:
    texts = {name: str(values.get(name)) for name in _AMOUNTS}
    return {name: Decimal(text) for name, text in texts.items() if _NUMBER.fullmatch(text)}
