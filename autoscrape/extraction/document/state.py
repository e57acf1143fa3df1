"""Values in the page's scripts: JSON state, escaped JSON and object literals alike."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, repeat
from typing import Any

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from autoscrape.extraction.document.loose_json import DECODER, read_json
from autoscrape.extraction.document.markup import Claim, Entity
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.text.normalising import plain
from autoscrape.extraction.text.vocabulary import any_of, terms_by_name

_SHOP_STEMS = terms_by_name("shop scripts")
_NEWS_STEMS = terms_by_name("news scripts")
_VALUE = (
    rb"""(?:\\?"((?:[^"\\]|\\[^"]){1,250})\\?"|'([^'\n]{1,250})'|"""
    rb"(\d{1,15}(?:\.\d{1,6})?(?![\deE])|true|false))"
)
_PAIR = re.compile(
    rb"""(\w{1,40})\\?["']?\s?[:=]\s{0,2}\[?"""
    rb"""(?:\{[^{}]{0,120}?(?:name|value|amount|current|raw|code)\\?["']?\s?:\s?)?""" + _VALUE
)
_PRODUCT_NAME = re.compile(
    rb"""(product)\\?":\s?\{[^{}]{0,300}?"(?:name|title)\\?":\s?""" + _VALUE, re.I
)
_WORD_END = re.compile(rb"\w{0,30}")
_LIST_OPENING = re.compile(rb"""\w+"?\s?[:=]\s{0,2}\[(?=\s*\{)""")
_RECORDS = re.compile(r"\[\s*\{\s*(\\)?")
_MAPPING_OF_MAPPINGS = re.compile(r'=\s*(\{)"[^"]{1,40}":\s*\{"[^"]{0,40}":\s*\{')
_MAX_OPTIONS_SCRIPT = 100_000
_KEY_BEFORE = re.compile(r"""(\w+)\\?["']?\s?[:=]\s*(?:JSON\.parse\(.)?$""")
_PROMISING = re.compile(any_of("variant keys", "lists"), re.I)
_MAX_PRICED_LISTS = 20
_MAX_VARIANT_SCRIPT, _MAX_LITERAL, _FIRST_RECORD = 3_000_000, 10_000, 1500  # characters
_MAX_NESTING, _MAX_PARTS = 6, 60
_NEAR_HEADING = 60  # nodes
_MAX_LISTS = 12
_MAX_MENTIONS = 80
_MAX_SCRIPT = 200_000  # characters; a product comes early in its state
_MAX_CLAIMS = 20


class _Scanner:
    """Finds the stems of some topics. Few stems are found much faster than many."""

    def __init__(self, stems: dict[str, tuple[str, ...]]) -> None:
        self._topics = [topic for topic in stems for _ in stems[topic]]
        patterns = [stem.encode() for topic in stems for stem in stems[topic]]
        self._automaton = BytesAhoCorasick(patterns, matchkind=MatchKind.LeftmostLongest)

    def scan(self, source: bytes) -> dict[str, list[int]]:
        mentions: dict[str, list[int]] = {topic: [] for topic in self._topics}
        for stem, start, _ in self._automaton.find_matches_as_indexes(source):
            mentions[self._topics[stem]].append(start)
        return mentions


_SHOP, _NEWS = _Scanner(_SHOP_STEMS), _Scanner(_NEWS_STEMS)


