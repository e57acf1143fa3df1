"""The rows of a spreadsheet of labels, as people save it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from autoscrape.errors import AutoscrapeError

_ALIASES = {
    **dict.fromkeys(("path", "page", "filename", "file_name", "html"), "file"),
    **dict.fromkeys(("link", "page_url"), "url"),
}

Row = tuple[str, dict[str, str]]  # its place, and its cells by column


def column_name(heading: str) -> str:
    return re.sub(r"\W+", "_", heading.strip().lower()).strip("_")


def sheet_rows(path: Path, text: str) -> Iterator[Row]:
    """The separator is the one that gives a header. Rows above the header are titles."""
    for delimiter in ",;\t|":
        rows = _numbered(path, text, delimiter)
        headers = (_as_header(cells) for _, cells in rows)
        if header := next((h for h in headers if len(h) > 1 and {"file", "url"} & set(h)), None):
            break
    else:
        raise AutoscrapeError(
            f"{path} needs a header with a 'file' or 'url' column and one column a field"
        )
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise AutoscrapeError(f"{path}: more than one column means {', '.join(sorted(repeated))}")
    for place, cells in rows:
        if any(cell for i, cell in enumerate(cells) if i >= len(header) or not header[i]):
            raise AutoscrapeError(
                f"{place}: a cell has no heading; quote values that hold {delimiter!r}"
            )
        if any(cells) and not cells[0].startswith("#") and _as_header(cells) != header:
            yield place, {name: cell for name, cell in zip(header, cells, strict=False) if name}


def _numbered(path: Path, text: str, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield f"{path}, line {reader.line_num}", [cell.strip() for cell in cells]
    except csv.Error as error:
        raise AutoscrapeError(f"{path}, line {reader.line_num}: {error}") from error


def _as_header(cells: list[str]) -> list[str]:
    return [_ALIASES.get(name, name) for name in map(column_name, cells)]
