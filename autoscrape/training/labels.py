"""Labels as people type them, in the form in which they are compared."""

from __future__ import annotations

import re
from typing import Any

from autoscrape.extraction.text import currencies
from autoscrape.extraction.text.amounts import parse_amount
from autoscrape.extraction.text.dates import find_dates
from autoscrape.extraction.text.normalising import squash

ARTICLE_FIELDS = frozenset({"headline", "body", "date_published", "authors"})
_AVAILABILITY = {
    **dict.fromkeys(("instock", "available", "yes", "true", "preorder"), "InStock"),
    **dict.fromkeys(("outofstock", "soldout", "unavailable", "no", "false"), "OutOfStock"),
}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|#{3,}")
_EXPONENT = re.compile(r"\d[.,]\d+E\+\d+", re.I)


def clean_fields(fields: dict[str, Any]) -> dict[str, list[Any]]:
    """Raises ValueError, naming the value and the fix."""
    cleaned: dict[str, list[Any]] = {}
    for field, given in fields.items():
        values = given if isinstance(given, list) else [] if given is None else [given]
        if field == "products":
            cleaned[field] = [_card(card) for card in values]
        elif field == "authors" and isinstance(given, str):
            cleaned[field] = re.split(r"\s*[;,]\s*", given.strip())
        else:
            cleaned[field] = [
                form for value in values for form in _forms(field, str(value).strip())
            ]
    return cleaned


def _card(card: Any) -> dict[str, Any]:
    if not isinstance(card, dict) or not isinstance(card.get("names"), list) or not card["names"]:
        raise ValueError("each of products needs a list of names")
    price = card.get("price")
    return card | {
        "names": list(map(str, card["names"])),
        "price": price and _forms("price", str(price))[0],
    }


def _forms(field: str, text: str) -> list[str]:
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise ValueError(f"{field} {text!r} is a spreadsheet error: mend the cell or empty it")
    if _EXPONENT.fullmatch(text):
        raise ValueError(
            f"{field} {text!r} lost its digits in a spreadsheet: format the column as text"
        )
    if field in ("price", "regular_price"):
        if re.fullmatch(r"\d+\.\d{4,}", text):
            return [text]
        # 1.234 is thousands in Germany and a fraction in Kuwait. Both stand, and the page decides.
        readings = dict.fromkeys(parse_amount(text, currency) for currency in ("EUR", "KWD"))
        if None in readings:
            raise ValueError(f"{field} {text!r} is not an amount")
        return list(map(str, readings))
    return [_value(field, text)]


def _value(field: str, text: str) -> str:
    if field == "currency":
        meanings = currencies.signs().get(text, ())
        code = meanings[0] if len(meanings) == 1 else text.upper()
        if not re.fullmatch("[A-Z]{3}", code):
            raise ValueError(f"currency {text!r} is not a code such as USD")
        return code
    if field == "availability":
        if squash(text) not in _AVAILABILITY:
            raise ValueError(f"availability {text!r} is neither InStock nor OutOfStock")
        return _AVAILABILITY[squash(text)]
    if field == "date_published":
        days = {
            dated.day
            for dated in find_dates(text, "de")
            if dated.form != "other order" or "." not in text
        }
        if len(days) != 1:
            raise ValueError(
                f"date_published {text!r} is {'ambiguous' if days else 'not a date'}: "
                "write it as YYYY-MM-DD"
            )
        return days.pop().isoformat()
    return re.sub(r"[\s-]", "", text) if field == "gtin" else text
