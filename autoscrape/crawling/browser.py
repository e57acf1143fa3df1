"""Rendering the pages that arrive as empty shells."""

from __future__ import annotations

import os
import shutil
from importlib.util import find_spec
from typing import Any

from scrapy.settings import BaseSettings

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text.vocabulary import terms

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
_HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
_QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
_MOUNT_POINTS = terms("values", "mount points")
_SETTLE_MILLISECONDS = 10_000


def is_shell(page: Page) -> bool:
    """Scripts, and next to no text or an empty place for them to fill."""
    tree = page.tree
    if not tree.by_tag["script"] or page.prices or len(tree.text) > 1500:
        return False
    holders = (*tree.by_tag["div"], *tree.by_tag["main"])
    mounts = (n for n in holders if tree.get(n, "id") in _MOUNT_POINTS or tree.tags[n] == "main")
    return (len(tree.text) < 200 and len(tree.by_tag["a"]) < 3) or any(
        tree.length(n) < 20 for n in mounts
    )


def configure(settings: BaseSettings) -> None:
    """Turn rendering on if the `browser` extra and a Chromium are there."""
    chosen = settings.get("AUTOSCRAPE_BROWSER_PATH")
    program = (
        shutil.which(os.fspath(chosen))
        if chosen
        else next(filter(None, map(shutil.which, _PROGRAMS)), None)
    )
    usable = bool(program and find_spec("scrapy_playwright"))
    wanted = settings.getbool("AUTOSCRAPE_BROWSER", usable or bool(chosen))
    if wanted and not usable:
        missing = "the browser extra" if program else f"Chromium ({chosen or 'on PATH'})"
        raise AutoscrapeError(f"rendering needs {missing}, which was not found")
    settings.set("AUTOSCRAPE_BROWSER", wanted, "addon")
    if wanted:
        for scheme in ("http", "https"):
            settings["DOWNLOAD_HANDLERS"].setdefault(scheme, _HANDLER, "addon")
        # Ctrl-C is Scrapy's to handle: the pages in flight are still wanted.
        launch = {"executable_path": program, "args": _QUIET, "handle_sigint": False}
        settings.set(
            "PLAYWRIGHT_LAUNCH_OPTIONS",
            launch | settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS"),
            "cmdline",
        )
        settings.set("PLAYWRIGHT_ABORT_REQUEST", _is_decoration, "addon")
        settings.set("PLAYWRIGHT_MAX_PAGES_PER_CONTEXT", 4, "addon")


def _is_decoration(request: Any) -> bool:
    return request.resource_type in ("image", "media", "font")


def rendering_meta() -> dict[str, Any]:
    from scrapy_playwright.page import PageMethod

    return {"playwright_page_methods": [PageMethod(_settle)]}


async def _settle(page: Any) -> None:
    """A page that polls forever is read as it stands."""
    from playwright.async_api import TimeoutError

    try:
        await page.wait_for_load_state("networkidle", timeout=_SETTLE_MILLISECONDS)
    except TimeoutError:
        return
