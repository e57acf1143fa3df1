"""A comparison for people: one line a product first, on the terminal, as a page or a workbook."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO, Any

from rich import box
from rich.table import Table

from autoscrape.comparing.comparison import COLUMNS, Comparison, Rival, Standing
from autoscrape.comparing.decisions import ANSWER, KEY
from autoscrape.reports.html import Cell, Total, stream
from autoscrape.reports.wording import moment, money, plain_text

_LINE = {
    **{"product": "wide", "your price": "number", "cheapest": "number", "shop": ""},
    **{"gap": "number", "gap %": "number", "position": "number"},
}
_OFFER = {"product": "wide", "offer": "wide", "shop": "", "match": "short", "price": "number"}
_OFFER |= {"gap": "number", "rank": "number"}


def remarks(comparison: Comparison) -> list[str]:
    sites, newest = comparison.sites, moment(comparison.newest)
    read = f"{sites.total():,} offers of {len(sites)} shops" + (newest and f", read up to {newest}")
    return [f"{read}.", *(comparison.catalogue.remarks if comparison.catalogue else ())]


def warnings(comparison: Comparison) -> list[str]:
    found = [*comparison.catalogue.warnings] if comparison.catalogue else []
    if codes := ", ".join(sorted(comparison.unconverted)):
        found.append(f"Offers in {codes} are not compared: give their rates with --rates.")
    return found


def totals(comparison: Comparison) -> list[Total]:
    standings = comparison.standings
    places = [position[0] for standing in standings if (position := standing.position)]
    return [
        Total(len(standings), "products"),
        Total(sum(place > 1 for place in places), "undercut", "against"),
        Total(places.count(1), "where you are cheapest", "for"),
        Total(sum(not standing.cheapest for standing in standings), "without a comparable offer"),
        Total(sum(standing.waiting for standing in standings), "matches to decide", "doubt"),
    ]


def _most_undercut_first(comparison: Comparison) -> list[Standing]:
    return sorted(
        comparison.standings,
        key=lambda s: (not s.cheapest, s.percent(s.cheapest) or 0, not s.rivals),
    )


def _line(standing: Standing) -> list[Cell]:
    product, cheapest, position = standing.product, standing.cheapest, standing.position
    offer, percent = cheapest and cheapest.match.offer, standing.percent(cheapest)
    style = "against" if (percent or 0) < 0 else "for"
    return [
        Cell(product.label, note=f"{standing.waiting} to decide" if standing.waiting else ""),
        _amount(product.price, product.currency),
        _amount(cheapest and cheapest.price, product.currency),
        Cell(offer.site, url=offer.url) if offer else Cell(),
        _amount(standing.gap(cheapest), sign="+")._replace(style=style * (percent is not None)),
        Cell() if percent is None else Cell(f"{percent:+.1f}%", percent, style=style),
        Cell("{} of {}".format(*position), position[0]) if position else Cell(),
    ]


def _amount(amount: Any, currency: str | None = None, sign: str = "") -> Cell:
    return Cell() if amount is None else Cell(money(amount, currency, sign), float(amount))


def _offer_line(standing: Standing, rival: Rival) -> list[Cell]:
    match, offer = rival.match, rival.match.offer
    caveats = ", ".join(filter(None, (match.doubt, *rival.caveats)))
    name = f"{offer.name or offer.url} {offer.variant}".strip()
    return [
        Cell(standing.product.label),
        Cell(name, url=offer.url, note=caveats, style="doubt" if caveats else ""),
        Cell(offer.site, note=offer.scraped_at[:10]),
        Cell("sure" if match.is_sure else "maybe", note=f"by {match.matched_by}"),
        _amount(offer.price, offer.currency),
        _amount(standing.gap(rival), sign="+"),
        Cell(str(rival.rank or ""), rival.rank),
    ]


def comparison_table(comparison: Comparison) -> Table:
    """A single product has each of its offers."""
    standings = _most_undercut_first(comparison)
    columns, rows = _LINE, [*map(_line, standings)]
    if len(standings) == 1 and (only := standings[0]).rivals:
        columns, rows = dict([*_OFFER.items()][1:]), [_offer_line(only, r)[1:] for r in only.rivals]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading, style in columns.items():
        table.add_column(heading, justify="right" if style == "number" else "left", overflow="fold")
    for row in rows:
        table.add_row(*(plain_text(f"{c.text} ({c.note})" if c.note else c.text) for c in row))
    return table


def comparison_page(comparison: Comparison) -> Iterator[str]:
    standings = _most_undercut_first(comparison)
    offers = [_offer_line(standing, rival) for standing in standings for rival in standing.rivals]
    return stream(
        "report.html",
        title="Comparison",
        remarks=remarks(comparison),
        alerts=warnings(comparison),
        counts=totals(comparison),
        tables=[("Products", _LINE, [*map(_line, standings)]), ("Offers", _OFFER, offers)],
    )


def write_workbook(comparison: Comparison, file: IO[bytes]) -> None:
    from autoscrape.tables.workbook import Workbook  # It is slow to import.

    book, standings = Workbook(file), _most_undercut_first(comparison)
    own = [*comparison.own_columns.values()]
    book.begin("Products", [*_LINE, "currency", "to decide", "url", *(f"your {h}" for h in own)])
    for standing in standings:
        book.append([*_values(standing), *map(standing.product.cells.get, comparison.own_columns)])
    first = ["name", "variant", "site", "price", "currency", "caveat", "url"]
    rest = [name for name in (*COLUMNS, *own) if name not in first]
    for title, kind in (("To decide", "maybe"), ("Offers", "sure")):
        book.begin(title, [ANSWER, "your product", *first, *rest, KEY], choices=("yes", "no"))
        for standing in standings:
            for row in (row for row in comparison.rows_of(standing) if row["match"] == kind):
                values = map(row.get, (*first, *rest))
                book.append([None, standing.product.label, *values, standing.product.key])
    labels = {standing.product.key: standing.product.label for standing in standings}
    book.begin("Decided", [ANSWER, "your product", "url", "variant", KEY], choices=("yes", "no"))
    for key, url, variant, is_same in comparison.decisions:
        book.append(["yes" if is_same else "no", labels.get(key), url, variant, key])
    book.save([])


def _values(standing: Standing) -> list[Any]:
    product, cheapest = standing.product, standing.cheapest
    offer = cheapest and cheapest.match.offer
    return [
        *(product.label, product.price, cheapest and cheapest.price, offer and offer.site),
        *(standing.gap(cheapest), standing.percent(cheapest), _line(standing)[-1].text or None),
        *(product.currency, standing.waiting or None, offer and offer.url),
    ]
