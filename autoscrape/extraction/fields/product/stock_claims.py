"""What markup and script state say about the main product's stock."""

from __future__ import annotations

from autoscrape.extraction.document.markup import Claim
from autoscrape.extraction.fields.shared.name import is_about
from autoscrape.extraction.signals.selected_variant import selected_first, variant_claims
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.vocabulary import terms
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

_KEYS = ("availability", "product:availability", "og:availability")
_GONE = terms("values", "gone")
_ORDERED_AHEAD = terms("values", "ordered ahead")


def claimed_stock(extractor: Extractor) -> list[str]:
    """As signals. Where a variant is selected, only it speaks."""
    page = extractor.page
    claims = [
        claim
        for claim in page.markup.find(*_KEYS)
        if not claim.aside and is_about(extractor, claim.subject) != "other subject"
    ]
    pairs = selected_first(page, claims + variant_claims(page, "stock"))
    selected = [claim for claim, variant in pairs if "selected" in variant]
    values = [
        squash(claim.value) for claim in [c for c in selected if c.source != "state"] or claims
    ]
    gone = [value.endswith(_GONE) for value in values]
    signals = indicators(
        all_gone=gone and all(gone),
        some_gone=any(gone) and not all(gone),
        none_gone=gone and not any(gone),
        preorder=any(value.endswith(_ORDERED_AHEAD) for value in values[:1]),
    )
    if chosen := _verdicts([claim for claim in selected if claim.source == "state"]):
        return [*signals, "selected gone" if all(chosen) else "selected there"]
    if verdicts := _verdicts(page.state.find("stock")):
        signals.append("state first gone" if verdicts[0] else "state first there")
        signals += indicators(state_all_gone=all(verdicts))
    return signals


def _verdicts(claims: list[Claim]) -> list[bool]:
    verdicts = (_is_gone(squash(claim.key), squash(claim.value)) for claim in claims)
    return [verdict for verdict in verdicts if verdict is not None]


def _is_gone(key: str, value: str) -> bool | None:
    if value in ("true", "false"):
        if key.endswith(("soldout", "outofstock")):
            return value == "true"
        return value == "false" if key.removeprefix("is") in ("available", "instock") else None
    if key.startswith("availability"):
        return True if value.endswith(_GONE) else False if value.endswith("instock") else None
    return None
