"""The list of sites, as people type or save it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from autoscrape.extraction.text.vocabulary import terms
from autoscrape.tables.address_table import AddressTable
from autoscrape.tables.addresses import Start, address, addresses_in, without_login
from autoscrape.tables.reading import read_sheets
from autoscrape.tables.sheet import Cell, Row, Sheet
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

_LIST_FILE = re.compile(r"[^:]*\.(?:txt|csv|tsv|list|xlsx?)|[./~].*", re.I)
_NO_VALUE = terms("sheets", "no value")

Cells = dict[str, str | int | float]


class Entry(NamedTuple):
    """One address of a list, or a row that has none."""

    place: str
    text: str
    start: Start | None
    cells: Cells  # These are the row's other cells, by their heading.
    column: str = ""  # It has the heading of the address, where a sheet has several such.
    sheet: str = ""

    @property
    def site(self) -> Site:
        """It is empty where the row has no address."""
        return Site.of(self.start.url if self.start else "")


class ShopList(NamedTuple):
    starts: list[Start]
    problems: list[str]  # They name each bad line, and all that was left out.
    entries: list[Entry]


def read_shops(sources: Iterable[str], is_watch_list: bool = False) -> ShopList:
    """Each source is a URL, a file, or several of them with commas between."""
    found = ShopList([], [], [])
    for source in _separate(sources):
        if _is_file(source):
            _read_file(Path(source).expanduser(), is_watch_list, found)
        else:
            _add(found, Entry("argument", source, address(source), {}))
    starts: dict[str, Start] = {}
    for start in (entry.start for entry in found.entries if entry.start):
        starts.setdefault(PageKey.of(start.url), start)
    return found._replace(starts=[*starts.values()])


def _add(found: ShopList, entry: Entry) -> None:
    text = without_login(entry.text)
    found.entries.append(entry._replace(text=text))
    if not entry.start:
        found.problems.append(f"{entry.place}: {text[:80]!r} is not an http or https address")
    elif text != entry.text:
        advice = "to log in, give the site an Authorization header in sites.toml"
        found.problems.append(f"{entry.place}: the name and password are not used; {advice}")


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


def _read_file(path: Path, is_watch_list: bool, found: ShopList) -> None:
    sheets = read_sheets(path, "the list", lambda row: any(map(addresses_in, row.values())))
    tables = [(sheet, AddressTable(sheet, is_watch_list)) for sheet in sheets if sheet.rows]
    used = [table for sheet, table in tables if table.columns and not sheet.is_hidden]
    for sheet, table in tables:
        if table in used or len(tables) == 1:
            found.problems.extend(_omissions(sheet, table))
            for entry in _entries(sheet, table):
                _add(found, entry._replace(sheet=sheet.name if len(used) > 1 else ""))
        else:
            reason = "is hidden" if sheet.is_hidden else "holds no address"
            found.problems.append(f"{sheet.source} {reason}, and was left out")


def _omissions(sheet: Sheet, table: AddressTable) -> Iterator[str]:
    """A title and a plain comment go without saying."""
    for line, row in table.titles.items():
        if len(row) > 1:
            yield f"{sheet.place(line)} stands above the header, and was left out"
    for line, row in table.comments.items():
        if any(addresses_in(cell) for column, cell in row.items() if column):
            yield f"{sheet.place(line)} was taken for a comment"
    for column in table.passed_over:
        name = table.headings.get(column, column + 1)
        yield f"{sheet.source}: the addresses in column {name!r} are not requested"


def _entries(sheet: Sheet, table: AddressTable) -> Iterator[Entry]:
    names = _names(table)
    for line, row in table.rows.items():
        found, place = table.found[line], sheet.place(line)
        columns = table.columns
        if not table.headings and found.keys().isdisjoint(columns):
            columns = [*found] or columns
        cells = _other_cells(row, names, columns)
        count = 0
        for column in filter(row.__contains__, columns):
            heading = names.get(column, "") if len(columns) > 1 else ""
            starts: dict[str, Start | None] = dict(found.get(column, {}))
            if not starts and row[column].text.lower() not in _NO_VALUE:
                starts = {row[column].text: None}
            for text, start in starts.items():
                count += 1
                yield Entry(place, text, start, cells, heading)
        if not count:
            yield Entry(place, "" if cells and columns else _line(row), None, cells)


def _names(table: AddressTable) -> dict[int, str]:
    """Of the columns that share a heading, the first gets it."""
    first = {heading: column for column, heading in reversed(table.headings.items())}
    return {column: heading for heading, column in first.items() if heading}


def _other_cells(row: Row, names: dict[int, str], address_columns: list[int]) -> Cells:
    cells: Cells = {}
    for column in sorted((row.keys() | names.keys()).difference(address_columns)):
        value = row.get(column, Cell("")).value
        name = names.get(column, f"column_{column + 1}")
        cells[name] = without_login(value) if isinstance(value, str) else value
    return cells


def _line(row: Row) -> str:
    return ", ".join(cell.text for cell in row.values())
