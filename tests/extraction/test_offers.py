"""The selected variant, other offers, and the many forms of an amount."""

import json
from decimal import Decimal

import pytest

from tests.pages import NAME, json_ld, main_of, page, product, script

URL = "https://paperworks.example/p/organiser"
SIZES = [("11", "34.00", "WD-S", "4006381333931"), ("12", "48.00", "WD-L", "4012345678901")]


@pytest.mark.parametrize(
    ("query", "form"),
    [("?variant=12", ""), ("", '<input type="radio" name="size" value="12" checked>')],
)
@pytest.mark.parametrize("shown", ["$34.00 – $48.00", "$34.00"])
def test_every_field_is_the_selected_variants(query, form, shown):
    offers = [
        {"@type": "Offer", "url": f"{URL}?variant={key}", "price": price, "sku": sku, "gtin": gtin}
        | {"availability": "https://schema.org/" + ("InStock" if key == "11" else "OutOfStock")}
        for key, price, sku, gtin in SIZES
    ]
    head = script(json.dumps({"@type": "Product", "name": NAME, "offers": offers}))
    item = main_of(product(f'<p class="price">{shown}</p>{form}', head=head), URL + query)
    assert (item.price, item.sku, item.gtin) == (48, "WD-L", "4012345678901")
    assert item.availability == "OutOfStock"


@pytest.mark.parametrize(
    "offer",
    [
        '<p class="price">Club price $29.00</p><p class="price">$34.00</p>',
        '<p class="price">$34.00</p><p class="price">or $8.50 per month</p>',
        '<p><span style="display: none">$29.00</span> <span>$34.00</span></p>',
        "<table><tr><td>1+</td><td>$34.00</td></tr><tr><td>10+</td><td>$31.00</td></tr>"
        "<tr><td>50+</td><td>$28.00</td></tr></table>",
        '<ul><li><a href="/kit">Kit <b>$19.00</b></a></li><li><a href="/set">Set <b>$60.00</b></a>'
        '</li><li class="selected">Assembled <b>$34.00</b> <i>34 points</i></li></ul>',
        f'<div><h2>Buy {NAME} Drawer Insert</h2><p class="price">$9.00</p></div>'
        f'<div><h2>Buy {NAME}</h2><p class="price">$34.00</p></div>',
    ],
    ids=["club", "instalment", "hidden", "quantity", "format", "companion"],
)
def test_the_public_price_of_one_piece(offer):
    item = main_of(product(offer))
    assert (item.price, item.regular_price) == (34, None)


@pytest.mark.parametrize(
    ("text", "lang", "domain", "price", "currency"),
    [
        ("£0.245", "en", "co.uk", "0.245", "GBP"),
        ("12.500 KWD", "en", "com.kw", "12.5", "KWD"),
        ("85,000 تومان", "fa", "ir", "850000", "IRR"),
        ("2 400 ALL", "sq", "al", "2400", "ALL"),
        ("15 900 AMD", "hy", "am", "15900", "AMD"),
        ("49,90 KM", "bs", "ba", "49.90", "BAM"),
        ("UK£34.00", "en", "com", "34", "GBP"),
    ],
)
def test_amounts(text, lang, domain, price, currency):
    html = product(f'<p class="price">{text}</p>', lang=lang)
    item = main_of(html, f"https://paperworks.{domain}/p/1")
    assert (item.price, item.currency) == (Decimal(price), currency)


@pytest.mark.parametrize(
    ("markup", "price"),
    [
        (json_ld("1.250"), "1.25"),
        (json_ld({"@value": "34.00"}), "34"),
        (json_ld("3.4E1"), "34"),
        (json_ld(None, {"priceSpecification": {"minPrice": "34.00"}}), "34"),
        (
            '<div itemscope itemtype="https://schema.org/Offer">'
            '<data itemprop="price" value="34.00">thirty-four</data></div>',
            "34",
        ),
        ('<div typeof="schema:Offer"><i property="schema:price" content="34.00"></i></div>', "34"),
    ],
)
def test_forms_of_markup(markup, price):
    assert main_of(page(f"<h1>{NAME}</h1>{markup}")).price == Decimal(price)


def test_availability_as_a_reference():
    head = json_ld(offer={"availability": {"@id": "https://schema.org/OutOfStock"}})
    assert main_of(product("<p>$34.00</p>", button="", head=head)).availability == "OutOfStock"


def test_an_isbn_of_ten_digits():
    assert main_of(product("<p>$34.00</p><p>ISBN: 0-306-40615-2</p>")).gtin == "9780306406157"
