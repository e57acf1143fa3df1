"""The list of sites, as people type or save it."""

from __future__ import annotations

import ipaddress
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from w3lib.url import safe_url_string

from autoscrape.extraction.text import urls
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.tables.reading import Rows, read_text, split_rows, without_remark
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.routes import is_route
from autoscrape.urls.site import Site

_MAX_SIZE = 10_000_000
_HOST = re.compile(r"(?:[a-z0-9_](?:[a-z0-9_-]*[a-z0-9])?\.)+(?:[a-z]{2,}|xn--[a-z0-9-]+)\.?")
_MAY_BE_A_HOST = re.compile(r"\w[.。]\w|localhost|\[", re.I)
_LIST_FILE = re.compile(r"[^:]*\.(?:txt|csv|tsv|list|xlsx?)|[./~].*", re.I)
_URL_HEADING = re.compile(rf"\b{any_of('sheets', 'address headings')}\b", re.I)
_OTHER_HEADING = re.compile(rf"{any_of('sheets', 'other headings')}s?(?:[ _]\w+)?", re.I)
_INVISIBLE = "\ufeff\u200b \xa0\u3000\t'\"<>"


class Start(NamedTuple):
    url: str
    guessed_scheme: bool


class Entry(NamedTuple):
    """One row of a list."""

    place: str
    text: str
    start: Start | None
    cells: dict[str, str]  # the others, by their heading

    @property
    def site(self) -> Site:
        """It is empty where the row has no address."""
        return Site.of(self.start.url if self.start else "")


class ShopList(NamedTuple):
    starts: list[Start]
    problems: list[str]  # one for each bad line
    entries: list[Entry]


def read_shops(sources: Iterable[str]) -> ShopList:
    """Each source is a URL, a file, or several of them with commas between."""
    entries: list[Entry] = []
    for source in _separate(sources):
        given = Entry("argument", source, _address(source), {})
        entries += _read_file(Path(source).expanduser()) if _is_file(source) else [given]
    starts: dict[str, Start] = {}
    for start in (entry.start for entry in entries if entry.start):
        starts.setdefault(PageKey.of(start.url), start)
    problems = [
        f"{entry.place}: {entry.text[:80]!r} is not an http or https address"
        for entry in entries
        if not entry.start
    ]
    return ShopList(list(starts.values()), problems, entries)


def _separate(sources: Iterable[str]) -> Iterator[str]:
    for source in map(str.strip, sources):
        if _exists(source):
            yield source
        else:  # a comma inside a URL's path is no separator
            several = r"[,\s]+(?=https?://)|\s+" if "://" in source else r"\s*,\s*"
            yield from filter(None, (part.rstrip(",") for part in re.split(several, source)))


def _exists(source: str) -> bool:
    return len(source) < 250 and Path(source).expanduser().is_file()


def _is_file(source: str) -> bool:
    return _exists(source) or bool(_LIST_FILE.fullmatch(source))


def _address(text: str) -> Start | None:
    text = text.strip(_INVISIBLE)
    guessed = "://" not in text
    if not _MAY_BE_A_HOST.search(text) or len(text.split()) > 1 or (guessed and "@" in text):
        return None
    try:
        url = safe_url_string("https://" + text.removeprefix("//") if guessed else text)
    except ValueError:
        return None
    parts = urls.split(urls.absolute(None, url))
    host = parts.hostname or ""
    if _is_local(host):
        url = url.replace("https", "http", 1) if guessed else url
    elif not _HOST.fullmatch(host):
        return None
    route = urls.split(url).fragment
    plain = parts._replace(netloc=parts.netloc.rpartition("@")[2], path=parts.path or "/").geturl()
    return Start(f"{plain}#{route}" if is_route(route) else plain, guessed)


def _is_local(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return host == "localhost"


def _read_file(path: Path) -> list[Entry]:
    text = read_text(path, "the list", _MAX_SIZE)
    lines = (line if without_remark(line) else "" for line in text.splitlines())
    rows = split_rows(path, "\n".join(lines))
    cleaned = {number: [*map(without_remark, cells)] for number, cells in rows.items()}
    headings, places = _entries({number: cells for number, cells in cleaned.items() if any(cells)})
    names, entries = _names(headings), []
    for number, columns in places.items():
        cells = cleaned[number]
        others = {
            names.get(i, f"column_{i + 1}"): cell
            for i, cell in enumerate(rows[number])
            if i not in columns and (cell or any(headings[i : i + 1]))
        }
        for column in sorted(columns):
            address = "".join(cells[column : column + 1]) or ", ".join(cells)
            entries.append(Entry(f"{path}, line {number}", address, _address(address), others))
    return entries


def _names(headings: list[str]) -> dict[int, str]:
    """By column. Of those that share a heading, the first gets it."""
    first = {heading: column for column, heading in reversed([*enumerate(headings)]) if heading}
    return {column: heading for heading, column in first.items()}


def _entries(rows: Rows) -> tuple[list[str], dict[int, set[int]]]:
    """The header, and each line's columns of addresses. Lines above the header are titles."""
    found = {
        number: [i for i, cell in enumerate(cells) if _address(cell)]
        for number, cells in rows.items()
    }
    first = next((number for number, columns in found.items() if columns), 0)
    headers = [n for n, cells in rows.items() if n < first and _is_header(cells)]
    headings = [cell.replace("_", " ") for cell in rows[headers[-1]]] if headers else []
    named = [column for column, heading in enumerate(headings) if _URL_HEADING.search(heading)]
    counts = Counter(column for columns in found.values() for column in columns)
    column = named[0] if named else max(sorted(counts), key=counts.__getitem__, default=0)
    places = {}
    for number in rows:
        if headers and number <= headers[-1]:
            continue
        if not headers and len(found[number]) > 1:  # several sites on one line
            places[number] = set(found[number])
        elif found[number] and column not in found[number] and not named:
            places[number] = {found[number][0]}
        else:
            places[number] = {column}
    return rows[headers[-1]] if headers else [], places


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 or bool(
        _URL_HEADING.search(cells[0].replace("_", " ")) or _OTHER_HEADING.fullmatch(cells[0])
    )
