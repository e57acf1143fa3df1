"""Labelled pages from a corpus folder or a spreadsheet."""

from __future__ import annotations

import json
import keyword
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.document.parsing import SavedPage, read_page
from autoscrape.extraction.fields.page_type import PAGE_TYPES
from autoscrape.extraction.fields.registry import FIELDS, STANDARD_LABELS, field_labelled
from autoscrape.extraction.text.domains import domain_of
from autoscrape.extraction.text.labels import as_list
from autoscrape.extraction.text.vocabulary import terms
from autoscrape.tables.reading import read_text
from autoscrape.training.example import Example
from autoscrape.training.label_sheet import column_name, sheet_rows

Fetch = Callable[[list[str]], dict[str, SavedPage | AutoscrapeError]]

_MAX_LABELS_SIZE = 200_000_000
_NO_VALUE = terms("sheets", "no value")
_ARTICLE_LABELS = {f.label for f in FIELDS if f.holder == "article"} - {
    f.label for f in FIELDS if f.holder == "product"
}
_DECLARED_UTF8 = b"\xef\xbb\xbf"


def read_corpus(path: Path, fetch: Fetch) -> list[Example]:
    """`fetch` downloads the pages that a spreadsheet names only by URL."""
    examples = list(_read_folder(path) if path.is_dir() else _read_sheet(path, fetch))
    if not examples:
        raise AutoscrapeError(f"{path} labels no page")
    return examples


def _stored_page(path: Path) -> bytes:
    """A corpus's gzipped pages are UTF-8, whatever charset their old meta tag declares."""
    return _DECLARED_UTF8 + read_page(path) if path.suffix == ".gz" else read_page(path)


def _read_folder(folder: Path) -> Iterator[Example]:
    labels = folder / "labels.jsonl"
    sheet_text = cache(partial(read_text, noun="the style sheet", max_size=_MAX_LABELS_SIZE))
    for number, line in enumerate(
        read_text(labels, "the label file", _MAX_LABELS_SIZE).split("\n"), 1
    ):
        if not line.strip():
            continue
        place = f"{labels}, line {number}"
        try:
            row = json.loads(line)
            name, url, kind, fields = str(row["id"]), row["url"], row["type"], dict(row["fields"])
            linked = dict(row.get("stylesheets", {}))
        except KeyError as error:
            raise AutoscrapeError(f"{place}: the key {error} is missing") from error
        except (ValueError, TypeError) as error:
            raise AutoscrapeError(
                f"{place}: not one JSON object with id, url, type and fields ({error})"
            ) from error
        files = [
            folder / where / f"{name}{suffix}"
            for where in ("pages", "")
            for suffix in (".html.gz", ".html")
        ]
        if not (file := next(filter(Path.is_file, files), None)):
            raise AutoscrapeError(f"{place}: neither {files[0]} nor {files[1]} exists")
        html = partial(_stored_page, file)
        sheets = {link: sheet_text(folder / str(css)) for link, css in linked.items()}
        yield replace(
            _example(place, name, url, kind, fields, html, row.get("site")), sheets=sheets
        )


def _example(
    place: str,
    name: str,
    url: Any,
    kind: Any,
    fields: dict[str, Any],
    html: Callable[[], str | bytes],
    site: Any = None,
) -> Example:
    kind, url = str(kind).strip().lower(), str(url or "") or None
    if kind not in (*PAGE_TYPES, "front"):
        raise AutoscrapeError(
            f"{place}: type must be one of {', '.join(PAGE_TYPES)} or front, not {kind!r}"
        )
    try:
        cleaned = dict(_read_label(_field_name(key), value) for key, value in fields.items())
    except ValueError as error:
        raise AutoscrapeError(f"{place}: {error}") from error
    return Example(name, url, str(site or domain_of(url) or "unknown"), kind, cleaned, html)


def _read_label(label: str, given: Any) -> tuple[str, list[Any]]:
    if label not in STANDARD_LABELS and any(isinstance(value, dict) for value in as_list(given)):
        return label, as_list(given)  # training reports it as ignored
    try:
        return label, field_labelled(label).read_label(given)
    except ValueError as error:
        raise ValueError(f"{label} {error}") from error


def _field_name(heading: str) -> str:
    name = column_name(heading)
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError(f"{heading!r} cannot name a field: rename it")
    return name


def _read_sheet(path: Path, fetch: Fetch) -> Iterator[Example]:
    rows = list(sheet_rows(path))
    unsaved = [cells["url"] for _, cells in rows if not cells.get("file") and cells.get("url")]
    downloads = fetch(unsaved) if unsaved else {}
    for place, cells in rows:
        file, url, kind, site = (
            cells.pop(column, "") for column in ("file", "url", "type", "site")
        )
        cells.pop("id", None)
        html: Callable[[], str | bytes]
        if file:
            saved = path.parent / file.replace("\\", "/")
            if not saved.is_file():
                raise AutoscrapeError(f"{place}: the file {saved} does not exist")
            html = partial(read_page, saved)
        elif isinstance(page := downloads.get(url), SavedPage):
            html = partial(str, page.html)
        else:
            raise AutoscrapeError(f"{place}: {page or 'neither a file nor a URL is given'}")
        fields = {k: [] if v.lower() in _NO_VALUE else v for k, v in cells.items() if v}
        kind = kind or ("article" if _ARTICLE_LABELS & fields.keys() else "product")
        yield _example(place, file or url, url, kind, fields, html, site)
