"""What a site's problems mean: what was lost, and whether all its lists were read."""

from __future__ import annotations

from autoscrape.crawling.problems import CAPS, PASSING, Cause, Problem, Promise
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.strategies import WATCH, Strategy
from autoscrape.urls.page_key import PageKey

_CHOSEN = (
    *CAPS,
    Cause.INTERRUPTED,
)  # An early end that the user did not choose has its own status.
_HARMLESS = (*_CHOSEN, Cause.DUPLICATE, Cause.OTHER_SHOP, Cause.DROPPED, Cause.CONTRADICTED)
# With these, any page may have held products or led to them.
_BLINDING = (
    *PASSING,
    *(Cause.NOTICE, Cause.NOT_RESUMABLE, Cause.UNEXPANDED, Cause.CUT_SHORT, Cause.PAST_LIMIT),
    *(Cause.EXTRACTION_ERROR, Cause.SPIDER_ERROR, Cause.PIPELINE_ERROR),
)
_OF_A_PRODUCT = (Promise.CARD, Promise.SITEMAP, Promise.HISTORY)


class Account:
    def __init__(
        self, record: SiteRecord, strategy: Strategy, problems: list[Problem], is_shop: bool
    ) -> None:
        self._record, self._strategy, self._is_shop = record, strategy, is_shop
        self.lost, self.figures = [*filter(self._is_lost, problems)], self._figures(problems)
        self.is_capped = any(problem.cause in _CHOSEN for problem in problems)
        self.unread = {PageKey.of(p.url) for p in self.lost if self._is_of_one_product(p)}
        self.has_read_lists = not self.is_capped and all(map(self._is_of_one_product, self.lost))

    def _figures(self, problems: list[Problem]) -> dict[str, int]:
        """Count by their fate the products that cards, counts, sitemaps and the history promise."""
        state = self._record.state
        missed = [p for p in problems if p.promise in _OF_A_PRODUCT]
        failed = sum(map(self._is_lost, missed))
        left = sum(problem.cause in _CHOSEN for problem in missed)
        return {
            "promised": state.found + failed + left + state.unreached,
            "exported": state.found,
            "failed": failed,
            "not_reached": left + state.unreached,
        }

    def __str__(self) -> str:
        promised, exported, failed, not_reached = self.figures.values()
        is_a_count = self._record.state.unreached and not (failed or self.is_capped)
        source = "its lists count" if is_a_count else "its pages promise"
        parts = {f"{exported} exported": 1, f"{failed} failed": failed}
        parts[f"{not_reached} not reached"] = not_reached
        return "; ".join(
            [f"{source} {promised}", *(text for text, count in parts.items() if count)]
        )

    def _is_lost(self, problem: Problem) -> bool:
        url, cause, promise = problem
        if cause in _HARMLESS or cause in _BLINDING:
            return cause in _BLINDING
        if promise == Promise.CARD:
            return self._is_shop  # A link that reads like a headline is only a guess.
        if promise == Promise.PAGER:
            return cause != Cause.ROBOTS  # Shops often close their pagers in favour of a sitemap.
        if promise == Promise.SITEMAP:  # Sitemaps keep pages that are long gone.
            return cause not in (Cause.HTTP_ERROR, Cause.NO_ITEM, Cause.REDIRECTED, Cause.ROBOTS)
        if promise == Promise.HISTORY or (promise and self._strategy == WATCH):
            return PageKey.of(url) not in self._record.gone  # That is an answer.
        return promise is not None

    def _is_of_one_product(self, problem: Problem) -> bool:
        return (
            problem.promise in _OF_A_PRODUCT
            or problem.cause == Cause.PIPELINE_ERROR
            or not self._strategy.follows_lists
        )
