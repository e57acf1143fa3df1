"""What a card says: its name, its price and its link."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from decimal import Decimal

from autoscrape.extraction.blocks.cards import Card, find_cards
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import BREAKING, NOWHERE
from autoscrape.extraction.fields.shared.surroundings import is_conditional, is_struck, surroundings
from autoscrape.extraction.text.normalising import squash, tidy, tokens
from autoscrape.extraction.text.url_meaning import is_action
from autoscrape.extraction.voting.election import Candidate, Vote, contest
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, nearest, offset, scale, share
from autoscrape.extraction.voting.voters import own_votes

_MAX_RUNS = 30
_MAX_NAMES = 5
_MAX_PRICES = 6


@memoized
def _links(page: Page, card: int) -> dict[int, str]:
    """The card's links that could lead to its product, with their hrefs."""
    tree = page.tree
    nodes = [*tree.inside(card, tree.by_tag["a"])[:15]] or [tree.enclosing(card, "a")]
    hrefs = {node: tree.get(node, "href").strip() for node in nodes if node != NOWHERE}
    usable = {
        href
        for href in set(hrefs.values())
        if href[:1] not in "#" and not href.startswith("javascript:") and not is_action(href)
    }
    return {node: href for node, href in hrefs.items() if href in usable}


@memoized
def product_href(page: Page, card: int) -> str:
    """The target that the card's picture and longest text agree on."""
    tree, links = page.tree, _links(page, card)
    if len(targets := set(links.values())) < 2:
        return next(iter(targets), "").partition("#")[0]
    weights: dict[str, int] = defaultdict(int)
    for node, href in links.items():
        pictured = tree.count(node, tree.by_tag["img"]) > 0
        weights[href.partition("#")[0]] += 10 + 25 * pictured + min(tree.length(node), 40)
    return max(weights, key=weights.__getitem__, default="")


@memoized
def card_url(page: Page, card: int) -> str | None:
    return page.link(product_href(page, card))


@memoized
def _common_texts(page: Page) -> Counter[str]:
    """How many cards show each text. Badges and buttons recur; names do not."""
    tree, texts = page.tree, list[str]()
    for card in find_cards(page):
        texts += set(tree.runs[tree.first_runs[card.node] : tree.last_runs[card.node]])
    return Counter(texts)


@contest
def card_name(extractor: Extractor, card: Card) -> list[Candidate]:
    page, tree = extractor.page, extractor.tree
    href, links = product_href(page, card.node), _links(page, card.node)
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
        link = tree.enclosing(node, "a")
        signals = [
            form,
            *scale("rank", rank),
            *offset("price", nearest(prices, tree.first_runs[node])),
            *indicators(
                longest=len(text) == longest,
                product_link=links.get(link, "").partition("#")[0] == href != "",
                other_link=link != NOWHERE and links.get(link) != href,
                fills_link=link != NOWHERE and tree.length(link) <= len(text) + 1,
                holds_price=page.prices_in(node),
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
        signals += indicators(cut_short=text.endswith(("...", "…")))
        if signals[0] not in ("alt", "title"):
            signals += indicators(
                is_label=key in label_keys, in_label=any(key in label for label in label_keys)
            )
        if len(text) < 25:
            signals += ["says " + concept for concept in page.lexicon.concepts(text)]
        votes = [*own_votes(extractor, node), Vote(NOWHERE, "card", signals)]
        candidates.append(Candidate(text, key, node, votes))
    return candidates


def _texts(page: Page, card: int) -> list[tuple[str, int, str]]:
    """The card's runs that are more than a price, and the headings or links that join several."""
    tree, texts = page.tree, dict[str, tuple[str, int, str]]()
    first, common = tree.first_runs[card], _common_texts(page)
    priced = {found.run: found.amount.stop - found.amount.start for found in page.prices_in(card)}
    for run in range(first, min(tree.last_runs[card], first + _MAX_RUNS)):
        text, node = tree.runs[run], tree.run_nodes[run]
        is_a_price = run in priced and len(text) < priced[run] + 12
        if is_a_price or text.isdigit() or not 2 <= len(text) <= 300:
            continue
        texts.setdefault(text, (tidy(text), node, "run"))
        while node != card and tree.tags[node] not in BREAKING and tree.tags[node] != "a":
            node = tree.parents[node]
        joins = 1 < tree.last_runs[node] - tree.first_runs[node] < 6 and tree.length(node) < 300
        if joins and node != card and not page.prices_in(node):
            joined = tree.text_of(node)
            texts.setdefault(joined, (tidy(joined), node, "joined"))
    rare = sorted(texts, key=lambda text: (common[text] > 3, len(text) < 8))[:_MAX_NAMES]
    return [entry for text, entry in texts.items() if text in rare]


@contest
def card_price(extractor: Extractor, card: Card) -> list[Candidate]:
    page = extractor.page
    prices = page.prices_in(card.node)[:_MAX_PRICES]
    values = [found.amount.value for found in prices]
    has_plain = any(not (is_struck(page, p) or is_conditional(page, p)) for p in prices)
    candidates = []
    for rank, (found, value) in enumerate(zip(prices, values, strict=True)):
        signals = [*scale("rank", rank), *scale("values", len(set(values)) - 1)]
        signals += indicators(
            lowest=value == min(values),
            highest=value == max(values),
            repeated=values.count(value) > 1,
            conditional=has_plain and is_conditional(page, found),
        )
        votes = [
            *own_votes(extractor, found.node),
            *surroundings(page, found),
            Vote(NOWHERE, "card", signals),
        ]
        candidates.append(Candidate(value, value, found.node, votes, found))
    return candidates


def card_regular_price(page: Page, card: Card, paid: Decimal) -> Decimal | None:
    higher = (found for found in page.prices_in(card.node) if found.amount.value > paid)
    return next((found.amount.value for found in higher if is_struck(page, found)), None)


def card_is_sold_out(page: Page, card: Card) -> bool:
    tree = page.tree
    runs, edges = page.mentions["sold_out"], (tree.first_runs[card.node], tree.last_runs[card.node])
    first, stop = (bisect_left(runs, edge) for edge in edges)
    nodes = (tree.run_nodes[run] for run in runs[first:stop])
    return any(not page.styles.look(node).hidden for node in nodes)
