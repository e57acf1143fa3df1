"""What a site's figures say is wrong with its crawl, and what to do about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from autoscrape.crawling.problems import LEFT_FOR_LATER, Cause, Problem, Promise

_AGAIN = "run it again later (with --job, only these are fetched)"
_LEFT = "incomplete: {} pages were left because "
_BROWSER = "install the browser extra and Chromium, and leave AUTOSCRAPE_BROWSER on"
_LOGGED = "the log has the error"
_EXPLAIN = "see what `autoscrape explain` makes of one"
_WARNINGS = {
    Cause.BLOCKED: ("blocked", f"{_LEFT}the site refused them: raise its delay, and {_AGAIN}"),
    Cause.SERVER_ERROR: ("failed", f"{_LEFT}the site answered with errors: {_AGAIN}"),
    Cause.UNREACHABLE: (
        "failed",
        f"{_LEFT}the site did not answer: check its address, and {_AGAIN}",
    ),
    Cause.ROBOTS_UNREADABLE: ("failed", f"{_LEFT}its robots.txt could not be read: {_AGAIN}"),
    Cause.NOTICE: ("notice", f"{_LEFT}they all show one notice: open one, and {_AGAIN}"),
    Cause.MAX_PAGES: ("capped", f"{_LEFT}max_pages was reached: raise it to get them"),
    Cause.MAX_ITEMS: ("capped", f"{_LEFT}max_items was reached: raise it to get them"),
    Cause.TIME_LIMIT: ("capped", f"{_LEFT}the time was up: with --history, they come first next"),
    Cause.INTERRUPTED: ("interrupted", f"{_LEFT}the crawl ended early"),
    Cause.NOT_RESUMABLE: ("interrupted", "{} requests held objects that a job cannot store"),
    Cause.NEEDS_BROWSER: ("browser", f"{{}} pages need a browser: {_BROWSER}"),
    Cause.UNEXPANDED: (
        "browser",
        f'{{}} lists have a "load more" that needs a browser: {_BROWSER}',
    ),
    Cause.UNRENDERED: ("browser", "{} pages could not be rendered, and were read as fetched"),
    Cause.CUT_SHORT: ("browser", "{} lists ran out of time: raise AUTOSCRAPE_BROWSER_TIMEOUT"),
    Cause.UNREACHED: ("fewer", "{} lists count more products than their pages showed"),
    Cause.CONTRADICTED: ("contradicted", f"{{}} pages contradict their cards: {_EXPLAIN}"),
    Cause.OTHER_SHOP: ("other_shop", "{} cards lead to other shops: list those that you want"),
    Cause.PRIVATE: ("failed", "{} requests led to a private address: list the host if it is yours"),
    Cause.TOO_LARGE: ("failed", "{} pages were past the size limit"),
    Cause.PAST_LIMIT: ("failed", "{} pages were past a limit on size, nodes or depth"),
    Cause.EXTRACTION_ERROR: ("failed", f"{{}} pages could not be read: {_LOGGED}"),
    Cause.SPIDER_ERROR: ("failed", f"the spider failed on {{}} pages: {_LOGGED}"),
    Cause.PIPELINE_ERROR: ("failed", f"a pipeline failed on {{}} items: {_LOGGED}"),
}
_FAR_FEWER, _LEAST_MISSING = 0.75, 3
_FEW_SHELLS = 0.05  # This is a share of the pages.
_MANY_UNPRICED, _NEARLY_ALL, _LEAST_ALIKE = 0.3, 0.9, 5


class SiteWarning(NamedTuple):
    kind: str
    message: str


@dataclass
class Figures:
    problems: list[Problem] = field(default_factory=list)
    pages: int = 0
    found: int = 0
    largest_count: int = 0  # One of the site's lists says that it has so many products.
    last_time: int = 0  # The last whole crawl found so many.
    jumped: int = 0  # So many prices changed at once.
    vanished: int = 0  # So many products went at once.
    lost: list[Problem] = field(default_factory=list)
    prices: Counter[str] = field(default_factory=Counter)
    unpriced: int = 0  # So many products are on sale without a price.

    @cached_property
    def causes(self) -> Counter[Cause]:
        return Counter(problem.cause for problem in self.problems)

    @property
    def is_short_of_its_count(self) -> bool:
        return _is_far_fewer(self.found, self.largest_count)

    def broken_promises(self, promise: Promise) -> int:
        """Count the pages that were fetched for such a promise and gave no item."""
        return sum(
            problem.promise == promise and problem.cause not in LEFT_FOR_LATER
            for problem in self.problems
        )


def warnings_of(figures: Figures) -> Iterator[SiteWarning]:
    causes, pages = figures.causes, figures.pages
    for cause, (kind, message) in _WARNINGS.items():
        if causes[cause] and not (cause == Cause.NEEDS_BROWSER and _are_stray_shells(figures)):
            yield SiteWarning(kind, message.format(causes[cause]))
    if unexplained := sum(problem.cause not in _WARNINGS for problem in figures.lost):
        message = f"incomplete: {unexplained} pages did not show the products that they should"
        yield SiteWarning("failed", f"{message}: the report names them")
    if figures.jumped:
        yield SiteWarning(
            "jump",
            f"{figures.jumped} prices or their currency changed at once: unless that is a sale, "
            "check the shop's country and tax",
        )
    if figures.vanished:
        message = f"incomplete: {figures.vanished} products vanished at once"
        yield SiteWarning("vanished", f"{message}: they count as gone if a later run agrees")
    if _is_far_fewer(pages, pages + causes[Cause.DENIED] + causes[Cause.FORBIDDEN]):
        yield SiteWarning("blocked", "many pages were refused: give the site a login's cookies")
    yield from _shortfalls(figures)
    yield from _doubtful_prices(figures)


def _are_stray_shells(figures: Figures) -> bool:
    """Most shops link some empty page that sells nothing."""
    shells = [problem for problem in figures.problems if problem.cause == Cause.NEEDS_BROWSER]
    is_promised = any(shell.promise for shell in shells)
    return not is_promised and len(shells) <= _FEW_SHELLS * figures.pages


def _is_far_fewer(found: int, expected: int) -> bool:
    return found < _FAR_FEWER * expected and expected - found >= _LEAST_MISSING


def _shortfalls(figures: Figures) -> Iterator[SiteWarning]:
    found = figures.found
    promises = {
        "its cards lead to": found + figures.broken_promises(Promise.CARD),
        "its sitemap lists": found + figures.broken_promises(Promise.SITEMAP),
        "one of its lists counts": figures.largest_count,
        "the last whole crawl found": figures.last_time,
    }
    for source, expected in promises.items():
        if _is_far_fewer(found, expected):
            advice = f"open a missing one, and {_EXPLAIN}"
            yield SiteWarning("fewer", f"{found} products, but {source} {expected}: {advice}")


def _doubtful_prices(figures: Figures) -> Iterator[SiteWarning]:
    unpriced, priced = figures.unpriced, figures.prices.total()
    if unpriced > _MANY_UNPRICED * (priced + unpriced) and (
        unpriced >= _LEAST_MISSING or not priced
    ):
        message = f"{unpriced} products have no price, which may need a browser or a login"
        yield SiteWarning("no_price", f"{message}: {_EXPLAIN}")
    alike = max(figures.prices.values(), default=0)
    if alike >= max(_LEAST_ALIKE, _NEARLY_ALL * priced):
        yield SiteWarning("same_price", f"{alike} of {priced} products have one price: {_EXPLAIN}")
