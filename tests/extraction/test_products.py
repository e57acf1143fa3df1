import pytest

import autoscrape
from autoscrape.demo import SHOPS, catalogue, pages_of
from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.extract import open_page
from autoscrape.extraction.fields.product.offer_area import in_other_card
from benchmarks.shops import Shop
from tests.pages import (
    NAME,
    OTHERS,
    RECOMMENDED,
    card,
    cards,
    json_ld,
    listing,
    main_of,
    page,
    product,
)

PRICE = '<p class="price">$34.00</p>'
URL = "https://paperworks.example/desk"


def test_a_product_page_gives_its_product_first_then_the_related():
    result = autoscrape.extract(product(PRICE, RECOMMENDED), "https://paperworks.example/p/7")
    assert result.page_type == "product"
    assert [(i.role, i.name) for i in result.items] == [("main", NAME)] + [
        ("related", n) for n in OTHERS
    ]


@pytest.mark.parametrize("shop", SHOPS)
def test_demo_shops(shop):
    pages = pages_of(shop)
    for entry in catalogue(shop):
        item = main_of(pages[f"/view/{entry['id']}"], page_type=None)
        assert (item.name, str(item.price)) == (entry["name"], entry["price"])
        assert item.availability == "InStock"
        if "sku" in entry:
            assert item.sku == entry["sku"]
        assert str(item.regular_price) == str(entry.get("regular_price"))
    result = autoscrape.extract(pages["/list/1"], "https://shop.example/list/1")
    assert [(i.name, str(i.price)) for i in result.items] == [
        (e["name"], e["price"]) for e in catalogue(shop)[:4]
    ]
    assert result.next_page == "https://shop.example/list/2"


@pytest.mark.parametrize(
    "html",
    [
        page(f'<h1 class="logo">Paperworks</h1><div><h2>{NAME}</h2>{PRICE}</div>'),
        page(f"<h1>Paperworks</h1><div><b>{NAME}</b>{PRICE}</div>", title=f"Paperworks: {NAME}"),
        page(f"<dl><dt>商品名</dt><dd>{NAME}</dd></dl>{PRICE}", title="Paperworks"),
        page(f"<div>{PRICE}</div>", title=f"{NAME} - Paperworks"),
    ],
)
def test_the_shops_name_is_not_the_products(html):
    assert main_of(html).name == NAME


def test_a_heading_that_is_half_the_title_leaves_the_other_half_standing():
    shop = "Fine Stationery Emporium"
    html = page(f"<h1>{shop}</h1><div><h2>{NAME}</h2>{PRICE}</div>", title=f"{NAME} | {shop}")
    (field,) = (f for f in autoscrape.explain(html, URL, "product").fields if f.name == "name")
    assert {c.value: c.xpath for c in field.contenders}[NAME].endswith("/h2")


IN_STOCK = json_ld(offer={"availability": "https://schema.org/InStock"})
GONE = json_ld(offer={"availability": "https://schema.org/OutOfStock"})
SIZES = "<select><option>Small – sold out</option><option>Large</option></select>"
SWATCHES = "<ul><li>S <span>Sold out</span></li><li>M</li><li>L</li></ul>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (product(PRICE + '<p style="display:none">Sold out</p>'), "InStock"),
        (product(PRICE + "<template><p>Sold out</p></template>"), "InStock"),
        (product(PRICE + SIZES), "InStock"),
        (product(PRICE + SWATCHES), "InStock"),
        (product(PRICE, f"<ul>{cards(first='<b>Sold out</b>')}</ul>"), "InStock"),
        (product(PRICE + "<p>In stock</p>", head=GONE), "InStock"),
        (product(PRICE, button="<button disabled>Sold out</button>", head=IN_STOCK), "OutOfStock"),
        (product(PRICE + "<p>Out of stock</p>", head=IN_STOCK), "OutOfStock"),
        (product(PRICE, button="", head=GONE), "OutOfStock"),
        (product(PRICE, button="<button>Pre-order</button>"), "PreOrder"),
        (product(PRICE + "<p>0 in stock</p>", head=GONE), "OutOfStock"),
        (product(PRICE + "<p>10 in stock</p>", head=GONE), "InStock"),
        (product(PRICE + "<p>Get notified once it is in stock</p>", head=GONE), "OutOfStock"),
        (product(PRICE + "<p>Pickup currently unavailable</p>"), "InStock"),
        (product(PRICE + '<img src="/none.png" alt="Image not available">'), "InStock"),
        (product(PRICE + "<p>Bild nicht verfügbar</p>"), "InStock"),
    ],
    ids=range(16),
)
def test_availability(html, expected):
    assert main_of(html).availability == expected


