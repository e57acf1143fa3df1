"""`autoscrape explain`"""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from autoscrape.cli.extract import download, open_source
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.explain import explain_page
from autoscrape.reports.explanation import explanation_page


def run(arguments: Namespace) -> int:
    if arguments.output.resolve() == Path(arguments.source).resolve():
        raise AutoscrapeError(
            f"-o would overwrite the page {arguments.source}: choose another name"
        )
    (source,) = download([arguments.source], arguments.sites)
    explanation = explain_page(open_source(source, arguments), arguments.type)
    arguments.output.write_text(explanation_page(explanation), encoding="utf-8")
    return 0
