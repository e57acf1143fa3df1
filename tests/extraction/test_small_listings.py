import pytest

import autoscrape
from tests.pages import OTHERS, card, cards, listing, page

URL = "https://paperworks.example/desk"


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_priced_block_whose_heading_links_away_is_a_card(count):
    boxes = "".join(
        f'<div><h4><a href="/p/{n}">{name}</a></h4><p>${12 + n}.00</p></div>'
        for n, name in enumerate(OTHERS[:count])
    )
    result = autoscrape.extract(page(f"<h1>Desk</h1>{boxes}", title="Desk"), URL)
    assert result.page_type == "listing"
    assert [item.name for item in result.items] == OTHERS[:count]


@pytest.mark.parametrize("words", ["Ausverkauft", "在庫切れ", "품절", "Agotado", "Нет в наличии"])
def test_sold_out_on_a_card(words):
    grid = cards() + card(9, "Cork Pin Board", first=f"<span>{words}</span>")
    stock = [item.availability for item in autoscrape.extract(listing(grid), URL).items]
    assert stock == [None] * 4 + ["OutOfStock"]


@pytest.mark.parametrize(
    ("pager", "query"),
    [
        ('<p class="k3"><a href="?o=0">1</a> <b>2</b> <a href="?o=48">3</a></p>', "?o=48"),
        ("<input type=radio name=p value=1 checked><input type=radio name=p value=2>", "?p=2"),
        ('<ul><li class="disabled"><a href="?p=2" rel="next">Next</a></li></ul>', None),
        ('<b>1</b> <a href="?sort=&page=2">2<span>. oldal</span></a>', "?sort=&page=2"),
        ('<b>1</b> <a href="?page=2"><span>Bladzijde</span> 2</a>', "?page=2"),
        ('<a href="?view=compared"><b>2</b> <span>chosen</span></a>', None),
    ],
)
def test_pagers(pager, query):
    assert autoscrape.extract(listing(below=pager), URL).next_page == (query and URL + query)


def grid_of(names, shown=str):
    return "".join(
        f'<div class="tile"><a href="/p/{n}"><img src="/{n}.jpg" alt="{name}"></a>'
        f'<h3><a href="/p/{n}">{shown(name)}</a></h3><p>${12 + n}.00</p></div>'
        for n, name in enumerate(names)
    )


@pytest.mark.parametrize("dots", ["…", " ...", ".."])
def test_a_name_that_is_cut_short_is_completed_from_its_pictures_label(dots):
    names = ["Clip", *(f"{name} with a Brass Plate" for name in OTHERS)]
    grid = grid_of(names, lambda name: name if len(name) < 20 else name[:20].strip() + dots)
    assert [item.name for item in autoscrape.extract(listing(grid), URL).items] == names
    own = f"<h1>Oak Tray</h1><p>$9.00</p><button>Add to cart</button><h2>Related</h2>{grid}"
    related = autoscrape.extract(page(own, title="Oak Tray"), URL, "product").items[1:]
    assert [item.name for item in related] == names


def test_a_name_stays_cut_short_where_no_label_goes_on_from_it():
    grid = grid_of(["Photo"] * 4).replace(">Photo<", ">Walnut Desk Organiser…<")
    names = [item.name for item in autoscrape.extract(listing(grid), URL).items]
    assert names == ["Walnut Desk Organiser…"] * 4


@pytest.mark.parametrize("name", ["Q", "筆"])
def test_a_name_of_one_letter(name):
    result = autoscrape.extract(listing(grid_of([*OTHERS, name])), URL)
    assert [item.name for item in result.items] == [*OTHERS, name]


def test_a_products_own_box_is_no_card_though_its_picture_links_to_a_larger_one():
    html = """<title>Oak Pencil Tray</title><body>
    <div><h1><a href="/">Paperworks</a></h1><p>Free delivery from $50.00</p></div>
    <div><a href="/zoom?id=4"><img src="/4.jpg"></a><h2>Oak Pencil Tray: summary and purchase</h2>
    <p>$14.00</p><h3>Details</h3><select><option>Small<option>Large</select>
    <button>Add to cart</button></div>"""
    assert [item.role for item in autoscrape.extract(html, URL, "product").items] == ["main"]


def prices_on_cards(offer):
    """`offer` holds a card's amounts, with {} for the whole part of its price."""
    grid = "".join(card(n, name, offer.format(412 + n)) for n, name in enumerate(OTHERS))
    return [item.price for item in autoscrape.extract(listing(grid), URL, "listing").items]


def test_a_sign_that_an_icon_font_draws_from_a_letter():
    assert prices_on_cards('{},00 <span class="rub">a</span>') == [412, 413, 414, 415]


def test_a_percentage_whose_sign_comes_first_is_no_price():
    assert prices_on_cards('<s>{} TL</s><p class="price">%13</p>') == [None] * 4


def test_a_cards_price_after_many_other_amounts():
    notes = "<p>Coupon: save $40</p>" * 2 + "<p>or $35/month</p>" * 3
    assert prices_on_cards(notes + "<s>$500.00</s> <b>${}.00</b>") == [412, 413, 414, 415]


def test_side_columns_that_show_an_offer_are_no_cards():
    def column(side):
        menu = "".join(f'<a href="/{side}/{n}">Department {n}</a> ' for n in range(14))
        offer = f'<a href="/p/{side}"><img src="/{side}.jpg">Gift Box</a> $90.00'
        return f'<td class="column"><b>Our {side} aisle</b>{menu}<p>{offer}</p></td>'

    middle = f"<td><h1>Desk</h1><ul>{cards()}</ul></td>"
    html = f"<table><tr>{column('left')}{middle}{column('right')}</tr></table>"
    assert {item.name for item in autoscrape.extract(html, URL).items} <= {*OTHERS, "Gift Box"}


def icons(*addresses):
    links = (
        f'<a href="{url}"><img src="/{n}.png" alt="Icon {n}"></a>'
        for n, url in enumerate(addresses)
    )
    return f"<div>{''.join(links)}</div>"


SHARING = icons("https://chatter.example/share?p=7", "https://pinboard.example/share?p=7")


@pytest.mark.parametrize(
    ("inside", "below"),
    [(SHARING, ""), (icons("/p/7?colour=red", "/p/7?colour=blue"), ""), ("", SHARING)],
)
def test_icons_are_no_cards_on_a_last_page_with_one_product(inside, below):
    grid = card(7, "Cork Pin Board").replace("</li>", f"{inside}</li>")
    items = autoscrape.extract(listing(grid, below), URL, "listing").items
    assert [(item.name, item.price) for item in items] == [("Cork Pin Board", 12)]
