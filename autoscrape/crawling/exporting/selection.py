"""Which of a page's items go into the feed, and under which URL."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from autoscrape.crawling.exporting import addresses, false_pages, once
from autoscrape.crawling.exporting.neighbours import is_sibling
from autoscrape.crawling.links import cards, kinds, places
from autoscrape.crawling.links.page_links import restyles
from autoscrape.crawling.plan import SitePlan
from autoscrape.crawling.problems import Cause, Problem
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import Owner
from autoscrape.crawling.scheduling import guests
from autoscrape.crawling.visit import Kind, Visit
from autoscrape.extraction.drafts import Draft, Item
from autoscrape.extraction.text.url_parameters import without_tracking
from autoscrape.items import Product
from autoscrape.plugin.analysis import Analysis, role_of
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.routes import as_fragment
from autoscrape.urls.site import Site


@dataclass
class Harvest:
    items: list[Item] = field(default_factory=list)
    has_main: bool = False  # The page's own item is a new product.
    has_own: bool = False  # The page has an item of its own, new or not.
    is_capped: bool = False
    needs_session: bool = False  # A guest saw a new item, whose price may not be the session's.
    true_page: str | None = None  # The page only repeats the product at this URL.


class Selection:
    """Chooses the items of one page."""

    def __init__(self, plan: SitePlan, record: SiteRecord, analysis: Analysis, visit: Visit):
        self._plan, self._record, self._analysis, self._visit = plan, record, analysis, visit

    def gather(self, roles: list[str], harvest: Harvest) -> None:
        record, analysis = self._record, self._analysis
        considered = {"main" if role == "variant" else role for role in roles}
        drafts = [draft for draft in analysis.result.drafts if role_of(draft.item) in considered]
        for draft, (key, marks) in zip(drafts, self._keys_and_marks(drafts), strict=True):
            item = draft.item
            if self._is_false(draft) or self._only_repeats(draft, harvest):
                continue
            if draft.card and item.url and self._leads_next_door(item.url, drafts):
                record.note(Problem(item.url, Cause.OTHER_SHOP))
                continue
            if record.state.found >= self._plan.max_items:
                harvest.is_capped = True
                break
            find = once.Find.on_page(draft, marks).without_tokens(record.idle_parameters, key)
            if not guests.is_like_the_session(record, self._visit) and once.is_new(record, find):
                if draft.card or not once.is_another_view(record, find):
                    harvest.needs_session = True
                break
            item.site = str(record.site)
            item.url = item.url and addresses.address_of(record, draft, key)
            if draft.card and item.url and not self._note_card(draft, key):
                continue
            if once.is_first(record, once.Find.on_page(draft, marks) if draft.card else find):
                record.state.found += 1
                self._add(item, roles, harvest)
            elif not draft.card and (first := once.page_of_the_first(record, find)):
                record.owners.setdefault(key, Owner(first, is_own=False))
            harvest.has_own |= not draft.card

    def _note_card(self, draft: Draft, key: PageKey) -> bool:
        """Tell whether it leads anywhere. A menu of currencies only leads back to its page."""
        record, url = self._record, draft.item.url or ""
        if PageKey.of(url) == PageKey.of(draft.extractor.page.url):
            return False
        if vars(draft.item)["price"]:
            record.state.has_priced_cards = True
            record.item_shapes.add(kinds.shape_of(url))
        record.kept.add(key)
        return True

    def _only_repeats(self, draft: Draft, harvest: Harvest) -> bool:
        """A page that links its product's name to another is a review form or the like.

        With a price of its own, it is rather a namesake of that other.
        """
        item = draft.item
        if draft.card or not (isinstance(item, Product) and self._plan.strategy.follows_lists):
            return False
        if (
            self._plan.strategy.exports_cards
            and item.price
            and once.has_namesake(self._record, item)
        ):
            return True
        if not (url := false_pages.true_page(self._analysis, item)):
            return False
        other = self._record.product_keys.get(f"page {PageKey.of_product(url)}")
        if other and item.price and other.price and Decimal(other.price) != item.price:
            return places.repeats(item.url or "", url)
        harvest.true_page = None if once.has_namesake(self._record, item) else url
        return True

    def _add(self, item: Item, roles: list[str], harvest: Harvest) -> None:
        item.url = item.url and as_fragment(item.url)
        if isinstance(item, Product):
            item.page_url = item.page_url and as_fragment(item.page_url)
        if role_of(item) in roles:
            harvest.items.append(item)
        if role_of(item) != "main":
            return
        harvest.has_main = True
        if isinstance(item, Product) and self._visit.key not in self._record.cards:
            cards.note_uncarded(self._record, self._visit.key, item)
        if "variant" in roles or self._analysis.is_recorded:
            for variant in self._analysis.variants:
                self._place_under(item, variant.item)
        if "variant" in roles:
            harvest.items += (variant.item for variant in self._analysis.variants)

    def _place_under(self, parent: Item, variant: Item) -> None:
        assert isinstance(variant, Product)
        own = None if variant.url == variant.parent_url else variant.url
        variant.url = without_tracking(own) if own else parent.url
        variant.site, variant.parent_url = parent.site, parent.url

    def _keys_and_marks(self, drafts: list[Draft]) -> list[tuple[PageKey, list[str] | None]]:
        links = [draft.item.url or "" for draft in drafts if draft.card]
        keys = places.card_keys(links, self._record.idle_parameters)
        of_cards = zip(keys, places.marks(keys), strict=True)
        card = self._record.cards.get(self._visit.key)
        own = self._visit.key, card.marks if card else None
        return [next(of_cards) if draft.card else own for draft in drafts]

    def _is_false(self, draft: Draft) -> bool:
        item = draft.item
        if draft.card:
            return self._is_a_tile(draft) or restyles(draft.extractor.page, item.url or "")
        if isinstance(item, Product) and not self._is_on_offer(item):
            return True
        return false_pages.says_missing(self._analysis)

    def _is_a_tile(self, draft: Draft) -> bool:
        """A box without a price leads to a category, unless its address is like a priced card's."""
        record, page, url = self._record, draft.extractor.page, draft.item.url
        if url and cards.leads_to_lists(record, url):
            return True
        if vars(draft.item)["price"]:
            return False
        if self._priced_shapes or record.state.has_priced_cards:
            shape = kinds.shape_of(url or "")
            return shape not in self._priced_shapes and shape not in record.item_shapes
        return not (url and (page.mentions["sort"] or page.mentions["sold_out"]))

    @cached_property
    def _priced_shapes(self) -> set[str]:
        items = self._analysis.result.items
        return {kinds.shape_of(item.url or "") for item in items if vars(item).get("price")}

    def _is_on_offer(self, product: Product) -> bool:
        analysis, url = self._analysis, self._analysis.extractor.page.url or ""
        is_a_guess = self._visit.url_kind and not kinds.is_of_products(self._record, url)
        is_home = self._visit.kind == Kind.START and false_pages.is_hub(analysis)
        if (is_a_guess or is_home) and not false_pages.is_evident(analysis, product):
            return False
        return not false_pages.offers_nothing(analysis, product)

    def _leads_next_door(self, url: str, drafts: list[Draft]) -> bool:
        """A shop that keeps its products on a sibling host has most of its cards lead there."""
        scope = self._visit.scope
        if scope.folder:
            return Site.of(url).domain == scope.domain and not scope.names(url)
        if Site.of(url).domain != scope.domain or not is_sibling(self._record, url):
            return False
        return 2 * sum(Site.of(d.item.url or "") == Site.of(url) for d in drafts) <= len(drafts)
