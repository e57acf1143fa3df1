"""Where each amount stands, from the name, the buy button and the other amounts."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.product.offer_area import main_button
from autoscrape.extraction.fields.product.ownership import ownership
from autoscrape.extraction.fields.product.withheld_price import withholding_signals
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.signals.choices import as_variant, template_of
from autoscrape.extraction.signals.surroundings import (
    is_conditional,
    is_disowned,
    is_net,
    is_plain,
    is_regular_alone,
    is_struck,
)
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, nearest, offset, scale
from autoscrape.extraction.voting.voters import position

_RIVAL_REACH = 12  # runs
_OTHER_BOXES = frozenset({"under a longer name", "under another heading"})


def price_places(
    extractor: Extractor, seen: list[Price], own: list[Price], shown: list[Price]
) -> Iterator[list[str]]:
    """Where each amount stands. Of those `seen`, `own` are on no card, and `shown` visible too."""
    page, tree, anchor = extractor.page, extractor.tree, anchor_of(extractor)
    anchor_run, button = tree.first_runs[or_root(anchor)], main_button(extractor)
    buttons = [tree.first_runs[node] for node in page.buy_buttons]
    largest = max((page.styles.look(p.node).size for p in shown[:8]), default=0)
    following = sorted(p.order for p in shown if p.run >= anchor_run and not is_struck(page, p))
    disowned = [p for p in own if is_disowned(page, p)]
    plain = [p for p in (shown or own)[:6] if is_plain(page, p)]
    owners = {found.order: ownership(extractor, found) for found in seen}
    has_own_box = any("under its name" in signals for signals in owners.values())
    own_values, disowned_values = ({p.amount.value for p in group} for group in (own, disowned))
    shown_values = {p.amount.value for p in shown}
    net_values = {p.amount.value for p in disowned if is_net(page, p)}
    by_template = defaultdict(list)
    for found in seen:
        by_template[template_of(page, found)].append(found)

    for rank, found in enumerate(seen):
        value, alike = found.amount.value, by_template[template_of(page, found)]
        has_plain_rival = any(abs(other.run - found.run) < _RIVAL_REACH for other in plain)
        owner, is_restricted = owners[found.order], is_conditional(page, found)
        place = [
            *position(page, found.node, anchor),
            *position(page, found.node, button, "main button"),
            *offset("buy", nearest(buttons, found.run)),
            *scale("nearness rank", rank),
            *scale("like others", len(alike) - 1),
            *as_variant(page, found, alike),
            *owner,
            *withholding_signals(extractor, found),
            *indicators(
                in_other_box=has_own_box and not _OTHER_BOXES.isdisjoint(owner),
                regular_alone=is_regular_alone(page, found),
                bare_among_signed=not found.amount.sign and any(p.amount.sign for p in own),
                struck=page.styles.look(found.node).struck,
                hidden_by_a_rival=has_plain_rival and value not in shown_values and bool(shown),
                only_conditional=is_restricted and not has_plain_rival,
                largest=page.styles.look(found.node).size >= largest,
                past_related=_lies_between(page.mentions["related"], anchor_run, found.run),
                disowned_somewhere=value in disowned_values,
                net_somewhere=value in net_values,
                conditional=is_restricted and has_plain_rival,
                recommended=found not in own,
                in_name=anchor != NOWHERE and tree.contains(anchor, found.node),
                only_value=own_values <= {value},
            ),
        ]
        if found.order in following:
            place += scale("rank after name", following.index(found.order))
        yield place


def _lies_between(runs: list[int], start: int, stop: int) -> bool:
    return bisect_left(runs, stop) > bisect_left(runs, start)
