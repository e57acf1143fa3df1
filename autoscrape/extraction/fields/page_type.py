"""Whether a page is a product, a listing, an article or none of them."""

from __future__ import annotations

from collections import Counter
from urllib.parse import unquote

from autoscrape.extraction import urls
from autoscrape.extraction.fields.name import anchor_of, name
from autoscrape.extraction.fields.price import main_button, price
from autoscrape.extraction.page import Page
from autoscrape.extraction.repeats import card_around, find_cards
from autoscrape.extraction.signals import scale, share, true, words
from autoscrape.extraction.tree import NOWHERE
from autoscrape.extraction.voters import position
from autoscrape.extraction.voting import Candidate, Reading, contest

PAGE_TYPES = ("product", "listing", "article", "other")
_COUNTED = (
    "buy sort related review quantity sku in_stock sold_out description login basket byline "
    "published updated comments forum share read_more contact next shipping tax_in"
).split()
_DATE_KEYS = ("datepublished", "article:published_time")


@contest
def page_type(reading: Reading) -> list[Candidate]:
    page = reading.page
    opinions = {
        "selling": _selling(reading),
        "text": _text(reading),
        "address": _address(page),
        "markup": _markup(page),
        "words": [
            s for concept in _COUNTED for s in scale(concept, min(len(page.mentions[concept]), 16))
        ],
    }
    return [
        Candidate(
            kind,
            kind,
            NOWHERE,
            [(NOWHERE, f"{topic} for {kind}", signals) for topic, signals in opinions.items()],
        )
        for kind in PAGE_TYPES
    ]


def _selling(reading: Reading) -> list[str]:
    page, tree, anchor = reading.page, reading.tree, anchor_of(reading)
    election, cards = reading.elect(price), find_cards(page)
    largest = max((card.grid for card in cards), key=len, default=())
    signals = [
        "stands",
        *share("price", election.share),
        *share("name", reading.elect(name).share),
        *scale("prices", len(page.prices)),
        *scale("cards", len(largest)),
        *scale("grids", len({card.grid[0] for card in cards})),
        *share("text in cards", 2 * sum(tree.length(card.node) for card in cards) / len(tree.text)),
    ]
    if (leader := election.best_seen()) and election.shares[leader.key] > 0.1:
        signals += position(page, leader.node, anchor, "priced name")
        signals += true(
            price_in_card=card_around(page, leader.node),
            price_named="price" in page.region(leader.node),
        )
    button = main_button(reading)
    signals += (
        position(page, button, anchor, "buyable name") if button != NOWHERE else ["no button"]
    )
    if largest and anchor != NOWHERE:
        signals += scale(
            "runs to grid", abs(tree.first_runs[largest[0]] - tree.first_runs[anchor]) // 4
        )
    return signals


def _text(reading: Reading) -> list[str]:
    page, tree, anchor = reading.page, reading.tree, max(anchor_of(reading), 0)
    prose = Counter[int]()
    for node, run in zip(tree.run_nodes, tree.runs, strict=True):
        if len(run) > 80 or (len(run) > 35 and run[20] > "\u3000"):
            prose[tree.parents[node]] += len(run)
    holder = max(prose, key=prose.__getitem__, default=0)
    start = tree.span(anchor)[0]
    heading = f"{page.title} {tree.text_of(anchor)[:100] if anchor else ''}"
    named = reading.elect(name).value or ""
    signals = [
        *scale("prose", prose.total() // 256),
        *scale("prose in one place", prose[holder] // 256),
        *share("prose together", prose[holder] / max(prose.total(), 1)),
        *share("prose share", prose.total() / len(tree.text)),
        *scale("heading words", len(tree.text_of(anchor)[:200].split())),
        *("prose in " + hint for hint in page.region(max(holder, 0))),
        *("name in " + hint for hint in page.region(anchor)),
        *dict.fromkeys("title says " + concept for concept in page.lexicon.concepts(heading)),
        *(
            f"named {concept}"
            for start, stop, concepts in page.lexicon.find(named)
            if 2 * (stop - start) > len(named)
            for concept in concepts
        ),
        *("under the name " + concept for concept in page.concepts_between(start, start + 400)),
        *dict.fromkeys(words(page.title)[:12]),
        *true(
            password=any(
                tree.get(node, "type") == "password"
                for node in tree.inside(
                    max(tree.parents[max(tree.parents[anchor], 0)], 0), tree.by_tag["input"]
                )[:50]
            )
        ),
    ]
    for tag in ("article", "time", "h2", "h3", "select", "form", "textarea", "section", "img"):
        signals += scale(f"<{tag}>", min(len(tree.by_tag[tag]), 64))
    for node in tree.by_tag["body"][:1]:
        signals += page.names(node)
    return signals


def _address(page: Page) -> list[str]:
    if not page.url:
        return []
    parts = urls.split(page.url)
    steps = [step for step in unquote(parts.path).split("/") if step]
    last = steps[-1] if steps else ""
    return [
        f"depth {min(len(steps), 4)}",
        *scale("hyphens", last.count("-")),
        *scale("digits", sum(map(str.isdigit, parts.path))),
        *true(
            query=parts.query, action=urls.is_action(page.url), home=not steps and not parts.query
        ),
        *dict.fromkeys(
            words(
                " ".join([*steps[:-1], last if len(last) < 16 else "", *urls.query_of(page.url)])
            )[:10]
        ),
        *words(
            (parts.hostname or "").partition(".")[0]
            if (parts.hostname or "").count(".") > 1
            else ""
        ),
    ]


def _markup(page: Page) -> list[str]:
    markup = page.markup
    products = {c.subject for c in markup.claims.get("name", ()) if "product" in c.kind}
    return [
        *("kind " + kind for kind in dict.fromkeys(markup.kinds)),
        "og " + markup.first("og:type").lower()[:20],
        *scale("products", len(products)),
        *true(
            dated=markup.first(*_DATE_KEYS),
            authored=markup.first("author"),
            headline=markup.first("headline"),
        ),
    ]
