"""`autoscrape demo`"""

from __future__ import annotations

from argparse import Namespace
from contextlib import ExitStack

from autoscrape.cli import crawl
from autoscrape.demo import NEWS, SHOPS, pages_of, serve


def run(arguments: Namespace) -> int:
    with ExitStack() as servers:
        names = NEWS if arguments.spider == "articles" else SHOPS
        arguments.sources = [servers.enter_context(serve(pages_of(name).get)) for name in names]
        quick = {"LOG_LEVEL": "WARNING", "AUTOTHROTTLE_ENABLED": "0", "AUTOSCRAPE_BROWSER": "0"}
        arguments.settings = [*quick.items(), *arguments.settings]
        return crawl.run(arguments)
