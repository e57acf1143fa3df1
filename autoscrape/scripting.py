"""A crawl as one call, for scripts and notebooks."""

from __future__ import annotations

import json
import logging
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from autoscrape.crawling.records.items import StoredItem
from autoscrape.errors import AutoscrapeError

logger = logging.getLogger("autoscrape")
PathLike = str | os.PathLike[str]
_FINISHED = (0, 3)  # With --strict, these statuses mean that the crawl ran to its end.


@dataclass(frozen=True)
class Crawl:
    items: list[Any]
    report: dict[str, Any]  # It is what `--report` writes as JSON.


def crawl(
    sites: PathLike | Iterable[PathLike],
    *,
    spider: str = "products",
    strategy: str = "site",
    search: PathLike | None = None,
    max_pages: int = 0,
    max_items: int = 0,
    fields: Iterable[str] | None = None,
    history: PathLike | None = None,
    quick: bool = False,
    time_limit: str | None = None,
    job: PathLike | None = None,
    workers: int | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Crawl:
    """Crawl URLs or lists of them, and return the items and the report.

    The crawl runs in a process of its own, since Scrapy starts only once in each and a notebook
    already has an event loop. Raises `AutoscrapeError` where the command would complain.
    """
    sources = [sites] if isinstance(sites, str | os.PathLike) else sites
    names = fields if isinstance(fields, str | None) else ",".join(fields)
    flags = {"spider": spider, "fields": names, "history": history, "job": job, "workers": workers}
    flags |= {"search": search, "time-limit": time_limit}
    options = {"strategy": strategy, "max_pages": max_pages, "max_items": max_items}
    with TemporaryDirectory() as folder:
        feed, report = Path(folder, "items.jsonl"), Path(folder, "report.json")
        command = [sys.executable, "-m", "autoscrape", "crawl", "--strict", *["--quick"] * quick]
        command += ["-O", str(feed), "--report", str(report)]
        command += [f"--{name}={value}" for name, value in flags.items() if value]
        for name, value in options.items():
            command += ["-a", f"{name}={value}"]
        for name, value in {"LOG_LEVEL": "WARNING", **(settings or {})}.items():
            command += ["-s", f"{name}={_as_text(value)}"]
        process = subprocess.run(
            [*command, "--", *map(str, sources)],
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONUTF8": "1"},
        )
        lines = process.stderr.splitlines()
        if process.returncode not in _FINISHED:
            raise AutoscrapeError(lines[-1].removeprefix("autoscrape: ") if lines else "it died")
        for line in lines:
            if "] WARNING: " in line or "] ERROR: " in line:
                logger.warning("%s", line.partition("] ")[2].partition(": ")[2])
        rows = feed.read_bytes().splitlines() if feed.exists() else []
        shape: Any = "row" if strategy == "watch" else "ours"
        items = [StoredItem(shape, row.decode()).item() for row in rows]
        return Crawl(items, json.loads(report.read_bytes()))


def _as_text(value: Any) -> str:
    """Scrapy reads a list as words with commas between, and a mapping as JSON."""
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return json.dumps(value) if isinstance(value, dict) else str(value)
