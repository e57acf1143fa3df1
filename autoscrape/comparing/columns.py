"""What a catalogue's columns hold, by their headings or else by their contents."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice

from stdnum import ean

from autoscrape.comparing.words import folded, listed, stands_in
from autoscrape.tables.sheet import Row, Sheet

_HEADINGS = listed("headings")
_ABOVE_THE_HEADER, _SAMPLE = 20, 200  # So many rows may stand there, and show a column's contents.
_LONGEST_HEADING = 40
_MOSTLY = 0.6
_AMOUNT = re.compile(r"\D{0,4}\d[\d\s.,'’]*\D{0,5}")
_LIKE_A_PRICE = re.compile(r"[.,]\d\d?(?!\d)|[$€£¥₩円원元]")


def header_line(sheet: Sheet) -> int:
    """Return 0 where the sheet has no header."""
    rows = dict(islice(sheet.rows.items(), _ABOVE_THE_HEADER))
    widest = Counter(map(len, islice(sheet.rows.values(), _SAMPLE))).most_common(1)[0][0]
    for line, row in rows.items():
        if any(map(_AMOUNT.fullmatch, _texts(row))) and len(row) >= widest:
            break
        named = sum(_role_of(text) is not None for text in _texts(row))
        below = [cells for other, cells in rows.items() if other > line]
        tops_numbers = len(row) >= widest > 1 and any(
            below and all(n in cells and _AMOUNT.fullmatch(cells[n].text) for cells in below)
            for n in row
        )
        is_title = len(row) == 1 and (widest > 1 or len(_texts(row)[0].split()) > 2)
        if (named and 3 * named >= min(len(row), 6) and not is_title) or tops_numbers:
            return line
    return 0


def roles_of(header: Row, rows: list[Row]) -> dict[str, int]:
    """Return the column of each role that the sheet has."""
    sample = rows[:_SAMPLE]
    columns = sorted({column for row in sample for column in row})
    values = {n: [row[n].text for row in sample if n in row] for n in columns}

    def mostly(column: int, test: Callable[[str], object]) -> bool:
        return sum(map(bool, map(test, values[column]))) >= _MOSTLY * len(values[column])

    named = {n: role for n in columns if n in header and (role := _role_of(header[n].text))}
    roles: dict[str, int] = {}
    for column in sorted(named, key=lambda n: named[n][1]):
        if named[column][0] != "price" or mostly(column, lambda text: re.search(r"\d", text)):
            roles.setdefault(named[column][0], column)
    free = [n for n in columns if n not in named]
    of_codes = [n for n in (*free, roles.get("id", -1)) if n in values and mostly(n, is_gtin)]
    amounts = [n for n in free if n not in of_codes and mostly(n, _AMOUNT.fullmatch)]
    prices = [n for n in amounts if any(map(_LIKE_A_PRICE.search, values[n]))]
    worded = [n for n in free if mostly(n, _is_wording)]
    worded.sort(key=lambda n: -sum(min(len(text), 60) for text in {*values[n]}))
    if "name" not in roles and "mpn" in roles and mostly(roles["mpn"], lambda text: " " in text):
        worded = worded or [roles.pop("mpn")]
    found = {"gtin": of_codes[:1], "price": prices if len(prices) == 1 else [], "name": worded[:1]}
    return {role: column for role, one in found.items() for column in one} | roles


def variant_columns(header: Row) -> list[int]:
    return [n for n, cell in header.items() if (_role_of(cell.text) or [""])[0] == "variant"]


def is_gtin(text: str) -> bool:
    """A spreadsheet drops the leading zeros of what it takes for a number."""
    return text.isdecimal() and 7 <= len(text) <= 14 and bool(ean.is_valid(text.zfill(14)))


def _is_wording(text: str) -> bool:
    return any(map(str.isalpha, text)) and not (_AMOUNT.fullmatch(text) or "://" in text)


def _texts(row: Row) -> list[str]:
    return [cell.text for cell in row.values()]


def _role_of(heading: str) -> tuple[str, tuple[bool, int]] | None:
    """Return its role and its rank in that. A whole heading beats a word of one."""
    text = " ".join(re.findall(r"[^\s_./:#()\[\]-]+", folded(heading)))
    if len(text) > _LONGEST_HEADING:
        return None
    for is_part in (False, True):
        for role, words in _HEADINGS.items():
            for rank, word in enumerate(words):
                if stands_in(word, text.rstrip("0123456789")) if is_part else word == text:
                    return role, (is_part and role != "price", rank)
    return None
