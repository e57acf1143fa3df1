"""What a product's name says: its words, its codes, and what tells it from its near kin."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from autoscrape.comparing.words import UNSPACED, any_word, folded, listed, meanings

_LONGEST = 300  # So many characters of a name are read.
_SHORTEST_CODE, _LONGEST_CODE, _MAX_JOINED = 4, 20, 4
_MARKS, _COLOURS, _UNITS = listed("marks"), meanings("colours"), meanings("units")
_PIECE = re.compile(rf"[{UNSPACED}]+|\d+[.,]\d{{1,2}}(?![\d.,])|[^\W_{UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_HAS_DIGIT = re.compile(r"\d").search
_WHOLE_CODE = re.compile(r"[a-z0-9]+(?:[-.][a-z0-9]+|/[a-z0-9]{1,4}\b)*")
_STEM = re.compile(r".*\d")
_UNIT = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_MEASURE = re.compile(rf"(?<![a-wyz\d.,/])(\d{{1,5}}(?:[.,]\d{{1,3}})?)[ -]?({_UNIT})(?![a-wyz\d])")
_IS_MEASURE = re.compile(rf"\d+(?:\.\d+)?(?:{_UNIT}|p|k|x|hz|v|mp|ghz|in|hr|cu)|\d+x\d+").fullmatch
_PACK = re.compile(
    rf"{any_word(_MARKS['packs'])} ?(\d{{1,3}})\b|(?:^|[(,] ?|- )(\d{{1,2}}) ?[x×](?= )"
    rf"|(?<![\d.,a-z])(\d{{1,2}}) ?[x×] ?\d+(?:[.,]\d+)? ?(?:ml|cl|l|g|kg|oz)\b"
    rf"|(?:[a-z)] x|×) ?(\d{{1,2}})\)?$|{any_word(_MARKS['pairs'])}"
)
_SIZE = re.compile(
    rf"{any_word(_MARKS['size labels'])}[ .:]*(\d+(?:[.,]5)?|[a-z]{{1,4}}\b)"
    rf"|(?<![\d'’./&-])(?<!\d ){any_word(_MARKS['sizes'])}(?![-/&.]| \d)"
)
_COLOUR, _FOR, _FOR_BEFORE, _WITH, _ACCESSORY, _EDITION, _WEARER, _USED = (
    re.compile(any_word(words))
    for words in (
        _COLOURS,
        *map(_MARKS.__getitem__, ("for", "for before", "with", "accessories", "editions")),
        *map(_MARKS.__getitem__, ("wearers", "used")),
    )
)


class Name:
    """Most names are only looked up, so all but their words and codes is read on demand."""

    def __init__(self, text: str) -> None:
        self.text = folded(text[:_LONGEST])
        self.pieces = [piece.replace(",", ".") for piece in _PIECE.findall(self.text)]
        self.words = {*self.pieces} if self.text.isascii() else _with_pairs(self.pieces)
        self.spellings = _spellings(self.pieces)

    @cached_property
    def squashed(self) -> str:
        return "".join(self.pieces).replace(".", "")

    @cached_property
    def trigrams(self) -> set[str]:
        return {self.squashed[n : n + 3] for n in range(len(self.squashed) - 2)}

    @cached_property
    def codes(self) -> list[str]:
        """Return what is written as one code, such as `wh1000xm5` for WH-1000XM5."""
        written = (re.sub(r"\W", "", code) for code in _WHOLE_CODE.findall(self._unmeasured))
        return [code for code in dict.fromkeys(written) if _is_code(code) and not _is_year(code)]

    @cached_property
    def numbers(self) -> set[str]:
        """Return those that are no measure, also where they stand in a short word such as S23."""
        pieces = _PIECE.findall(self._unmeasured)
        return {piece.replace(",", ".") for piece in pieces if _HAS_DIGIT(piece)}

    @cached_property
    def measure_words(self) -> set[str]:
        return {
            piece.replace(",", ".")
            for m in _MEASURE.finditer(self.text)
            for piece in _PIECE.findall(m[0])
        }

    @cached_property
    def _unmeasured(self) -> str:
        return _MEASURE.sub(lambda m: m[0] if _may_be_code(m) else " ", _PACK.sub(" ", self.text))

    @cached_property
    def measures(self) -> dict[str, set[float]]:
        found = defaultdict(set)
        for match in _MEASURE.finditer(self.text):
            kind, size = _UNITS[match[2]].split()
            if not _may_be_code(match):
                digits = re.sub(r",(?=\d{3}$)", "", match[1]).replace(",", ".")
                found[kind].add(float(digits) * float(size))
        for match in _PACK.finditer(self.text):
            found["pack"].add(float(next(filter(None, match.groups()), 2)))
        return dict(found)

    @cached_property
    def kinds(self) -> dict[str, set[str]]:
        """Return its colours, sizes and wearers."""
        return {
            "colour": {_COLOURS[word] for word in _COLOUR.findall(self.text)},
            "size": {m[1] or _short_size(m[0]) for m in _SIZE.finditer(self.text)},
            "wearer": {word.removesuffix("s") for word in _WEARER.findall(self.text)},
        }

    @cached_property
    def editions(self) -> set[str]:
        return {
            *_EDITION.findall(
                re.sub(r"(?<=[a-z\d])\+(?!\w)", " plus", self.text.replace("ultra hd", ""))
            )
        }

    @cached_property
    def accessories(self) -> set[str]:
        """Return the accessories that it is, and not those that it comes with."""
        return {*_ACCESSORY.findall(_WITH.split(self.text)[0])}

    @cached_property
    def purpose(self) -> str:
        """Return the part that says what it is for, without spaces."""
        parts = _FOR.split(self.text, 1)[1:] or _FOR_BEFORE.split(self.text, 1)[:-1]
        return "".join(_PIECE.findall("".join(parts).partition(" - ")[0]))

    @property
    def says_used(self) -> bool:
        return bool(_USED.search(self.text))

    def shows(self, word: str) -> bool:
        return word in self.words or (len(word) > 3 and word.removesuffix("s") in self.squashed)


def stem_of(code: str) -> str:
    """Drop the letters at its end, which often name a colour or a market."""
    stem = _STEM.match(code)
    return stem[0] if stem else code


def _with_pairs(pieces: list[str]) -> set[str]:
    """Where words run together, each pair of characters stands for one."""
    words = set[str]()
    for piece in pieces:
        pairs = (piece[n : n + 2] for n in range(max(len(piece) - 1, 1)))
        words.update(pairs if _IS_UNSPACED(piece) else [piece])
    return words


def _spellings(pieces: list[str]) -> set[str]:
    """Shops put spaces and hyphens anywhere in a code, so neighbours of a number are joined."""
    found = set()
    for index in (n for n, piece in enumerate(pieces) if not piece.isalpha()):
        for start in range(max(index - 2, 0), index + 1):
            if start < index and len(pieces[start]) > 4 and pieces[start].isalpha():
                continue
            code = "".join(pieces[start:index])
            for piece in pieces[index : start + _MAX_JOINED]:
                if len(piece) > 4 and piece.isalpha():
                    break
                code += piece.replace(".", "")
                if _is_code(code):
                    found.add(code)
    return found


def _is_code(text: str) -> bool:
    has_its_length = _SHORTEST_CODE <= len(text) <= _LONGEST_CODE and text.isascii()
    return has_its_length and not text.isalpha() and not _IS_MEASURE(text)


def _is_year(code: str) -> bool:
    return len(code) == 4 and "1990" < code < "2040" and code.isdecimal()


def _may_be_code(measure: re.Match[str]) -> bool:
    """`GT 15790 W` has no watts, and `KX-200M` no metres."""
    is_hyphenated = measure.string[max(measure.start() - 2, 0) : measure.start()].endswith("-")
    is_glued = is_hyphenated and measure.string[measure.start() - 2 : measure.start() - 1].isalpha()
    return measure[2] in "lgmw" and (is_glued or len(measure[1]) > 4)


def _short_size(word: str) -> str:
    return word[0] if word in ("small", "medium", "large") else word
