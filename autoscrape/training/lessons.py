"""Labels are values. A lesson finds the candidates that carry them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from autoscrape.extraction.blocks.cards import Card, find_cards
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.fields.article import body
from autoscrape.extraction.fields.article.authors import authors
from autoscrape.extraction.fields.article.container import container
from autoscrape.extraction.fields.article.lines import lines_of
from autoscrape.extraction.fields.article.published import date_published
from autoscrape.extraction.fields.listing.card_fields import card_name, card_price, card_url
from autoscrape.extraction.fields.listing.listed import listed
from autoscrape.extraction.fields.listing.next_page import next_page
from autoscrape.extraction.fields.page_type import page_type
from autoscrape.extraction.fields.product.availability import out_of_stock
from autoscrape.extraction.fields.product.brand import brand
from autoscrape.extraction.fields.product.currency import currency, main_sign
from autoscrape.extraction.fields.product.identifiers import gtin, sku
from autoscrape.extraction.fields.product.price import price
from autoscrape.extraction.fields.product.regular_price import regular_price
from autoscrape.extraction.fields.shared.name import headline, name
from autoscrape.extraction.fields.shared.taught import taught
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.voting.election import Candidate, Contest
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.training.example import Example
from autoscrape.training.measure import f1, is_right, shingles


class Question(NamedTuple):
    part: tuple[Hashable, ...]  # the card or line that it is about, if any
    is_right: Callable[[Candidate], bool]
    answerable: bool  # whether abstaining is a miss
    weight: float = 1.0


class Subject(NamedTuple):
    contest: Contest
    field: str  # the label that it learns from
    ask: Callable[[Extractor, Example], Iterator[Question]]
    penalty: float = 2.0  # how strongly weights are held to where they start
    thresholds: tuple[float, float] = (0.1, 0.7)  # between which the genetic algorithm chooses
    deaf_to: tuple[str, ...] = ()  # signals that would only fit noise


def _plain(contest: Contest, **options: Any) -> Subject:
    """A field whose label is a list of acceptable values."""

    def ask(extractor: Extractor, example: Example) -> Iterator[Question]:
        labels = example.fields[contest.name]
        part = (main_sign(extractor),) if contest is currency else ()
        yield Question(part, lambda c: is_right(contest.name, c.value, labels), bool(labels))

    return Subject(contest, contest.name, ask, **options)


def _yes_or_no(part: tuple[Hashable, ...], truth: bool, weight: float = 1.0) -> Question:
    return Question(part, lambda _: truth, truth, weight)


def _ask_stock(_: Extractor, example: Example) -> Iterator[Question]:
    if len(labels := example.fields["availability"]) == 1:
        yield _yes_or_no((), labels == ["OutOfStock"])


def _ask_type(_: Extractor, example: Example) -> Iterator[Question]:
    right = ("listing", "other") if example.type == "front" else (example.type,)
    yield Question((), lambda candidate: candidate.value in right, True)


def _ask_authors(_: Extractor, example: Example) -> Iterator[Question]:
    names = frozenset(map(squash, example.fields["authors"]))
    yield Question((), lambda candidate: candidate.key == names, bool(names))


def _labelled_cards(page: Page, example: Example) -> list[tuple[Card, dict[str, Any] | None]]:
    """Each card on the page, with the label that has its URL or its name."""
    labels = example.fields["products"]
    by_url = {label.get("url"): label for label in labels if label.get("url")}
    pairs = []
    for card in find_cards(page):
        text = squash(page.tree.text_of(card.node))
        named = [label for label in labels if any(squash(n) in text for n in label["names"])]
        longest = max(named, key=lambda label: len(label["names"][0]), default=None)
        pairs.append((card, by_url.get(card_url(page, card.node), longest)))
    return pairs


def _ask_listed(extractor: Extractor, example: Example) -> Iterator[Question]:
    pairs = _labelled_cards(extractor.page, example)
    matched = {card.node for card, label in pairs if label}
    for card, label in pairs:
        # A recommendation may repeat a listed product, so its grid decides too.
        in_main_grid = 2 * len(matched.intersection(card.grid)) > len(card.grid)
        yield _yes_or_no((card,), bool(label) and in_main_grid, 2 / len(card.grid) ** 0.7)


def _ask_card(field: str) -> Callable[[Extractor, Example], Iterator[Question]]:
    def ask(extractor: Extractor, example: Example) -> Iterator[Question]:
        pairs = [(card, label) for card, label in _labelled_cards(extractor.page, example) if label]
        for card, label in pairs:
            values = label["names"] if field == "name" else list(filter(None, [label.get("price")]))
            yield Question((card,), _one_of(field, values), bool(values), 4 / len(pairs))

    return ask


def _one_of(field: str, values: list[str]) -> Callable[[Candidate], bool]:
    return lambda candidate: is_right(field, candidate.value, values)


def _lines_in_body(page: Page, example: Example) -> list[tuple[int, bool]]:
    """For each line, its size and whether the labelled body holds it."""
    text = "".join(example.fields["body"][:1])
    wanted, whole_lines = shingles(text), set(map(squash, text.splitlines()))
    verdicts = []
    for line in lines_of(page):
        own = shingles(line.text)
        held = 2 * sum(shingle in wanted for shingle in own) > len(own)
        verdicts.append((own.total() + 3, held or squash(line.text) in whole_lines - {""}))
    return verdicts


def _ask_container(extractor: Extractor, example: Example) -> Iterator[Question]:
    tree, lines = extractor.tree, lines_of(extractor.page)
    verdicts = _lines_in_body(extractor.page, example)
    total = sum(size for size, held in verdicts if held)

    def quality(node: int) -> float:
        start, stop = tree.span(node)
        inside = [v for line, v in zip(lines, verdicts, strict=True) if start <= line.start < stop]
        right = sum(size for size, held in inside if held)
        # Stray lines can still be voted out, but lines outside are lost.
        return f1(right, 0.5 * (sum(size for size, _ in inside) - right), total - right)

    qualities = {c.node: quality(c.node) for c in container.nominate(extractor)}
    good = max(0.3, max(qualities.values(), default=0.0) - 0.02)
    yield Question((), lambda candidate: qualities[candidate.node] > good, True)


def _ask_paragraphs(extractor: Extractor, example: Example) -> Iterator[Question]:
    verdicts, standing = _lines_in_body(extractor.page, example), body.frame_of(extractor).lines
    total = sum(verdicts[index][0] for index in standing)
    for index in standing:
        size, held = verdicts[index]
        yield _yes_or_no((index,), held, 20 * size / total)


def taught_subject(field: str) -> Subject:
    return _plain(taught(field), penalty=0.3)


_BLOCK_SIZES = ("nodes", "strength", "substance")  # an article's blocks are of any size

# In the order in which contests consult one another. Labels seldom say that a page has no SKU,
# brand, GTIN or author, so training alone would never learn to leave those empty. A name is
# always there, and loses votes only to other spellings of itself.
CURRICULUM = (
    _plain(name, thresholds=(0.05, 0.15)),
    _plain(price),
    _plain(regular_price),
    _plain(currency),
    Subject(out_of_stock, "availability", _ask_stock),
    _plain(sku, thresholds=(0.3, 0.7)),
    _plain(gtin, thresholds=(0.3, 0.7)),
    _plain(brand, thresholds=(0.4, 0.7)),
    Subject(listed, "products", _ask_listed, thresholds=(0.3, 0.7)),
    Subject(card_name, "products", _ask_card("name")),
    Subject(card_price, "products", _ask_card("price")),
    _plain(next_page),
    _plain(headline, thresholds=(0.05, 0.15), deaf_to=_BLOCK_SIZES),
    Subject(container, "body", _ask_container, deaf_to=_BLOCK_SIZES),
    Subject(body.paragraph, "body", _ask_paragraphs),
    _plain(date_published, thresholds=(0.25, 0.7), deaf_to=_BLOCK_SIZES),
    Subject(authors, "authors", _ask_authors, thresholds=(0.2, 0.7)),
    Subject(page_type, "", _ask_type),
)
