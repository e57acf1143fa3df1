"""Where weights start: what is known of signals that few or no labelled pages show.

Training moves a weight away from its prior only as far as the pages demand.
"""

from __future__ import annotations

from autoscrape.extraction.voting.model import Weights

Table = dict[str, float]


def _all(weight: float, signals: str, prefix: str = "") -> Table:
    return {prefix + signal: weight for signal in signals.split()}


def _says(weight: float, concepts: str) -> Table:
    return _all(weight, concepts, "says ")


_CONDITIONS = "threshold points instalment unit member coupon subscription used"
_NOT_A_PRICE = f"{_CONDITIONS} shipping extra"
_WORDING: Weights = {
    "before": _says(-2.5, f"{_NOT_A_PRICE} save regular tax_out") | _says(1, "tax_in sale"),
    "after": _says(-1.5, f"{_CONDITIONS} save tax_out") | _says(1, "tax_in"),
    "beside": _says(-0.5, _NOT_A_PRICE),
    "above": _says(-1.5, f"{_NOT_A_PRICE} regular tax_out") | _says(0.5, "tax_in sale price"),
    "look": {"struck": -4, "hidden": -1, "red": 0.7, "grey": -0.3, "size>17": 0.3, "size>20": 0.3},
    "amount": {"ends_range": -2, "signed_number": -2},
    "partner": {
        "net": 1.5,
        "gross": -2,
        "higher struck": 1,
        "difference": -1.5,
        "after discount": 1,
        "before discount": -1,
    },
    "self": {"old": -1, "aside": -1, "sale": 0.5},
    "parent": {"old": -1, "aside": -1},
}
_CLAIMED: Table = {
    **_all(1, "jsonld microdata"),
    **_all(-2, "aside unselected"),
    "other subject": -2,
    "selected": 2,
}
_ELSEWHERE = _all(-3, "related footer <footer> nav review popup")
_TITLED: Weights = {
    "match": {"site": -6},
    "unseen match": {"site": -6},
    "self": {"logo": -2, "spoken": -1, "crumb": -2, "<h1>": 1},
    "look": {"hidden": -1},
    "previous": _says(2, "name"),
    "region": _all(-1.5, "crumb <nav> <li> popup"),
}

PRIORS: dict[str, Weights] = {
    "name": _TITLED,
    "headline": _TITLED,
    "price": {
        **_WORDING,
        "position": {
            "selected variant": 2.5,
            "unselected variant": -2,
            "lowest variant": 1,
            "higher variant": -1,
            "past_related": -1.5,
            **_all(-4, "conditional recommended net_somewhere"),
        },
        "agreement": {
            **{"selected": 2, "unselected": -1, "lowest": 0.5, "list_price": -1},
            **{"after tax": 2, "partner of markup": 2},
        },
        "markup": {
            **_CLAIMED,
            **{"lowest": 1, "list_price": -3, "seen disowned": -4, "before tax": -3},
            **{"others seen": -1.5, "nothing seen": 2},
        },
        "region": {"related": -1, "basket": -0.5},
    },
    "regular_price": {
        "look": {"struck": 3},
        "amount": {"ends_range": -4},
        "before": _says(2.5, "regular") | _says(-2, f"{_NOT_A_PRICE} save tax_in"),
        "above": _says(2, "regular"),
        "position": {"unmarked": -2, "variant": -3},
        "markup": {"list_price": 3},
    },
    "card_price": {**_WORDING, "card": {"conditional": -3}},
    "currency": {
        "page": {
            **{"only_meaning": 4, "usual": 3, "markup": 3, "domain": 2.5, "language": 2},
            **{"path": 1, "state": 2.5, "code in text": 1},
        }
    },
    "out_of_stock": {
        "page": {
            **{"stands": -2.5, "live button": -0.5, "disabled button": 1, "no_price": 1},
            **{"plainly gone": 2, "plainly there": -2, "no_way_to_buy": 2},
        },
        "markup": {"all_gone": 3.5, "state first gone": 1, "state_all_gone": 1.5},
        "label": {
            "sold_out near": 2,
            "sold_out around": 1.5,
            "in_stock near": -2,
            "notify near": 1,
            "sold_out alone": 2.5,
        },
    },
    "sku": {"markup": _CLAIMED, "label": {"sku": 2}},
    "gtin": {"markup": _CLAIMED, "label": {"gtin": 2}},
    "brand": {
        "markup": {**_CLAIMED, "site": -1},
        "label": {"brand": 3},
        "name": {"first 1": -1, "first 2": -1},
    },
    "listed": {
        "card": {"promotion": -5, "unpriced_among_priced": -2},
        "region": {"related": -1.5, **_all(-1, "slider nav basket")},
        "heading": _says(-2, "related"),
    },
    "next_page": {
        "link": {
            **_all(2, "rel_next says_next number_follows"),
            **_all(1, "next_number arrow"),
            **_all(-2, "number_skips unnumbered"),
            **_all(-4, "number_behind says_previous"),
        },
        "self": {"disabled": -3},
        "parent": {"disabled": -3},
        "region": {"pager": 1, "slider": -2},
    },
    "container": {
        "self": {"comment": -3},
        "region": {"comment": -2},
        "container": _all(-1, "0.1 0.3 0.5", "teasers>"),
    },
    "paragraph": {
        "ancestor": _all(-1.5, "<figure> <aside> caption comment related share advert author"),
        "holder": _all(-1.5, "caption comment related share advert author"),
        "self": {"<figcaption>": -2, "teaser": -2},
        "outside": {"teaser": -3},
        "region": {"among comments": -4},
        "text": {
            **_says(-1.5, "notice read_more"),
            **{"opens with notice": -4, "opens with read_more and links": -4},
            "opens with related and links": -4,
        },
        "position": {"is_headline": -3},
    },
    "date_published": {
        "before": _says(2, "published") | _says(-2, "updated"),
        "value": {"update": -1},
    },
    "authors": {"text": {"reporter": 2}},
    "page_type": {
        "text for product": _all(-4, "login basket missing blocked", "named "),
        "text for other": _all(2, "login basket missing blocked", "named "),
        "selling for product": {"price_in_card": -2},
        "selling for listing": {"price_in_card": 1, "sortable": 2},
        "address for product": {"action": -3, "home": -1},
    },
    "image": {
        "markup": {"key image": 4, "key og:image": 3, "key twitter:image": 2, "other subject": -5},
        "picture": {
            **{"shown": -1, "first": 1, "alt_is_name": 2, "large": 1},
            **{"small": -3, "in_card": -4, "decoration": -7},
        },
        "self": {"product": 0.7, "main": 0.7, "logo": -4},
        "region": {"caption": 1, "product": 0.5, **_all(-3, "logo share author"), **_ELSEWHERE},
    },
    "description": {
        "markup": {"kind product": 6, "kind productgroup": 6, "meta": 1, "other subject": -6},
        "text": {
            **{"shown": -1.8, "first": 0.7, "under_heading": 3},
            **{"in_card": -6, "priced": -2, "just_the_name": -9, "short": -3},
        },
        "self": {"description": 3},
        "region": {"description": 1, "aside": -3, **_ELSEWHERE},
    },
    "category": {
        "markup": {"same subject": 1, "meta": 1, "other subject": -4},
        "trail": {"claimed": 3, "shown": 2},
    },
}
