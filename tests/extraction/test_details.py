"""What buyers compare, and asking for only some fields."""

from decimal import Decimal

import pytest

import autoscrape
from tests.pages import NAME, RECOMMENDED, json_ld, main_of, page, product

PRICE = '<p class="price">$34.00</p>'
HOST = "https://paperworks.example"


@pytest.mark.parametrize(
    ("stars", "rating", "count"),
    [
        ("<p>4.5 out of 5 stars (1,280 reviews)</p>", 4.5, 1280),
        ("<p>5つ星のうち4.3 レビュー(12件)</p>", 4.3, 12),
        ("<p>9,2/10 – 37 Bewertungen</p>", 4.6, 37),
        ('<div class="stars"><i style="width: 80%"></i></div><a href="#r">(6)</a>', 4.0, 6),
        ("<p>Picture 2 of 5</p>", None, None),
    ],
)
def test_ratings(stars, rating, count):
    item = main_of(product(stars + PRICE))
    assert (item.rating, item.review_count) == (rating, count)


def test_a_rating_in_markup_is_scaled():
    rating = {"@type": "AggregateRating", "ratingValue": 88, "bestRating": 100, "reviewCount": 9}
    item = main_of(product(PRICE, head=json_ld(aggregateRating=rating)))
    assert (item.rating, item.review_count) == (4.4, 9)


def test_a_recommendations_rating_and_picture_are_not_the_products():
    rated = RECOMMENDED.replace("</a>", '</a><p class="rating">4.8/5 (20 reviews)</p>')
    item = main_of(product(PRICE, rated))
    assert (item.rating, item.review_count, item.image_urls) == (None, None, [f"{HOST}/main.jpg"])


def test_pictures_in_order_each_once_and_large():
    pictures = """<img src="/i/front-80x80.jpg" srcset="/i/front-80x80.jpg 80w, /i/front.jpg 900w">
    <img src="/i/front-40x40.jpg"><a href="/i/back.jpg"><img src="/t/2.jpg"></a>
    <img src="/logo.png">"""
    html = page(f'<div class="gallery">{pictures}</div><div><h1>{NAME}</h1>{PRICE}</div>')
    assert main_of(html).image_urls == [f"{HOST}/i/front.jpg", f"{HOST}/i/back.jpg"]


@pytest.mark.parametrize(
    "rows",
    [
        "<table><tr><th>Wood</th><td>Walnut</td></tr><tr><th>MPN</th><td>FW-220</td></tr></table>",
        "<dl><dt>Wood:</dt><dd>Walnut</dd><dt>MPN:</dt><dd>FW-220</dd></dl>",
        "<ul><li><b>Wood:</b> Walnut</li><li>MPN: FW-220</li></ul>",
    ],
)
def test_a_specification(rows):
    item = main_of(product(PRICE, f"<h2>Specifications</h2>{rows}"))
    assert (list(item.attributes.items()), item.mpn) == (
        [("Wood", "Walnut"), ("MPN", "FW-220")],
        "FW-220",
    )


@pytest.mark.parametrize(
    ("offer", "amount", "unit"),
    [
        ("<p>4,50 €</p><p>(18,00 € / kg)</p>", "18", "1 kg"),
        ("<p>£2.00</p><p>£0.80 per 100g</p>", "0.8", "100 g"),
        ("<p>3,00 €</p><p>Grundpreis: 1 Liter = 4,00 €</p>", "4", "1 l"),
    ],
)
def test_unit_prices(offer, amount, unit):
    item = main_of(product(offer))
    assert (item.unit_price, item.unit) == (Decimal(amount), unit)


@pytest.mark.parametrize(
    ("offer", "included"),
    [
        ("1,980円(税込)", True),
        ("1,800円(税抜)", False),
        ("1,800円(税込1,980円)", True),
        ("34,00 €</p><p>inkl. MwSt.", True),
        ("£30.00 ex VAT", False),
        ("$34.00", None),
    ],
)
def test_tax(offer, included):
    assert main_of(product(f"<p>{offer}</p>")).tax_included is included


def test_fields_that_were_not_asked_for_stay_none():
    html = product(f"{PRICE}<p>SKU: WD-7</p><select><option>S<option>L</select>")
    result = autoscrape.extract(html, fields=["Price", "sku"])
    (item,) = result.items
    assert (item.name, item.price, item.sku, item.image, result.variants) == (
        None,
        34,
        "WD-7",
        None,
        [],
    )
    with pytest.raises(ValueError, match="did you mean price"):
        autoscrape.extract(html, fields=["prise"])


def test_a_fields_synonym_gets_its_name():
    with pytest.raises(ValueError, match="did you mean gtin"):
        autoscrape.extract("<p>", fields=["EAN"])
