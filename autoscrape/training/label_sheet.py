"""The rows of a spreadsheet of labels, as people save it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.text.vocabulary import terms
from autoscrape.tables.reading import split_rows

_ALIASES = {alias: column for column in ("file", "url") for alias in terms("sheets", column)}

Row = tuple[str, dict[str, str]]  # its place, and its cells by column


def column_name(heading: str) -> str:
    return re.sub(r"\W+", "_", heading.strip().lower()).strip("_")


def sheet_rows(path: Path, text: str) -> Iterator[Row]:
    """Rows above the header are titles."""
    rows = dropwhile(lambda row: not _is_header(row[1]), split_rows(path, text, _is_header).items())
    if not (header := next((_as_header(cells) for _, cells in rows), None)):
        raise AutoscrapeError(
            f"{path} needs a header with a 'file' or 'url' column and one column a field"
        )
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise AutoscrapeError(f"{path}: more than one column means {', '.join(sorted(repeated))}")
    for number, cells in rows:
        place = f"{path}, line {number}"
        if any(cell for i, cell in enumerate(cells) if i >= len(header) or not header[i]):
            raise AutoscrapeError(
                f"{place}: a cell has no heading; quote values that hold the separator"
            )
        if not cells[0].startswith("#") and _as_header(cells) != header:
            yield place, {name: cell for name, cell in zip(header, cells, strict=False) if name}


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and not {"file", "url"}.isdisjoint(_as_header(cells))


def _as_header(cells: list[str]) -> list[str]:
    return [_ALIASES.get(name, name) for name in map(column_name, cells)]
