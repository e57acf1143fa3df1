"""`autoscrape demo`"""

from __future__ import annotations

import subprocess
import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from autoscrape.cli import crawl
from autoscrape.demo import NEWS, OWN_PRODUCTS, RATES, SHOPS, pages_of, serve

_QUICK = {
    "DOWNLOAD_DELAY": "0",
    "AUTOTHROTTLE_ENABLED": "0",
    "AUTOSCRAPE_BROWSER": "0",
}
_COMMAND = (sys.executable, "-m", "autoscrape")


def run(arguments: Namespace) -> int:
    sites = {name: pages_of(name) for name in (NEWS if arguments.spider == "articles" else SHOPS)}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        arguments.sources = [stack.enter_context(serve(pages.get)) for pages in sites.values()]
        arguments.settings = [*_QUICK.items(), *arguments.settings]
        arguments.workers = arguments.workers or 1
        if arguments.spider == "articles":
            return crawl.run(arguments)
        arguments.history = arguments.history or str(folder / "prices.sqlite")
        if status := crawl.run(arguments):
            return status
        for name, pages in sites.items():
            pages.update(pages_of(name, day=2))
        _show_second_day(arguments, folder)
        _show_comparison(arguments.history)
    return 0


def _show_second_day(arguments: Namespace, folder: Path) -> None:
    """In processes of their own, since Scrapy runs once in each."""
    print(
        "A day later, some prices and a variant's stock have changed:", file=sys.stderr, flush=True
    )
    settings = [part for pair in _QUICK.items() for part in ("-s", "=".join(pair))]
    again = [
        "crawl",
        *arguments.sources,
        *settings,
        "--history",
        arguments.history,
        "--workers",
        "1",
    ]
    subprocess.run([*_COMMAND, *again, "-O", str(folder / "later.jsonl")], capture_output=True)
    subprocess.run([*_COMMAND, "changes", arguments.history], stdout=sys.stderr)


def _show_comparison(history: str) -> None:
    print("\nA made-up catalogue of your own, beside those shops:", file=sys.stderr, flush=True)
    files = ["--catalogue", str(OWN_PRODUCTS), "--rates", str(RATES)]
    subprocess.run([*_COMMAND, "compare", history, *files], stdout=sys.stderr)
