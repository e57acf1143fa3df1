"""What a feed's file already holds, when it is appended to."""

from __future__ import annotations

import bz2
import gzip
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

_OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}
_PIECE = 1 << 20  # characters


class EarlierText(NamedTuple):
    first_line: str
    is_cut: bool  # Its last line has no end.
    has_open_quote: bool  # This matters only in CSV.


def earlier_text(file: Any, encoding: str) -> EarlierText | None:
    is_packed = hasattr(file, "plugins")  # Scrapy's post-processing stands before the file
    stored = file.file if is_packed else file
    if getattr(stored, "mode", "") != "ab" or not (path := Path(stored.name)).is_file():
        return None
    with path.open("rb") as start:
        opener = _OPENERS.get(start.read(2), open) if is_packed else open
    with opener(path, "rt", encoding=encoding, errors="replace", newline="") as text:
        first = last = text.readline(_PIECE)
        quotes = first.count('"')
        while piece := text.read(_PIECE):
            quotes, last = quotes + piece.count('"'), piece
    if not first.strip("\ufeff\r\n"):
        return None
    return EarlierText(first.strip("\ufeff\r\n"), last[-1] != "\n", bool(quotes % 2))
