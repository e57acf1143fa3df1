"""The words of catalogues and of products' names, from `words.ini`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from configparser import ConfigParser
from pathlib import Path

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Their words run together.
_ACCENT = re.compile("[\u0300-\u036f]")
_WORDS = ConfigParser(delimiters=["="], interpolation=None)
_WORDS.read(Path(__file__).with_suffix(".ini"), encoding="utf-8")


def folded(text: str) -> str:
    """Return the text without differences of letter case, width and accents."""
    if text.isascii():
        return text.lower()
    parted = unicodedata.normalize("NFKD", text.replace("™", " ").casefold())
    return unicodedata.normalize("NFC", _ACCENT.sub("", parted))


def listed(section: str) -> dict[str, list[str]]:
    entries = _WORDS[section].items()
    return {name: [folded(word.strip()) for word in text.split(",")] for name, text in entries}


def meanings(section: str) -> dict[str, str]:
    return {word: name for name, words in listed(section).items() for word in words}


def stands_in(word: str, text: str) -> bool:
    return word in text and bool(re.search(any_word([word]), text))


def any_word(words: Iterable[str]) -> str:
    """Return a pattern for these words, as whole ones where their script has spaces."""
    ordered = sorted(words, key=len, reverse=True)
    unspaced = [word for word in ordered if re.match(f"[{UNSPACED}]", word)]
    spaced = "|".join(re.escape(word) for word in ordered if word not in unspaced)
    letter = rf"[^\W_{UNSPACED}]"
    whole = [rf"(?<!{letter})(?:{spaced})(?!{letter})"] if spaced else []
    return f"(?:{'|'.join([*whole, *unspaced])})"
