"""Whether the main product can be bought now, later or not at all."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.product.offer_area import in_other_card, main_button
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.agreement import Tally, identical, tally_verdict
from autoscrape.extraction.fields.shared.definition import Field, Question
from autoscrape.extraction.fields.shared.labels import each
from autoscrape.extraction.fields.shared.name import anchor_of, is_about
from autoscrape.extraction.fields.shared.short_values import around_name
from autoscrape.extraction.fields.shared.variants import selected_first
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.vocabulary import terms, terms_by_name
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.layout import letters_of, selector_of
from autoscrape.extraction.voting.signals import indicators

_KEYS = ("availability", "product:availability", "og:availability")
_GONE = terms("values", "gone")
_ORDERED_AHEAD = terms("values", "ordered ahead")
_CONCEPTS = ("sold_out", "in_stock", "notify", "preorder", "quantity")
_ZERO = re.compile(r"^0 \D+$|^\D+[:：] ?0$")
_LABELS = terms_by_name("availability labels")
_OUT_OF_STOCK_WEIGHT = 2.0  # such pages are rare, and a miss costs more
_NEAR, _FAR = 15, 60  # runs
_MAX_MENTIONS = 40
_LABEL_LENGTH = 40
_ON_PREORDERS = ("preorder", "in_stock near")


def _availabilities(extractor: Extractor) -> list[Candidate[str]]:
    page, button = extractor.page, main_button(extractor)
    if button == NOWHERE or _distance(extractor, page.tree.first_runs[button]) > 2 * _FAR:
        state = "no button"
    elif page.styles.look(button).hidden:
        state = "hidden button"
    else:
        state = "disabled button" if _is_disabled(page, button) else "live button"
    # Each kind of statement votes once, however often a page repeats it.
    statements = {
        signal: node for concept in _CONCEPTS for node, signal in _statements(extractor, concept)
    }
    own = ["stands", state, *indicators(no_price=extractor.elect(PRICE).winner is None)]
    if "sold_out near" in statements or "sold_out around" in statements:
        own.append(f"sold_out with {state}")
        own += indicators(no_way_to_buy=state != "live button")
    if ("sold_out alone" in statements) != ("in_stock alone" in statements):
        own.append("plainly gone" if "sold_out alone" in statements else "plainly there")
    claimed = _claimed(extractor)
    is_offered = state == "live button" or "no_price" not in own
    ahead = [signal for signal in (*statements, *claimed) if signal.startswith(_ON_PREORDERS)]
    votes = {
        "InStock": [Vote(NOWHERE, "page for InStock", indicators(no_offer=not is_offered))],
        "PreOrder": [Vote(NOWHERE, "page for PreOrder", ["stands", *ahead])],
        "OutOfStock": [
            Vote(NOWHERE, "page for OutOfStock", own),
            Vote(NOWHERE, "markup for OutOfStock", claimed),
            *(Vote(node, "label for OutOfStock", [signal]) for signal, node in statements.items()),
        ],
    }
    # Where something is offered, one of the three must hold.
    offer = Vote(NOWHERE, "offer", indicators(offered=is_offered))
    return [Candidate(value, value, NOWHERE, [offer, *cast]) for value, cast in votes.items()]


def _site_signals(extractor: Extractor, value: str) -> list[str]:
    """A shop may say it in any words, or with a class alone."""
    page, tree, signals = extractor.page, extractor.tree, []
    for run in around_name(extractor, _NEAR, _FAR):
        node = tree.run_nodes[run]
        if not (page.styles.look(node).hidden or in_other_card(extractor, node)):
            signals += [selector_of(tree, node), letters_of(tree.runs[run][:_LABEL_LENGTH])]
    return [f"{value}: {signal}" for signal in dict.fromkeys(signals) if signal]


def _distance(extractor: Extractor, run: int) -> int:
    """In runs, from the name or the price. What stands above them counts as farther."""
    seen = extractor.elect(PRICE).best_seen() if extractor.elect(PRICE).winner else None
    nodes = [or_root(anchor_of(extractor)), *([seen.node] if seen else [])]
    gaps = (run - extractor.tree.first_runs[node] for node in nodes)
    return min(gap if gap >= 0 else -2 * gap for gap in gaps)


def _statements(extractor: Extractor, concept: str) -> Iterator[tuple[int, str]]:
    page, tree = extractor.page, extractor.tree
    places = [(tree.run_nodes[run], run) for run in _runs_that_say(page, concept)]
    if concept == "sold_out":
        places += _unlabelled_notices(page)
    for node, run in places:
        if in_other_card(extractor, node):
            continue
        distance = _distance(extractor, run)
        is_template = "{" in "".join(tree.runs[run : run + 1])
        if is_template or page.styles.look(node).hidden or "popup" in page.region(node):
            yield node, f"{concept} hidden"
        elif _is_of_one_variant(page, node):
            yield node, f"{concept} of a variant"
        elif distance > _FAR:
            yield node, f"{concept} far"
        else:
            yield node, f"{concept} {'near' if distance <= _NEAR else 'around'}"
            if distance <= _NEAR and _is_all_it_says(page, run):
                yield node, f"{concept} alone"
            if "<button>" in page.region(node):
                yield node, f"{concept} on a button"
            if "stock" in page.region(node):
                yield node, f"{concept} as stock"


def _runs_that_say(page: Page, concept: str) -> list[int]:
    """Neither "0 in stock" nor "tell me when it is in stock" means what its last words do."""
    runs = page.mentions[concept][:_MAX_MENTIONS]
    if concept == "in_stock":
        return [r for r in runs if not _says_zero(page, r) and r not in page.mentions["notify"]]
    if concept == "sold_out":
        runs += (r for r in page.mentions["in_stock"][:_MAX_MENTIONS] if _says_zero(page, r))
    return runs


def _says_zero(page: Page, run: int) -> bool:
    return bool(_ZERO.search(page.tree.runs[run]))


def _is_all_it_says(page: Page, run: int) -> bool:
    """As in "Sold out", rather than "unavailable for pickup nearby"."""
    start, stop = page.tree.run_starts[run : run + 2] if run < len(page.tree.runs) else (0, 0)
    return any(hit[1] - hit[0] > 0.7 * (stop - start - 1) for hit in page.hits_between(start, stop))


def _unlabelled_notices(page: Page) -> list[tuple[int, int]]:
    """Notices in a picture, on an input, or in a whole sentence."""
    tree = page.tree
    inputs = (n for n in tree.by_tag["input"][:100] if tree.get(n, "type") in ("submit", "button"))
    labels = page.alts | {node: tree.get(node, "value") for node in inputs}
    short = {label for label in labels.values() if 1 < len(label) < 25}
    notices = {label for label in short if "sold_out" in page.lexicon.concepts(label)}
    nodes = [node for node, label in labels.items() if label in notices]
    runs = [tree.run_at(start) for start, *_ in page.hits_of["sold_out"][:_MAX_MENTIONS]]
    sentences = [(tree.run_nodes[run], run) for run in runs if 70 <= len(tree.runs[run]) < 130]
    return [(node, tree.first_runs[node]) for node in nodes] + sentences


def _is_of_one_variant(page: Page, node: int) -> bool:
    tree = page.tree
    if not {"<select>", "<label>"}.isdisjoint(page.region(node)):
        return True
    holders = [*islice(tree.lineage(node), 4)]
    return any(
        ("variant" in page.hints(holder) and tree.length(holder) < 150)
        or _is_short_choice(page, holder)
        for holder in holders
    )


def _is_short_choice(page: Page, node: int) -> bool:
    """An item in a list of sizes: its siblings are a few characters long."""
    tree = page.tree
    if tree.tags[node] not in ("li", "button") or tree.length(tree.parents[node]) > 200:
        return False
    siblings = tree.children(tree.parents[node])
    return any(
        tree.tags[other] == tree.tags[node]
        and 0 < tree.length(other) < 6
        and tree.text_of(other).encode().isalnum()
        for other in siblings
    )


def _is_disabled(page: Page, node: int) -> bool:
    tree = page.tree
    holders = [*islice(tree.lineage(node), 3)]
    return any(
        "disabled" in tree.elements[h].attrib or "disabled" in page.hints(h) for h in holders
    )


def _claimed(extractor: Extractor) -> list[str]:
    page = extractor.page
    claims = [
        c
        for c in page.markup.find(*_KEYS)
        if not c.aside and is_about(extractor, c.subject) != "other subject"
    ]
    values = [
        squash(c.value)
        for c, variant in selected_first(page, claims)
        if "unselected" not in variant
    ]
    gone = [value.endswith(_GONE) for value in values]
    signals = indicators(
        all_gone=gone and all(gone),
        some_gone=any(gone) and not all(gone),
        none_gone=gone and not any(gone),
        preorder=any(value.endswith(_ORDERED_AHEAD) for value in values[:1]),
    )
    stated = (_verdict(claim.key, claim.value) for claim in page.state.find("stock"))
    verdicts = [verdict for verdict in stated if verdict is not None]
    if verdicts:
        signals.append("state first gone" if verdicts[0] else "state first there")
        signals += indicators(state_all_gone=all(verdicts))
    return signals


def _verdict(key: str, value: str) -> bool | None:
    """Whether a pair in script state says that the product is gone."""
    key, value = squash(key), squash(value)
    if value in ("true", "false"):
        if key.endswith(("soldout", "outofstock")):
            return value == "true"
        return value == "false" if key.removeprefix("is") in ("available", "instock") else None
    if key.startswith("availability"):
        return True if value.endswith(_GONE) else False if value.endswith("instock") else None
    return None


def _as_availability(text: str) -> list[str]:
    if meanings := [value for value, spellings in _LABELS.items() if squash(text) in spellings]:
        return meanings
    raise ValueError(f"{text!r} is not one of {', '.join(_LABELS)}")


def _ask(_: Extractor, labels: list[str]) -> Iterator[Question]:
    yield AVAILABILITY.question(
        labels, weight=_OUT_OF_STOCK_WEIGHT if labels == ["OutOfStock"] else 1
    )


def _tally(answer: str | None, labels: list[str]) -> Tally | None:
    """Measured by its rare value, or always answering InStock would look good."""
    is_clear = len(labels) == 1
    return tally_verdict(answer == "OutOfStock", labels == ["OutOfStock"]) if is_clear else None


AVAILABILITY: Field[str] = Field(
    name="availability",
    nominate=_availabilities,
    holder="product",
    site_signals=_site_signals,
    read_label=each(_as_availability),
    agrees=identical,
    ask=_ask,
    figure="out_of_stock",
    tally=_tally,
    thresholds=(0.3, 0.45),
    implied_labels={"InStock": "PreOrder"},
    priors={
        "offer": {"offered": 4},
        "page for InStock": {"no_offer": -5},
        "page for PreOrder": {
            "stands": -6,
            "preorder near": 9,
            "preorder": 9,
            "in_stock near": -14,
        },
        "page for OutOfStock": {
            **{"stands": -2.5, "live button": -0.5, "disabled button": 1, "no_price": 1},
            **{"plainly gone": 2, "plainly there": -2, "no_way_to_buy": 2},
        },
        "markup for OutOfStock": {"all_gone": 3.5, "state first gone": 1, "state_all_gone": 1.5},
        "label for OutOfStock": {
            "sold_out near": 2,
            "sold_out around": 1.5,
            "in_stock near": -2,
            "notify near": 1,
            "sold_out alone": 2.5,
        },
    },
)
