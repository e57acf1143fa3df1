"""The word lists of all languages, matched by one automaton."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from ahocorasick_rs import AhoCorasick, Implementation

from autoscrape.errors import AutoscrapeError

_SHIPPED = Path(__file__).with_name("words")
# From Hebrew on, scripts attach particles to words or use no spaces at all.
_FIRST_UNSPACED = "\u0590"

# Their words are common and mean little alone, so they are sought only beside other words.
_QUALIFIERS = frozenset("negation soon role command choose is_new is_used is_refurbished".split())

Hit = tuple[int, int, tuple[str, ...]]  # start, stop, concepts


class Lexicon:
    qualifiers: Lexicon

    def __init__(self, concepts_by_phrase: dict[str, set[str]]) -> None:
        phrases = [phrase.rstrip("*") for phrase in concepts_by_phrase]
        self._automaton = AhoCorasick(
            phrases,
            store_patterns=False,
            implementation=Implementation.ContiguousNFA,  # small enough for the processor's cache
        )
        self._concepts_by_phrase = concepts_by_phrase
        self._entries = [
            (_is_spaced(phrase[0]), _is_spaced(phrase[-1]), tuple(sorted(concepts)))
            for phrase, concepts in concepts_by_phrase.items()
        ]

    def find(self, text: str) -> Iterator[Hit]:
        """Of the phrases that stand as whole words, yield the leftmost and longest ones."""
        # The dotted capital I is the one letter whose lower case is longer.
        text = text.replace("İ", "i").replace("’", "'").lower() + " "
        entries, whole = self._entries, dict[int, Hit]()
        # Matches come in the order of their ends, so the longest at each start comes last.
        for index, start, stop in self._automaton.find_matches_as_indexes(text, overlapping=True):
            starts_word, ends_word, concepts = entries[index]
            if starts_word and (before := text[start - 1]).isalpha() and before < _FIRST_UNSPACED:
                continue
            if not (ends_word and (after := text[stop]).isalpha() and after < _FIRST_UNSPACED):
                whole[start] = start, stop, concepts
        covered = 0
        for start in sorted(whole):
            if start >= covered:
                covered = whole[start][1]
                yield whole[start]

    def phrases(self, concept: str) -> list[str]:
        return [p.rstrip("*") for p, meant in self._concepts_by_phrase.items() if concept in meant]

    def concepts(self, text: str) -> list[str]:
        return [concept for *_, concepts in self.find(text) for concept in concepts]


def _is_spaced(character: str) -> bool:
    return character.isalpha() and character < _FIRST_UNSPACED


@lru_cache(maxsize=8)
def load_lexicon(extra: str | None = None) -> Lexicon:
    """The shipped lists, with a user's file of further words."""
    phrases: dict[str, set[str]] = defaultdict(set)
    for path in sorted(_SHIPPED.glob("*.txt")):
        for _, concept, phrase in _read(path):
            phrases[phrase].add(concept)
    known = set().union(*phrases.values())
    for number, concept, phrase in _read(Path(extra)) if extra else ():
        if concept not in known:
            raise AutoscrapeError(
                f"{extra}, line {number}: {concept!r} is not one of {', '.join(sorted(known))}"
            )
        phrases[phrase].add(concept)
    lexicon = Lexicon({p: c - _QUALIFIERS for p, c in phrases.items() if c - _QUALIFIERS})
    lexicon.qualifiers = Lexicon(
        {p: c & _QUALIFIERS for p, c in phrases.items() if c & _QUALIFIERS}
    )
    return lexicon


@lru_cache(maxsize=64)
def phrases_of(language: str) -> dict[str, list[str]]:
    """Return one shipped list by concept. It is empty for a language that has none."""
    phrases = defaultdict(list)
    for path in (path for path in _SHIPPED.glob("*.txt") if path.stem == language):
        for _, concept, phrase in _read(path):
            phrases[concept].append(phrase.rstrip("*"))
    return phrases


def _read(path: Path) -> Iterator[tuple[int, str, str]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").lower().splitlines()
    except (OSError, UnicodeError) as error:
        raise AutoscrapeError(f"cannot read the word list {path} as UTF-8: {error}") from error
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        concept, equals, phrases = line.partition("=")
        if not equals:
            raise AutoscrapeError(f"{path}, line {number}: expected 'concept = phrase, phrase'")
        for phrase in phrases.replace(";", ",").replace("、", ",").split(","):
            if phrase.strip().strip("*"):
                yield number, concept.strip(), " ".join(phrase.split())
