"""The name on a card."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from autoscrape.extraction.blocks.cards import Card, find_cards
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import BREAKING, NOWHERE, Tree
from autoscrape.extraction.fields.listing.card_labels import card_questions
from autoscrape.extraction.fields.shared.agreement import similar_text
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.signals.card_links import card_links, product_href
from autoscrape.extraction.text.normalising import squash, tidy, tokens
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, nearest, offset, scale, share
from autoscrape.extraction.voting.voters import own_votes

_SENTENCE = re.compile(r"[。！？]|[a-z]{3}[.!?](?: [A-Z]|$)")
CUT_SHORT = ("..", "…")
_MAX_RUNS = 60
_MAX_LABEL = 20
_MAX_NAMES = 5
_LEAST_COMPARED, _CARDS_COMPARED = 3, 10


@memoized
def _common_texts(page: Page) -> Counter[str]:
    """How many cards show each text. Badges and buttons recur; names do not."""
    tree, texts = page.tree, list[str]()
    for card in find_cards(page):
        texts += set(tree.runs[tree.first_runs[card.node] : tree.last_runs[card.node]])
    return Counter(texts)


@memoized
def _places(page: Page, grid: tuple[int, ...]) -> dict[tuple[str, str], list[str]]:
    """The texts that a grid's first cards hold in each place of their template."""
    tree, places = page.tree, defaultdict(list)
    for card in grid[:_CARDS_COMPARED]:
        for run in range(tree.first_runs[card], tree.last_runs[card])[:_MAX_RUNS]:
            places[_place(tree, tree.run_nodes[run])].append(tree.runs[run])
    return places


def _place(tree: Tree, node: int) -> tuple[str, str]:
    return tree.tags[node], tree.classes(node) or tree.classes(tree.parents[node])


def _across_the_grid(page: Page, card: Card, node: int) -> list[str]:
    """Every card has a name, and its own; brands repeat, and badges are few."""
    tree, places = page.tree, _places(page, card.grid)
    parts = tree.run_nodes[tree.first_runs[node] : tree.last_runs[node]]
    texts = max((places.get(_place(tree, part), []) for part in parts), key=lambda t: len(set(t)))
    if not texts or len(card.grid) < _LEAST_COMPARED:
        return []
    return [
        *share("repeats", 1 - len(set(texts)) / len(texts)),
        *share("missing from cards", 1 - len(texts) / len(card.grid[:_CARDS_COMPARED])),
    ]


def _label_before(page: Page, node: int) -> list[str]:
    run, tree = page.tree.first_runs[node] - 1, page.tree
    is_short = run >= 0 and tree.run_lengths[run] < _MAX_LABEL
    said = page.concepts_between(*tree.run_starts[run : run + 2]) if is_short else []
    return [f"labelled {concept}" for concept in said if concept in ("name", "brand")]


def _is_common(page: Page, card: Card, text: str) -> bool:
    return _common_texts(page)[text] >= max(len(card.grid), _LEAST_COMPARED)


