"""Empty beats wrong."""

import pytest

import autoscrape
from tests.pages import NAME, RECOMMENDED, json_ld, main_of, product

PRICE = '<p class="price">$34.00</p>'


@pytest.mark.parametrize(
    "offer",
    [
        '<p class="price"></p><p>Gift wrap: $4.00</p>',
        '<p class="price"><span>$</span></p><p>Free delivery on orders over $50.00</p>',
        '<p>Log in to see prices</p><label><input type="checkbox"> Engraving $9.00</label>',
        "<p>Price on request</p><p>Shipping $6.50</p>",
        '<p class="price"><del>$34.00</del> Free</p>',
    ],
)
def test_another_amount_does_not_stand_in_for_the_price(offer):
    item = main_of(product(offer, RECOMMENDED))
    assert (item.name, item.price, item.regular_price) == (NAME, None, None)
    assert item.confidence <= 0.5


def test_a_sold_out_page_with_priced_recommendations_is_no_listing():
    result = autoscrape.extract(product("<p>Currently unavailable.</p>", RECOMMENDED, button=""))
    assert (result.page_type, result.items[0].price) == ("product", None)


@pytest.mark.parametrize("brand", [NAME, "$34.00"])
def test_a_name_or_an_amount_is_no_brand(brand):
    assert main_of(product(f'<p class="brand">{brand}</p>{PRICE}')).brand is None


@pytest.mark.parametrize(
    ("details", "path", "sku"),
    [
        ('<input type="hidden" name="product_id" value="4711"><p>SKU: WD-7</p>', "p/x", "WD-7"),
        ("<p>Product code: Tray 12</p>", "p/x", "Tray 12"),
        ("<p>SKU: walnut-organiser</p>", "p/x", "walnut-organiser"),
        ("", "walnut-desk-organiser-2024-edition", None),
        ("<p>Use code SPRING20 at checkout</p>", "p/x", None),
    ],
)
def test_sku(details, path, sku):
    assert main_of(product(PRICE + details), f"https://paperworks.example/{path}").sku == sku


@pytest.mark.parametrize("query", ["visit=t0004711", "utm_id=t0004711", "ref=t0004711"])
def test_a_visits_token_is_no_sku(query):
    links = "".join(f'<a href="/page/{n}?visit=t0004712">Page {n}</a>' for n in range(20))
    html = product(PRICE, links)
    assert main_of(html, f"https://paperworks.example/goods/13/?{query}").sku is None
    assert main_of(html, "https://paperworks.example/goods?code=t0004711").sku == "t0004711"


def test_a_short_code_gains_nothing_from_a_longer_number_in_the_url():
    html = product(PRICE + "<p>SKU: 17</p><p>SKU: 42</p>")
    chance, plain = (main_of(html, f"https://paperworks.example:{n}/p/x").sku for n in (8421, 8000))
    assert chance == plain
    assert main_of(html, "https://paperworks.example/p/42").sku == "42"


def test_a_code_in_a_table_far_below():
    prose = "<h3>Care</h3><p>Wipe it with a dry cloth, and oil the wood twice a year.</p>" * 40
    table = "<table><tr><th>SKU</th><td>WD-7</td></tr></table>"
    assert main_of(product(PRICE, prose + table)).sku == "WD-7"


@pytest.mark.parametrize(
    ("notice", "button", "availability"),
    [
        ("<p>Availability: Out Of Stock</p>", True, "OutOfStock"),
        ("<p>Available on backorder</p>", True, "PreOrder"),
        ('<p style="display: none">Sold out</p>', True, "InStock"),
        ("<p>Dieser Artikel ist leider nicht mehr verfügbar.</p>", False, "OutOfStock"),
        ("", False, None),
    ],
)
def test_a_price_alone_is_no_stock(notice, button, availability):
    html = product(PRICE + notice, button="<button>Add to cart</button>" * button)
    assert main_of(html).availability == availability


@pytest.mark.parametrize(
    "offer",
    [
        '<p class="price">$34.00 – $48.00</p>',
        f"{PRICE}<p>$68.00 / kg</p>",
        f"{PRICE}<select><option selected>S $34.00</option><option>L $48.00</option></select>",
    ],
)
def test_a_higher_amount_is_not_always_a_regular_price(offer):
    item = main_of(product(offer, head=json_ld()))
    assert (item.price, item.regular_price) == (34, None)
