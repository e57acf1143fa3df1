"""`autoscrape extract`"""

from __future__ import annotations

import json
import multiprocessing
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from autoscrape.cli import complain
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.document.parsing import SavedPage, read_page
from autoscrape.extraction.extract import extract
from autoscrape.extraction.text.lexicon import load_lexicon
from autoscrape.extraction.voting.model_file import load_model

_MANY = 40  # pages; for fewer, starting processes costs more than it saves

Source = tuple[str, "SavedPage | AutoscrapeError | None"]  # a name, and its download if any


def run(arguments: Namespace) -> int:
    load_model(arguments.model)
    load_lexicon(arguments.words)
    status = 0
    for outcome in _outcomes(download(arguments.sources), arguments):
        if isinstance(outcome, AutoscrapeError):
            status = complain(outcome)
        else:
            sys.stdout.buffer.write(outcome.encode())
    sys.stdout.buffer.flush()
    return status


def download(names: list[str]) -> list[Source]:
    pages = {}
    if urls := [name for name in names if "://" in name]:
        from autoscrape.cli.fetching import fetch  # Scrapy is slow to import

        pages = fetch(urls)
    return [(name, pages.get(name)) for name in names]


def load(source: Source, url: str | None) -> SavedPage:
    name, downloaded = source
    if isinstance(downloaded, AutoscrapeError):
        raise downloaded
    page = downloaded or SavedPage(read_page(Path(name)), None, {})
    return page._replace(url=url or page.url)


def _outcomes(sources: list[Source], arguments: Namespace) -> Iterator[str | AutoscrapeError]:
    work = partial(_lines, arguments.url, arguments.type, arguments.model, arguments.words)
    if len(sources) < _MANY or os.cpu_count() == 1:
        yield from map(work, sources)
        return
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        yield from pool.map(work, sources, chunksize=4)


def _lines(
    url: str | None, page_type: str | None, model: str | None, words: str | None, source: Source
) -> str | AutoscrapeError:
    try:
        html, url, sheets = load(source, url)
        result = extract(html, url, page_type, model, words=words, stylesheets=sheets)
    except AutoscrapeError as error:
        return error if source[0] in str(error) else AutoscrapeError(f"{source[0]}: {error}")
    return "".join(
        json.dumps(vars(item), ensure_ascii=False, default=str) + "\n" for item in result.items
    )
