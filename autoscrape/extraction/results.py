"""From a page's type to its items."""

from __future__ import annotations

from dataclasses import dataclass, field

from autoscrape.extraction.drafts import (
    Draft,
    Item,
    draft_article,
    draft_cards,
    draft_main_product,
    draft_variants,
)
from autoscrape.extraction.fields.listing.next_page import NEXT_PAGE
from autoscrape.extraction.fields.page_type import PAGE_TYPE, PAGE_TYPES
from autoscrape.extraction.fields.shared.name import NAME
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.wanted import Wanted, empty_unwanted, is_wanted
from autoscrape.items import Article, Product


@dataclass
class Result:
    page_type: str
    items: list[Product | Article]
    next_page: str | None
    variants: list[Product] = field(default_factory=list)


@dataclass
class DraftResult:
    page_type: str
    drafts: list[Draft]
    next_page: str | None

    @property
    def items(self) -> list[Item]:
        return [draft.item for draft in self.drafts]

    def variants(self) -> list[Draft]:
        mains = (draft for draft in self.drafts[:1] if getattr(draft.item, "role", "") == "main")
        return [variant for main in mains for variant in draft_variants(main)]


def draft_result(
    extractor: Extractor, told: str | None = None, wanted: Wanted = None
) -> DraftResult:
    kind = _type_of(extractor, told)
    certainty = 1.0 if told else extractor.elect(PAGE_TYPE).share
    if kind == "listing":
        return DraftResult(kind, draft_cards(extractor, "listed"), extractor.elect(NEXT_PAGE).value)
    drafts = []
    if kind == "product":
        drafts = draft_main_product(extractor, certainty, wanted) + draft_cards(
            extractor, "related"
        )
    elif kind == "article":
        drafts = draft_article(extractor, certainty)
    return DraftResult(kind, drafts, None)


def conclude(extractor: Extractor, told: str | None = None, wanted: Wanted = None) -> Result:
    drafted = draft_result(extractor, told, wanted)
    variants = drafted.variants() if is_wanted("variant", wanted) else []
    items = [draft.complete(wanted) for draft in (*drafted.drafts, *variants)]
    for item in items:
        empty_unwanted(item, wanted)
    products = [item for item in items[len(drafted.drafts) :] if isinstance(item, Product)]
    return Result(drafted.page_type, items[: len(drafted.drafts)], drafted.next_page, products)


def _type_of(extractor: Extractor, told: str | None) -> str:
    if told is not None and told not in PAGE_TYPES:
        raise ValueError(f"page_type must be one of {', '.join(PAGE_TYPES)}, not {told!r}")
    if told:
        return told
    kind: str = extractor.elect(PAGE_TYPE).value or "other"
    # A page that shows nothing to name is no product or article, whatever its address suggests.
    return "other" if kind == "product" and not extractor.elect(NAME).winner else kind
