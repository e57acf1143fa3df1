"""Items that a product page's callback passes on to a later one, in `cb_kwargs` or `meta`."""

from __future__ import annotations

from typing import Any

from itemadapter import is_item
from scrapy import Request
from scrapy.http import Response

from autoscrape.items import Product
from autoscrape.plugin.analysis import Analysis, AnalysisRegistry, role_of

CARRIED = "autoscrape_carried"  # in a request's meta: the values of the page that began the item
_TELLING_NAMES = ("item", "product")
_FIELDS = frozenset({*Product.__annotations__, "title"})


def pass_on(
    registry: AnalysisRegistry, response: Response, analysis: Analysis | None, request: Request
) -> None:
    """The page's values travel with the item, as plain data, and the page emits none itself."""
    passed = [
        value
        for name, value in (request.cb_kwargs | request.meta).items()
        if not str(name).startswith("autoscrape") and _is_an_item(name, value)
    ]
    if not (passed and response.request):
        return
    values = response.meta.get(CARRIED)
    mains = [d for d in analysis.result.drafts[:1] if role_of(d.item) == "main"] if analysis else []
    if not values and mains:
        values = dict(vars(mains[0].complete()))
    if values:
        request.meta[CARRIED] = values
        if analysis:
            analysis.linked += passed


def _is_an_item(name: object, value: Any) -> bool:
    if not isinstance(value, dict):
        return is_item(value) or hasattr(value, "load_item")
    is_named = any(word in str(name).lower() for word in _TELLING_NAMES)
    return is_named or not _FIELDS.isdisjoint(value)
