"""Which of a page's lines a labelled body holds."""

from __future__ import annotations

from collections import Counter

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.signals.lines import lines_of
from autoscrape.extraction.text.normalising import squash, tokens


def shingles(text: str) -> Counter[tuple[str, ...]]:
    """Runs of four words, by which bodies are compared."""
    words = tokens(text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False)) or Counter(
        [tuple(words)] if words else []
    )


def lines_in_body(page: Page, labels: list[str]) -> list[tuple[int, bool]]:
    """For each line, its size and whether the labelled body holds it."""
    text = "".join(labels[:1])
    wanted, whole_lines = shingles(text), set(map(squash, text.splitlines()))
    verdicts = []
    for line in lines_of(page):
        own = shingles(line.text)
        held = 2 * sum(shingle in wanted for shingle in own) > len(own)
        verdicts.append((own.total() + 3, held or squash(line.text) in whole_lines - {""}))
    return verdicts
