"""Reading offers from histories and feeds. They come one by one, since there may be millions."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from lxml import etree

from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import as_moment
from autoscrape.comparing.goods import Offer
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.text.amounts import parse_amount
from autoscrape.tables.reading import MAX_SIZE, read_sheets
from autoscrape.urls.site import Site

_SQLITE = b"SQLite format 3"
_ABOVE_THE_HEADER = 20  # So many rows may stand there.
_TEXTS = ("name", "variant", "gtin", "brand", "mpn", "availability", "condition")
_PRODUCTS = """
SELECT p.*, p.last_seen AS scraped_at, parent.url AS parent_url FROM products p
LEFT JOIN products parent
ON parent.site = p.site AND parent.key = substr(p.key, 1, instr(p.key, char(9)) - 1)"""
_DAMAGE = (ValueError, KeyError, csv.Error, BadZipFile, etree.XMLSyntaxError, RecursionError)


def is_history(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    except OSError as error:
        raise AutoscrapeError(f"cannot read {path}: {error.strerror}") from error


def read_offers(path: Path) -> Iterator[Offer]:
    if is_history(path):
        with closing(History(path, writes=False)) as history:
            yield from offers_in(history, with_gone=False)
        return
    if not (reader := _READERS.get(path.suffix.lower())):
        raise AutoscrapeError(f"{path} is neither a history nor a feed ({', '.join(_READERS)})")
    try:
        yield from filter(None, map(_offer, reader(path)))
    except _DAMAGE as error:
        raise AutoscrapeError(f"{path} cannot be read as a feed: {error}") from error


def offers_in(history: History, with_gone: bool) -> Iterator[Offer]:
    with history.failures_named():
        for row in history.db.execute(f"{_PRODUCTS} WHERE ? OR NOT p.gone", [with_gone]):
            is_outdated = row["stock_seen"] and row["stock_seen"] < row["last_seen"]
            unknown = (
                {"availability": None} if is_outdated and row["availability"] == "InStock" else {}
            )
            if offer := _offer(dict(row) | unknown):
                yield offer._replace(is_missing=bool(row["missing_since"]), product=row["id"])


def _offer(values: Any) -> Offer | None:
    if not isinstance(values, Mapping):
        raise ValueError("it holds something else than items")

    def text(name: str) -> str:
        """A CSV feed guards what would be a formula with an apostrophe."""
        value = str(values.get(name) or "").strip()
        return value[1:] if value[:2] in ("'=", "'+", "'-", "'@") else value

    url, currency = text("url") or text("page_url"), text("currency").upper()
    if not url or text("role") == "related":
        return None
    return Offer(
        url,
        site=text("site") or Site.of(url),
        page=text("parent_url"),
        price=_amount(text("price"), currency),
        currency=currency,
        scraped_at=as_moment(text("scraped_at")),
        is_net=str(values.get("tax_included")).lower() in ("false", "0"),
        **dict[str, Any](zip(_TEXTS, map(text, _TEXTS), strict=True)),
    )


def _amount(text: str, currency: str) -> Decimal | None:
    """We write plain decimals, and a spreadsheet may have saved them in another way."""
    is_plain = text.replace(".", "", 1).isdecimal()
    return (Decimal(text) if is_plain else text and parse_amount(text, currency or None)) or None


def _json_lines(path: Path) -> Iterator[Any]:
    with path.open(encoding="utf-8-sig") as lines:
        yield from map(json.loads, filter(str.strip, lines))


def _json(path: Path) -> Iterator[Any]:
    items = json.loads(path.read_bytes())
    return iter(items if isinstance(items, list) else [items])


def _xml(path: Path) -> Iterator[Any]:
    for _, item in etree.iterparse(path, tag="item", resolve_entities=False):
        yield {field.tag: field.text for field in item}
        item.clear()


def _table(path: Path) -> Iterator[Any]:
    """A feed too large for the reader of people's tables is as we wrote it."""
    if path.suffix.lower() == ".xlsx":
        from openpyxl import load_workbook  # It is slow to import.

        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            for worksheet in book.worksheets:
                yield from _under_header(worksheet.iter_rows(values_only=True))
    elif path.stat().st_size > MAX_SIZE:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            yield from _under_header(csv.reader(lines))
    else:
        (sheet,) = read_sheets(path, "the feed", lambda row: len(row) > 1)
        yield from _under_header(
            [row[n].text if n in row else "" for n in range(max(row) + 1)]
            for row in sheet.rows.values()
        )


def _under_header(rows: Iterable[Sequence[Any]]) -> Iterator[dict[str, Any]]:
    rows, is_empty = iter(rows), True
    for row in islice(rows, _ABOVE_THE_HEADER):
        header, is_empty = [str(cell).strip().lower() for cell in row], False
        if "url" in header and not {"name", "gtin"}.isdisjoint(header):
            named = (dict(zip(header, cells, strict=False)) for cells in rows)
            return (values for values in named if str(values.get("url")).lower() != "url")
    if is_empty:
        return iter(())
    raise ValueError("it has no columns url and name")


_READERS = {".csv": _table, ".xlsx": _table, ".json": _json, ".xml": _xml}
_READERS |= {".jsonl": _json_lines, ".jl": _json_lines}
