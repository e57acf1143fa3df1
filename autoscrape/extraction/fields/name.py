"""A product's name and an article's headline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from autoscrape.extraction.fields.titles import References, names_site, segments
from autoscrape.extraction.markup import Claim
from autoscrape.extraction.memory import remembered
from autoscrape.extraction.page import Page
from autoscrape.extraction.repeats import card_around
from autoscrape.extraction.signals import nearest, offset, scale, share, true
from autoscrape.extraction.text import squash, tidy, tokens
from autoscrape.extraction.tree import NOWHERE
from autoscrape.extraction.voters import (
    block_vote,
    claim_vote,
    look_vote,
    neighbour_votes,
    own_votes,
)
from autoscrape.extraction.voting import Candidate, Election, Reading, Vote, contest

_MAX_LENGTH = 300
_MAX_NODES = 12


@contest
def name(reading: Reading) -> list[Candidate]:
    page = reading.page
    claims = [c for c in page.markup.find("name") if c.value == c.subject or "product" in c.kind]
    claims = [c for c in claims if not c.aside][:4]
    claims += [
        *page.state.find("product")[:2],
        *(c for c in page.state.find("name")[:2] if c.key.lower().endswith(("name", "title"))),
    ]
    landmarks = {
        "price": page.price_runs,
        "buy": [page.tree.first_runs[node] for node in page.buy_buttons],
        "review": page.mentions["review"],
        "sku": page.mentions["sku"],
    }
    return _nominate(reading, "shop", claims, landmarks)


@contest
def headline(reading: Reading) -> list[Candidate]:
    page = reading.page
    landmarks = {
        "prose": [run for run, text in enumerate(page.tree.runs) if len(text) > 100],
        "byline": page.mentions["byline"],
        "published": page.mentions["published"],
    }
    return _nominate(reading, "news", page.markup.find("headline")[:3], landmarks)


@remembered
def anchor_of(reading: Reading, domain: str = "shop") -> int:
    """The node that shows the name or headline: other fields are sought around it."""
    return _shown_at(reading.elect(name if domain == "shop" else headline))


def _shown_at(election: Election) -> int:
    seen = [
        (s, -c.node)
        for c, s in zip(election.candidates, election.scores, strict=True)
        if c.node != NOWHERE
    ]
    return -max(seen)[1] if seen else NOWHERE


@remembered
def is_about(reading: Reading, subject: str) -> str:
    """Whether a claim's subject is the product that the page shows."""
    if not subject:
        return "no subject"
    given, elected = set(tokens(subject)), set(tokens(reading.elect(name).value or ""))
    overlap = len(given & elected) / max(min(len(given), len(elected)), 1)
    return "same subject" if overlap > 0.7 else "other subject"


