"""Ratings read without markup, against that markup: python -m benchmarks.reviews CORPUS

These two elections have only priors, so no page here has trained them.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import autoscrape
from autoscrape.training.corpus import read_corpus
from autoscrape.training.evaluation import without_markup
from autoscrape.training.example import load_page

KEYS = {"rating": ("ratingvalue",), "review_count": ("reviewcount", "ratingcount")}


def is_shown(page, field, value):
    """In brackets or near a word for reviews: a small number stands somewhere on any page."""
    number = f"{value:.1f}".replace(".", "[.,]") if field == "rating" else f"{value:,.0f}"
    pattern = number if field == "rating" else number.replace(",", "[,. ]?")
    return any(
        "(" in page.tree.text[found.start() - 2 : found.end() + 2]
        or "review" in page.concepts_between(found.start() - 40, found.end() + 20)
        for found in re.finditer(rf"(?<![\d.,]){pattern}(?!\d|[.,]\d)", page.tree.text)
    )


def shown_claims(page, field):
    claims = (c for c in page.markup.find(*KEYS[field]) if c.kind == "aggregaterating")
    own = (c.value for c in claims if c.subject and not c.aside)
    values = (float(value) for value in own if re.fullmatch(r"\d+(\.\d+)?", value))
    most = 5 if field == "rating" else float("inf")
    return [value for value in values if 0 < value <= most and is_shown(page, field, value)]


def main(corpus):
    tally = Counter()
    for example in (e for e in read_corpus(corpus, None) if e.type == "product"):
        page = load_page(example)
        if not any(labels := {field: shown_claims(page, field) for field in KEYS}.values()):
            continue
        items = autoscrape.extract(without_markup(example).html(), example.url, "product").items
        for field, values in zip(KEYS, labels, strict=True):
            if values:
                given = getattr(items[0], field) if items else None
                is_right = given is not None and any(abs(given - value) < 0.06 for value in values)
                tally[field, "right" if is_right else "missed" if given is None else "wrong"] += 1
                if not is_right and "--errors" in sys.argv:
                    print(example.id, field, given, values)
    for field in KEYS:
        pages = sum(tally[field, outcome] for outcome in ("right", "wrong", "missed"))
        right, wrong = tally[field, "right"], tally[field, "wrong"]
        print(f"{field}: {right / pages:.3f} of {pages} pages, {wrong} wrong")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
