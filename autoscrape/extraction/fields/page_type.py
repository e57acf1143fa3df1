"""Whether a page is a product, a listing, an article or none of them."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice
from urllib.parse import unquote

from autoscrape.extraction.blocks.cards import card_around, find_cards, heading_link
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.product.offer_area import in_other_card, main_button
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.agreement import identical
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import NAME, anchor_of
from autoscrape.extraction.signals.priors import alike
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import may_act
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale, share, words
from autoscrape.extraction.voting.voters import position

PAGE_TYPES = ("product", "listing", "article", "other")
_COUNTED = (
    "buy sort related review quantity sku in_stock sold_out description login basket byline "
    "published updated comments forum share read_more contact next shipping tax_in"
).split()
_COUNTED_TAGS = "article time h2 h3 select form textarea section img".split()
_CLEAR_PRICE = 0.5  # its share of the votes
_SORT_REACH, _HEADING_REACH = 30, 4  # runs
_LEAD_REACH = 8  # runs from a headline to its story
_HEADLINE_WORDS = 5
_PARAGRAPH = 80  # characters
_NOT_FOR_SALE = "login basket missing blocked shipping contact"
_DATE_KEYS = ("datepublished", "article:published_time")


def _types(extractor: Extractor) -> list[Candidate[str]]:
    page = extractor.page
    opinions = {
        "selling": _selling(extractor),
        "text": _prose(page) + _heading(extractor) + _tags(page),
        "address": _address(page),
        "markup": _markup(page),
        "link": _link(extractor),
        "words": [
            s for concept in _COUNTED for s in scale(concept, min(len(page.mentions[concept]), 16))
        ],
    }
    candidates = []
    for kind in PAGE_TYPES:
        votes = [Vote(NOWHERE, f"{topic} for {kind}", s) for topic, s in opinions.items()]
        candidates.append(Candidate(kind, kind, NOWHERE, votes))
    return candidates


def _selling(extractor: Extractor) -> list[str]:
    page, tree, anchor = extractor.page, extractor.tree, anchor_of(extractor)
    election, cards = extractor.elect(PRICE), find_cards(page)
    largest = max((card.grid for card in cards), key=len, default=())
    signals = [
        "stands",
        *share("price", election.share),
        *share("name", extractor.elect(NAME).share),
        *scale("prices", len(page.prices)),
        *scale("cards", len(largest)),
        *scale("grids", len({card.grid[0] for card in cards})),
        *share("text in cards", 2 * sum(tree.length(card.node) for card in cards) / len(tree.text)),
    ]
    if (leader := election.best_seen()) and election.shares[leader.key] > 0.1:
        signals += position(page, leader.node, anchor, "priced name")
        signals += indicators(
            price_in_card=card_around(page, leader.node),
            price_named="price" in page.region(leader.node),
        )
    button = main_button(extractor)
    is_carded = cards and all(in_other_card(extractor, found.node) for found in page.prices)
    is_recommended = bool(largest) and _follows(page, largest[0], "related", _HEADING_REACH)
    signals += indicators(
        all_in_cards=is_carded and button == NOWHERE and not is_recommended,
        recommendations=is_recommended,
        no_offer=not (
            election.winner
            or button != NOWHERE
            or any(page.mentions[c] for c in ("sku", "no_price"))
        ),
        name_links_away=_links_away(page, anchor),
        sortable=largest and _follows(page, largest[0], "sort", _SORT_REACH),
    )
    signals += (
        position(page, button, anchor, "buyable name") if button != NOWHERE else ["no button"]
    )
    if largest and anchor != NOWHERE:
        signals += scale(
            "runs to grid", abs(tree.first_runs[largest[0]] - tree.first_runs[anchor]) // 4
        )
    return signals


def _links_away(page: Page, name: int) -> bool:
    """A category of one product, or a review form, links the name to the product's own page."""
    link = heading_link(page.tree, name) if name != NOWHERE else NOWHERE
    target = link != NOWHERE and page.link(page.tree.get(link, "href"))
    return bool(target and page.url) and target not in (page.url, page.canonical(page.base))


def _follows(page: Page, node: int, concept: str, reach: int) -> bool:
    return any(0 < page.tree.first_runs[node] - run < reach for run in page.mentions[concept])


def _link(extractor: Extractor) -> list[str]:
    """A card leads to a product, and surely so if that has a clear offer on no other card."""
    if not extractor.page.from_card:
        return []
    election = extractor.elect(PRICE)
    seen = election.best_seen()
    is_clear = (
        seen
        and election.shares[seen.key] > _CLEAR_PRICE
        and not in_other_card(extractor, seen.node)
    )
    return indicators(card=True, own_offer=is_clear and main_button(extractor) != NOWHERE)


