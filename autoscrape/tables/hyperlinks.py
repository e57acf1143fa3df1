"""Where a `HYPERLINK()` formula leads."""

from __future__ import annotations

import re
from collections.abc import Callable

_CALL = re.compile(r"\bHYPERLINK\(", re.I)
_PART = re.compile(r'\s*(?:"((?:[^"]|"")*)"|\$?([A-Z]{1,3})\$?(\d{1,7}))\s*([&,;)])')
_LONGEST = 8192  # Excel allows no longer formula.


def link_in_formula(formula: str, text_at: Callable[[str, int], str] | None = None) -> str:
    """Join texts and cells, as in `"https://shop.example/p/"&A2`. Anything else gives no link.

    `text_at` gives a cell's text by its column's letters and its line.
    """
    call = formula.startswith("=") and len(formula) <= _LONGEST and _CALL.search(formula)
    link, at = "", call.end() if call else len(formula)
    while (part := _PART.match(formula, at)) and len(link) <= _LONGEST:
        literal, letters, line, mark = part.groups()
        if literal is not None:
            link += literal.replace('""', '"')
        elif text_at:
            link += text_at(letters, int(line))
        else:
            break
        if mark != "&":
            return link
        at = part.end()
    return ""
