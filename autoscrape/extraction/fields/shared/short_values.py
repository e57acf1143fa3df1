"""Short values found in markup, after labels and under telling class names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import unquote

from autoscrape.extraction.document.markup import Claim
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.shared.name import anchor_of, is_about, name_key
from autoscrape.extraction.signals.selected_variant import selected_first
from autoscrape.extraction.text.normalising import squash, tidy
from autoscrape.extraction.text.vocabulary import any_of, terms
from autoscrape.extraction.voting.block_votes import block_vote
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale, words
from autoscrape.extraction.voting.voters import claim_vote, own_votes, position

_AFTER_LABEL = re.compile(
    rf"[\s.:：#№)\]】=-]{{0,6}}(?:{any_of('values', 'label endings')}\b[\s.:：#]{{1,4}})?", re.I
)
CODE = re.compile(r"(?=[\w./-]{0,39}\d)[^\W_][\w./-]{1,38}[^\W_]")
# With spaces, or with no digit. Only a label vouches for it, and it fills the rest of its run.
LOOSE_CODE = re.compile(r"[^\W_][\w./+#-]{0,29}(?: [\w./+#-]{1,20}){0,3}(?<![/-])(?= ?[\n\x1f|])")
_IN_ANOTHER_TAG = re.compile(r"\x1f([-/][\w./-]{0,20}[^\W_])")  # So a code may go on.
_LETTERED = re.compile(r"[A-Z]{3,}|[A-Za-z]+(?:[-_][A-Za-z]+)+|(?:[A-Z][a-z]+){2,}")  # no word
PHRASE = re.compile(r"[^\n\x1f|:：;(（]{2,40}(?![^\n\x1f|;(（])")
_PLACEHOLDERS = terms("values", "placeholders")
_MACHINERY = re.compile(r"://|[{}]|^@|\.(?:gif|jpe?g|png|svg)$")  # addresses, templates, handles
_MAX_OF_A_KIND = 4
_SHORT_NUMBER = 4  # digits
STATED = frozenset({"label", "jsonld", "microdata"})  # sources that mean what they say


class ShortValue(NamedTuple):
    value: str
    source: str
    node: int
    votes: list[Vote]


def stand(
    extractor: Extractor, values: list[ShortValue], key_of: Callable[[str], str] = squash
) -> list[Candidate[str]]:
    """Candidates, each backed by the other places in which its value was found."""
    if not values:
        return []
    page, sources = extractor.page, defaultdict(list)
    keys = [key_of(found.value) for found in values]
    for key, found in zip(keys, values, strict=True):
        sources[key].append(found.source)
    product, title = name_key(extractor), page.title_key
    url = unquote(page.url or "")
    address, numbers = squash(url), re.findall(r"\d+", url)
    stated = {found.source for found in values} & STATED
    candidates = []
    for key, found in zip(keys, values, strict=True):
        if not key or key in _PLACEHOLDERS or _MACHINERY.search(found.value):
            continue
        signals = [
            "stands",
            *("also " + source for source in sorted(set(sources[key]) - {found.source})),
            *("against " + source for source in sorted(stated) if stated.isdisjoint(sources[key])),
            *scale("length", len(key)),
            *scale("spaces", found.value.count(" ")),
            *indicators(
                digits=key.isdigit(),
                letters=key.isalpha(),
                upper=found.value.isupper(),
                lower=found.value.islower(),
                in_url=key in (numbers if _is_short_number(key) else address)
                and found.source != "url",
                in_name=key in product,
                starts_name=product.startswith(key) and found.source != "name",
                is_name=key == product,
                in_title=key in title,
                site=key in page.site_names,
                shown=found.node == NOWHERE and found.value in page.tree.text,
            ),
        ]
        votes = [*found.votes, Vote(NOWHERE, "value", signals)]
        candidates.append(Candidate(found.value, key, found.node, votes, source=found.source))
    return candidates


def _is_short_number(key: str) -> bool:
    """In a URL it must stand alone, since longer ones hold it by chance."""
    return key.isdigit() and len(key) <= _SHORT_NUMBER


def claimed(
    extractor: Extractor, claims: list[Claim], paid: Decimal | None = None
) -> Iterator[ShortValue]:
    """The price that is `paid` tells variants apart."""
    by_key: dict[tuple[str, str], dict[str, tuple[Claim, list[str]]]] = defaultdict(dict)
    for claim, variant in selected_first(extractor.page, claims, paid):
        by_key[claim.source, claim.key].setdefault(claim.value, (claim, variant))
    for group in by_key.values():
        for rank, (claim, variant) in enumerate(list(group.values())[:3]):
            signals = [
                is_about(extractor, claim.subject),
                *variant,
                *scale("rank", rank),
                *scale("rivals", len(group) - 1),
            ]
            yield ShortValue(claim.value, claim.source, NOWHERE, [claim_vote(claim, *signals)])


def seen(extractor: Extractor, value: str, source: str, node: int, *votes: Vote) -> ShortValue:
    anchor = anchor_of(extractor)
    place = Vote(NOWHERE, "position", [source, *position(extractor.page, node, anchor)])
    shared = [*own_votes(extractor.page, node), place, block_vote(extractor, "shop", node, anchor)]
    return ShortValue(tidy(value), source, node, [*shared, *votes])


def labelled(extractor: Extractor, concept: str, pattern: re.Pattern[str]) -> Iterator[ShortValue]:
    """Values that follow a label, on its line or in the next cell."""
    page, tree = extractor.page, extractor.tree
    text, count = tree.text, 0
    for start, stop, _ in page.hits_of[concept]:
        if not (gap := _AFTER_LABEL.match(text, stop)):
            continue
        # A lone hyphen only joins a compound, as in "Hersteller-Nr".
        punctuated = gap[0] != "-" and gap[0].strip(" ") != ""
        punctuated = punctuated or tree.run_at(gap.end()) != tree.run_at(start)
        value = pattern.match(text, gap.end())
        if not value or (pattern in (PHRASE, LOOSE_CODE) and not punctuated):
            continue
        if pattern is LOOSE_CODE and CODE.fullmatch(value[0]):
            continue
        label_node = tree.run_nodes[tree.run_at(start)]
        label = [
            concept,
            *words(text[start:stop]),
            *indicators(colon=":" in gap[0], opens_run=text[start - 1] in "\n\x1f"),
            *indicators(
                heads_row=tree.tags[label_node] in ("th", "dt"),
                lettered=":" in gap[0] and _LETTERED.fullmatch(value[0]),
                loose=pattern is LOOSE_CODE,
                loose_after_colon=pattern is LOOSE_CODE and ":" in gap[0],
            ),
        ]
        node = tree.run_nodes[tree.run_at(value.start())]
        rest = _IN_ANOTHER_TAG.match(text, value.end()) if pattern is CODE else None
        yield seen(
            extractor,
            value[0] + (rest[1] if rest else ""),
            "label",
            node,
            Vote(label_node, "label", label),
        )
        if (count := count + 1) == _MAX_OF_A_KIND:
            return


def around_name(extractor: Extractor, before: int, after: int) -> range:
    run = extractor.tree.first_runs[or_root(anchor_of(extractor))]
    return range(max(run - before, 0), min(run + after, len(extractor.tree.run_nodes)))


def named_like(extractor: Extractor, hint: str, pattern: re.Pattern[str]) -> Iterator[ShortValue]:
    """Texts near the name whose class says what they are."""
    page, tree = extractor.page, extractor.tree
    for run in around_name(extractor, 5, 20):
        node, text = tree.run_nodes[run], tree.runs[run].lstrip("#")
        is_named = pattern.fullmatch(text) and page.is_named(node, hint)
        if is_named and hint not in page.lexicon.concepts(text):
            yield seen(extractor, text, "class", node)
