"""Finding a sheet's header, and the columns that hold its addresses."""

from __future__ import annotations

import re
from collections import defaultdict

from autoscrape.extraction.text import urls
from autoscrape.extraction.text.domains import is_public_name
from autoscrape.extraction.text.normalising import tidy
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.tables.addresses import Start, address, addresses_in, is_local
from autoscrape.tables.reading import is_comment
from autoscrape.tables.sheet import Row, Sheet
from autoscrape.urls.site import Site

_URL_HEADING = re.compile(rf"\b{any_of('sheets', 'address headings')}\b", re.I)
_OTHER_HEADING = re.compile(rf"{any_of('sheets', 'other headings')}s?(?:[ _]\w+)?", re.I)
_NUMBER = re.compile(r"[\W\d]*\d[\W\d]*")
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|pdf)/?(?:\?|$)", re.I)
_RESERVED = (".example", ".test", ".localhost", ".local", ".internal")


class AddressTable:
    def __init__(self, sheet: Sheet, takes_all: bool) -> None:
        """Without `takes_all`, columns that are named as addresses are the only ones."""
        self.comments = {line: row for line, row in sheet.rows.items() if _is_comment(row)}
        rows = {line: row for line, row in sheet.rows.items() if line not in self.comments}
        self.found = {line: _addresses_by_column(row) for line, row in rows.items()}
        line = self._header_line(rows)
        header = rows.get(line, {})
        self.headings = {column: tidy(cell.text) for column, cell in header.items()}
        self.titles = {n: row for n, row in rows.items() if n < line}
        self.rows = {n: row for n, row in rows.items() if n > line and row != header}
        self._starts: dict[int, list[Start]] = defaultdict(list)
        for number in self.rows:
            for column, found in self.found[number].items():
                self._starts[column] += found.values()
        self.columns = self._address_columns(takes_all)
        self.passed_over = [c for c in self._starts if c not in self.columns and self._is_plain(c)]

    def _header_line(self, rows: dict[int, Row]) -> int:
        """Return 0 where there is none."""
        first, *later = [line for line, found in self.found.items() if found] or [0]
        if later and self._names_shops(first, later):
            return first
        columns = {column for found in self.found.values() for column in found}
        above = {line: row for line, row in rows.items() if line < first}
        ranks = {line: _rank_as_header(row, columns, rows[first]) for line, row in above.items()}
        return max(
            (line for line in ranks if any(ranks[line][:2])), key=ranks.__getitem__, default=0
        )

    def _names_shops(self, first: int, later: list[int]) -> bool:
        """A competitor's column may be headed by its bare domain."""
        for column, found in self.found[first].items():
            named = next(iter(found.values()))
            below = [s for line in later for s in self.found[line].get(column, {}).values()]
            is_bare = named.guessed_scheme and not _is_deep(named)
            if not (
                is_bare and all(_is_deep(s) and Site.of(named.url).holds(s.url) for s in below)
            ):
                return False
        return any(self.found[line].keys() & self.found[first].keys() for line in later) and (
            len(self.found[first]) > 1 or 0 not in self.found[first]
        )

    def _address_columns(self, takes_all: bool) -> list[int]:
        columns = sorted(self._starts)
        if not self.headings:
            return [*filter(self._is_plain, columns)] or columns
        tests = [self._is_plain_or_named, self._holds_pages, self._is_explicit]
        for is_better in tests if takes_all else [*tests, self._is_named]:
            columns = [*filter(is_better, columns)] or columns
        return [column for column in columns if not self._names_the_shop(column, columns)]

    def _is_plain_or_named(self, column: int) -> bool:
        return self._is_named(column) or self._is_plain(column)

    def _names_the_shop(self, column: int, columns: list[int]) -> bool:
        """Tell whether the column only gives the home pages for another's product pages."""
        if any(map(_is_deep, self._starts[column])):
            return False
        are_same = []
        for found in (self.found[line] for line in self.rows if column in self.found[line]):
            home = Site.of(next(iter(found[column].values())).url)
            pages = [s for c in columns for s in found.get(c, {}).values() if _is_deep(s)]
            are_same += [home.holds(page.url) for page in pages[:1]]
        return 2 * sum(are_same) > len(are_same) >= len(self._starts[column]) / 4

    def _is_named(self, column: int) -> bool:
        return _names_addresses(self.headings.get(column, ""))

    def _is_plain(self, column: int) -> bool:
        """Tell whether the column plainly holds addresses, unlike codes such as `AB.CD`."""
        starts = self._starts[column]
        filled = sum(column in row for row in self.rows.values())
        is_mostly_hosts = 2 * sum(map(_has_real_host, starts)) > filled
        return is_mostly_hosts or any(not start.guessed_scheme for start in starts)

    def _holds_pages(self, column: int) -> bool:
        return not all(_PICTURE.search(start.url) for start in self._starts[column])

    def _is_explicit(self, column: int) -> bool:
        """A column of shops' names may hold bare domains."""
        starts = self._starts[column]
        return self._is_named(column) or any(_is_deep(s) or not s.guessed_scheme for s in starts)


def _addresses_by_column(row: Row) -> dict[int, dict[str, Start]]:
    return {column: found for column, cell in row.items() if (found := addresses_in(cell))}


def _is_comment(row: Row) -> bool:
    first = row[0].text if 0 in row else ""
    return is_comment(row) or (first.startswith("#") and address(first.lstrip("# ")) is not None)


def _rank_as_header(row: Row, columns: set[int], data: Row) -> tuple[bool, bool, int]:
    """A header names the columns of addresses. A title is narrow, and a row of data has numbers."""
    over = [row[column].text for column in columns if column in row]
    is_wide = len(row) > 1
    is_named = any(_names_addresses(text) or _OTHER_HEADING.fullmatch(text) for text in over)
    pairs = ((cell, data[column]) for column, cell in row.items() if column in data)
    has_numbers = any(all(_NUMBER.fullmatch(cell.text) for cell in pair) for pair in pairs)
    is_unnamed = is_wide and bool(over) and not has_numbers
    is_named = is_named or (is_wide and any(_names_addresses(c.text) for c in row.values()))
    return (
        is_named and (is_wide or len(data) == 1) and not has_numbers,
        is_named or is_unnamed,
        len(row),
    )


def _names_addresses(heading: str) -> bool:
    return bool(_URL_HEADING.search(heading.replace("_", " ")))


def _is_deep(start: Start) -> bool:
    parts = urls.split(start.url)
    return bool(parts.path.strip("/") or parts.query or parts.fragment)


def _has_real_host(start: Start) -> bool:
    host = urls.split(start.url).hostname or ""
    return is_public_name(host) or is_local(host) or host.endswith(_RESERVED)
