"""Which currencies a sign can mean, and which a country or language suggests."""

from __future__ import annotations

import unicodedata
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_currency_precision, get_decimal_symbol

# The likeliest currency stands first.
_SIGNS = {
    "$ ＄": "USD CAD AUD NZD MXN CLP COP ARS SGD HKD TWD UYU DOP",
    "¥ ￥": "JPY CNY",
    "元": "CNY TWD HKD",
    "kr kr. Kr Kr. KR": "SEK NOK DKK ISK",
    ":-": "SEK",
    ",- ,– .- .– ,-- ,—": "EUR NOK DKK CZK CHF SEK",
    "Rs Rs. ₨ रु रु.": "INR PKR LKR NPR MUR",
    "£ ￡": "GBP EGP",
    "lei Lei LEI лей леев": "RON MDL",
    "руб руб. Руб Руб. р. р рублей рубля ₽": "RUB BYN",
    "ريال ﷼": "SAR QAR OMR IRR YER",
    "ریال": "IRR",
    "درهم Dhs DH Dh dh": "AED MAD",
    "دينار": "KWD JOD BHD TND DZD IQD LYD",
    "€ euro Euro EURO euros Euros eur Eur": "EUR",
    "US$ U$S usd": "USD",
    "C$ CA$ CDN$ CAD$": "CAD",
    "A$ AU$ AUD$": "AUD",
    "NZ$": "NZD",
    "HK$": "HKD",
    "S$ SG$": "SGD",
    "NT$": "TWD",
    "MX$ Mex$": "MXN",
    "R$": "BRL",
    "RD$": "DOP",
    "N$": "NAD",
    "円 JP¥ yen Yen": "JPY",
    "RMB CN¥": "CNY",
    "원 ₩ ￦": "KRW",
    "₹": "INR",
    "₫ đ Đ VNĐ vnđ vnd đồng": "VND",
    "zł ZŁ zl": "PLN",
    "Kč kč KČ": "CZK",
    "Ft": "HUF",
    "₺ TL": "TRY",
    "₴ грн грн.": "UAH",
    "лв лв.": "BGN",
    "₸ тг тг.": "KZT",
    '₪ ש"ח ש״ח NIS': "ILS",
    "฿ บาท": "THB",
    "Rp Rp.": "IDR",
    "RM": "MYR",
    "₱ Php": "PHP",
    "₦": "NGN",
    "৳ Tk": "BDT",
    "₾": "GEL",
    "₼": "AZN",
    "֏": "AMD",
    "₡": "CRC",
    "₲ Gs.": "PYG",
    "GH₵ ₵": "GHS",
    "Fr. SFr. Fr": "CHF",
    "R": "ZAR",
    "S/ S/.": "PEN",
    "KSh Ksh": "KES",
    "kn": "HRK",
    "дин дин. din": "RSD",
    "FCFA CFA": "XOF XAF",
    "DT dt TND د.ت د.ت.": "TND",
    "KD د.ك د.ك.": "KWD",
    "BD د.ب": "BHD",
    "JD د.أ": "JOD",
    "ر.س ر.س. SR \u20c1": "SAR",
    "د.إ د.إ. \u20c3": "AED",
    "ر.ق QR": "QAR",
    "ج.م ج.م. جنيه LE L.E L.E. E£": "EGP",
    "تومان تومن Toman toman IRT": "IRR",
}
REPLACED = frozenset({"BGN", "HRK"})  # Shops still show these beside the euro.
TOMANS = frozenset("تومان تومن Toman toman IRT".split())  # each is ten rials
# Codes that are also everyday words on a page.
_WORDS = frozenset("ALL AMD BAM BOB CUP MOP SOS TOP".split())
_NEUTRAL_SUFFIXES = frozenset("ai cc co fm gg io ly me to tv ws".split())


@cache
def codes() -> frozenset[str]:
    periods = chain.from_iterable(get_global("territory_currencies").values())
    return REPLACED | {code for code, _, end, tender in periods if tender and end is None}


@cache
def signs() -> dict[str, tuple[str, ...]]:
    """Each sign's currencies, the likeliest first."""
    table = dict(_common_signs()) | {code: (code,) for code in sorted(_WORDS)}
    text = Path(__file__).with_name("cldr_signs.txt").read_text(encoding="utf-8")
    for code, spellings in (line.split(" = ") for line in text.splitlines() if line[0] != "#"):
        for sign in spellings.split(" | "):
            for spelling in {sign, sign.rstrip("."), sign if sign.isascii() else sign.lower()}:
                if code not in table.setdefault(spelling, ()):
                    table[spelling] += (code,)
    return table


@cache
def local_signs() -> frozenset[str]:
    """Words and letters that mean money only on a page with their currency, such as `KM`."""
    return frozenset(
        sign
        for sign in signs().keys() - _common_signs().keys()
        if all(unicodedata.category(character) != "Sc" for character in sign)
    )


@cache
def _common_signs() -> dict[str, tuple[str, ...]]:
    table: dict[str, tuple[str, ...]] = {code: (code,) for code in sorted(codes() - _WORDS)}
    for spellings, meanings in _SIGNS.items():
        cased = (s.title() for s in spellings.split() if len(s) > 2 and not s.isascii())
        table.update(dict.fromkeys([*spellings.split(), *cased], tuple(meanings.split())))
    return table


@lru_cache(maxsize=512)
def currency_of(country: str) -> str | None:
    periods = get_global("territory_currencies").get(country, ())
    return next((code for code, _, end, tender in periods if tender and end is None), None)


def country_of_suffix(suffix: str) -> str:
    ending = suffix.rpartition(".")[2]
    if len(ending) != 2 or suffix in _NEUTRAL_SUFFIXES:
        return ""
    return {"uk": "GB", "eu": "DE"}.get(ending, ending.upper())


def country_of_language(language: str) -> str:
    """The country in a tag such as `de-CH`, else the language's likeliest."""
    first, *rest = language.replace("_", "-").split("-")
    if rest and len(rest[-1]) == 2:
        return rest[-1].upper()
    likely = get_global("likely_subtags")
    tag = "_".join([first.lower(), *map(str.title, rest)])
    return str(likely.get(tag) or likely.get(first.lower(), "")).rpartition("_")[2]


@lru_cache(maxsize=512)
def has_three_decimals(code: str | None) -> bool:
    return code is not None and get_currency_precision(code) == 3


@lru_cache(maxsize=512)
def writes_point(language: str) -> bool:
    """Whether a language tag's decimals follow a point."""
    try:
        return get_decimal_symbol(Locale.parse(language.replace("-", "_"))) == "."
    except (ValueError, TypeError, UnknownLocaleError):
        return False


@lru_cache(maxsize=512)
def has_cents_after_point(code: str | None) -> bool:
    """At home, where a code's first letters are its country."""
    return bool(code and get_currency_precision(code) == 2 and writes_point(f"und_{code[:2]}"))
