"""Reading one page in the browser: waiting until it shows, and going through its list."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple

from autoscrape.crawling.browser.traffic import Traffic

_QUIET, _POLL = 0.3, 0.05  # All times are in seconds.
_MAX_TIMERS = 4  # A page's timers are waited for so long, since some poll forever.
_TO_MOUNT = 10  # A page that nothing promised may well stay empty.


class Task(NamedTuple):
    """What to wait for on a page, and what to do there."""

    url: str
    expected: list[str]  # The page should show one of these texts.
    least_text: int  # A page with less has not mounted.
    phrases: (
        dict[str, list[str]] | None
    )  # With those for `more` and `next`, lists are gone through.


@dataclass
class Rendering:
    url: str
    pages: list[str] = field(default_factory=list)  # A script's pager leads to further ones.
    next_url: str | None = None  # The list goes on there.
    is_cut_short: bool = False  # The time ran out before the list did.
    failed: list[str] = field(default_factory=list)  # The site failed on these requests.
    lacks_a_part: bool = False  # One of them was to extend the list.


class Tab:
    def __init__(self, page: Any, traffic: Traffic, deadline: float) -> None:
        self._page, self._traffic, self._deadline = page, traffic, deadline

    async def read(self, task: Task) -> Rendering:
        await self._page.goto(task.url, wait_until="commit", timeout=0)
        await self._mount(task)
        self._traffic.may_navigate = False
        rendering, earlier = Rendering(self._page.url), {*self._traffic.failed}
        if task.phrases:
            await self._go_through(rendering, task.phrases)
        else:
            rendering.pages.append(await self._ask("html"))
        rendering.failed = self._traffic.failed
        rendering.lacks_a_part = not earlier.issuperset(rendering.failed)
        return rendering

    async def _mount(self, task: Task) -> None:
        patience = self._deadline if task.expected else min(monotonic() + _TO_MOUNT, self._deadline)
        await self._settle()
        while monotonic() < patience and not self._traffic.failed:
            if await self._ask("shows", task.expected, task.least_text):
                break
            await self._settle()
        else:
            return
        await self._settle()

    async def _go_through(self, rendering: Rendering, phrases: dict[str, list[str]]) -> None:
        await self._ask("hasNews")
        while True:
            while not self._is_late() and await self._brings_news("askForMore", phrases["more"]):
                pass
            rendering.is_cut_short = self._is_late()
            await self._find_addresses()
            rendering.pages.append(await self._ask("html"))
            self._traffic.refused_page = None
            if rendering.is_cut_short:
                # A list that keeps its page in its address can be taken up there.
                rendering.next_url = self._page.url if self._page.url != rendering.url else None
                return
            if not await self._brings_news("turnPage", phrases["next"]):
                rendering.next_url = self._traffic.refused_page
                return

    async def _brings_news(self, action: str, phrases: list[str]) -> bool:
        if not await self._ask(action, phrases):
            return False
        await self._settle()
        return bool(await self._ask("hasNews"))

    async def _find_addresses(self) -> None:
        """A click tells where a card without a link leads. Nothing that it sends is let out."""
        self._traffic.may_send = False
        await self._ask("findAddresses", 1000 * (self._deadline - monotonic()))
        self._traffic.may_send = True

    def _is_late(self) -> bool:
        return monotonic() > self._deadline

    async def _ask(self, function: str, *arguments: object) -> Any:
        return await self._page.evaluate(f"a => __autoscrape.{function}(...a)", [*arguments])

    async def _settle(self) -> None:
        """Wait until no request and no short task has been open for a moment."""
        from playwright.async_api import Error

        began = quiet_since = monotonic()
        traffic, count = self._traffic, self._traffic.count
        while (now := monotonic()) < self._deadline and now - quiet_since < _QUIET:
            await asyncio.sleep(_POLL)
            is_early = now - began < _MAX_TIMERS
            try:
                is_waiting = await self._ask("isWaiting")
            except Error:  # The tab is between two documents.
                is_waiting = True
            if traffic.pending or (is_early and (is_waiting or count != traffic.count)):
                quiet_since, count = monotonic(), traffic.count
