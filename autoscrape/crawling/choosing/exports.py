"""Which of a page's items go into the feed, and under which URL."""

from __future__ import annotations

from dataclasses import dataclass, field

from autoscrape._analysis import Analysis, role_of
from autoscrape.crawling.choosing import identities, impostors, places
from autoscrape.crawling.choosing.tokens import Tokens
from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.routes import as_fragment
from autoscrape.crawling.visit import Visit
from autoscrape.extraction.drafts import Draft, Item
from autoscrape.extraction.text.url_identity import url_identity, without_tracking
from autoscrape.items import Product


@dataclass
class Harvest:
    items: list[Item] = field(default_factory=list)
    is_repeated: bool = False  # whether the page's own item was exported before
    has_main: bool = False  # whether that item is new
    is_capped: bool = False
    true_page: str | None = None  # of a product that this page only repeats


@dataclass
class Exporting:
    """One page's."""

    frontier: Frontier
    tokens: Tokens
    analysis: Analysis
    visit: Visit
    ticket: int

    def harvest(self, roles: list[str], max_items: float, follows_links: bool) -> Harvest:
        keeps_variants = "variant" in roles or self.analysis.is_recorded
        harvest, frontier, visit = Harvest(), self.frontier, self.visit
        found = self.analysis.result.drafts
        variants = [d.item for d in self.analysis.variants] if "variant" in roles else []
        considered = {"main" if role == "variant" else role for role in roles}  # for its parent
        drafts = [draft for draft in found if role_of(draft.item) in considered]
        marks = places.card_marks([d.item.url for d in drafts if d.card and d.item.url])
        for number, (draft, key) in enumerate(zip(drafts, self._url_keys(drafts), strict=True)):
            item = draft.item
            if isinstance(item, Product) and not draft.card:
                harvest.true_page = (
                    follows_links and impostors.true_page(self.analysis, item)
                ) or None
                if harvest.true_page:
                    harvest.is_repeated = identities.has_namesake(frontier, visit.site, item)
            if harvest.true_page or self._is_false(draft, drafts):
                continue
            if frontier.count(visit.site, "taken", 0) >= max_items:
                harvest.is_capped = True
                break
            own_marks = marks.get(item.url or "", ()) if draft.card else ()
            item.site, item.url = visit.site, item.url and self._steady_url(draft, key)
            sighting = identities.Sighting.of(draft, own_marks)
            if identities.claim(frontier, visit.site, sighting, f"{self.ticket} {number}"):
                frontier.count(visit.site, "taken")
                item.url = item.url and as_fragment(item.url)
                if isinstance(item, Product):
                    item.page_url = item.page_url and as_fragment(item.page_url)
                harvest.items += [item] * (role_of(item) in roles)
                if role_of(item) == "main":
                    harvest.has_main = True
                    for variant in self.analysis.variants if keeps_variants else ():
                        self._place_under(item, variant.item)
                    harvest.items += variants
            elif not draft.card:
                harvest.is_repeated = True
        return harvest

    def _place_under(self, parent: Item, variant: Item) -> None:
        assert isinstance(variant, Product)
        own = None if variant.url == variant.parent_url else variant.url
        variant.url = self.tokens.removed(without_tracking(own)) if own else parent.url
        variant.site, variant.parent_url = parent.site, parent.url

    def _url_keys(self, drafts: list[Draft]) -> list[str]:
        keys = iter(places.card_identities([d.item.url or "" for d in drafts if d.card]))
        return [next(keys) if draft.card else self.visit.key for draft in drafts]

    def _is_false(self, draft: Draft, drafts: list[Draft]) -> bool:
        item, page = draft.item, draft.extractor.page
        if not draft.card:
            is_empty = isinstance(item, Product) and impostors.offers_nothing(self.analysis, item)
            return is_empty or impostors.says_missing(page)
        # Tiles without any price lead to categories.
        return not any(isinstance(d.item, Product) and d.item.price for d in drafts) and not (
            page.mentions["sort"] or page.mentions["sold_out"]
        )

    def _steady_url(self, draft: Draft, key: str) -> str:
        url, fetched = draft.item.url or "", draft.extractor.page.url or ""
        if not draft.card and self.frontier.knows(f"listing {url_identity(url)}"):
            url = fetched  # its canonical link carelessly names a category
        is_stated = not draft.card and url != fetched
        is_redirected = not draft.card and url_identity(url).split("?")[0] != key.split("?")[0]
        url = self.tokens.removed(without_tracking(url))
        return url if is_stated or is_redirected else places.steady(url, key)
