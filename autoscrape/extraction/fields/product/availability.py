"""Whether the main product can be bought now, later or not at all."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.product.offer_area import in_other_card, main_button
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.product.stock_claims import claimed_stock
from autoscrape.extraction.fields.shared.agreement import Tally, identical, tally_verdict
from autoscrape.extraction.fields.shared.definition import Field, Question
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.fields.shared.short_values import around_name
from autoscrape.extraction.signals.stock_notices import is_idle_badge, is_seen, stock_notices
from autoscrape.extraction.text.labels import each
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.vocabulary import terms_by_name
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.layout import letters_of, selector_of
from autoscrape.extraction.voting.signals import indicators

_LABELS = terms_by_name("availability labels")
_OUT_OF_STOCK_WEIGHT = 2.0  # such pages are rare, and a miss costs more
_NEAR, _FAR = 15, 60  # runs
_MAX_NODES = 400
_LABEL_LENGTH = 40
_ON_PREORDERS = ("preorder", "in_stock near", "restocking near")
_OFFERING = ("in_stock near", "in_stock around", "quantity near", "none_gone", "some_gone")
_OFFERING_IN_STATE = ("state first there", "selected there")


def _availabilities(extractor: Extractor) -> list[Candidate[str]]:
    button, claimed = _button(extractor), claimed_stock(extractor)
    # Each kind of statement votes once, however often a page repeats it.
    statements = {signal: node for node, signal in _statements(extractor, button)}
    said = [*statements, *claimed]
    own = ["stands", button, *indicators(no_price=extractor.elect(PRICE).winner is None)]
    own += indicators(disabled_for_good=button == "disabled button" and not _has_options(extractor))
    if "sold_out near" in said or "sold_out around" in said:
        own.append(f"sold_out with {button}")
        own += indicators(no_way_to_buy=button != "live button")
    elif "restocking near" in said or "notify near" in said:
        own += indicators(only_later=button != "live button")
    if ("sold_out alone" in said) != ("in_stock alone" in said):
        own.append("plainly gone" if "sold_out alone" in said else "plainly there")
    ahead = [signal for signal in said if signal.startswith(_ON_PREORDERS)]
    ahead += indicators(no_way_to_buy="no_way_to_buy" in own or "only_later" in own)
    # A price alone is no offer: pages keep it when they no longer sell.
    is_offered = (
        button != "no button"
        or "preorder near" in said
        or not {*_OFFERING, *_OFFERING_IN_STATE}.isdisjoint(said)
    )
    votes = {
        "InStock": [Vote(NOWHERE, "page for InStock", indicators(no_offer=not is_offered))],
        "PreOrder": [Vote(NOWHERE, "page for PreOrder", ["stands", *ahead])],
        "OutOfStock": [
            Vote(NOWHERE, "page for OutOfStock", own + indicators(unsaid=not said)),
            Vote(NOWHERE, "markup for OutOfStock", claimed),
            *(Vote(node, "label for OutOfStock", [signal]) for signal, node in statements.items()),
        ],
    }
    # Where something is offered, one of the three must hold.
    offer = Vote(NOWHERE, "offer", indicators(offered=is_offered))
    return [Candidate(value, value, NOWHERE, [offer, *cast]) for value, cast in votes.items()]


def _button(extractor: Extractor) -> str:
    page, button = extractor.page, main_button(extractor)
    if button == NOWHERE or _distance(extractor, page.tree.first_runs[button]) > 2 * _FAR:
        return "no button"
    if page.styles.look(button).hidden:
        return "hidden button"
    return "disabled button" if page.is_disabled(button) else "live button"


def _has_options(extractor: Extractor) -> bool:
    """A button that waits for a choice is disabled too."""
    page, tree = extractor.page, extractor.tree
    start, stop = or_root(anchor_of(extractor)), main_button(extractor)
    return any(
        tree.tags[node] == "select"
        or tree.get(node, "type") == "radio"
        or "variant" in page.hints(node)
        for node in range(start, min(stop, start + _MAX_NODES))
    )


def _site_signals(extractor: Extractor, value: str) -> list[str]:
    """A shop may say it in any words, or with a class alone."""
    page, tree, signals = extractor.page, extractor.tree, []
    for run in around_name(extractor, _NEAR, _FAR):
        node = tree.run_nodes[run]
        if not (page.styles.look(node).hidden or in_other_card(extractor, node)):
            signals += [selector_of(tree, node), letters_of(tree.runs[run][:_LABEL_LENGTH])]
    return [f"{value}: {signal}" for signal in dict.fromkeys(signals) if signal]


@memoized
def _landmarks(extractor: Extractor) -> list[int]:
    seen = extractor.elect(PRICE).best_seen() if extractor.elect(PRICE).winner else None
    nodes = [or_root(anchor_of(extractor)), *([seen.node] if seen else [])]
    return [extractor.tree.first_runs[node] for node in nodes]


def _distance(extractor: Extractor, run: int) -> int:
    """In runs, from the name or the price. What stands above them counts as farther."""
    gaps = (run - landmark for landmark in _landmarks(extractor))
    return min(gap if gap >= 0 else -2 * gap for gap in gaps)


def _statements(extractor: Extractor, button: str) -> Iterator[tuple[int, str]]:
    page = extractor.page
    for notice in stock_notices(page):
        concept, node, run, is_alone, is_labelled = notice
        distance = _distance(extractor, run)
        if distance > 2 * _FAR or in_other_card(extractor, node) or not is_seen(page, notice):
            continue
        region = page.region(node)
        if "popup" in region or (button == "live button" and is_idle_badge(page, notice)):
            yield node, f"{concept} in waiting"
        elif _is_of_one_variant(page, node):
            yield node, f"{concept} of a variant"
        elif distance > _FAR:
            yield node, f"{concept} far"
        else:
            yield node, f"{concept} {'near' if distance <= _NEAR else 'around'}"
            manners = {
                "alone": is_alone and distance <= _NEAR,
                "labelled": is_labelled,
                "on a button": "<button>" in region,
                "as stock": "stock" in region,
            }
            yield from ((node, f"{concept} {manner}") for manner in indicators(**manners))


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
        "page for OutOfStock": {
            **{"stands": -2.5, "live button": -0.5, "disabled button": 1, "unsaid": -2},
            **{"plainly gone": 2, "plainly there": -2, "no_way_to_buy": 2, "only_later": 3},
            "disabled_for_good": 3,
        },
        "markup for OutOfStock": {
            **{"all_gone": 3.5, "state first gone": 1, "state_all_gone": 1.5},
            **{"selected gone": 4, "selected there": -2},
        },
        "label for OutOfStock": {
            **{"sold_out near": 2, "sold_out around": 1.5, "sold_out alone": 2.5},
            **{"sold_out labelled": 4, "in_stock near": -2, "in_stock labelled": -1},
            **{"notify near": 1, "restocking near": 1},
        },
    },
    fixed={
        "offer": {"offered": 5},
        "page for InStock": {"no_offer": -5},
        "page for PreOrder": {
            **{"stands": -6, "no_way_to_buy": -3, "in_stock near": -14},
            **{"preorder": 9, "preorder near": 9, "restocking near": 8, "preorder labelled": 8},
        },
    },
)