@pytest.mark.parametrize(
    "words",
    [
        "غير متوفر",
        "אזל מהמלאי",
        "สินค้าหมด",
        "Stok habis",
        "Εξαντλήθηκε",
        "Loppuunmyyty",
        "Vypredané",
        "売り切れ",
        "품절",
    ],
)
def test_sold_out_in_many_languages(words):
    assert main_of(product(f"{PRICE}<p>{words}</p>", button="")).availability == "OutOfStock"


def test_a_users_word_list(tmp_path):
    words = tmp_path / "ka.txt"
    words.write_text("\ufeff# Georgian\r\nSold_Out = გაყიდულია\r\n", encoding="utf-8")
    html = product(f"{PRICE}<p>გაყიდულია</p>", button="")
    assert main_of(html).availability is None
    assert (
        autoscrape.extract(html, None, "product", words=words).items[0].availability == "OutOfStock"
    )


def test_a_word_list_with_an_unknown_concept(tmp_path):
    (tmp_path / "bad.txt").write_text("\nsoldout = gone")
    with pytest.raises(autoscrape.AutoscrapeError, match="line 2: 'soldout'"):
        autoscrape.extract("", words=tmp_path / "bad.txt")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("4006381333931", "4006381333931"),
        ("4006381333932", None),
        ("n/a", None),
        ("00000000", None),
    ],
)
def test_gtin(given, expected):
    assert main_of(product(PRICE, head=json_ld(gtin13=given))).gtin == expected
    assert main_of(product(f"{PRICE}<p>EAN: {given}</p>")).gtin == expected


def test_labelled_details():
    details = "<table><tr><th>Brand</th><td>Holm & Co</td></tr></table><p>Item no. WD-4410</p>"
    item = main_of(product(PRICE + details))
    assert (item.brand, item.sku) == ("Holm & Co", "WD-4410")


@pytest.mark.parametrize(
    "html",
    [
        product(PRICE, head=json_ld(sku="https://paperworks.example/4410", brand="@paperworks")),
        product(PRICE + "<p>Brand: {{ brand.name }}</p>"),
        product(PRICE + "<p>Hersteller-Kennung</p>"),
        product(PRICE + "<p>Coupon code: DESK20</p>"),
    ],
    ids=["address-and-handle", "template", "compound", "coupon"],
)
def test_what_only_looks_like_a_brand_or_sku(html):
    item = main_of(html)
    assert (item.brand, item.sku) == (None, None)


@pytest.mark.parametrize(
    "html",
    [
        product(PRICE, head=json_ld(brand="Holm | Made to last")),
        product(PRICE, title=f"Holm® {NAME} | Paperworks"),
    ],
    ids=["slogan", "title"],
)
def test_a_brand_among_other_words(html):
    assert main_of(html).brand == "Holm"


def test_a_shops_name_before_the_products_is_no_brand():
    assert main_of(product(PRICE, title=f"Corner Shop: {NAME}")).brand is None


def test_what_a_page_does_not_say_is_none():
    item = main_of(product(PRICE))
    assert (item.sku, item.brand, item.gtin, item.category, item.description) == (None,) * 5


