"""What class names and ids tell about a node."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from ahocorasick_rs import AhoCorasick, Implementation

from autoscrape.extraction.text.vocabulary import terms_by_name

_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_MAX_LENGTH = 200
_FOR_SOME_STATE = re.compile(r"(?<!\S)(?!(?:sm|md|lg|xl):[^\s:]*(?!\S))[^\s:]*:\S*")


def active(classes: str) -> str:
    """Drop classes such as `hover:line-through`: only a sheet knows whether they apply."""
    return _FOR_SOME_STATE.sub("", classes) if ":" in classes else classes


class Hints:
    """Finds ideas, such as `price` or `related`, under their many spellings."""

    def __init__(self, spellings: Mapping[str, Sequence[str]]) -> None:
        self._meanings = [hint for hint in spellings for _ in spellings[hint]]
        patterns = [spelling for hint in spellings for spelling in spellings[hint]]
        self._automaton = AhoCorasick(patterns, implementation=Implementation.DFA)

    def read(self, names: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The hints in a class attribute; and those hints with its words, a dot before each."""
        words = "_".join(_WORD.findall(names, 0, _MAX_LENGTH)).lower()
        if not words:
            return (), ()
        dotted = tuple(dict.fromkeys(("." + words.replace("_", " .")).split()))
        if matches := self._automaton.find_matches_as_indexes(f"_{words}_", overlapping=True):
            hints = tuple({self._meanings[match[0]]: None for match in matches})
            return hints, hints + dotted
        return (), dotted


read_names = lru_cache(maxsize=8192)(Hints(terms_by_name("class hints")).read)
