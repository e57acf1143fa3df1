"""JSON as templates write it. Mending takes one pass: libraries that backtrack can take minutes."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from html import unescape
from typing import Any

# Numbers stay text, so that no price passes through a float.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_MAX_MENDED = 100_000  # characters a block
_MAX_DEPTH = 50
# A quote ends a text only before what may follow one, so `a 30" screen` stays whole.
_TOKEN = re.compile(
    r""""((?:[^"\\]|\\.|"(?![ \t]{0,20}(?:[:}\]\r\n]|,\s{0,200}["'{}\[\]\d/]|$)))*)"?"""
    r"""|'([^'\n]*)'?|//[^\n]*|/\*.*?(?:\*/|\Z)|([{}\[\],:])|([\w.+-]+)""",
    re.S,
)
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])|["\\]')
_WORDS = {"true": True, "false": False, "null": None}


def read_json(text: str) -> list[Any]:
    """The documents in the text, as far as they can be read."""
    with suppress(ValueError, RecursionError):
        document = DECODER.decode(text)
        # A template may have encoded the whole block twice.
        return read_json(document) if isinstance(document, str) and "{" in document else [document]
    text = text[:_MAX_MENDED].replace("<![CDATA[", "")
    return _mended(text if '"' in text else unescape(text))


def _mended(text: str) -> list[Any]:
    documents: list[Any] = []
    holders: list[Any] = [documents]
    key: str | None = None
    for token in _TOKEN.finditer(text):
        quoted, single, mark, word = token.groups()
        value: Any
        if mark in ("{", "["):
            value = {} if mark == "{" else []
        elif token.lastindex and not mark:
            value = _WORDS.get(word, word) if word else _unquoted(quoted or single or "")
        else:
            key = key if mark in (":", None) else None
            if mark in ("}", "]") and len(holders) > 1:
                holders.pop()
            continue
        if isinstance(holder := holders[-1], list):
            holder.append(value)
        elif key is None and not mark:
            key = str(value)
        else:
            holder[key or ""], key = value, None
        if mark:
            holders.append(value)
            if len(holders) > _MAX_DEPTH:
                break
    return documents


def _unquoted(text: str) -> str:
    escaped = _ESCAPE.sub(lambda found: found[0] if len(found[0]) > 1 else "\\" + found[0], text)
    return str(DECODER.decode(f'"{escaped}"'))