def test_image_description_and_category():
    trail = '<a href="/">Home</a><a href="/o">Office</a><a href="/d">Desk</a>'
    crumbs = f'<nav class="breadcrumb">{trail}</nav>'
    text = "Five compartments milled from one block of walnut, finished with linseed oil."
    html = product(f'{PRICE}<div class="description">{text}</div>').replace(
        "<main>", f"<main>{crumbs}"
    )
    item = main_of(html)
    assert item.image == "https://paperworks.example/main.jpg"
    assert (item.description, item.category) == (text, "Office > Desk")


PROMO = '<li class="promo"><a href="/sale"><img src="/s.jpg">Summer sale: up to 50% off</a></li>'
WISH = '<a href="/wishlist/add?id=3">Save</a>'


@pytest.mark.parametrize(
    "html",
    [
        listing(),
        listing(cards() + PROMO),
        listing(cards() + PROMO.replace("promo", "card")),
        listing(below=f'<div class="list-view"><ul>{cards()}</ul></div>'),
        listing("".join(card(n, name) for n, name in enumerate(OTHERS))),
        listing(cards(first=WISH)),
    ],
    ids=["plain", "promo", "promo-as-card", "two-views", "equal-prices", "wishlist"],
)
def test_each_card_once_with_its_own_url(html):
    result = autoscrape.extract(html, URL)
    assert result.page_type == "listing"
    assert [(item.role, item.name, item.url) for item in result.items] == [
        ("listed", name, f"https://paperworks.example/p/{n}") for n, name in enumerate(OTHERS)
    ]


@pytest.mark.parametrize("extra", ["$10.20 Members", "$5.00 coupon"])
def test_a_cards_price_is_the_one_that_anyone_pays(extra):
    offer = f'$12.00</span><p class="price sale"><b>{extra}</b></p><span>'
    grid = "".join(card(n, name, offer) for n, name in enumerate(OTHERS))
    assert [item.price for item in autoscrape.extract(listing(grid), URL).items] == [12] * 4


def test_a_sold_out_card_keeps_its_place():
    item = autoscrape.extract(
        listing(cards() + card(9, "Cork Coaster Set", "Sold out")), URL
    ).items[-1]
    assert (item.name, item.price, item.availability) == ("Cork Coaster Set", None, "OutOfStock")


def test_a_last_page_with_one_card_is_a_listing():
    result = autoscrape.extract(listing(card(1, OTHERS[0])), URL + "?page=3")
    assert [(item.role, item.name) for item in result.items] == [("listed", OTHERS[0])]


@pytest.mark.parametrize("seed", [9, 11, 27])
def test_a_products_own_table_row_does_not_join_its_recommendations(seed):
    shop, path = Shop(seed), "/item.php?id=5"
    result = autoscrape.extract(shop(path), "https://shop.example" + path)
    assert result.page_type == "product"
    assert [item.name for item in result.items] == shop.names[5:9]


@pytest.mark.parametrize(
    ("seed", "path"), [(0, "list.php?cat=0&page=2"), (44, "list.php?cat=0&page=2")]
)
def test_a_plain_listings_short_last_page(seed, path):
    result = autoscrape.extract(Shop(seed)("/" + path), "https://shop.example/" + path)
    assert result.page_type == "listing"
    assert 1 <= len(result.items) <= 2


def test_recommendations_that_differ_in_build_keep_their_own_values():
    sale = card(7, "Cork Coaster Set", "<del>$30.00</del> <ins>$21.00</ins>", first="<b>New</b>")
    items = autoscrape.extract(product(PRICE, f"<ul>{cards() + sale}</ul>"), URL, "product").items
    assert [item.name for item in items[1:]] == [*OTHERS, "Cork Coaster Set"]
    assert [item.price for item in items[1:]] == [12, 13, 14, 15, 21]