def _nominate(
    reading: Reading, domain: str, claims: list[Claim], landmarks: dict[str, list[int]]
) -> list[Candidate]:
    page, tree = reading.page, reading.tree
    entries: list[tuple[str, int, list[Vote]]] = []
    headings = [node for node in tree.by_tag["h1"] if tree.length(node)]
    for node in _nodes(page, domain, claims):
        first, last = tree.first_runs[node], tree.last_runs[node]
        place = [*share("down the page", first / len(tree.run_nodes))]
        for label, runs in landmarks.items():
            place += offset(label, nearest(runs, first))
        place += _what_follows(page, last)
        if node in headings:
            place += [*scale("h1s", len(headings) - 1), *true(first_h1=node == headings[0])]
        votes = [
            *own_votes(reading, node),
            look_vote(page, node),
            *neighbour_votes(page, first, last),
            (NOWHERE, "position", place),
            block_vote(reading, domain, node),
        ]
        entries += [
            (text, node, [*votes, (node, "text", form)]) for text, form in _forms(page, node)
        ]
    entries += [(claim.value, NOWHERE, [claim_vote(claim)]) for claim in claims]
    for source, title in (("title", page.title), ("social", page.social_title)):
        for text, form in segments(title):
            dropped = squash(title.replace(text, ""))
            signals = [source, f"{source} {form}"]
            if dropped:
                signals.append("drops the site" if names_site(page, dropped) else "drops words")
                signals += scale("dropped", len(dropped) // 8)
            entries.append((text, NOWHERE, [(NOWHERE, "title", signals)]))

    references, candidates = References(page, claims), []
    keys = {text: squash(text) for text, _, _ in entries if len(text) <= _MAX_LENGTH}
    seen = Counter(keys.get(text) for text, node, _ in entries if node != NOWHERE)
    unseen = {keys.get(text) for text, node, _ in entries if node == NOWHERE}
    for text, node, votes in entries:
        if key := keys.get(text):
            agreement = [*references.compare(text, key), *scale("shown", seen[key])]
            agreement += true(is_segment=node != NOWHERE and key in unseen)
            votes = [*votes, (NOWHERE, "match" if node != NOWHERE else "unseen match", agreement)]
            if "newsarticle" in page.markup.kinds:  # newsrooms tend their markup; others seldom do
                votes.append((NOWHERE, "newsroom", [s for s in agreement if s.startswith("is ")]))
            candidates.append(Candidate(text, key, node, votes))
    return candidates


def _what_follows(page: Page, run: int) -> list[str]:
    """The main heading is followed by the page's substance rather than by a menu."""
    tree = page.tree
    lengths = [len(text) for text in tree.runs[run : run + 30]]
    signals = [*scale("text ahead", sum(length for length in lengths if length > 60) // 128)]
    return [
        *signals,
        *scale("prices ahead", sum(run <= r < run + 30 for r in page.price_runs[:100])),
    ]


def _nodes(page: Page, domain: str, claims: list[Claim]) -> list[int]:
    """Headings, title matches and nodes named like a title, the likeliest first."""
    tree = page.tree
    claimed = {claim.value.lower() for claim in claims}
    lengths = set(map(len, claimed))
    runs = zip(tree.run_nodes, tree.runs, strict=True) if claims else ()
    shown = [claim.node for claim in claims if claim.node != NOWHERE]
    shown += [node for node, run in runs if len(run) in lengths and run.lower() in claimed][:3]
    sources = [
        tree.by_tag["h1"][:4],
        shown,
        page.title_nodes[:5],
        tree.by_tag["h2"][: 1 if shown else 2],
        _heading_over_prose(page)
        if domain == "news"
        else []
        if shown
        else _headings_over_offer(page),
    ]
    nodes = dict.fromkeys(_outermost(page, node) for source in sources for node in source)
    return [node for node in nodes if tree.length(node)][:_MAX_NODES]


def _outermost(page: Page, node: int) -> int:
    """A span that fills a heading is that heading."""
    tree = page.tree
    for tag in ("h1", "h2", "h3"):
        heading = tree.enclosing(node, tag)
        if heading != NOWHERE and tree.length(heading) == tree.length(node):
            return heading
    return node


def _headings_over_offer(page: Page) -> list[int]:
    """For pages whose title names nothing: what is labelled, named or prominent by the offer."""
    tree = page.tree
    headings = (tree.text_of(node)[:80] for node in tree.by_tag["h1"][:4])
    if any(h and h[:20] in page.title and squash(h) not in page.site_names for h in headings):
        return []
    buttons = [node for node in page.buy_buttons[:30] if not card_around(page, node)]
    prices = [found.run for found in page.prices[:60] if not card_around(page, found.node)]
    stop = tree.first_runs[buttons[0]] if buttons else next(iter(prices), 0)
    start = max(min([stop, *(run for run in prices if run > stop - 120)]) - 12, 0)
    runs = [run for run in range(start, stop) if len(tree.runs[run]) > 3 and run not in prices]
    nodes = list(dict.fromkeys(tree.run_nodes[run] for run in runs[:30]))
    named = [n for n in nodes if "name" in page.hints(n) + page.hints(max(tree.parents[n], 0))]
    labelled = [
        tree.run_nodes[run + 1] for run in page.mentions["name"][:1] if run + 1 < len(tree.runs)
    ]
    looks = {node: page.styles.look(node) for node in nodes}
    prominent = sorted(nodes, key=lambda node: (looks[node].size, looks[node].bold), reverse=True)
    return [*labelled, *named[:2], *prominent[:2]]


def _heading_over_prose(page: Page) -> list[int]:
    tree = page.tree
    first = next(
        (node for node, run in zip(tree.run_nodes, tree.runs, strict=True) if len(run) > 150), 0
    )
    return sorted(node for tag in ("h2", "h3") for node in tree.by_tag[tag] if node < first)[-1:]


def _forms(page: Page, node: int) -> Iterator[tuple[str, list[str]]]:
    """The node's whole text and, where badges or subtitles share it, its longest run."""
    tree = page.tree
    runs = range(tree.first_runs[node], tree.last_runs[node])
    if tree.length(node) <= _MAX_LENGTH:
        yield (
            tidy(tree.text_of(node)),
            ["whole", *scale("runs", len(runs) - 1), *true(priced=page.prices_in(node))],
        )
    if 1 < len(runs) < 12:
        run = max(runs, key=lambda run: len(tree.runs[run]))
        yield (
            tidy(tree.runs[run]),
            [
                "longest run",
                *true(own_run=tree.run_nodes[run] == node, rest_priced=page.prices_in(node)),
                *share("run", len(tree.runs[run]) / tree.length(node)),
            ],
        )
