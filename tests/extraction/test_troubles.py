"""Kinds of page that once gave a wrong value."""

import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import autoscrape
from tests.pages import NAME, json_ld, main_of, page, product, script

URL = "https://paperworks.example/p/organiser"


def amounts(item):
    return tuple(amount and f"{amount:f}" for amount in (item.price, item.regular_price))


@pytest.mark.parametrize(
    ("offer", "expected"),
    [
        (
            '<p class="old-price">£60.00</p><p class="price">£50.00</p><p>Tax included</p>',
            ("50.00", "60.00"),
        ),
        (
            "<dl><dt>Excl. VAT</dt><dd>£50.00</dd></dl><dl><dt>Incl. VAT</dt><dd>£60.00</dd></dl>",
            ("60.00", None),
        ),
        (
            '<label><input type="radio"> Oak <b>+ $50.40</b></label><p class="price">$750.00</p>',
            ("750.00", None),
        ),
        ('<p class="price">$9.00</p><p><b>$7.00</b> each when you buy 3</p>', ("9.00", None)),
        ('<p class="price">19,56 лв. / 10,00 €</p>', ("10.00", None)),
        ('<p class="price">€20.00 (approx. US$23.10)</p>', ("20.00", None)),
        ("<p>Add to cart to see the price. Spare tray $4.00</p>", (None, None)),
        ("<p>5BD</p><p>Log in for price</p>", (None, None)),
    ],
)
def test_which_amount_is_paid(offer, expected):
    assert amounts(main_of(product(offer))) == expected


def specified(*parts):
    return {"priceSpecification": [*parts], "price": None}


@pytest.mark.parametrize(
    "offer",
    [
        {"addOn": {"@type": "Offer", "price": "3.00"}},
        specified({"@type": "DeliveryChargeSpecification", "price": "5.00"}, {"price": "34.00"}),
        specified({"price": "20.00", "validThrough": "2020-01-31"}, {"price": "34.00"}),
        specified({"price": "20.00", "itemCondition": "UsedCondition"}, {"price": "34.00"}),
        {"priceValidUntil": "2020-01-31"},
    ],
)
def test_markup_as_its_vocabulary_defines_it(offer):
    assert main_of(product("", head=json_ld(offer=offer))).price == 34


def test_a_graph_gives_each_product_its_own_offer():
    graph = [
        {"@type": "Product", "name": "Glue stick", "offers": {"@id": "#a"}},
        {"@type": "Offer", "@id": "#a", "price": "2.00"},
        {"@type": "Product", "name": NAME, "offers": {"@id": "#b"}},
        {"@type": "Offer", "@id": "#b", "price": "34.00"},
    ]
    assert main_of(product("", head=script(json.dumps({"@graph": graph})))).price == 34


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (product("<p>$34.00</p>"), None),
        (product("<p>$34.00</p>", head=json_ld(offer={"itemCondition": "NewCondition"})), "New"),
        (product("<p>Condition: Like new</p>", head=json_ld(itemCondition="NewCondition")), "Used"),
        (product("<p>$34.00</p>", name="Desk Lamp (Refurbished)"), "Refurbished"),
        (product("<p>$34.00</p>", name="New Used-Look Jeans"), None),
    ],
)
def test_condition(html, expected):
    assert main_of(html).condition == expected


@pytest.mark.parametrize(
    "rule",
    [
        ".n { @media (min-width: 600px) { display: none } }",
        "@container card (width > 20rem) { .n { display: none } }",
        ".n:is(main *, .absent) { display: none }",
        ".n:not(.on, .shown) { display: none }",
        ".n { opacity: 0 }",
    ],
)
def test_todays_css_hides_a_notice(rule):
    offer = '<p class="price">$34.00</p><p class="n">Sold out</p>'
    assert main_of(product(offer)).availability == "OutOfStock"
    assert main_of(product(offer, head=f"<style>{rule}</style>")).availability == "InStock"


def test_a_shops_name_as_h1_and_a_badge_are_no_name():
    html = product("<p>$34.00</p>", title=f"Paperworks / {NAME}").replace("h1>", "h2>")
    logo = '<h1><a href="https://paperworks.example/">Paperworks</a></h1>'
    assert main_of(html.replace('<a href="/">Paperworks</a>', logo)).name == NAME
    badged = product("<p>$34.00</p>").replace(
        "</h1>", ' <span class="badge">Just arrived</span></h1>'
    )
    assert main_of(badged).name == NAME


@pytest.mark.parametrize(
    ("text", "sku"),
    [("SKU: 00/17 B", "00/17 B"), ("Save 10% today. Code: SPRING", None), ("SKU: 1", None)],
)
def test_codes(text, sku):
    assert main_of(product(f"<p>$34.00</p><p>{text}</p>")).sku == sku


def variants(offer, **options):
    html = product(
        '<p class="price">$30.00</p>',
        button=f"<form>{offer}<button>Add to cart</button></form>",
        **options,
    )
    found = autoscrape.extract(html, URL + "?id=2", "product").variants
    return {variant.variant: variant.price for variant in found}


def select(name, *options):
    listed = "".join(f'<option value="{n}">{text}</option>' for n, text in enumerate(options, 1))
    return f'<select name="{name}">{listed}</select>'


def test_options_in_two_groups_and_with_surcharges():
    groups = select("wood_category", "Oak", "Teak (+$5.00)") + select("size", "S", "L (+$2.00)")
    assert variants(groups) == {"Oak / S": 30, "Oak / L": 32, "Teak / S": 35, "Teak / L": 37}


def test_options_in_a_script():
    def record(name, price):
        return {"name": name, "price_net": "1", "price_gross": price}

    tree = {
        "1": {"a": record("S", "30.00")},
        "2": {"a": record("S", "33.00"), "b": record("L", "36.00")},
    }
    found = variants(
        select("wood", "Oak", "Teak"), below=f"<script>shop.options = {json.dumps(tree)}</script>"
    )
    assert found == {"Oak / S": 30, "Teak / S": Decimal(33), "Teak / L": 36}


def test_a_buy_word_in_a_menu_makes_no_product():
    html = page("<h1>Delivery</h1><p>We deliver for $4.00.</p>", title="Delivery | Paperworks")
    html = html.replace("</nav>", '<a href="/how">Order now</a></nav>')
    assert autoscrape.extract(html, "https://paperworks.example/delivery").page_type == "other"


PIECES = (
    "<p> </p> <h1> </h1> <li> <select> <option> <label> <form> <tr> <td> <del> <dialog> <img> "
    "<a> <button> <input> $12.50 9,00€ + - Tray SKU: Brand: Buy\xa0now Sold\xa0out"
).split(" ")


@given(
    st.lists(st.sampled_from(PIECES), max_size=10),
    st.sampled_from([None, "product", "listing", "article"]),
)
def test_no_small_page_raises(pieces, page_type):
    for html in ("".join(pieces), "<p>$12.50</p>"):
        assert autoscrape.extract(html, page_type=page_type).page_type
