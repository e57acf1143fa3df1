"""Each product once, and nothing else."""

import csv
import json

import pytest

from tests.crawling.sites import XML, paths, product_paths, redirect, sitemap, with_links
from tests.pages import card, cards, json_ld, listing, page, product, shop
from tests.running import AUTOSCRAPE, QUICK, SINGLE_FILE, crawl, run

pytestmark = pytest.mark.slow


def offer(name, price, code="", **options):
    return product(f'<p class="price">${price}.00</p><p>{code}</p>', name=name, **options)


def exported(site, folder, *pages):
    served = site({f"/{chr(97 + n) * 3}/{n}{n}": html for n, html in enumerate(pages)})
    urls = [served.url + path[1:] for path in served.pages]
    return len(crawl(folder, *urls, "-a", "strategy=urls")[1])


@pytest.mark.parametrize(
    ("other", "count"),
    [
        (offer("Oak Tray", 12, "SKU: OT-12"), 1),
        (offer("Eichentablett", 12, "SKU: OT-12", lang="de"), 1),
        (offer("Oak Tray, new", 12, "EAN: 4006381333931"), 1),
        (offer("Oak Tray", 12, "SKU: OT-13"), 2),
        (offer("Pine Crate", 30, "SKU: OT-12"), 2),
    ],
    ids=["sku", "language", "gtin", "shared name", "shared code"],
)
def test_codes(site, tmp_path, other, count):
    first = offer("Oak Tray", 12, "SKU: OT-12</p><p>EAN: 4006381333931")
    assert exported(site, tmp_path, first, other) == count


@pytest.mark.parametrize("code", ["", "SKU: N/A", "SKU: 0000", "EAN: 1234567890128"])
def test_a_placeholder_joins_nothing(site, tmp_path, code):
    assert exported(site, tmp_path, offer("Oak Tray", 12, code), offer("Pine Crate", 12, code)) == 2


def test_a_name_given_as_a_code_joins_nothing(site, tmp_path):
    served = site({f"/item?id={n}": offer("Jute Rope", 12, "SKU: ROPE") for n in (11, 12)})
    urls = (served.url + path[1:] for path in served.pages)
    assert len(crawl(tmp_path, *urls, "-a", "strategy=urls")[1]) == 2


@pytest.mark.parametrize("strategy", ["site", "cards"])
def test_under_any_category_and_thumbnail(site, tmp_path, strategy):
    products, pages = shop(4), {}
    for folder in ("new", "old"):
        grid = "".join(card(n, f"Tray number {n}") for n in range(4))
        pages[f"/{folder}"] = listing(grid.replace("/p/", f"/{folder}/").replace(".jpg", folder))
        for n in range(4):
            pages[f"/{folder}/{n}"] = products[f"/p/{n}"].replace("main", folder)
    served = site(with_links(pages, "/new", "/old"))
    assert len(crawl(tmp_path, served.url, "-a", f"strategy={strategy}")[1]) == 4


def test_filters_that_show_known_products_under_a_categorys_path_are_given_up(site, tmp_path):
    grid = "".join(card(n, f"Tray number {n}") for n in range(4))
    shelf = listing(grid.replace("/p/", "/desk/p/"))
    filters = [f"/desk?finish={n}" for n in range(30)]
    pages = shop(4) | dict.fromkeys(filters, shelf)
    pages["/"] = listing(grid, '<a href="/desk">Desk</a>')
    pages["/desk"] = shelf + "".join(f'<a href="{href}">Waxed</a> ' for href in filters)
    served = site(pages)
    items = crawl(tmp_path, served.url, *SINGLE_FILE)[1]
    assert len(items) == 4
    assert 0 < len(set(filters) & set(served.asked)) < 10


def by_id(numbers, shelf):
    """Two products share a name and a price."""
    grid = "".join(card(n, f"Tray, size {n // 2}", "$12.00") for n in numbers)
    return grid.replace("/p/", f"/show?view=item&cat_id={shelf}&item_id=1")


def test_cards_whose_links_name_a_category_and_a_page_that_no_card_leads_to(site, tmp_path):
    own_page, reviews = "/show?view=item&item_id=12", "/show?view=opinions&item_id=13"
    pages = {
        "/new": listing(by_id(range(4), 7)),
        "/old": listing(by_id(range(1, 6), 8)),
        own_page: offer("Tray, size 1", 12, "SKU: TR-2"),
        reviews: offer("Tray, size 1 [TR-3]", 12),
    }
    served = site(with_links(pages, *pages))
    options = "-a", "strategy=cards", *SINGLE_FILE
    items = crawl(tmp_path, served.url, *options)[1]
    assert sorted(item["url"][-2:] for item in items) == [f"1{n}" for n in range(6)]


def test_pages_whose_urls_lack_the_sites_parameter_do_not_close_it(site, tmp_path):
    hrefs = [f"/a?lang=en&id={n}" for n in (1, 2)] + ["/next?lang=en"]
    menu = "".join(f'<a href="{href}">Read on</a>' for href in hrefs * 2)
    pages = {"/": '<a href="/a?id=1">One</a> <a href="/a?id=2">Two</a>'}
    pages |= dict.fromkeys(("/a?id=1", "/a?id=2"), menu)
    pages["/next?lang=en"] = '<a href="/last?lang=en">Read on</a>'
    pages["/last?lang=en"] = offer("Oak Tray", 12)
    assert len(crawl(tmp_path, site(pages).url, *SINGLE_FILE)[1]) == 1


