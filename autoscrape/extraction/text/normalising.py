"""Comparing and tidying strings."""

from __future__ import annotations

import html
import re
import unicodedata

# Stands between runs that touch, as in 19<sup>99</sup>. Patterns see it as whitespace.
SEAM = "\x1f"
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_IDEOGRAPHS}]|[^\W_{_IDEOGRAPHS}]+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff]"
)
_ASCII_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,500}>")


def squash(text: str) -> str:
    """Letters and digits only, so that case, width, quotes and spacing do not matter."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_PUNCTUATION).decode().lower()
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", text).casefold())


def tokens(text: str) -> list[str]:
    """Words, or single characters where the script has no spaces."""
    return _TOKEN.findall(text.lower())


def tidy(text: str) -> str:
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(_INVISIBLE.sub("", text).split())


def plain(text: str) -> str:
    """The text of a markup value, which may hold entities and tags."""
    if "&" in text:
        text = html.unescape(html.unescape(text))
    return tidy(_TAG.sub(" ", text) if "<" in text else text)
