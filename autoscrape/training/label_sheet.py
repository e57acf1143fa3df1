"""The rows of a spreadsheet of labels, as people save it."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.text.vocabulary import terms
from autoscrape.tables.reading import is_comment, read_sheets
from autoscrape.tables.sheet import Row, Sheet

logger = logging.getLogger("autoscrape")

_ALIASES = {alias: column for column in ("file", "url") for alias in terms("sheets", column)}

Labels = tuple[str, dict[str, str]]  # These are a row's place, and its cells by column.


def column_name(heading: str) -> str:
    return re.sub(r"\W+", "_", heading.strip().lower()).strip("_")


def sheet_rows(path: Path) -> Iterator[Labels]:
    """Rows above the header are titles."""
    sheets = [sheet for sheet in read_sheets(path, "the label file", _is_header) if sheet.rows]
    used = [s for s in sheets if any(map(_is_header, s.rows.values())) and not s.is_hidden]
    if not used:
        raise AutoscrapeError(
            f"{path} needs a header with a 'file' or 'url' column and one column a field"
        )
    for sheet in sheets:
        if sheet in used:
            yield from _labels(sheet)
        else:
            logger.warning("%s is hidden or has no such header, and was left out", sheet.source)


def _labels(sheet: Sheet) -> Iterator[Labels]:
    rows = dropwhile(lambda numbered: not _is_header(numbered[1]), sheet.rows.items())
    header = _as_header(next(rows)[1])
    if repeated := [name for name, count in Counter(header.values()).items() if count > 1]:
        raise AutoscrapeError(f"{sheet.source}: more than one column means {', '.join(repeated)}")
    for line, row in rows:
        is_struck = header.get(0) in _ALIASES and 0 in row and row[0].text.startswith("#")
        if is_comment(row) or is_struck or _as_header(row) == header:
            continue
        if row.keys() - header.keys():
            raise AutoscrapeError(
                f"{sheet.place(line)}: a cell has no heading; quote values that hold the separator"
            )
        named = {header[column]: cell for column, cell in row.items()}
        texts = {n: (n == "url" and cell.link) or cell.text for n, cell in named.items()}
        yield sheet.place(line), texts


def _is_header(row: Row) -> bool:
    return len(row) > 1 and not {"file", "url"}.isdisjoint(_as_header(row).values())


def _as_header(row: Row) -> dict[int, str]:
    names = {column: column_name(cell.text) for column, cell in row.items()}
    return {column: _ALIASES.get(name, name) for column, name in names.items() if name}
