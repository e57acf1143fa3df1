"""Short values found in markup, after labels and under telling class names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from autoscrape.extraction.document.markup import Claim
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.shared.name import anchor_of, is_about, name_key
from autoscrape.extraction.fields.shared.variants import selected_first
from autoscrape.extraction.text.normalising import squash, tidy
from autoscrape.extraction.voting.block_votes import block_vote
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Reading
from autoscrape.extraction.voting.signals import scale, true, words
from autoscrape.extraction.voting.voters import claim_vote, own_votes, position

_AFTER_LABEL = re.compile(
    r"[\s.:：#№)\]】=-]{0,6}(?:(?:no|nr|number|id|code|1[03])\b[\s.:：#]{1,4})?", re.I
)
CODE = re.compile(r"(?=[\w./-]{0,39}\d)[^\W_][\w./-]{1,38}[^\W_]")
PHRASE = re.compile(r"[^\n\x1f|:：;(（]{2,40}(?![^\n\x1f|;(（])")
_PLACEHOLDERS = frozenset(
    {"na", "none", "null", "unknown", "undefined", "doesnotapply", "true", "false", "default", "0"}
)
_MACHINERY = re.compile(r"://|[{}]|^@|\.(?:gif|jpe?g|png|svg)$")  # addresses, templates, handles
_MAX_OF_A_KIND = 4


class Find(NamedTuple):
    value: str
    source: str
    node: int
    votes: list[Vote]


def stand(
    reading: Reading, finds: list[Find], key_of: Callable[[str], str] = squash
) -> list[Candidate]:
    """Candidates, each backed by the other places in which its value was found."""
    if not finds:
        return []
    page, sources = reading.page, defaultdict(list)
    keys = [key_of(find.value) for find in finds]
    for key, find in zip(keys, finds, strict=True):
        sources[key].append(find.source)
    product, title = name_key(reading), page.title_key
    address = squash(unquote(page.url or ""))
    candidates = []
    for key, find in zip(keys, finds, strict=True):
        if not key or key in _PLACEHOLDERS or _MACHINERY.search(find.value):
            continue
        signals = [
            "stands",
            *("also " + source for source in sorted(set(sources[key]) - {find.source})),
            *scale("length", len(key)),
            *scale("spaces", find.value.count(" ")),
            *true(
                digits=key.isdigit(),
                letters=key.isalpha(),
                upper=find.value.isupper(),
                lower=find.value.islower(),
                in_url=key in address and find.source != "url",
                in_name=key in product,
                starts_name=product.startswith(key) and find.source != "name",
                is_name=key == product,
                in_title=key in title,
                site=key in page.site_names,
                shown=find.node == NOWHERE and find.value in page.tree.text,
            ),
        ]
        votes = [*find.votes, (NOWHERE, "value", signals)]
        candidates.append(Candidate(find.value, key, find.node, votes, find.source))
    return candidates


def claimed(reading: Reading, claims: list[Claim]) -> Iterator[Find]:
    by_key: dict[tuple[str, str], dict[str, tuple[Claim, list[str]]]] = defaultdict(dict)
    for claim, variant in selected_first(reading.page, claims):
        by_key[claim.source, claim.key].setdefault(claim.value, (claim, variant))
    for group in by_key.values():
        for rank, (claim, variant) in enumerate(list(group.values())[:3]):
            signals = [
                is_about(reading, claim.subject),
                *variant,
                *scale("rank", rank),
                *scale("rivals", len(group) - 1),
            ]
            yield Find(claim.value, claim.source, NOWHERE, [claim_vote(claim, *signals)])


def seen(reading: Reading, value: str, source: str, node: int, *votes: Vote) -> Find:
    anchor = anchor_of(reading)
    place: Vote = (NOWHERE, "position", [source, *position(reading.page, node, anchor)])
    shared = [*own_votes(reading, node), place, block_vote(reading, "shop", node, anchor)]
    return Find(tidy(value), source, node, [*shared, *votes])


def labelled(reading: Reading, concept: str, pattern: re.Pattern[str]) -> Iterator[Find]:
    """Values that follow a label, on its line or in the next cell."""
    page, tree = reading.page, reading.tree
    text, count = tree.text, 0
    for start, stop, _ in page.hits_of[concept]:
        if not (gap := _AFTER_LABEL.match(text, stop)):
            continue
        # A lone hyphen only joins a compound, as in "Hersteller-Nr".
        punctuated = gap[0] != "-" and gap[0].strip(" ") != ""
        punctuated = punctuated or tree.run_at(gap.end()) != tree.run_at(start)
        value = pattern.match(text, gap.end())
        if not value or (pattern is PHRASE and not punctuated):
            continue
        label = [
            concept,
            *words(text[start:stop]),
            *true(colon=":" in gap[0], opens_run=text[start - 1] in "\n\x1f"),
        ]
        node = tree.run_nodes[tree.run_at(value.start())]
        yield seen(
            reading, value[0], "label", node, (tree.run_nodes[tree.run_at(start)], "label", label)
        )
        if (count := count + 1) == _MAX_OF_A_KIND:
            return


def around_name(reading: Reading, before: int, after: int) -> range:
    run = reading.tree.first_runs[max(anchor_of(reading), 0)]
    return range(max(run - before, 0), min(run + after, len(reading.tree.run_nodes)))


def named_like(reading: Reading, hint: str, pattern: re.Pattern[str]) -> Iterator[Find]:
    """Texts near the name whose class says what they are."""
    page, tree = reading.page, reading.tree
    for run in around_name(reading, 5, 20):
        node, text = tree.run_nodes[run], tree.runs[run].lstrip("#")
        is_named = pattern.fullmatch(text) and page.is_named(node, hint)
        if is_named and hint not in page.lexicon.concepts(text):
            yield seen(reading, text, "class", node)
