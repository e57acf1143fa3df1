"""What items of every kind are built from."""

from __future__ import annotations

from typing import Any

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.fields.shared.taught import taught
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.sites import site_of
from autoscrape.extraction.voting.extractor import Reading
from autoscrape.items import Product, _with_fields


def taught_values(reading: Reading, kind: str) -> dict[str, Any]:
    return {
        field: reading.elect(taught(field)).value for field in reading.model.taught_fields(kind)
    }


def own_url(page: Page) -> str | None:
    """The canonical URL, unless it points at another site or, carelessly, at the home page."""
    canonical = page.canonical(page.base)
    parts = urls.split(canonical)
    usable = site_of(canonical) == site_of(page.url) and (parts.path.strip("/") or parts.query)
    return canonical if usable else page.url


def new_product(reading: Reading, **fields: Any) -> Product:
    kind, url = _with_fields(Product, reading.model.taught_fields("product")), reading.page.url
    product: Product = kind(**fields, page_url=url, site=site_of(url))
    return product
