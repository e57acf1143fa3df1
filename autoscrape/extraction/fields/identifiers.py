"""The main product's SKU, GTIN and brand."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from stdnum import ean

from autoscrape.extraction import urls
from autoscrape.extraction.fields.name import anchor_of, is_about, name
from autoscrape.extraction.fields.price import variant_signals
from autoscrape.extraction.markup import Claim
from autoscrape.extraction.page import Page
from autoscrape.extraction.signals import scale, true, words
from autoscrape.extraction.text import squash, tidy
from autoscrape.extraction.tree import NOWHERE
from autoscrape.extraction.voters import block_vote, claim_vote, own_votes, position, read_key
from autoscrape.extraction.voting import Candidate, Reading, Vote, contest

_SKU_KEYS = ("sku", "productid", "mpn", "product:retailer_item_id", "product:sku", "model")
_GTIN_KEYS = (
    "gtin",
    "gtin13",
    "gtin12",
    "gtin14",
    "gtin8",
    "isbn",
    "ean",
    "upc",
    "og:upc",
    "product:ean",
    "product:upc",
)
_BRAND_KEYS = ("brand", "manufacturer", "product:brand", "og:brand")
_AFTER_LABEL = re.compile(
    r"[\s.:：#№)\]】=-]{0,6}(?:(?:no|nr|number|id|code|1[03])\b[\s.:：#]{1,4})?", re.I
)
_CODE = re.compile(r"[^\W_][\w./-]{1,38}[^\W_]")
_URL_CODE = re.compile(r"(?=.{4})[A-Za-z]{0,6}\d[A-Za-z0-9]{2,24}")
_DIGITS = re.compile(r"\d[\d-]{6,16}\d")
_PHRASE = re.compile(r"[^\n\x1f|:：;(（]{2,40}(?![^\n\x1f|;(（])")
_ID_FIELD = re.compile(
    r"sku|(?:prod|item|goods|article)\w{0,5}[-_]?(?:id|code|no|num)|^(?:pid|product|asin)$", re.I
)
_PLACEHOLDERS = frozenset(
    {"na", "none", "null", "unknown", "undefined", "doesnotapply", "true", "false", "default", "0"}
)
_MAX_OF_A_KIND = 6


class Find(NamedTuple):
    value: str
    source: str
    node: int
    votes: list[Vote]


@contest
def sku(reading: Reading) -> list[Candidate]:
    page = reading.page
    finds = [
        *claimed(reading, page.markup.find(*_SKU_KEYS)),
        *claimed(reading, page.state.find("sku")),
        *(
            f
            for concept in ("sku", "model", "gtin")
            for f in _labelled(reading, concept, _CODE)
            if _has_digit(f.value)
        ),
        *(f for f in _named(reading, "sku") if _CODE.fullmatch(f.value) and _has_digit(f.value)),
        *_in_forms(page),
        *in_url(page),
    ]
    # Markup may name the scheme, as in productID="sku:123".
    finds = [
        f._replace(value=re.sub(r"^(?:sku|mpn|isbn|upc):\s*", "", f.value, flags=re.I))
        for f in finds
    ]
    return stand(reading, [find for find in finds if len(find.value) <= 50])


@contest
def gtin(reading: Reading) -> list[Candidate]:
    page = reading.page
    finds = [
        *claimed(reading, page.markup.find(*_GTIN_KEYS)),
        *claimed(reading, page.state.find("gtin")),
        *_labelled(reading, "gtin", _DIGITS),
    ]
    # Other codes pass the check digit by chance one time in ten, so only long ones may stand.
    others = (
        c for c in reading.elect(sku).candidates if len(c.value) in (12, 13) and c.origin != "url"
    )
    finds += [
        Find(c.value, "sku", NOWHERE, [(NOWHERE, "code", ["sku"])])
        for c in others
        if len(c.value) == 13
    ]
    digits = (find._replace(value=re.sub(r"[\s-]", "", find.value)) for find in finds)
    return stand(
        reading, [find for find in digits if _is_gtin(find.value)], lambda value: value.lstrip("0")
    )


def _is_gtin(value: str) -> bool:
    return value.isascii() and value.isdigit() and bool(int(value[:14])) and ean.is_valid(value)


@contest
def brand(reading: Reading) -> list[Candidate]:
    page = reading.page
    finds = [
        *claimed(reading, page.markup.find(*_BRAND_KEYS)),
        *claimed(
            reading,
            [c for c in page.state.find("brand") if not c.key.lower().endswith(("id", "url"))],
        ),
        *_labelled(reading, "brand", _PHRASE),
        *_named(reading, "brand"),
        *_links_by_the_name(reading),
    ]
    named = {squash(find.value) for find in finds} | page.site_names
    parts = (reading.elect(name).value or "").split()
    for count in range(1, min(len(parts), 3)):
        start = " ".join(parts[:count]).strip("[]【】®™,-")
        # A name's first words are a brand only if the page also shows them on their own.
        if squash(start) in named or start.lower() in page.short_texts:
            finds.append(Find(start, "name", NOWHERE, [(NOWHERE, "name", [f"first {count}"])]))
    if site := page.markup.first("og:site_name"):
        finds.append(Find(site, "site", NOWHERE, [(NOWHERE, "markup", ["site"])]))
    return stand(
        reading,
        [f for f in finds if len(f.value) <= 50 and "://" not in f.value and not f.value.isdigit()],
    )


def stand(
    reading: Reading, finds: list[Find], key_of: Callable[[str], str] = squash
) -> list[Candidate]:
    """Candidates, each backed by the other places in which its value was found."""
    page, sources = reading.page, defaultdict(list)
    keys = [key_of(find.value) for find in finds]
    for key, find in zip(keys, finds, strict=True):
        sources[key].append(find.source)
    product, title = squash(reading.elect(name).value or ""), squash(page.title)
    address = squash(unquote(page.url or ""))
    candidates = []
    for key, find in zip(keys, finds, strict=True):
        if not key or key in _PLACEHOLDERS:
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
    variants = variant_signals(reading.page, claims)
    by_key: dict[tuple[str, str], dict[str, tuple[Claim, list[str]]]] = defaultdict(dict)
    for claim, variant in sorted(
        zip(claims, variants, strict=True), key=lambda pair: pair[1] != ["selected"]
    ):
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


def _labelled(reading: Reading, concept: str, pattern: re.Pattern[str]) -> Iterator[Find]:
    """Values that follow a label, on its line or in the next cell."""
    page, tree = reading.page, reading.tree
    text, count = tree.text, 0
    for start, stop, concepts in page.hits:
        if concept not in concepts or not (gap := _AFTER_LABEL.match(text, stop)):
            continue
        punctuated = gap[0].strip(" ") != "" or tree.run_at(gap.end()) != tree.run_at(start)
        value = pattern.match(text, gap.end())
        if (
            not value
            or (pattern is _PHRASE and not punctuated)
            or (pattern is _CODE and not _has_digit(value[0]))
        ):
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


def _around_name(reading: Reading, before: int, after: int) -> range:
    run = reading.tree.first_runs[max(anchor_of(reading), 0)]
    return range(max(run - before, 0), min(run + after, len(reading.tree.run_nodes)))


def _named(reading: Reading, hint: str) -> Iterator[Find]:
    """Short texts near the name whose class says what they are."""
    page, tree = reading.page, reading.tree
    for run in _around_name(reading, 6, 30):
        node = tree.run_nodes[run]
        if len(tree.runs[run]) <= 40 and hint in page.hints(node) + page.hints(
            max(tree.parents[node], 0)
        ):
            if hint not in page.lexicon.concepts(tree.runs[run]):
                yield seen(reading, tree.runs[run].lstrip("#"), "class", node)


def _links_by_the_name(reading: Reading) -> Iterator[Find]:
    page, tree = reading.page, reading.tree
    title, product = squash(page.title), squash(reading.elect(name).value or "")
    for run in _around_name(reading, 4, 6):
        text, link = tree.runs[run], tree.enclosing(tree.run_nodes[run], "a")
        if len(text) > 30:
            continue
        to_brand = link != NOWHERE and re.search(
            "brand|manufact|vendor|marke|marca|marque", tree.get(link, "href"), re.I
        )
        key = squash(text)
        is_echoed = product.startswith(key) or (key in title and key not in product)
        if to_brand or (is_echoed and key not in page.site_names):
            signals = true(link=link != NOWHERE, to_brand=to_brand)
            yield seen(reading, text, "beside", tree.run_nodes[run], (NOWHERE, "link", signals))


def _in_forms(page: Page) -> Iterable[Find]:
    tree, finds = page.tree, dict[str, Find]()
    for node in tree.by_tag["input"][:200]:
        field = tree.get(node, "name") or tree.get(node, "id")
        if _ID_FIELD.search(field) and _CODE.fullmatch(value := tree.get(node, "value")):
            signals = ["input", *read_key(field), *scale("rank", len(finds))]
            finds.setdefault(value, Find(value, "input", NOWHERE, [(node, "form", signals)]))
    return list(finds.values())[:3]


def in_url(page: Page) -> Iterator[Find]:
    parts = re.split(r"[/_.,-]+", unquote(urls.split(page.url).path))
    codes = [(part, "path") for part in reversed(parts) if _URL_CODE.fullmatch(part)][:3]
    codes += [(v, k) for k, v in urls.query_of(page.url).items() if _URL_CODE.fullmatch(v)][:3]
    for rank, (code, place) in enumerate(codes):
        signals = ["url", *scale("rank", rank), *(["path"] if place == "path" else read_key(place))]
        yield Find(code, "url", NOWHERE, [(NOWHERE, "url", signals)])


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
