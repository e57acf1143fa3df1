"""The one list of fields."""

from __future__ import annotations

from typing import Any

from autoscrape.extraction.fields.article.authors import AUTHORS
from autoscrape.extraction.fields.article.body import BODY
from autoscrape.extraction.fields.article.container import CONTAINER
from autoscrape.extraction.fields.article.published import DATE_PUBLISHED
from autoscrape.extraction.fields.listing.card_availability import CARD_AVAILABILITY
from autoscrape.extraction.fields.listing.card_name import CARD_NAME
from autoscrape.extraction.fields.listing.card_prices import CARD_PRICE, CARD_REGULAR_PRICE
from autoscrape.extraction.fields.listing.listed import LISTED
from autoscrape.extraction.fields.listing.next_page import NEXT_PAGE
from autoscrape.extraction.fields.page_type import PAGE_TYPE
from autoscrape.extraction.fields.product.availability import AVAILABILITY
from autoscrape.extraction.fields.product.brand import BRAND
from autoscrape.extraction.fields.product.category import CATEGORY
from autoscrape.extraction.fields.product.condition import CONDITION
from autoscrape.extraction.fields.product.currency import CURRENCY
from autoscrape.extraction.fields.product.description import DESCRIPTION
from autoscrape.extraction.fields.product.gallery import IMAGE_URLS
from autoscrape.extraction.fields.product.identifiers import GTIN, SKU
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.product.price_terms import TAX_INCLUDED, UNIT, UNIT_PRICE
from autoscrape.extraction.fields.product.regular_price import REGULAR_PRICE
from autoscrape.extraction.fields.product.reviews import RATING, REVIEW_COUNT
from autoscrape.extraction.fields.product.specification import ATTRIBUTES, MPN
from autoscrape.extraction.fields.shared.definition import Field, Holder
from autoscrape.extraction.fields.shared.image import ARTICLE_IMAGE, IMAGE
from autoscrape.extraction.fields.shared.name import HEADLINE, NAME
from autoscrape.extraction.fields.shared.taught import taught_field
from autoscrape.extraction.fields.variants.definition import VARIANTS
from autoscrape.extraction.voting.model import Model

# In the order in which elections consult one another.
FIELDS: tuple[Field[Any], ...] = (
    NAME,
    PRICE,
    REGULAR_PRICE,
    CURRENCY,
    AVAILABILITY,
    SKU,
    GTIN,
    BRAND,
    IMAGE,
    DESCRIPTION,
    CATEGORY,
    IMAGE_URLS,
    RATING,
    REVIEW_COUNT,
    ATTRIBUTES,
    MPN,
    UNIT_PRICE,
    UNIT,
    TAX_INCLUDED,
    CONDITION,
    VARIANTS,
    CARD_AVAILABILITY,
    LISTED,
    CARD_NAME,
    CARD_PRICE,
    CARD_REGULAR_PRICE,
    NEXT_PAGE,
    HEADLINE,
    CONTAINER,
    BODY,
    DATE_PUBLISHED,
    AUTHORS,
    ARTICLE_IMAGE,
    PAGE_TYPE,
)
_BY_LABEL = {f.label: f for f in FIELDS if f.label and f.attribute and f.holder != "card"}
STANDARD_LABELS = frozenset(_BY_LABEL)


def fields_of(model: Model, holder: Holder) -> list[Field[Any]]:
    """A field that the user taught takes the place of ours with that name."""
    taught = [taught_field(name, holder) for name in taught_names(model, holder)]
    names = {field.attribute for field in taught}
    return [
        field for field in FIELDS if field.holder == holder and field.attribute not in names
    ] + taught


def taught_names(model: Model, holder: Holder) -> tuple[str, ...]:
    return tuple(name for name, kind in model.taught_fields.items() if kind == holder)


def field_labelled(label: str) -> Field[Any]:
    """The field that reads and measures this label."""
    return _BY_LABEL.get(label) or taught_field(label, "product")
