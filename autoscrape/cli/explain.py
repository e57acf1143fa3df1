"""`autoscrape explain`"""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from autoscrape.cli.extract import download, load
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.explain import explain
from autoscrape.reports.explanation import explanation_page


def run(arguments: Namespace) -> int:
    if arguments.output.resolve() == Path(arguments.source).resolve():
        raise AutoscrapeError(
            f"-o would overwrite the page {arguments.source}: choose another name"
        )
    html, url, sheets = load(download([arguments.source])[0], arguments.url)
    explanation = explain(
        html, url, arguments.type, arguments.model, words=arguments.words, stylesheets=sheets
    )
    arguments.output.write_text(explanation_page(explanation), encoding="utf-8")
    return 0
