"""What items of every kind are built from."""

from __future__ import annotations

from typing import Any

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.fields.shared.taught import taught
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.sites import site_of
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.items import Product, _with_fields


def taught_values(extractor: Extractor, kind: str) -> dict[str, Any]:
    return {
        field: extractor.elect(taught(field)).value for field in extractor.model.taught_fields(kind)
    }


def own_url(page: Page) -> str | None:
    """The canonical URL, unless it points at another site or, carelessly, at the home page."""
    canonical = page.canonical(page.base)
    parts = urls.split(canonical)
    usable = site_of(canonical) == site_of(page.url) and (parts.path.strip("/") or parts.query)
    return canonical if usable else page.url


def new_product(extractor: Extractor, **fields: Any) -> Product:
    kind, url = _with_fields(Product, extractor.model.taught_fields("product")), extractor.page.url
    product: Product = kind(**fields, page_url=url, site=site_of(url))
    return product
