"""The nodes that may show a product's name or an article's headline."""

from __future__ import annotations

from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.blocks.scoring import Genre
from autoscrape.extraction.document.markup import Claim
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.signals.titles import names_site
from autoscrape.extraction.text.normalising import squash

_MAX_NODES = 12
_MOST_OF_TITLE = 0.4
_OFFER_REACH = 120  # runs, from the buy button up to its first price
_NAME_REACH = 12  # runs above that
_PARAGRAPH_LENGTH = 150


def heading_nodes(page: Page, genre: Genre, claims: list[Claim]) -> list[int]:
    """Headings, title matches and nodes named like a title, the likeliest first."""
    tree = page.tree
    nodes = tree.by_tag["h1"][:4]
    if genre == "news" or not any(_is_confirmed(page, node, claims) for node in nodes):
        shown = _showing(page, claims)
        nodes += [*shown, *page.title_nodes[:5], *tree.by_tag["h2"][: 1 if shown else 2]]
        if genre == "news":
            nodes += _over_prose(page)
        elif not shown:
            nodes += _over_offer(page)
    distinct = dict.fromkeys(_outermost(page, node) for node in nodes)
    return [node for node in distinct if tree.length(node)][:_MAX_NODES]


def _is_confirmed(page: Page, heading: int, claims: list[Claim]) -> bool:
    """Whether markup or the title so plainly repeats a heading that other nodes need not stand."""
    key, title = _key(page, heading), page.title_key
    if not key or names_site(page, key) or page.styles.look(heading).hidden:
        return False
    if any(key == squash(claim.value) for claim in claims):
        return True
    # A shop's own name is in the title too, but then another node shows the rest of it.
    others = (_key(page, node) for node in page.title_nodes[:5])
    is_most_of_title = key in title and _MOST_OF_TITLE * len(title) < len(key) < len(title)
    return is_most_of_title and all(other in key or other in page.site_names for other in others)


def _key(page: Page, node: int) -> str:
    return squash(page.tree.text_of(node)[:300])


def _showing(page: Page, claims: list[Claim]) -> list[int]:
    claimed = {claim.value.lower() for claim in claims}
    tree, runs = page.tree, page.tree.runs_of_length(set(map(len, claimed)))
    repeating = [tree.run_nodes[run] for run in runs if tree.runs[run].lower() in claimed]
    return [claim.node for claim in claims if claim.node != NOWHERE] + repeating[:3]


def _outermost(page: Page, node: int) -> int:
    """A span that fills a heading is that heading."""
    tree = page.tree
    for tag in ("h1", "h2", "h3"):
        heading = tree.enclosing(node, tag)
        if heading != NOWHERE and tree.length(heading) == tree.length(node):
            return heading
    return node


def _over_offer(page: Page) -> list[int]:
    """For pages whose title names nothing: what is labelled, named or prominent by the offer."""
    tree = page.tree
    headings = (tree.text_of(node)[:80] for node in tree.by_tag["h1"][:4])
    if any(h and h[:20] in page.title and squash(h) not in page.site_names for h in headings):
        return []
    buttons = [node for node in page.buy_buttons[:30] if not card_around(page, node)]
    prices = [found.run for found in page.prices[:60] if not card_around(page, found.node)]
    stop = tree.first_runs[buttons[0]] if buttons else next(iter(prices), 0)
    start = max(min([stop, *(run for run in prices if run > stop - _OFFER_REACH)]) - _NAME_REACH, 0)
    runs = [run for run in range(start, stop) if len(tree.runs[run]) > 3 and run not in prices]
    nodes = list(dict.fromkeys(tree.run_nodes[run] for run in runs[:30]))
    named = [node for node in nodes if page.is_named(node, "name")]
    labelled = [
        tree.run_nodes[run + 1] for run in page.mentions["name"][:1] if run + 1 < len(tree.runs)
    ]
    looks = {node: page.styles.look(node) for node in nodes}
    prominent = sorted(nodes, key=lambda node: (looks[node].size, looks[node].bold), reverse=True)
    return [*labelled, *named[:2], *prominent[:2]]


def _over_prose(page: Page) -> list[int]:
    tree = page.tree
    runs = zip(tree.run_nodes, tree.run_lengths, strict=True)
    first = next((node for node, length in runs if length > _PARAGRAPH_LENGTH), 0)
    return sorted(node for tag in ("h2", "h3") for node in tree.by_tag[tag] if node < first)[-1:]
