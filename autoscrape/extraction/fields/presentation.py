"""Image, description and category. No labels exist for them, so their weights are the priors."""

from __future__ import annotations

from itertools import islice

from autoscrape.extraction.fields.name import anchor_of, is_about, name
from autoscrape.extraction.page import Page
from autoscrape.extraction.repeats import card_around
from autoscrape.extraction.signals import true
from autoscrape.extraction.text import squash, tidy
from autoscrape.extraction.tree import NOWHERE
from autoscrape.extraction.voters import claim_vote, own_votes
from autoscrape.extraction.voting import Candidate, Reading, Vote, contest

_SOURCES = (
    "data-zoom-image",
    "data-src",
    "data-original",
    "data-lazy-src",
    "src",
    "data-srcset",
    "srcset",
)
_DECORATIONS = (
    "logo",
    "icon",
    "sprite",
    "banner",
    "blank",
    "spacer",
    "placeholder",
    "loading",
    "avatar",
    ".svg",
    "btn",
    "/ico",
)
_MAX_DESCRIPTION = 5000


def image_url(page: Page, node: int) -> str | None:
    """The picture that an `img` shows once lazy loading has run."""
    for attribute in _SOURCES:
        value = page.tree.get(node, attribute).strip()
        if value and (
            url := page.link(value.split()[0].rstrip(",") if "srcset" in attribute else value)
        ):
            return url
    return None


def is_decoration(url: str) -> bool:
    file = "/" + "/".join(url.lower().partition("?")[0].split("/")[3:][-2:])
    return any(word in file for word in _DECORATIONS)


@contest
def image(reading: Reading, domain: str) -> list[Candidate]:
    page, tree, anchor = reading.page, reading.tree, max(anchor_of(reading, domain), 0)
    entries: list[tuple[str | None, int, list[Vote]]] = []
    for key in ("image", "og:image", "twitter:image"):
        claims = [
            c
            for c in page.markup.claims.get(key, ())[:6]
            if not c.aside and c.kind not in ("organization", "person", "website")
        ]
        for claim in claims[:1]:
            subject = [is_about(reading, claim.subject)] if domain == "shop" else []
            entries.append((page.link(claim.value), NOWHERE, [claim_vote(claim, *subject)]))
    heading = squash(tree.text_of(anchor)[:200])
    for rank, node in enumerate(_nearest_pictures(page, anchor, 2 if entries else 8)):
        alt, width = squash(tree.get(node, "alt")[:200]), tree.get(node, "width")[:4]
        signals = true(
            shown=True,
            first=rank == 0,
            alt_is_name=len(alt) > 3 and (alt in heading or heading in alt),
            small=width.isdecimal() and int(width) < 120,
            large=width.isdecimal() and int(width) >= 250,
            in_card=domain == "shop" and card_around(page, node),
        )
        entries.append(
            (image_url(page, node), node, [*own_votes(reading, node), (node, "picture", signals)])
        )
    return [
        Candidate(
            url, url, node, [*votes, (NOWHERE, "picture", true(decoration=is_decoration(url)))]
        )
        for url, node, votes in entries
        if url
    ]


def _nearest_pictures(page: Page, anchor: int, count: int) -> list[int]:
    tree, nearest = page.tree, dict[int, None]()
    for ancestor in tree.lineage(anchor):
        nearest.update(dict.fromkeys(tree.inside(ancestor, tree.by_tag["img"])[:count]))
        if len(nearest) >= count:
            break
    return list(nearest)[:count]


@contest
def description(reading: Reading) -> list[Candidate]:
    page, tree, anchor = reading.page, reading.tree, max(anchor_of(reading), 0)
    claims = page.markup.find("description", "og:description", most=3)
    entries: list[tuple[str, int, list[Vote]]] = [
        (claim.value, NOWHERE, [claim_vote(claim, is_about(reading, claim.subject))])
        for claim in claims
    ]
    headings = [run for run in page.mentions["description"] if len(tree.runs[run]) < 25]
    first = tree.last_runs[anchor] if anchor else 0
    prose = (
        run
        for run in range(first, min(first + 300, len(tree.runs)))
        if len(tree.runs[run].encode()) > 50
    )
    nodes: dict[int, list[str]] = {}
    for rank, run in enumerate(islice(prose, 2 if any(c.kind == "product" for c in claims) else 8)):
        holders = [h for h, _ in zip(tree.lineage(tree.run_nodes[run]), range(4), strict=False)]
        named = [
            h for h in holders if "description" in page.hints(h) and not tree.contains(h, anchor)
        ]
        signals = true(
            shown=True,
            first=rank == 0,
            in_card=card_around(page, holders[0]),
            under_heading=any(0 < run - h < 3 for h in headings),
        )
        nodes.setdefault(
            (named or holders)[0], signals + true(priced=page.prices_in((named or holders)[0]))
        )
    for node, signals in nodes.items():
        if tree.length(node) <= _MAX_DESCRIPTION:
            entries.append(
                (
                    tidy(tree.text_of(node)),
                    node,
                    [*own_votes(reading, node), (node, "text", signals)],
                )
            )
    product = squash(reading.elect(name).value or "")
    return [
        Candidate(
            text,
            text,
            node,
            [
                *votes,
                (
                    NOWHERE,
                    "text",
                    true(
                        just_the_name=len(text) < 400 and squash(text) in product,
                        short=len(text.encode()) < 40,
                    ),
                ),
            ],
        )
        for text, node, votes in entries
    ]


@contest
def category(reading: Reading) -> list[Candidate]:
    """The breadcrumb trail between the home page and the product, joined by ` > `."""
    page, tree = reading.page, reading.tree
    entries: list[tuple[list[str], int, list[Vote]]] = [
        ([claim.value], NOWHERE, [claim_vote(claim, is_about(reading, claim.subject))])
        for claim in page.markup.find("category", "product:category")[:1]
        if "://" not in claim.value and not claim.value.isdigit()
    ]
    if "breadcrumblist" in page.markup.kinds:
        steps = [
            c
            for c in page.markup.find("name")
            if c.aside and not c.subject and c.source == "jsonld"
        ]
        entries.append(([step.value for step in steps], NOWHERE, [(NOWHERE, "trail", ["claimed"])]))
    first = tree.first_runs[max(anchor_of(reading), 0)]
    links = [
        n
        for n in tree.by_tag["a"]
        if first - (10 if entries else 40) < tree.first_runs[n] < first + 6 and tree.length(n)
    ]
    crumbs = [
        n
        for n in links
        if any("crumb" in page.hints(a) for a in islice(tree.lineage(tree.parents[n]), 4))
    ]
    if crumbs:
        entries.append(
            (
                [tidy(tree.text_of(node)) for node in crumbs],
                crumbs[0],
                [(crumbs[0], "trail", ["shown"])],
            )
        )
    product, candidates = squash(reading.elect(name).value or ""), []
    for trail, node, votes in entries:
        kept = [step for step in dict.fromkeys(trail) if _is_category(page, step, product)]
        if 0 < len(kept) < 9:
            candidates.append(Candidate(" > ".join(kept), squash("".join(kept)), node, votes))
    return candidates


def _is_category(page: Page, step: str, product: str) -> bool:
    key = squash(step)
    if (
        not key
        or key in page.site_names
        or len(step) > 150
        or key == product
        or (len(key) > 15 and key[:15] == product[:15])
    ):
        return False
    navigation = (hit for hit in page.lexicon.find(step) if {"home", "previous"} & set(hit[2]))
    return not any(
        stop - start > 0.45 * len(step) or step.lower().startswith("back to")
        for start, stop, _ in navigation
    )
