"""Parts of priors: what is known of signals that few or no labelled pages show.

Training moves a weight away from its prior only as far as the pages demand.
"""

from __future__ import annotations

from autoscrape.extraction.voting.model import Weights


def alike(weight: float, signals: str, prefix: str = "") -> dict[str, float]:
    return {prefix + signal: weight for signal in signals.split()}


def says(weight: float, concepts: str) -> dict[str, float]:
    return alike(weight, concepts, "says ")


CONDITIONS = "threshold points instalment unit member coupon subscription used multibuy"
NOT_A_PRICE = f"{CONDITIONS} shipping extra"
_NOT_ON_ITS_LINE = "free_shipping save regular tax_out"
PRICE_WORDING: Weights = {
    "before": says(-2.5, f"{NOT_A_PRICE} {_NOT_ON_ITS_LINE}") | says(1, "tax_in sale"),
    "after": says(-1.5, f"{CONDITIONS} save tax_out regular extra") | says(1, "tax_in sale"),
    "box": alike(-1, "member extra subscription checkbox")
    | alike(-3, "multibuy", "opens with ")
    | alike(-3, "multibuy", "ends with ")
    | alike(-1, "member extra shipping", "opens with "),
    "beside": says(-0.5, NOT_A_PRICE),
    "above": says(-1.5, f"{NOT_A_PRICE} regular tax_out") | says(0.5, "tax_in sale price"),
    "look": {"struck": -4, "hidden": -1, "red": 0.7, "grey": -0.3, "size>17": 0.3, "size>20": 0.3},
    "amount": {"ends_range": -2, "starts_range": 1, "signed_number": -2, "called_otherwise": -1.5}
    | {"surcharge": -4},
    "partner": {
        "net": 1.5,
        "gross": -2,
        "higher struck": 1,
        "difference": -1.5,
        "after discount": 1,
        "before discount": -1,
    },
    "self": {"tag": 1, "old": -1, "aside": -1, "sale": 0.5},
    "parent": {"old": -1, "aside": -1},
}
CLAIMED: dict[str, float] = {
    **alike(1, "jsonld microdata"),
    **alike(-3, "aside unselected"),
    "other subject": -2,
    "selected": 2,
}
ELSEWHERE = alike(-3, "related footer <footer> nav review popup")
