from decimal import Decimal

import pytest

from autoscrape import explain
from tests.pages import NAME, OTHERS, RECOMMENDED, card, json_ld, main_of, page, product, script


def price(text):
    return f'<p class="price">{text}</p>'


@pytest.mark.parametrize(
    ("text", "domain", "amount", "currency"),
    [
        ("1万2800円", "jp", "12800", "JPY"),
        ("12만 9천원", "kr", "129000", "KRW"),
        ("１２，８００円", "jp", "12800", "JPY"),
        ("CHF 1’299.50", "ch", "1299.50", "CHF"),
        ("₹1,23,456", "in", "123456", "INR"),
        (",89 €", "de", "0.89", "EUR"),
        ("$19<sup>99</sup>", "com", "19.99", "USD"),
        ("19<sup>99</sup> €", "fr", "19.99", "EUR"),
        ("19 <sup>99</sup>", "nl", "19.99", "EUR"),
        ("19€99", "fr", "19.99", "EUR"),
        ("<span>$</span><span>19</span><span>.</span><span>99</span>", "com", "19.99", "USD"),
        ("$<!-- -->19<!-- -->.99", "com", "19.99", "USD"),
        ("1 299,-", "no", "1299", "NOK"),
        ("$24.990", "cl", "24990", "CLP"),
        ("50.700₫", "vn", "50700", "VND"),
        ("999,000 TND", "tn", "999", "TND"),
        ("1.299,00 €", "de", "1299", "EUR"),
        ("$45.00", "ca", "45", "CAD"),
        ("$45.00 AUD", "com", "45", "AUD"),
        ("¥128.00", "cn", "128", "CNY"),
        ("¥1,280", "jp", "1280", "JPY"),
        ("1,280元", "tw", "1280", "TWD"),
        ("249 kr", "se", "249", "SEK"),
        ("249,95 kr.", "dk", "249.95", "DKK"),
        ("Rs. 1,499", "pk", "1499", "PKR"),
        ("Rs. 1,499", "in", "1499", "INR"),
        ("Rp 125.000", "id", "125000", "IDR"),
        ("١٢٩ ر.س", "sa", "129", "SAR"),
        ("₪89.90", "il", "89.90", "ILS"),
        ("1,290 บาท", "th", "1290", "THB"),
        ("583.7 Лей за шт.", "md", "583.7", "MDL"),
        ("<span><b><i>663</i></b></span>", "md", "663", "MDL"),
    ],
)
def test_spellings(text, domain, amount, currency):
    item = main_of(product(price(text)), f"https://paperworks.{domain}/p/1")
    assert (item.price, item.currency) == (Decimal(amount), currency)


@pytest.mark.parametrize(
    ("lang", "head", "text", "currency"),
    [
        ("zh-CN", "", "¥128", "CNY"),
        ("ja", "", "¥128", "JPY"),
        ("da", "", "128 kr", "DKK"),
        ("en-NZ", "", "$128", "NZD"),
        ("en", json_ld("128", {"priceCurrency": "SGD"}), "$128", "SGD"),
    ],
)
def test_ambiguous_sign_on_a_neutral_domain(lang, head, text, currency):
    html = product(price(text), lang=lang, head=head)
    assert main_of(html, "https://paperworks.com/p/1").currency == currency


@pytest.mark.parametrize(
    ("offer", "amount"),
    [
        (price("1,980円(税込2,178円)"), "2178"),
        (price("4,480円(税抜き4,149円)"), "4480"),
        (price("2,178円（税込） 1,980円（税抜）"), "2178"),
        (price("£20.00 ex VAT") + price("£24.00 inc VAT"), "24"),
        (price("119,00 € inkl. MwSt.") + price("100,00 € zzgl. MwSt."), "119"),
        (
            "<table><tr><th>Netto</th><th>Brutto</th></tr>"
            "<tr><td>100,00 €</td><td>119,00 €</td></tr></table>",
            "119",
        ),
    ],
)
def test_price_includes_tax(offer, amount):
    item = main_of(product(offer))
    assert (item.price, item.regular_price) == (Decimal(amount), None)


