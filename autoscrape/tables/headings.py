"""The user's own columns, in a table that also has ours."""

from __future__ import annotations

from collections.abc import Container, Iterable

CLASH_PREFIX = "input_"


def names_beside(headings: Iterable[str], ours: Container[str]) -> dict[str, str]:
    """Return the output's name for each heading. One that is taken gets a prefix."""
    names: dict[str, str] = {}
    for heading in headings:
        name = heading
        while name in ours or name in names.values():
            name = CLASH_PREFIX + name
        names[heading] = name
    return names
