"""The words that programs and spreadsheets use, from `vocabulary.ini`."""

from __future__ import annotations

from configparser import ConfigParser
from pathlib import Path

_VOCABULARY = ConfigParser(delimiters=["="], interpolation=None)
_VOCABULARY.optionxform = str  # type: ignore[assignment,method-assign]
_VOCABULARY.read(Path(__file__).with_suffix(".ini"), encoding="utf-8")


def terms(section: str, name: str) -> tuple[str, ...]:
    return tuple(_VOCABULARY[section][name].split())


def terms_by_name(section: str) -> dict[str, tuple[str, ...]]:
    return {name: terms(section, name) for name in _VOCABULARY[section]}


def any_of(section: str, name: str) -> str:
    """A pattern that matches any of the entries."""
    return f"(?:{'|'.join(terms(section, name))})"
