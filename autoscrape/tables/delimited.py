"""A table in text, whatever separates its columns."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from autoscrape.errors import AutoscrapeError
from autoscrape.tables.hyperlinks import link_in_formula
from autoscrape.tables.sheet import Cell, Row, RowTest, Sheet

_DELIMITERS = "\t;,|"  # Of equally likely ones, the first is taken.
_DECLARATION = re.compile(r'"?sep=(.)"?\r?\n', re.I)  # Excel reads this first line.
_SAMPLE = 200  # So many lines show the delimiter.
_END = "\x1a"  # An open quote swallows this last line.
_REMARK = re.compile(r"(?:^|\s)#+\s.*|^//\s.*")
_HOST_END = re.compile(r"\S\.\w+(?::\d+)?/")
_MARK_IN_PATH = re.compile(r"[^/][,;|](?!http|www|\d+[.,]\d\d$)")
_MORE_PATH = re.compile(r"[\d./=]")


def delimited_sheet(text: str, path: Path, fits: RowTest) -> Sheet:
    declared = _DECLARATION.match(text)
    text = "\n" + text[declared.end() :] if declared else text
    try:
        rows = dict(_rows(f"{text}\n{_END}", declared[1] if declared else _delimiter(text, fits)))
    except csv.Error as error:
        raise AutoscrapeError(f"{path} cannot be read as a table: {error}") from error
    line, last = rows.popitem()
    if last != {0: Cell(_END)}:
        raise AutoscrapeError(f'{path}, line {line}: a quote (") is never closed')
    return Sheet(str(path), "", rows)


def without_remark(text: str) -> str:
    return _REMARK.sub("", text).strip()


def _delimiter(text: str, fits: RowTest) -> str:
    """Take the one that gives most usable rows, then most split rows, then the evenest."""
    lines = islice(filter(None, map(without_remark, text.splitlines())), _SAMPLE)
    sample = "\n".join(line for line in lines if not _is_one_address(line))

    def score(delimiter: str) -> tuple[int, int, int]:
        try:
            rows = [row for _, row in _rows(sample, delimiter)]
        except csv.Error:
            return 0, 0, 0
        widths = Counter(max(row) for row in rows if max(row))
        is_used = any(delimiter in line for line in sample.splitlines())
        return is_used and sum(map(fits, rows)), widths.total(), max(widths.values(), default=0)

    return max(_DELIMITERS, key=score)


def _is_one_address(line: str) -> bool:
    """Tell whether a separator stands in a path, as in `https://shop.example/p,12.html`."""
    host = _HOST_END.search(line)  # One pattern for it all would backtrack for minutes.
    mark = host and _MARK_IN_PATH.search(line, host.end())
    is_alone = host and not any(d in line[: host.start()] for d in _DELIMITERS)
    return (
        bool(is_alone and mark and _MORE_PATH.search(line, mark.end())) and len(line.split()) == 1
    )


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, Row]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        texts = enumerate(map(str.strip, cells))
        if row := {column: Cell(text, link_in_formula(text)) for column, text in texts if text}:
            yield line, row
        line = reader.line_num + 1
