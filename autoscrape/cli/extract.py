"""`autoscrape extract`"""

from __future__ import annotations

import json
import multiprocessing
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

from autoscrape.cli import complain
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.collector import collector_paused
from autoscrape.extraction.document.parsing import SavedPage, read_page
from autoscrape.extraction.extract import open_page
from autoscrape.extraction.results import conclude
from autoscrape.extraction.text.lexicon import load_lexicon
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.model_file import load_model
from autoscrape.extraction.wanted import read_wanted
from autoscrape.plugin.site_rules import RulesBySite

_MANY = 40  # pages; for fewer, starting processes costs more than it saves

_sites = cache(RulesBySite)

Source = tuple[str, "SavedPage | AutoscrapeError | None"]  # a name, and its download if any


def run(arguments: Namespace) -> int:
    arguments.fields = read_wanted(arguments.fields, load_model(arguments.model))
    load_lexicon(arguments.words)
    status = 0
    for outcome in _outcomes(download(arguments.sources, arguments.sites), arguments):
        if isinstance(outcome, AutoscrapeError):
            status = complain(outcome)
        else:
            sys.stdout.buffer.write(outcome.encode())
    sys.stdout.buffer.flush()
    return status


def download(names: list[str], sites: str | None) -> list[Source]:
    _sites(sites)  # a bad file is refused before any request
    pages = {}
    if urls := [name for name in names if "://" in name]:
        from autoscrape.cli.fetching import fetch  # Scrapy is slow to import

        pages = fetch(urls, sites=sites)
    return [(name, pages.get(name)) for name in names]


def open_source(source: Source, arguments: Namespace) -> Extractor:
    name, downloaded = source
    if isinstance(downloaded, AutoscrapeError):
        raise downloaded
    html, url, sheets = downloaded or SavedPage(read_page(Path(name)), None, {})
    url = arguments.url or url
    overrides = _sites(arguments.sites).of(url).overrides
    return open_page(html, url, arguments.model, arguments.words, sheets, overrides)


def _outcomes(sources: list[Source], arguments: Namespace) -> Iterator[str | AutoscrapeError]:
    work = partial(_lines, Namespace(**vars(arguments) | {"sources": []}))
    if len(sources) < _MANY or os.cpu_count() == 1:
        yield from map(work, sources)
        return
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        yield from pool.map(work, sources, chunksize=4)


def _lines(arguments: Namespace, source: Source) -> str | AutoscrapeError:
    try:
        with collector_paused():
            wanted = arguments.fields and (*arguments.fields, *["variant"] * arguments.variants)
            result = conclude(open_source(source, arguments), arguments.type, wanted)
    except AutoscrapeError as error:
        return error if source[0] in str(error) else AutoscrapeError(f"{source[0]}: {error}")
    items = map(vars, [*result.items, *result.variants * arguments.variants])
    rows = ({name: item.get(name) for name in arguments.fields or item} for item in items)
    return "".join(json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in rows)