def _names(extractor: Extractor, card: Card) -> list[Candidate[str]]:
    page, tree = extractor.page, extractor.tree
    href, links = product_href(page, card.node), card_links(page, card.node)
    slug = set(tokens(href))
    labels = {
        (attribute, tidy(tree.get(node, attribute))): node
        for attribute, nodes in (
            ("alt", tree.inside(card.node, tree.by_tag["img"])[:2]),
            ("title", list(links)[:3]),
        )
        for node in nodes
    }
    labels = {label: node for label, node in labels.items() if 2 < len(label[1]) < 300}
    label_keys = {squash(text) for _, text in labels}
    texts = _texts(page, card.node)
    longest = max((len(text) for text, _, _ in texts), default=0)
    prices = [found.run for found in page.prices_in(card.node)]

    entries: list[tuple[str, int, list[str]]] = []
    for rank, (text, node, form) in enumerate(texts):
        link, parts = (
            tree.enclosing(node, "a"),
            tree.runs[tree.first_runs[node] : tree.last_runs[node]],
        )
        signals = [
            form,
            *scale("rank", rank),
            *_across_the_grid(page, card, node),
            *_label_before(page, node),
            *offset("price", nearest(prices, tree.first_runs[node])),
            *indicators(
                longest=len(text) == longest,
                product_link=links.get(link, "").partition("#")[0] == href != "",
                other_link=link != NOWHERE and links.get(link) != href,
                fills_link=link != NOWHERE and tree.length(link) <= len(text) + 1,
                holds_price=page.prices_in(node),
                holds_common=form == "joined" and any(_is_common(page, card, run) for run in parts),
                holds_label=form == "joined" and any(squash(run) in label_keys for run in parts),
                part=any(text != other and text in other for other, _, _ in texts),
            ),
        ]
        entries.append((text, node, signals))
    entries += [(text, node, [attribute]) for (attribute, text), node in labels.items()]

    candidates, common = [], _common_texts(page)
    for text, node, signals in entries:
        if not (key := squash(text)):
            continue
        own = set(tokens(text))
        signals += ["stands", *scale("length", len(key) // 4)]
        signals += share("in url", len(own & slug) / max(len(own), 1))
        signals += share("common", (common[text] - 1) / len(card.grid))
        signals += indicators(cut_short=text.endswith(CUT_SHORT), prose=_SENTENCE.search(text))
        if signals[0] not in ("alt", "title"):
            signals += indicators(
                is_label=key in label_keys, in_label=any(key in label for label in label_keys)
            )
        if len(text) < 25:
            signals += ["says " + concept for concept in page.lexicon.concepts(text)]
        votes = [*own_votes(extractor.page, node), Vote(NOWHERE, "card", signals)]
        if text.endswith(CUT_SHORT):
            text = _completion(key, [label for _, label in labels]) or text
            key = squash(text)
        candidates.append(Candidate(text, key, node, votes))
    return candidates


def _completion(start: str, labels: list[str]) -> str | None:
    """The shortest label that goes on where a name's key breaks off."""
    whole = (label for label in labels if not label.endswith(CUT_SHORT))
    fitting = (label for label in whole if squash(label).startswith(start))
    return min(fitting, key=len, default=None)


def _texts(page: Page, card: int) -> list[tuple[str, int, str]]:
    """The card's runs that are more than a price, and the headings or links that join several."""
    tree, texts = page.tree, dict[str, tuple[str, int, str]]()
    first, common = tree.first_runs[card], _common_texts(page)
    priced = {found.run: found.amount.stop - found.amount.start for found in page.prices_in(card)}
    for run in range(first, min(tree.last_runs[card], first + _MAX_RUNS)):
        text, node = tree.runs[run], tree.run_nodes[run]
        is_a_price = run in priced and len(text) < priced[run] + 12
        is_stray = len(text) == 1 and text.lower() not in page.alts.values()  # an icon, or a size
        if is_a_price or is_stray or text.isdigit() or len(text) > 300:
            continue
        texts.setdefault(text, (tidy(text), node, "run"))
        while node != card and tree.tags[node] not in BREAKING and tree.tags[node] != "a":
            node = tree.parents[node]
        joins = 1 < tree.last_runs[node] - tree.first_runs[node] < 6 and tree.length(node) < 300
        if joins and node != card and not page.prices_in(node):
            joined = tree.text_of(node)
            texts.setdefault(joined, (tidy(joined), node, "joined"))
    links = card_links(page, card)
    is_linked = {text: tree.enclosing(node, "a") in links for text, (_, node, _) in texts.items()}
    rare = sorted(texts, key=lambda t: (common[t] > 3, len(t) < 8, not is_linked[t]))[:_MAX_NAMES]
    return [entry for text, entry in texts.items() if text in rare]


CARD_NAME: Field[str] = Field(
    name="card_name",
    nominate=_names,
    holder="card",
    attribute="name",
    early=True,
    label="products",
    agrees=similar_text,
    ask=lambda extractor, labels: card_questions(CARD_NAME, "names", extractor.page, labels),
    priors={
        "self": {"tag": 1},
        "card": {"prose": -1.5, "repeats>0.85": -1.5, "holds_common": -4, "holds_label": -2}
        | {"labelled name": 2, "labelled brand": -2},
    },
)
