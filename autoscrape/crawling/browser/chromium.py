"""Chromium, through Playwright, within a hard time limit."""

from __future__ import annotations

import asyncio
import logging
import os
from contextlib import suppress
from importlib.resources import files
from time import monotonic
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import TextResponse

from autoscrape.crawling.browser.loops import loop_in_a_thread, run_on
from autoscrape.crawling.browser.tab import Rendering, Tab, Task
from autoscrape.crawling.browser.traffic import Traffic, resource_cache
from autoscrape.crawling.deadline import Deadline
from autoscrape.plugin.site_rules import SiteRules

logger = logging.getLogger("autoscrape")

# Chromium reaches nothing by itself: what is not answered through Scrapy finds no host.
_SEALED = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
_WITHOUT_SANDBOX = ". If this system allows it no sandbox, see AUTOSCRAPE_BROWSER_SANDBOX"
_PAGES_AT_ONCE = 4
_SCREEN = {"width": 1440, "height": 900}
_TO_CLOSE = 5  # seconds
_READING_SHARE = 0.2  # of the time limit, kept for reading the page


class Chromium:
    def __init__(self, crawler: Crawler, program: str) -> None:
        self._crawler, self._program, settings = crawler, program, crawler.settings
        self._limit = settings.getfloat("AUTOSCRAPE_BROWSER_TIMEOUT", settings["DOWNLOAD_TIMEOUT"])
        self._room, self._launching = asyncio.Semaphore(_PAGES_AT_ONCE), asyncio.Lock()
        self._cache = resource_cache()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root.
        self._is_sandboxed = settings.getbool("AUTOSCRAPE_BROWSER_SANDBOX", not is_root)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._has_failed_to_start = False
        self._playwright: Any = None
        self._browser: Any = None
        crawler.signals.connect(self._close, signals.spider_closed)

    async def render(
        self, page: TextResponse, task: Task, rules: SiteRules, deadline: Deadline
    ) -> Rendering | None:
        """Return None if it fails."""
        self._loop = self._loop or loop_in_a_thread()
        traffic = Traffic(self._crawler, page, rules, self._cache)
        left = deadline.seconds_left() if deadline.is_set else None
        with suppress(asyncio.TimeoutError):
            return await run_on(
                self._loop, asyncio.wait_for(self._render(page, traffic, task), left)
            )
        return None

    async def _render(self, page: TextResponse, traffic: Traffic, task: Task) -> Rendering | None:
        async with self._room:
            context = None
            try:
                context = await asyncio.wait_for(self._context(page), self._limit + _TO_CLOSE)
                return await asyncio.wait_for(self._read(context, traffic, task), self._limit)
            except Exception as error:  # whatever it is, the page as it was fetched is used
                cause = str(error)[:200] or "it took too long"
                logger.info("Could not render %s: %s", task.url, cause)
                return None
            finally:
                if context:
                    with suppress(Exception):
                        await asyncio.wait_for(context.close(), _TO_CLOSE)

    async def _context(self, page: TextResponse) -> Any:
        async with self._launching:
            if not (self._browser and self._browser.is_connected()):
                await self._launch()
        sent = page.request.headers.to_unicode_dict() if page.request else {}
        language = str(sent.get("Accept-Language", "")).split(",")[0].split(";")[0].strip()
        return await self._browser.new_context(
            user_agent=sent.get("User-Agent"),
            locale=language.strip("*") or None,
            viewport=_SCREEN,
            service_workers="block",
            accept_downloads=False,
        )

    async def _launch(self) -> None:
        from playwright.async_api import Error, async_playwright

        self._playwright = self._playwright or await async_playwright().start()
        try:
            self._browser = await self._playwright.chromium.launch(
                executable_path=self._program,
                handle_sigint=False,  # Ctrl-C is Scrapy's: the pages in flight are still wanted.
                chromium_sandbox=self._is_sandboxed,
                args=_SEALED,
            )
        except Error as error:
            if not self._has_failed_to_start:
                advice = _WITHOUT_SANDBOX if self._is_sandboxed else ""
                logger.warning("The browser did not start: %.200s%s", error, advice)
            self._has_failed_to_start = True
            raise

    async def _read(self, context: Any, traffic: Traffic, task: Task) -> Rendering:
        deadline = monotonic() + self._limit * (1 - _READING_SHARE)
        for script in ("page.js", "lists.js"):
            await context.add_init_script(files(__package__).joinpath(script).read_text())
        await traffic.attach(context)
        return await Tab(await context.new_page(), traffic, deadline).read(task)

    async def _close(self) -> None:
        if loop := self._loop:
            await run_on(loop, self._stop())
            loop.call_soon_threadsafe(loop.stop)

    async def _stop(self) -> None:
        for stop in (
            self._browser and self._browser.close,
            self._playwright and self._playwright.stop,
        ):
            with suppress(Exception):
                await asyncio.wait_for(stop(), _TO_CLOSE) if stop else None
