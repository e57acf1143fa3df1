import json
from decimal import Decimal

import pytest

import autoscrape
from autoscrape.extraction.fields.variants.variant import MAX_VARIANTS
from tests.pages import NAME, OTHERS, RECOMMENDED, product, script

URL = "https://paperworks.example/p/organiser"
PRICE = '<p class="price">$34.00</p>'
BOTH = [("Oak / S", 34, "InStock"), ("Oak / L", 48, "OutOfStock")]


def variants(html):
    return autoscrape.extract(html, URL, "product").variants


def seen(html):
    return [(v.variant, v.price, v.availability) for v in variants(html)]


def state(**values):
    return f"<script>window.shop = {json.dumps(values)}</script>"


def test_a_product_group():
    group = {"@type": "ProductGroup", "name": NAME, "brand": "Fernwood", "hasVariant": []}
    for name, price, stock in BOTH:
        offer = {"price": price, "availability": stock, "url": f"{URL}?v={name[-1]}"}
        own = {"material": "Oak", "size": name[-1], "sku": f"WD-{name[-1]}", "offers": offer}
        group["hasVariant"].append({"@type": "Product", "name": NAME, **own})
    result = autoscrape.extract(product(PRICE, head=script(json.dumps(group))), URL)
    assert [(v.variant, v.price, v.availability) for v in result.variants] == BOTH
    large, (main,) = result.variants[1], result.items
    assert (large.url, large.parent_url, large.sku) == (URL + "?v=L", URL, "WD-L")
    assert (large.role, large.name, large.brand, main.price) == ("variant", NAME, "Fernwood", 34)


def test_state_by_its_shape_and_in_minor_units():
    records = [
        {"label": name, "cost": 100 * price, "isSoldOut": stock != "InStock"}
        for name, price, stock in BOTH
    ]
    assert seen(product(PRICE, state(picks=records))) == BOTH


def test_sources_complete_one_another():
    records = [
        {"id": 71 + n, "title": name, "price": price} for n, (name, price, _) in enumerate(BOTH)
    ]
    select = "<select><option value=71>Oak / S<option value=72 disabled>Oak / L</select>"
    html = product(PRICE + select, state(variants=records))
    assert seen(html) == BOTH
    assert autoscrape.extract(html, URL + "?pick=71").variants[1].url == URL + "?pick=72"


@pytest.mark.parametrize(
    "control",
    [
        '<select><option value="">Size<option>S<option>L (+$14.00) [Sold out]</select>',
        '<label><input type="radio" name="a" checked>S $34.00</label>'
        '<label><input type="radio" name="a">L $48.00 Sold out</label>',
        "<table><tr><td>S</td><td>$34.00</td><td>In stock</td></tr>"
        "<tr><td>L</td><td>$48.00</td><td>Sold out</td></tr></table>",
    ],
    ids=["select", "radio", "table"],
)
def test_controls(control):
    html = product(PRICE * ("table" not in control) + control)
    assert seen(html) == [("S", 34, "InStock"), ("L", 48, "OutOfStock")]


def test_swatches():
    swatches = '<ul class="swatches"><li title="Oak"></li><li class="disabled">Ash</li></ul>'
    assert seen(product(PRICE + swatches)) == [("Oak", 34, "InStock"), ("Ash", 34, "OutOfStock")]


def select(*options, name="pick"):
    return f'<select name="{name}">{"".join(f"<option>{o}</option>" for o in options)}</select>'


@pytest.mark.parametrize(
    "other",
    [
        select(1, 2, 3),
        select("Standard delivery $4.00", "Express delivery $9.00"),
        select("France", "Japan", "Kenya"),
        state(variants=[{"title": "Default Title", "price": 3400}]),
        state(items=[{"name": name, "price": 12 + n} for n, name in enumerate(OTHERS)]),
    ],
    ids=["quantity", "delivery", "country", "default", "recommended"],
)
def test_what_is_no_variant(other):
    assert variants(product(PRICE + other, RECOMMENDED)) == []


def test_the_limit(caplog):
    records = [{"title": f"No. {n}", "price": "34.00"} for n in range(MAX_VARIANTS + 5)]
    found = variants(product(PRICE, state(variants=records)))
    assert (len(found), found[-1].price) == (MAX_VARIANTS, Decimal("34.00"))
    assert "the rest are left out" in caplog.text