@pytest.mark.parametrize("comes_first", [True, False])
@pytest.mark.parametrize(
    "other",
    [
        "Free shipping on orders over $50.00",
        "Earn $3.40 in reward points",
        "4 interest-free payments of $8.50",
        "$5.67/month",
        "Save $9.00",
        "$1.70 per 100 g",
        "Member price: $29.00",
        "$27.00 with coupon",
        "Subscribe for $30.60",
        "Used from $21.00",
    ],
)
def test_other_amounts_are_not_the_price(other, comes_first):
    lines = [f"<p>{other}</p>", "<p>$34.00</p>"]
    item = main_of(product("".join(lines if comes_first else reversed(lines))))
    assert (item.price, item.regular_price) == (Decimal(34), None)


@pytest.mark.parametrize(
    ("text", "amount"),
    [("Pack of 2 $34.00", 34), ("<span>2</span> <span>340 €</span>", 340), ("3 x 34,00 €", 34)],
)
def test_a_count_is_no_part_of_the_amount(text, amount):
    assert main_of(product(price(text))).price == amount


@pytest.mark.parametrize(
    ("offer", "head"),
    [
        ("<del>$45.00</del> <span>$34.00</span>", ""),
        ("<span>$34.00</span> <s>$45.00</s>", ""),
        ("<p>List price: $45.00</p><p>$34.00</p>", ""),
        (
            '<b class="x">$45.00</b> <b>$34.00</b>',
            "<style>.x{text-decoration:line-through}</style>",
        ),
        (
            '<span class="sale-price" style="text-decoration: line-through">$45.00</span> '
            '<span class="regular-price">$34.00</span>',
            "",
        ),
        ('<s class="price-current">$45.00</s> <span class="price-old">$34.00</span>', ""),
        ("<del>$45.00</del> <span>$34.00</span>", json_ld("45.00")),
    ],
)
def test_regular_price(offer, head):
    item = main_of(product(f"<div>{offer}</div>", head=head))
    assert (item.price, item.regular_price) == (34, 45)


@pytest.mark.parametrize(
    ("offer", "head"),
    [
        (price("$34.00"), json_ld("45.00")),
        (price("$34.00"), json_ld("28.33")),
        (price("$34.00 incl. VAT") + price("$28.33 excl. VAT"), json_ld("28.33")),
        (price("$34.00"), json_ld("0")),
        (price("$34.00"), json_ld("12.00", name="Brass Letter Opener")),
    ],
)
def test_the_visitor_outvotes_wrong_markup(offer, head):
    item = main_of(product(offer, RECOMMENDED, head=head))
    assert (item.name, item.price) == (NAME, 34)


def variants(selected=""):
    options = [("11", "Large", 52), ("12", "Small", 34), ("13", "Medium", 41)]
    return "<select>{}</select>".format(
        "".join(
            f'<option value="{code}"{" selected" * (code == selected)}>'
            f"{size} – ${amount}.00</option>"
            for code, size, amount in options
        )
    )


OFFERS = json_ld(
    offers=[
        {"@type": "Offer", "price": amount, "sku": f"WD-{code}", "url": f"/p/1?variant={code}"}
        for code, amount in [(11, 52), (12, 34), (13, 41)]
    ]
)


@pytest.mark.parametrize(
    ("html", "query", "amount"),
    [
        (product(variants()), "", 34),
        (product(variants("13")), "", 41),
        (product(variants()), "?variant=11", 52),
        (product("", head=OFFERS), "", 34),
        (product("", head=OFFERS), "?variant=13", 41),
        (product(price("$34.00 – $52.00")), "", 34),
    ],
    ids=["lowest", "page", "url", "markup-lowest", "markup-url", "range"],
)
def test_variants(html, query, amount):
    item = main_of(html, f"https://paperworks.example/p/1{query}")
    assert (item.price, item.regular_price) == (amount, None)