def translated(pages, language):
    return {
        f"/{language}{path}": html.replace('href="/', f'href="/{language}/')
        .replace('lang="en"', f'lang="{language}"')
        .replace(" No. ", " Nr. ")
        for path, html in pages.items()
    }


def test_the_start_pages_language_is_kept(site, tmp_path):
    served = site(with_links(shop() | translated(shop(), "de"), "/de/"))
    served.pages["/sitemap.xml"] = 200, XML, sitemap("url", served.pages)
    assert paths(crawl(tmp_path, served.url)[1]) == product_paths(8)
    assert sum(path.startswith("/de/") for path in served.asked) == 1


def test_a_page_that_only_offers_languages_leads_to_one(site, tmp_path):
    served = site(with_links(translated(shop(), "de") | translated(shop(), "fr"), "/de/", "/fr/"))
    found = paths(crawl(tmp_path, served.url)[1])
    assert found == [found[0][:3] + path for path in product_paths(8)]


def test_pages_that_only_repeat_a_product(site, tmp_path):
    products = shop(4)
    name = "Brass Letter Opener No. 0"
    review = products["/p/0"].replace("<h1>", f'<p><a href="/p/0">{name}</a></p><h1>')
    only_one = page(f"<h1>Brass</h1><ul>{card(0, name, '$10.00')}</ul>", title="Brass")
    gone = product("<p>$9.00</p>", name="Page not found")
    extra = {"/opinions/7": review, "/brass": only_one, "/sheet/0": products["/p/0"], "/x/9": gone}
    served = site(with_links(products | extra, *extra) | {"/p/3": redirect("/")})
    served.pages["/"] = served.pages["/"].replace('<a href="/desk">Desk</a>', "")
    assert paths(crawl(tmp_path, served.url, *SINGLE_FILE)[1]) == product_paths(3)


def test_a_product_on_sale_may_be_named_like_an_error(site, tmp_path):
    names = ["Peugeot 404", "Not Found Mug", "Oak Pencil Tray", "Felt Desk Mat"]
    pages = {"/": listing(cards(names))}
    for n, name in enumerate(names):
        markup = json_ld(f"{12 + n}.00", name=name) * (n == 1)
        pages[f"/p/{n}"] = product(f"<p>${12 + n}.00</p>", name=name, head=markup)
    pages["/p/3"] = page("<h1>Error 404</h1><p>Free shipping from $50.00</p>", title="Paperworks")
    assert paths(crawl(tmp_path, site(pages).url)[1]) == product_paths(3)


def test_forms_that_repeat_exported_products_count_against_their_kind(site, tmp_path):
    pages = shop(40, 40)
    for n in range(40):
        link = f'<a href="/p/{n}?language=en">Brass Letter Opener No. {n}</a>'
        pages[f"/opinions/{n}"] = pages[f"/p/{n}"].replace("<h1>", f"<p>{link}</p><h1>")
        pages[f"/p/{n}"] = pages[f"/p/{n}"].replace("</h1>", f'</h1><a href="/opinions/{n}">☆</a>')
    served = site(lambda path: pages.get(path.partition("?")[0]))
    assert paths(crawl(tmp_path, served.url)[1]) == product_paths(40)
    assert 0 < sum("opinions" in path for path in served.asked) < 20


def test_a_products_url_does_not_say_what_was_clicked(site, tmp_path):
    pages = shop(4)
    pages["/desk"] = pages["/desk"].replace('/p/0"', '/p/0?ref=grid&q=a81f03c9"')
    served = site(lambda path: pages.get(path.partition("?")[0]))
    assert paths(crawl(tmp_path, served.url + "desk")[1]) == product_paths(4)


def test_variants_follow_their_product_and_fields_choose_the_columns(site, tmp_path):
    html = product("<p>$34.00</p><select><option>S</option><option>L (+$4.00)</option></select>")
    served = site({"/a/7": html, "/b/7": html})
    options = ["-s", "AUTOSCRAPE_ROLES=main,variant", "--fields", "variant,price,image_urls"]
    urls = [served.url + "a/7", served.url + "b/7"]
    run(
        [*AUTOSCRAPE, "crawl", *urls, *QUICK, "-a", "strategy=urls", *options, "-O", "a.csv"],
        tmp_path,
    )
    pictures = json.dumps([served.url + "main.jpg"])
    assert list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())) == [
        ["variant", "price", "image_urls"],
        *(
            [name, price, pictures]
            for name, price in (("", "34.00"), ("S", "34.00"), ("L", "38.00"))
        ),
    ]


def test_a_product_that_fails_at_first_is_not_fetched_by_each_link_to_it(site, tmp_path):
    pages, failures = shop(4), [(500, {}, "")]

    def reply(path):
        if path.startswith("/p/0") and failures:
            return failures.pop()
        others = cards().replace('"><img', f'?from=list{len(served.asked)}"><img')
        html = pages.get(path.partition("?")[0])
        return html and html.replace(
            "</main>", f"<ul>{others}</ul></main>" if "/p/" in path else "</main>"
        )

    served = site(reply)
    assert paths(crawl(tmp_path, served.url)[1]) == product_paths(4)
    assert sum(path.startswith("/p/0") for path in served.asked) == 2


def test_cards_whose_links_differ_by_one_id_are_all_exported(site, tmp_path):
    grid = shop(4)["/desk"].replace('href="/p/', 'href="/item.php?id=')
    _, items = crawl(tmp_path, site({"/desk": grid}).url + "desk", "-a", "strategy=cards")
    assert len(items) == 4
