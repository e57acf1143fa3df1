"""The named signals that tell whether two names are of one product, and what speaks against it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import repeat

from autoscrape.comparing.codes import Codes
from autoscrape.comparing.names import Name

_UNSEEN = 50  # Words are weighed as if there were so many more names, lest a few decide.
_TOLERANCE = 0.04  # Two measures that differ by this share are one, rounded or converted.
_TELLING = 0.25  # Words of less weight in all are only filling.
_MUCH = 1.5


class Rarity:
    """How telling each word is, from 0 to 1."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._counts, self._total = Counter[str](), _UNSEEN
        for name in names:
            self._counts.update(name.words | name.spellings)
            self._total += 1
        scale = math.log(self._total)
        self._weights = {w: 1 - math.log(count) / scale for w, count in self._counts.items()}
        self._squares = {word: weight**2 for word, weight in self._weights.items()}

    def of(self, word: str) -> float:
        return self._weights.get(word, 1.0)

    def total(self, words: Iterable[str]) -> float:
        return sum(map(self._squares.get, words, repeat(1.0)))


class Pair:
    """A product's name beside an offer's."""

    def __init__(self, own: Name, offered: Name, rarity: Rarity) -> None:
        self._own, self._offered, self._rarity = own, offered, rarity
        self._lacked = {word for word in own.words if not offered.shows(word)}
        self._added = {word for word in offered.words if not own.shows(word)}
        if any(map(self._agrees, own.measures)):  # 0.75 l and 750 ml are no different words.
            self._lacked -= own.measure_words
            self._added -= offered.measure_words
        self._codes = Codes(own, offered)
        self.code = max(sorted(self._codes.shared), key=self._code_strength, default="")
        self._unshared, self._has_code = self._codes.unshared, bool(self.code)
        self.differences = [*self._differences()]

    def _code_strength(self, code: str) -> float:
        return min(len(code), 9) / 9 * self._rarity.of(code)

    def signals(self) -> dict[str, float]:
        own, offered, total = self._own, self._offered, self._rarity.total
        covered = 1 - total(self._lacked) / (total(own.words) or 1)
        covering = 1 - total(self._added) / (total(offered.words) or 1)
        alike = (
            2
            * len(own.trigrams & offered.trigrams)
            / (len(own.trigrams) + len(offered.trigrams) or 1)
        )
        rest = 0.3 if self._has_code else 1.0  # Beside a shared code, other words say little.
        signals = {
            "any": 1.0,
            "own words shown": covered,
            "offer's words shown": covering,
            "one name within the other": rest * max(covered, covering) ** 3,
            "letters alike": rest * alike,
            "words on both sides differ": rest * min(total(self._lacked), total(self._added), 2),
            "same name": not (self._lacked or self._added),
            "few words shared": not self._has_code and total(own.words - self._lacked) < 1,
            "first word shown": any(map(offered.shows, own.pieces[:1])),
            "offer's first word shown": any(map(own.shows, offered.pieces[:1])),
            "same code": self._has_code,
            "strength of the code": self._code_strength(self.code),
            "code of digits": self._has_code and self.code.isdecimal(),
            "own code lacking": bool(self._unshared[0]),
            "offer's code lacking": bool(self._unshared[1]),
            "both have other codes": all(self._unshared) and not self._has_code,
            "number lacking": any(number in self._lacked for number in own.numbers),
            "same measure": any(self._agrees(kind) for kind in own.measures),
            "same colour": bool(own.kinds["colour"] & offered.kinds["colour"]),
        }
        return signals | dict.fromkeys(self.differences, 1.0)

    def _differences(self) -> Iterator[str]:
        """Yield what makes it another product, however alike the rest is."""
        own, offered = self._own, self._offered
        yield from sorted(self._codes.differences)
        for kind, values in own.kinds.items():
            if (
                values
                and (theirs := offered.kinds[kind])
                and not (values <= theirs or theirs <= values)
            ):
                yield f"other {kind}"
        if any(self._agrees(kind) is False for kind in own.measures if kind != "pack"):
            yield "other measure"
        if has_other_pack(own, offered):
            yield "other pack"
        if self._is_accessory(offered, own) or self._is_accessory(own, offered):
            yield "accessory"
        if self._is_other_edition():
            yield "other edition"
        has_makers = all(name.pieces[0].isalpha() for name in (own, offered) if name.pieces)
        if (
            has_makers
            and {*own.pieces[:2]} <= self._lacked
            and {*offered.pieces[:2]} <= self._added
        ):
            yield "other brand"
        if not self._has_code:
            if own.numbers & self._lacked and offered.numbers & self._added:
                yield "other number"
            lacked, added = map(self._weight_of_words, (self._lacked, self._added))
            if min(lacked, added) > _TELLING:  # So it is with two flavours.
                yield "other word"
            elif added > _MUCH:
                yield "vague name"

    def _agrees(self, kind: str) -> bool | None:
        ours, theirs = self._own.measures[kind], self._offered.measures.get(kind)
        if not theirs:
            return None
        few, many = sorted((ours, theirs), key=len)
        return all(any(math.isclose(a, b, rel_tol=_TOLERANCE) for b in many) for a in few)

    def _is_accessory(self, name: Name, product: Name) -> bool:
        """Its name holds the product's, and says that it is for it or what part it is."""
        if product.purpose or product.accessories:
            return False
        head = name.squashed.replace(name.purpose, "")
        if name.purpose and not (self.code and self.code in head):
            words = (w for w in product.words if w in name.purpose and w not in head)
            return self._rarity.total(words) > self._rarity.total(product.words) / 3
        return any(not product.shows(word) for word in name.accessories)

    def _is_other_edition(self) -> bool:
        """Beside a shared code, it is one only where it follows that code."""
        for name, other in ((self._own, self._offered), (self._offered, self._own)):
            for word in name.editions - other.editions:
                if not self._has_code or self.code + word in name.squashed:
                    return True
        return False

    def _weight_of_words(self, words: set[str]) -> float:
        return self._rarity.total(w for w in words if w.isalpha() and len(w.encode()) > 2)


def has_other_pack(one: Name, other: Name) -> bool:
    """A name that gives no pack is of a single piece. One shop's pack is another's count."""
    for name, rest in ((one, other), (other, one)):
        stated = rest.measures.get("pack", {1.0}) | rest.measures.get("count", set())
        if name.measures.get("pack", set()) - stated - {1.0}:
            return True
    counts = one.measures.get("count"), other.measures.get("count")
    return bool(counts[0] and counts[1] and counts[0].isdisjoint(counts[1]))
