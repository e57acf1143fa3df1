"""Which of a page's items go into the feed, and under which URL."""

from __future__ import annotations

from dataclasses import dataclass, field

from autoscrape.crawling.exporting import false_pages, once
from autoscrape.crawling.exporting.neighbours import is_sibling
from autoscrape.crawling.links import places
from autoscrape.crawling.links.tokens import Tokens
from autoscrape.crawling.plan import SitePlan
from autoscrape.crawling.problems import Cause, Problem
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.visit import Visit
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
    is_repeated: bool = False  # The page's own item was exported before.
    has_main: bool = False  # The page's own item is a new product.
    is_capped: bool = False
    true_page: str | None = None  # The page only repeats the product at this URL.


class Selection:
    """Chooses the items of one page."""

    def __init__(self, plan: SitePlan, record: SiteRecord, analysis: Analysis, visit: Visit):
        self._plan, self._record, self._analysis, self._visit = plan, record, analysis, visit
        self._tokens = Tokens(record.state.tokens)

    def harvest(self, roles: list[str]) -> Harvest:
        harvest, record, analysis = Harvest(), self._record, self._analysis
        considered = {"main" if role == "variant" else role for role in roles}
        drafts = [draft for draft in analysis.result.drafts if role_of(draft.item) in considered]
        link_ids = places.link_ids([d.item.url for d in drafts if d.card and d.item.url])
        for draft, key in zip(drafts, self._page_keys(drafts), strict=True):
            item = draft.item
            if isinstance(item, Product) and not draft.card and self._plan.strategy.follows_lists:
                harvest.true_page = false_pages.true_page(analysis, item)
                if harvest.true_page:
                    harvest.is_repeated = once.has_namesake(record, item)
            if harvest.true_page or self._is_false(draft, drafts):
                continue
            if draft.card and item.url and self._leads_next_door(item.url, drafts):
                record.note(Problem(item.url, Cause.OTHER_SHOP))
                continue
            if record.state.found >= self._plan.max_items:
                harvest.is_capped = True
                break
            own_ids = link_ids.get(item.url or "", ())
            item.site, item.url = str(record.site), item.url and self._steady_url(draft, key)
            if once.is_first(record, once.Find.on_page(draft, own_ids)):
                record.state.found += 1
                self._add(item, roles, harvest)
            elif not draft.card:
                harvest.is_repeated = True
        return harvest

    def _add(self, item: Item, roles: list[str], harvest: Harvest) -> None:
        item.url = item.url and as_fragment(item.url)
        if isinstance(item, Product):
            item.page_url = item.page_url and as_fragment(item.page_url)
        if role_of(item) in roles:
            harvest.items.append(item)
        if role_of(item) != "main":
            return
        harvest.has_main = True
        if "variant" in roles or self._analysis.is_recorded:
            for variant in self._analysis.variants:
                self._place_under(item, variant.item)
        if "variant" in roles:
            harvest.items += (variant.item for variant in self._analysis.variants)

    def _place_under(self, parent: Item, variant: Item) -> None:
        assert isinstance(variant, Product)
        own = None if variant.url == variant.parent_url else variant.url
        variant.url = self._tokens.removed(without_tracking(own)) if own else parent.url
        variant.site, variant.parent_url = parent.site, parent.url

    def _page_keys(self, drafts: list[Draft]) -> list[PageKey]:
        keys = iter(places.card_keys([d.item.url or "" for d in drafts if d.card]))
        return [next(keys) if draft.card else self._visit.key for draft in drafts]

    def _is_false(self, draft: Draft, drafts: list[Draft]) -> bool:
        item, page = draft.item, draft.extractor.page
        if not draft.card:
            if isinstance(item, Product) and false_pages.offers_nothing(self._analysis, item):
                return True
            return false_pages.says_missing(page)
        # Tiles without any price lead to categories.
        return not any(isinstance(d.item, Product) and d.item.price for d in drafts) and not (
            page.mentions["sort"] or page.mentions["sold_out"]
        )

    def _leads_next_door(self, url: str, drafts: list[Draft]) -> bool:
        """A shop that keeps its products on a sibling host has most of its cards lead there."""
        if Site.of(url).domain != self._visit.scope.domain or not is_sibling(self._record, url):
            return False
        return 2 * sum(Site.of(d.item.url or "") == Site.of(url) for d in drafts) <= len(drafts)

    def _steady_url(self, draft: Draft, key: PageKey) -> str:
        url, fetched = draft.item.url or "", draft.extractor.page.url or ""
        if not draft.card and PageKey.of(url) in self._record.listings:
            url = fetched  # Its canonical link carelessly names a category.
        is_stated = not draft.card and url != fetched
        is_redirected = not draft.card and PageKey.of(url).address != key.address
        url = self._tokens.removed(without_tracking(url))
        return url if is_stated or is_redirected else places.steady(url, key)