def test_a_pages_own_repeated_boxes_are_not_other_products():
    box = '<div class="row"><img src="/{}.png">{} <a href="/help/{}">?</a></div>'
    rows = box.format(1, "Price: $34.00", 1) + box.format(2, "Gift wrap: $4.00", 2)
    extractor = open_page(product(rows, RECOMMENDED), URL, None, None)
    prices = extractor.page.prices
    assert all(card_around(extractor.page, found.node) for found in prices)
    assert [in_other_card(extractor, found.node) for found in prices] == [False] * 2 + [True] * 4


@pytest.mark.parametrize("count", [1, 4])
def test_the_box_with_the_heading_is_no_card_though_it_links_elsewhere(count):
    own = card(9, NAME, "$34.00").replace("h3", "h1").replace("/p/9", "/zoom?id=9")
    items = autoscrape.extract(page(f"<ul>{own}{cards(OTHERS[:count])}</ul>"), URL, "product").items
    assert [(item.name, item.price) for item in items] == [
        (NAME, 34),
        *((name, 12 + n) for n, name in enumerate(OTHERS[:count])),
    ]
    assert card_around(*heading_of(page(f"<ul>{own}{cards(OTHERS[:count])}</ul>"))) is None


def heading_of(html):
    opened = open_page(html, URL, None, None).page
    return opened, opened.tree.by_tag["h1"][0]


@pytest.mark.parametrize(
    ("offer", "regular"),
    [
        ("<del>$30.00</del> $21.00", 30),
        ("$21.00 <small>RRP $30.00</small>", 30),
        ("$21.00 <small>$42.00/kg</small>", None),
    ],
)
def test_a_cards_regular_price(offer, regular):
    grid = "".join(card(n, name, offer) for n, name in enumerate(OTHERS))
    item = autoscrape.extract(listing(grid), URL).items[0]
    assert (item.price, item.regular_price) == (21, regular)


@pytest.mark.parametrize(
    ("here", "pager", "expected"),
    [
        *(("", f'<a href="?page=2">{w}</a>', "?page=2") for w in ("次へ", "다음", "Weiter", "›")),
        (
            "?page=2",
            '<a href="?page=1">1</a> <b>2</b> <a href="?page=3">3</a> <a href="?page=4">4</a>',
            "?page=3",
        ),
        ("?page=2", '<a rel="next" href="?page=2">Next</a> <a href="?page=3">3</a>', "?page=3"),
        ("?page=2", '<a href="?page=1">1</a> 2 <a rel="next" href="?page=2">Next</a>', None),
        ("?page=2", '<a href="?page=1">Previous</a> <a href="?page=1">1</a> 2', None),
        ("", '<a href="javascript:more()">Next</a>', None),
    ],
)
def test_next_page(here, pager, expected):
    result = autoscrape.extract(listing(below=f"<div>{pager}</div>"), URL + here)
    assert result.next_page == (expected and URL + expected)


CART = f"""<h1>Your cart</h1><table><tr><td><a href="/p/1">{NAME}</a></td><td>Qty 1</td>
<td class="price">$34.00</td></tr></table><p>Subtotal $34.00</p><button>Checkout</button>"""


@pytest.mark.parametrize(
    ("path", "title", "body"),
    [
        ("login", "Sign in", '<h1>Sign in</h1><form><input type="password"></form>'),
        ("cart", "Your cart", CART),
        ("", "Paperworks", f"<h1>Welcome</h1><p>Free shipping over $50</p><ul>{cards()}</ul>"),
        ("p/organiser-123", "Access denied", "<h1>Access denied</h1><p>Are you a robot?</p>"),
        ("p/organiser-123", "Page not found", f"<h1>Page not found</h1>{RECOMMENDED}"),
    ],
    ids=["login", "cart", "home", "block", "missing"],
)
def test_pages_without_a_main_product(path, title, body):
    result = autoscrape.extract(page(body, title), f"https://paperworks.example/{path}")
    assert result.page_type != "product"
    assert not [item for item in result.items if getattr(item, "role", "") == "main"]


def test_an_unknown_page_type_is_refused():
    with pytest.raises(ValueError, match="page_type must be one of"):
        autoscrape.extract("", page_type="shop")
