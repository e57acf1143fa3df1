"""The currency, from the price's sign, markup, language and domain."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from autoscrape.extraction.document.markup import stated
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.agreement import identical
from autoscrape.extraction.fields.shared.definition import Field, Question
from autoscrape.extraction.text import currencies, urls
from autoscrape.extraction.text.amounts import parse_claimed
from autoscrape.extraction.text.labels import each
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

_LOCALE_IN_PATH = re.compile(r"/(?:[a-z]{2}[-_])?([a-z]{2})(?:/|$)", re.I)
_LOCAL = frozenset({"markup", "state", "domain", "language", "path"})
_MAX_OFFERS = 8
_CODE = re.compile(r"[A-Z][A-Z][A-Z](?<![A-Za-z]...)(?![A-Za-z])")


def _currencies(extractor: Extractor, sign: str) -> list[Candidate[str]]:
    """The currency of an amount that is written with `sign`, which may be empty."""
    meanings = currencies.signs().get(sign, ())
    backers = {} if len(meanings) == 1 else _backers(extractor.page)
    undecided = all(_LOCAL.isdisjoint(backers.get(code, ())) for code in meanings)
    candidates = []
    for code in meanings or backers:
        signals = ["stands", *backers.get(code, ())]
        if meanings:
            signals = [signal for signal in signals if not signal.startswith("commonest")]
            signals += indicators(
                only_meaning=len(meanings) == 1, usual=undecided and code == meanings[0]
            )
        else:
            signals += ["unsigned " + signal for signal in signals]
        candidates.append(Candidate(code, code, NOWHERE, [Vote(NOWHERE, "page", signals)]))
    return candidates


def _main_sign(extractor: Extractor) -> str:
    shown = extractor.elect(PRICE).shown_prices()
    return next((found.amount.sign for found in shown if found.amount.sign), "")


@memoized
def _backers(page: Page) -> dict[str, list[str]]:
    in_path = _LOCALE_IN_PATH.match(urls.split(page.url).path)
    language = page.language_currency
    signs = Counter(found.amount.sign for found in page.prices if found.amount.sign)
    meanings = [currencies.signs()[sign] for sign, _ in signs.most_common(3)]
    codes = (
        set(_CODE.findall(page.tree.text[:5_000])) & currencies.codes() - currencies.local_signs()
    )
    in_state = [c.value for c in page.state.find("currency") if c.value in currencies.codes()]
    sources: dict[str, Sequence[str | None]] = {
        "markup": currencies.signs().get(_stated_currency(page), ())[:1],
        "state": in_state[:1],
        "domain": [page.domain_currency],
        "path": [currencies.currency_of(in_path[1].upper())] if in_path else [],
        "english" if page.language.lower() in ("en", "en-us", "en_us") else "language": [language],
        "commonest sign": meanings[0] if meanings else [],
        "commonest sign's usual": meanings[0][:1] if meanings else [],
        "clear sign": [meaning[0] for meaning in meanings if len(meaning) == 1],
        "code in text": sorted(codes) if len(codes) < 3 else [],
    }
    backers = defaultdict(list)
    for source, named in sources.items():
        for code in named:
            if code and code in currencies.codes():
                backers[code].append(source)
    return backers


def _stated_currency(page: Page) -> str:
    """Of offers in several currencies, the one whose amount is shown speaks."""
    shown = {found.amount.value for found in page.prices}
    for claim in page.markup.find("pricecurrency")[:_MAX_OFFERS]:
        if parse_claimed(stated(claim, "price")[:30], claim.value.upper(), shown) in shown:
            return claim.value.upper()
    return page.markup.currency


def _of_the_price(extractor: Extractor) -> str | None:
    is_priced = extractor.elect(PRICE).winner
    return extractor.elect(CURRENCY, _main_sign(extractor)).value if is_priced else None


def _as_code(text: str) -> list[str]:
    meanings = currencies.signs().get(text, ())
    code = meanings[0] if len(meanings) == 1 else text.upper()
    if not re.fullmatch("[A-Z]{3}", code):
        raise ValueError(f"{text!r} is not a code such as USD")
    return [code]


def _ask(extractor: Extractor, labels: list[str]) -> Iterator[Question]:
    yield CURRENCY.question(labels, _main_sign(extractor))


CURRENCY: Field[str] = Field(
    name="currency",
    nominate=_currencies,
    holder="product",
    value=_of_the_price,
    site_signals=lambda _, code: [code],
    read_label=each(_as_code),
    agrees=identical,
    ask=_ask,
    priors={
        "page": {
            **{"only_meaning": 4, "usual": 4, "markup": 5, "domain": 4, "language": 3.5},
            **{"path": 2.5, "state": 4, "code in text": 1},
        }
    },
)