def _prose(page: Page) -> list[str]:
    tree = page.tree
    prose: dict[int, int] = defaultdict(int)
    linked = _linked_headings(page)
    teased = 0
    for run, length in enumerate(tree.run_lengths):
        if length > 35 and (length > _PARAGRAPH or tree.runs[run][20] > "\u3000"):
            prose[tree.parents[tree.run_nodes[run]]] += length
            teased += length * (not linked.isdisjoint(range(run - _HEADING_REACH, run)))
    holder, total = max(prose, key=prose.__getitem__, default=0), sum(prose.values())
    return [
        *scale("prose", total // 256),
        *scale("prose in one place", prose[holder] // 256),
        *share("prose together", prose[holder] / max(total, 1)),
        *share("teasers", teased / max(total, 1)),
        *share("prose share", total / len(tree.text)),
        *("prose in " + hint for hint in page.region(or_root(holder))),
    ]


def _linked_headings(page: Page) -> set[int]:
    """The last run of each subheading that is a link."""
    tree = page.tree
    headings = (node for tag in ("h2", "h3", "h4") for node in tree.by_tag[tag])
    return {tree.last_runs[node] - 1 for node in headings if heading_link(tree, node) != NOWHERE}


def _heading(extractor: Extractor) -> list[str]:
    page, tree, anchor = extractor.page, extractor.tree, or_root(anchor_of(extractor))
    text, named = tree.text_of(anchor)[:200], extractor.elect(NAME).value or ""
    titles, below = f"{page.title} {text[:100] if anchor else ''}", tree.span(anchor)[0]
    *_, box = islice(tree.lineage(anchor), 3)
    inputs = tree.inside(box, tree.by_tag["input"])[:50]
    lead = tree.run_lengths[tree.last_runs[anchor] :][:_LEAD_REACH]
    paragraphs = sum(length > _PARAGRAPH for length in lead)
    signals = [
        *scale("heading words", len(text.split())),
        *("name in " + hint for hint in page.region(anchor)),
        *dict.fromkeys("title says " + concept for concept in page.lexicon.concepts(titles)),
        *("under the name " + concept for concept in page.concepts_between(below, below + 400)),
        *dict.fromkeys(words(page.title)[:12]),
        *indicators(
            password=any(tree.get(node, "type") == "password" for node in inputs),
            pictured_name=named and named.lower() in page.alts.values(),
        ),
        *scale("lead paragraphs", paragraphs),
        # A headline is a sentence, where "About us" and "Delivery" are labels.
        *indicators(story=paragraphs > 1 and len(text.split()) >= _HEADLINE_WORDS),
    ]
    for start, stop, concepts in page.lexicon.find(named):
        if 2 * (stop - start) > len(named):
            signals += ("named " + concept for concept in concepts)
    return signals


def _tags(page: Page) -> list[str]:
    by_tag = page.tree.by_tag
    signals = [s for tag in _COUNTED_TAGS for s in scale(f"<{tag}>", min(len(by_tag[tag]), 64))]
    return [*signals, *(page.names(by_tag["body"][0]) if by_tag["body"] else ())]


def _address(page: Page) -> list[str]:
    if not page.url:
        return []
    parts = urls.split(page.url)
    steps = [step for step in unquote(parts.path).split("/") if step]
    last, host = steps[-1] if steps else "", parts.hostname or ""
    telling = [*steps[:-1], last if len(last) < 16 else "", *urls.query_of(page.url)]
    return [
        f"depth {min(len(steps), 4)}",
        *scale("hyphens", last.count("-")),
        *scale("digits", sum(map(str.isdigit, parts.path))),
        *indicators(query=parts.query, action=may_act(page.url), home=not (steps or parts.query)),
        *dict.fromkeys(words(" ".join(telling))[:10]),
        *words(host.partition(".")[0] if host.count(".") > 1 else ""),
    ]


def _markup(page: Page) -> list[str]:
    markup = page.markup
    products = {c.subject for c in markup.claims.get("name", ()) if "product" in c.kind}
    return [
        *("kind " + kind for kind in dict.fromkeys(markup.kinds) if kind),
        "og " + markup.first("og:type").lower()[:20],
        *scale("products", len(products)),
        *indicators(
            dated=markup.first(*_DATE_KEYS),
            authored=markup.first("author"),
            headline=markup.first("headline"),
        ),
    ]


PAGE_TYPE = Field(
    name="page_type",
    nominate=_types,
    holder="page",
    agrees=identical,
    learns_bare=True,
    priors={
        "text for product": alike(-4, _NOT_FOR_SALE, "named ")
        | {"under the name missing": -3, "under the name no_price": 1, "pictured_name": 1},
        "text for article": alike(-1, "0.5 0.7 0.85", "teasers>"),
        "text for other": alike(2, _NOT_FOR_SALE, "named "),
        "selling for product": {"price_in_card": -2, "all_in_cards": -2}
        | {"no_offer": -3, "name_links_away": -2},
        "selling for listing": {
            **{"price_in_card": 1, "sortable": 2, "all_in_cards": 2, "recommendations": -2}
        },
        "link for product": {"card": 2, "own_offer": 5},
        "address for product": {"action": -3, "home": -1},
    },
    fixed={"text for article": {"story": 3}, "text for other": {"story": -0.5}},
)
