"""Amounts of money in text, in any locale's spelling."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from autoscrape.extraction.text import currencies
from autoscrape.extraction.text.normalising import SEAM

_MAX_NUMBERS = 60_000
_MAX_DIGITS = 12
_MULTIPLIERS = {"億": 10**8, "亿": 10**8, "억": 10**8, "万": 10**4, "萬": 10**4, "만": 10**4}
_MULTIPLIERS |= {"千": 1000, "천": 1000, "百": 100, "백": 100}
_UNITS = "".join(_MULTIPLIERS)
_NUMBER = re.compile(
    rf"""\d\d* (?: (?:\x1f?[.,，．'’٬٫]\x1f?\d+) | (?:[ ]\d\d\d(?!\d)) ){{0,6}}
         (?: \x1f?[{_UNITS}] (?:[ \x1f]?\d[\d,]{{0,4}}[{_UNITS}]?){{0,3}} )?""",
    re.X,
)
_COUNTED = re.compile(rf"([\d.]+)([{_UNITS}]*)")
_SEPARATOR = re.compile(r"([.,' ])")
_CENTS = re.compile(r"(?:\s?[.,]\s?|\s)(\d\d)(?![\d%]|[.,]\d)")
_CENTS_AFTER_EURO = re.compile(r"€\x1f?(\d\d)(?![\d%]|[.,]\d|\s?€)")
_LEADING_SEPARATOR = re.compile(r"(?:^|[ \n$€£])[.,]")
_WITHOUT_CENTS = frozenset("₩円원元₫đ")
_MEASURE = re.compile(r"%|\s?折|[ -]?[^\W\d]|\)")  # what most numbers that are no price go on with
_DRAWN_SIGN = re.compile(r" [a-fio-q]\n")  # no measure, but a letter that a font draws as a sign
_ALONE = re.compile(r"(?<![.,]\d\d)(?!\s?[.,]|\s\d\d(?!\d))")  # no cents, nor is it cents
_NO_CENTS = re.compile(r"\s?[.,]\s?[-–—]{1,2}(?!\d)")
_ARABIC = str.maketrans({"٬": ",", "٫": ".", "’": "'", SEAM: None})
_MACHINE_NUMBER = re.compile(r"\d{1,12}(?:\.(?:\d{1,2}|\d{4,20}))?")
_THREE_AFTER_POINT = re.compile(r"\d+\.\d{3}")
_EXPONENT = re.compile(r"\d{1,12}(?:\.\d{1,12})?[eE][+-]?\d")
_WORD_FOLLOWS = re.compile(r" ?[^\W\d]|%")
_LETTER = "[A-Za-zÀ-žА-я]"
_LEADING_SIGNS = frozenset("$£¥￥₩₹")


@dataclass(slots=True)
class Amount:
    value: Decimal
    start: int  # of the amount with its sign
    stop: int
    sign: str  # "" for a bare number
    shape: str  # whole, cents, or split when the cents have a tag of their own


class Notation(NamedTuple):
    """How a page is likely to write its amounts."""

    currencies: tuple[str, ...] = ()  # the likeliest first
    language: str = ""

    @property
    def has_point(self) -> bool:
        """Whether its decimals follow a point."""
        return currencies.writes_point(self.language)

    def currency_of(self, sign: str) -> str | None:
        meanings = currencies.signs().get(sign, self.currencies)
        return next((c for c in (*self.currencies, *meanings) if c in meanings), None)


@lru_cache(maxsize=256)
def _local_signs(codes: tuple[str, ...]) -> frozenset[str]:
    meanings = currencies.signs()
    return frozenset(s for s in currencies.local_signs() if not set(meanings[s]).isdisjoint(codes))


@lru_cache(maxsize=64)
def _sign_patterns(local: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For a sign after a number, and, read backwards, for one before it."""

    def pattern(signs: list[str]) -> re.Pattern[str]:
        by_start = defaultdict(list)  # grouped, so that most numbers are spared the search
        for sign in sorted(signs, key=len, reverse=True):
            by_start[re.escape(sign[0])].append(re.escape(sign[1:]))
        choices = "|".join(f"{start}(?:{'|'.join(rests)})" for start, rests in by_start.items())
        ends_word = f"(?!(?<={_LETTER}){_LETTER})"
        return re.compile(rf"[\s\u200f]{{0,2}}(?=[{''.join(by_start)}])({choices}){ends_word}")

    signs = sorted(currencies.signs().keys() - (currencies.local_signs() - local))
    leading = [sign[::-1] for sign in signs if sign[0] not in ",.:円元원рđĐ"]
    return pattern([sign for sign in signs if sign != "R"]), pattern(leading)


def find_amounts(text: str, notation: Notation = Notation()) -> Iterator[Amount]:  # noqa: B008
    """Every number in the text."""
    after, before = _sign_patterns(_local_signs(notation.currencies))
    backwards, size, taken = text[::-1], len(text), 0
    for number in islice(_NUMBER.finditer(text), _MAX_NUMBERS):
        start, stop = number.span()
        if start < taken or stop - start > 2 * _MAX_DIGITS:
            continue
        leading = before.match(backwards, size - start)
        if leading and "\n" in leading[0] and _WORD_FOLLOWS.match(text, stop):
            leading = None  # a sign whose amount is missing, above "72 in stock"
        if not leading and not after.match(text, stop):
            if _MEASURE.match(text, stop) and not _DRAWN_SIGN.match(text, stop):
                continue
            if stop - start <= _MAX_DIGITS and number[0].isdecimal() and _ALONE.match(text, stop):
                yield Amount(Decimal(number[0]), start, stop, "", "whole")  # most numbers
                continue
        digits, sign, cents = number[0], "", None
        if len(digits) == 2 and _LEADING_SEPARATOR.fullmatch(text, max(start - 2, 0), start):
            digits, start = "0." + digits, start - 1
            leading = before.match(backwards, size - start)
        if leading and size - leading.end() >= taken:
            sign, start = leading[1][::-1], size - leading.end()
        whole = len(digits) < 3 or digits[-3] not in ",."
        if whole and (match := _CENTS.match(text, stop)) and _is_cents(match, sign, after):
            cents, stop = match[1], match.end()
        if (dash := _NO_CENTS.match(text, stop)) and (sign or after.match(text, dash.end())):
            stop = dash.end()
        if (trailing := after.match(text, stop)) and _is_own_sign(text, trailing, sign):
            sign, stop = _more_telling(sign, trailing[1]), trailing.end()
            if whole and not cents and (match := _CENTS_AFTER_EURO.match(text, stop - 1)):
                cents, stop = match[1], match.end()
        elif text[stop : stop + 1].isalpha() and (not sign or sign.isalpha()):
            continue  # a model number or a measure
        value = _value(digits, sign, notation)
        if value is None:
            continue
        shape = "whole" if value.same_quantum(1) else "cents"
        if cents and shape == "whole":
            value, shape = value + Decimal("0." + cents), "split"
        taken = stop
        yield Amount(value, start, stop, sign, shape)


def _value(digits: str, sign: str, notation: Notation) -> Decimal | None:
    currency = notation.currency_of(sign)
    if _THREE_AFTER_POINT.fullmatch(digits) and sign and notation.has_point:
        # `£2.415` is a part's price, but a `$12.990` may be pesos in an English template.
        is_sure = sign != "$" or not digits.endswith("0")
        if is_sure and currencies.has_cents_after_point(currency):
            return Decimal(digits)
    value = to_decimal(digits, currency)
    return value and value * 10 if sign in currencies.TOMANS else value


def _is_cents(match: re.Match[str], sign: str, sign_after: re.Pattern[str]) -> bool:
    """Whether two digits that stand apart from a number are its cents."""
    text = match.string
    trailing = sign_after.match(text, match.end())
    if (trailing[1] if trailing else sign) in _WITHOUT_CENTS:
        return False
    if not trailing and text[match.end() : match.end() + 1] not in ("\n", SEAM, " ", ""):
        return False
    gap = match[0][:-2]
    if gap.strip() or gap == SEAM:
        return True
    return bool(sign) and gap == " " and text[match.end() : match.end() + 1] != " "


def _is_own_sign(text: str, trailing: re.Match[str], leading_sign: str) -> bool:
    """A sign between two numbers goes to only one of them."""
    gap, following = trailing[0][0], text[trailing.end() : trailing.end() + 2]
    usually_leads = trailing[1][-1] in _LEADING_SIGNS
    is_grouped = text[trailing.start() - 4 : trailing.start() - 3] == ","
    if gap == "\n" and not is_grouped and trailing[1].isalpha() and following[:1].isalpha():
        return False  # the next line opens with a word, such as 원피스 or 円形
    if not following.lstrip(" " + SEAM)[:1].isdigit():
        return gap != "\n" or not (leading_sign or (usually_leads and following[1:].isdigit()))
    if leading_sign or usually_leads or gap == "\n":
        return False
    return not (following[0].isdigit() and gap == " ")


def _more_telling(leading: str, trailing: str) -> str:
    """In `$20 CAD`, the code."""
    signs = currencies.signs()
    return leading if leading and not set(signs[trailing]) < set(signs[leading]) else trailing


@lru_cache(maxsize=2048)
def to_decimal(digits: str, currency: str | None = None) -> Decimal | None:
    """A number as people write it, or None if its grouping is impossible, as in a date."""
    if digits.isdecimal():
        return Decimal(digits) if len(digits) <= _MAX_DIGITS else None
    digits = unicodedata.normalize("NFKC", digits.translate(_ARABIC))
    if not _MULTIPLIERS.keys().isdisjoint(digits):
        return _counted(digits)
    parts = _SEPARATOR.split(digits)
    groups, separators, fraction = parts[::2], parts[1::2], ""
    if separators and separators[-1] in ".," and separators.count(separators[-1]) == 1:
        could_group = len(groups[-1]) == 3 and len(groups[0]) <= 3 and int(groups[0]) > 0
        if len(separators) > 1 or not could_group or currencies.has_three_decimals(currency):
            fraction = groups.pop()
    if len(groups) > 1 and (len(groups[-1]) != 3 or any(len(g) not in (2, 3) for g in groups[1:])):
        return None
    whole = "".join(groups)
    if len(whole) > _MAX_DIGITS or len(fraction) > 6:  # a smaller Decimal prints as 1E-7
        return None
    return Decimal(f"{whole}.{fraction}" if fraction else whole)


def _counted(digits: str) -> Decimal | None:
    """`1万2800`, `12만 9천` and `1천2백만`."""
    total = section = Decimal(0)
    for number, units in _COUNTED.findall(digits.replace(",", "")):
        if number.count(".") > 1:
            return None
        part = Decimal(number)
        for unit in units:
            if _MULTIPLIERS[unit] >= 10**4:
                total += (section + part) * _MULTIPLIERS[unit]
                section = part = Decimal(0)
            else:
                part *= _MULTIPLIERS[unit]
        section += part
    return Decimal(int(total + section))


def parse_amount(text: str, currency: str | None = None) -> Decimal | None:
    """The amount in a label, or in a text that holds little else."""
    if _MACHINE_NUMBER.fullmatch(text):
        value, places = Decimal(text), 2 + currencies.has_three_decimals(currency)
        return value if len(text.partition(".")[2]) < 3 else round(value, places)
    if re.search(r"\d[eE][+-]?\d|^\s*-", text):
        return None
    amounts = find_amounts(" ".join(text[:60].split()), Notation((currency,) if currency else ()))
    return next((amount.value for amount in amounts), None)


def parse_claimed(text: str, currency: str | None, shown: Container[Decimal]) -> Decimal | None:
    """The amount in markup, where a dot is the decimal point unless a template grouped digits."""
    if _EXPONENT.fullmatch(text):
        text = f"{Decimal(text):f}"
    value = parse_amount(text, currency)
    if _THREE_AFTER_POINT.fullmatch(text) and value not in shown:
        is_decimal = currency == "EUR" or currencies.has_cents_after_point(currency)
        if is_decimal or Decimal(text) in shown:
            value = Decimal(text)
    return value and value * 10 if currency in currencies.TOMANS else value