class ScriptState:
    def __init__(self, tree: Tree | None) -> None:
        self._tree = tree
        self._mentions: dict[str, list[int]] = {}
        self._claims: dict[str, list[Claim]] = {}

    @cached_property
    def _source(self) -> bytes:
        if (tree := self._tree) is None:
            return b""
        texts = []
        for node in tree.by_tag["script"]:
            script = tree.elements[node]
            if (text := script.text) and "ld+json" not in script.get("type", "").lower():
                texts.append(text[:_MAX_SCRIPT].encode())
        return b"\n".join(texts)

    @cached_property
    def variants(self) -> list[Entity]:
        """The first list of priced records, in a script or in a form's attribute."""
        if (tree := self._tree) is None:
            return []
        source, forms = self._source, tree.by_tag["form"][:_MAX_LISTS]
        texts = [value for n in forms for value in tree.elements[n].values() if value[:2] == "[{"]
        texts += (
            source[opening.end() - 1 : start + _MAX_SCRIPT].decode(errors="replace")
            for start in self._mentioned("variants")[:_MAX_LISTS]
            if (opening := _LIST_OPENING.match(source, start))
        )
        for text in texts:
            with suppress(ValueError, RecursionError):
                records = [r for r in DECODER.raw_decode(text)[0] if isinstance(r, dict)]
                if records and any("price" in key.lower() for key in records[0]):
                    return records
        return []

    @cached_property
    def priced_lists(self) -> list[tuple[str, list[Entity]]]:
        """Each list of several records with prices, with its key; from scripts and attributes."""
        if (tree := self._tree) is None:
            return []
        lists = [
            (name, records)
            for node in tree.by_tag["form"][:_MAX_LISTS] + self._holders_of_json(tree)
            for name, value in tree.elements[node].items()
            if value[:2] in ("[{", '{"') and "rice" in value
            for _, records in _lists_in(read_json(value), name, _MAX_NESTING)
        ]
        scripts = (tree.elements[node] for node in tree.by_tag["script"])
        for text in (s.text for s in scripts if s.text and "ld+json" not in s.get("type", "")):
            lists += _lists_in_script(text[:_MAX_VARIANT_SCRIPT])
            if tree.by_tag["select"] and len(text) < _MAX_OPTIONS_SCRIPT:
                lists += _options_in_script(text)
        return lists[:_MAX_PRICED_LISTS]

    def _holders_of_json(self, tree: Tree) -> list[int]:
        """Such state lies around the heading."""
        return [
            node
            for h1 in tree.by_tag["h1"][:1]
            for node in (*tree.lineage(h1), *range(h1, min(h1 + _NEAR_HEADING, len(tree.tags))))
            if tree.tags[node] != "form"
        ]

    def _mentioned(self, topic: str) -> list[int]:
        if topic not in self._mentions:
            self._mentions |= (_SHOP if topic in _SHOP_STEMS else _NEWS).scan(self._source)
        return self._mentions[topic]

    def find(self, topic: str) -> list[Claim]:
        """The first values whose keys mention the topic, in order."""
        if topic not in self._claims:
            self._claims[topic] = self._read(topic)
        return self._claims[topic]

    def _read(self, topic: str) -> list[Claim]:
        source, claims = self._source, []
        pattern = _PRODUCT_NAME if topic == "product" else _PAIR
        for start in self._mentioned(topic)[:_MAX_MENTIONS]:
            if match := pattern.match(source, start):
                prefix = _WORD_END.match(source[max(start - 30, 0) : start][::-1])
                key = (prefix[0][::-1] if prefix else b"") + match[1]
                value = (match[2] or match[3] or match[4]).decode(errors="replace")
                claims.append(Claim(key.decode(), _unescaped(value), "state"))
                if len(claims) == _MAX_CLAIMS:
                    break
        return claims


def _is_priced(text: str) -> bool:
    return "price" in text or "Price" in text or "cost" in text


def _lists_in_script(text: str) -> Iterator[tuple[str, list[Entity]]]:
    end, tries = 0, _MAX_PRICED_LISTS
    for opening in _RECORDS.finditer(text):
        start = opening.start()
        if start < end or not _is_priced(text[start : start + _FIRST_RECORD]):
            continue
        key = _KEY_BEFORE.search(text[max(start - 40, 0) : start])
        try:
            value, end = DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):  # an object literal, or JSON within a string
            piece = text[start : start + _MAX_LITERAL]
            is_promising = key and _PROMISING.search(key[1])
            value = (
                read_json(piece.replace('\\"', '"') if opening[1] else piece)[:1]
                if is_promising
                else []
            )
        yield from _lists_in(value, key[1] if key else "", _MAX_NESTING)
        if not (tries := tries - 1):
            return


def _options_in_script(text: str) -> Iterator[tuple[str, list[Entity]]]:
    """Find a mapping from one list's values to the priced records of the next list's."""
    for opening in islice(
        _MAPPING_OF_MAPPINGS.finditer(text), _MAX_LISTS if _is_priced(text) else 0
    ):
        with suppress(ValueError, RecursionError):
            outer = DECODER.raw_decode(text, opening.start(1))[0]
            records = [
                record | {"options": {"first": value, "second": record.get("name", "")}}
                for value, inner in outer.items()
                for record in (inner.values() if isinstance(inner, dict) else ())
                if isinstance(record, dict) and _is_priced(" ".join(record))
            ]
            if len(records) > 1:
                yield "options", records


def _lists_in(value: Any, key: str, depth: int) -> Iterator[tuple[str, list[Entity]]]:
    """A mapping by id is a list too. Of several products' own lists, none is the page's."""
    parts = (
        [*value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
    )
    is_uniform = len(parts) > 1 and all(isinstance(part, dict) for part in parts)
    if is_uniform and (isinstance(value, list) or parts[0].keys() == parts[1].keys()):
        if _is_priced(" ".join(parts[0])):
            yield key, parts
    elif depth:
        for name, part in zip(
            value if isinstance(value, dict) else repeat(key), parts[:_MAX_PARTS], strict=False
        ):
            if isinstance(part, dict | list):
                yield from _lists_in(part, name, depth - 1)


def claims_in(record: Entity, topic: str) -> list[Claim]:
    """What one of the `variants` says on a topic."""
    return [
        Claim(
            key,
            plain(str(value).lower() if isinstance(value, bool) else value),
            "state",
            entity=record,
        )
        for key, value in record.items()
        if isinstance(value, str | bool) and any(stem in f'{key}"' for stem in _SHOP_STEMS[topic])
    ]


def _unescaped(value: str) -> str:
    if "\\" in value:
        with suppress(ValueError):
            value = json.loads('"' + value.replace("\\\\", "\\") + '"')
    return plain(value)