@pytest.mark.parametrize("wording", ["Lowest recent price", "Letzter niedrigster Preis"])
def test_a_past_lowest_price_is_not_the_price(wording):
    assert main_of(product(f"<p>{wording}: 29,00 €</p><p>34,00 €</p>")).price == 34


def test_a_word_on_the_next_line_is_no_currency():
    html = product("<p>Size 55</p><p>원피스 안내</p><p>39,000원</p>", lang="ko")
    (field,) = (field for field in explain(html, None, "product").fields if field.name == "price")
    assert [contender.value for contender in field.contenders] == ["39000"]


def test_of_two_plain_amounts_in_a_box_the_lower_is_paid():
    assert (
        main_of(product("<div><span>1 350 lei</span> <span>1 215 lei</span></div>")).price == 1215
    )


def test_a_subscription_is_known_by_its_class():
    offer = '<p class="price">$34.00</p><div>15% off<p class="subscription-price">$28.90</p></div>'
    assert main_of(product(offer)).price == 34


def test_sold_out_takes_no_price_from_recommendations():
    item = main_of(product("<p>Sold out</p>", RECOMMENDED, button=""))
    assert (item.name, item.price, item.availability) == (NAME, None, "OutOfStock")


GOOD = f'{{"@type": "Product", "name": "{NAME}", "sku": "WD-7", "offers": {{"price": "34.00"}}}}'


@pytest.mark.parametrize(
    "head",
    [
        script(GOOD[:-1] + ",}"),
        script(GOOD[:-2]),
        script(GOOD.replace('"', "&quot;")),
        script(GOOD.replace('"', "'")),
        script(f"//<![CDATA[\n{GOOD}\n//]]>"),
        script(f'{{"@graph": [{{"@type": "WebSite", "name": "Paperworks"}}, {GOOD}]}}'),
        script(f'{{"@type": "ProductGroup", "name": "{NAME}", "hasVariant": [{GOOD}]}}'),
        script("{]") + script("") + script(GOOD),
    ],
)
def test_all_readable_json_ld_is_used(head):
    item = main_of(product("", head=head))
    assert (item.price, item.sku) == (34, "WD-7")


@pytest.mark.parametrize("escape", [False, True])
def test_script_state_alone(escape):
    state = (
        f'{{"props":{{"product":{{"id":7,"name":"{NAME}","sku":"WD-7",'
        '"price":{"amount":34.5,"currency":"EUR"}}}}'
    )
    state = 'push("{}")'.format(state.replace('"', '\\"')) if escape else state
    item = main_of(page(f'<div id="__next"></div><script>{state}</script>', title="Paperworks"))
    assert (item.name, item.price, item.currency, item.sku) == (NAME, 34.5, "EUR", "WD-7")


def test_a_language_without_a_word_list():
    name = "ხის საწერი მაგიდა"
    html = product("<div>349 ₾</div>", button="<button>ყიდვა</button>", name=name, lang="ka")
    item = main_of(html, "https://paperworks.ge/p/1", page_type=None)
    assert (item.name, item.price, item.currency) == (name, 349, "GEL")


@pytest.mark.parametrize("style", ["font-size: 28px", "color: #d00"])
def test_type_size_and_colour_count(style):
    def share_of_second(style):
        html = product(f'<div>$41.00</div><i>·</i><div style="{style}">$34.00</div>')
        (field,) = (f for f in explain(html, page_type="product").fields if f.name == "price")
        return next(c.share for c in field.contenders if c.value == "34.00")

    assert share_of_second(style) > share_of_second("")


def test_a_price_that_includes_tax_is_not_the_net_of_its_neighbour():
    others = "".join(card(n, name, f"{550 + 90 * n}円(税込)") for n, name in enumerate(OTHERS))
    html = product(price("500円(税込)"), f"<h2>おすすめ</h2><ul>{others}</ul>", lang="ja")
    assert main_of(html).price == 500
