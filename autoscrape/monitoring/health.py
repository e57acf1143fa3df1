"""What a site's counters say is wrong with its crawl, and what to do about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_AGAIN = "run it again later (with --job, only these are fetched)"
_LEFT = {
    "blocked": ("blocked", f"the site refused them: raise its delay, and {_AGAIN}"),
    "server_error": ("failed", f"the site answered with errors: {_AGAIN}"),
    "unreachable": ("failed", f"the site did not answer: check its address, and {_AGAIN}"),
    "robots_unreadable": ("failed", f"its robots.txt could not be read: {_AGAIN}"),
    "max_pages": ("capped", "max_pages was reached: raise it to get them"),
    "max_items": ("capped", "max_items was reached: raise it to get them"),
}
_BROWSER = "install the browser extra and Chromium, and leave AUTOSCRAPE_BROWSER on"
_COUNTED = {
    "unexpanded": ("browser", f'{{}} lists have a "load more" that needs a browser: {_BROWSER}'),
    "unrendered": ("browser", "{} pages could not be rendered, and were read as they were fetched"),
    "cut_short": ("browser", "{} lists outgrew the time limit: raise AUTOSCRAPE_BROWSER_TIMEOUT"),
    "private": ("failed", "{} requests led to a private address: list that host if it is yours"),
    "too_large": ("failed", "{} pages were past the size limit"),
    "held": (
        "jump",
        "{} prices or their currency jumped at once: check the shop's country and tax. "
        "They stay out of the changes until a later run confirms them",
    ),
}
_EXPLAIN = "see what `autoscrape explain` makes of one"
_FAR_FEWER, _LEAST_MISSING = 0.75, 3
_FEW_SHELLS = 0.05  # of the pages
_MANY_UNPRICED, _NEARLY_ALL, _LEAST_ALIKE = 0.3, 0.9, 5


class Problem(NamedTuple):
    kind: str
    message: str


def problems(counts: Counter[str]) -> Iterator[Problem]:
    for name, count in counts.items():
        if name.startswith("left ") and count:
            cause = name.removeprefix("left ")
            kind, why = _LEFT.get(cause, ("interrupted", f"the crawl ended early ({cause})"))
            yield Problem(kind, f"incomplete: {count} pages were left because {why}")
    # Most shops link some empty page that sells nothing.
    if counts["shell"] > min(counts["guessed shell"], _FEW_SHELLS * counts["pages"]):
        yield Problem("browser", f"{counts['shell']} pages need a browser: {_BROWSER}")
    for name, (kind, message) in _COUNTED.items():
        if counts[name]:
            yield Problem(kind, message.format(counts[name]))
    if _is_far_fewer(counts["pages"], counts["pages"] + counts["denied"] + counts["forbidden"]):
        yield Problem("blocked", "many pages were refused: give the site a login's cookies")
    yield from _shortfalls(counts)
    yield from _doubtful_prices(counts)


def _is_far_fewer(found: int, expected: int) -> bool:
    return found < _FAR_FEWER * expected and expected - found >= _LEAST_MISSING


def _shortfalls(counts: Counter[str]) -> Iterator[Problem]:
    found = counts["taken"]
    promises = {
        "its cards lead to": found + counts["empty targets"],
        "its sitemap lists": found + counts["empty mapped"],
        "one of its lists counts": counts["counted"],
        "the last whole crawl found": counts["last time"],
    }
    for source, expected in promises.items():
        if _is_far_fewer(found, expected):
            advice = f"open a missing one, and {_EXPLAIN}"
            yield Problem("fewer", f"{found} products, but {source} {expected}: {advice}")


def _doubtful_prices(counts: Counter[str]) -> Iterator[Problem]:
    unpriced, priced = counts["unpriced"], counts["priced"]
    if unpriced > _MANY_UNPRICED * (priced + unpriced) and (
        unpriced >= _LEAST_MISSING or not priced
    ):
        message = f"{unpriced} products have no price, which may need a browser or a login"
        yield Problem("no_price", f"{message}: {_EXPLAIN}")
    alike = max((n for name, n in counts.items() if name.startswith("price ")), default=0)
    if alike >= max(_LEAST_ALIKE, _NEARLY_ALL * priced):
        yield Problem("same_price", f"{alike} of {priced} products have one price: {_EXPLAIN}")
