"""Finding the browser's program."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from scrapy.settings import BaseSettings

from autoscrape.errors import AutoscrapeError

_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge", "msedge")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_ON_MACOS = ("Chromium", "Google Chrome", "Microsoft Edge")


def find_program(settings: BaseSettings, is_demanded: bool) -> str | None:
    """Return None where rendering is off, or is not asked for and cannot be had."""
    chosen = settings.get("AUTOSCRAPE_BROWSER_PATH")
    names = [os.fspath(chosen)] if chosen else _usual_places()
    program = next(filter(None, map(shutil.which, names)), None)
    usable = bool(program and find_spec("playwright"))
    wanted = settings.getbool("AUTOSCRAPE_BROWSER", usable or bool(chosen) or is_demanded)
    if wanted and not usable:
        missing = "the browser extra" if program else chosen or "Chromium, Chrome or Edge"
        raise AutoscrapeError(f"rendering needs {missing}, which was not found")
    return program if wanted else None


def _usual_places() -> Iterator[str]:
    yield from _ON_PATH
    folders = [*filter(None, map(os.environ.get, _WINDOWS_FOLDERS))]
    yield from (str(Path(folder, program)) for program in _ON_WINDOWS for folder in folders)
    yield from (f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _ON_MACOS)
