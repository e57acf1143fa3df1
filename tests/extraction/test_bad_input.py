import gzip
import resource
import subprocess
from decimal import Decimal

import pytest
from babel.numbers import format_currency, get_currency_precision
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse
from scrapy.statscollectors import MemoryStatsCollector

import autoscrape
from autoscrape.demo import NEWS, SHOPS, pages_of
from autoscrape.extraction.document.loose_json import read_json
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.text.amounts import parse_amount
from autoscrape.middlewares import ItemsMiddleware
from tests.pages import NAME, card, json_ld, listing, main_of, page, product, script
from tests.running import AUTOSCRAPE

PRICE = '<p class="price">$34.00</p>'
TYPES = (None, "product", "listing", "article")
DEMO = [pages_of(site)[path] for site in (*SHOPS, *NEWS) for path in ("/view/101", "/list/1")]


@pytest.mark.parametrize(
    ("html", "limit"),
    [
        (lambda: b" " * 20_000_001, "size limit"),
        (lambda: "<br>" * 200_001, "nodes"),
        (lambda: "<br>" * 4_000_000, "nodes"),
        (lambda: "<div>" * 1001, "depth limit"),
        (lambda: "<svg>" + "<g>" * 3000 + product(PRICE), "depth limit"),
    ],
    ids=["size", "nodes", "far-more-nodes", "depth", "unseen-depth"],
)
def test_limits(html, limit):
    with pytest.raises(autoscrape.PageLimitError, match=limit):
        autoscrape.extract(html())


HOSTILE = {
    "empty": lambda: b"",
    "binary": lambda: bytes(range(256)) * 2000,
    "comment": lambda: "<!-- nothing -->",
    "cards": lambda: listing("".join(card(n, f"Tray {n}") for n in range(30_000))),
    "rules": lambda: product(PRICE, head="<style>" + "div .price{color:red}" * 50_000 + "</style>"),
    "digits": lambda: product("$" + "1" * 3_000_000 + " " + "1," * 500_000 + "2 " * 500_000),
    "prices": lambda: product("$1.00 " * 300_000),
    "words": lambda: product("sale by " * 1_000_000),
    "menus": lambda: page(("<nav>" * 900 + "<a>x</a>" * 100 + "<h1>x</h1>" + "</nav>" * 900) * 20),
    "dates": lambda: page("<p>5 March 2024 by Ada Finch</p>" * 50_000),
    "nesting": lambda: page(("<div><a href=/a>x</a> $5 " * 900 + "</div>" * 900) * 20),
    "nested-json": lambda: product(PRICE, head=script("[" * 20_000) + script('{"a":' * 200_000)),
    "exponents": lambda: product(
        "$1e999999", head=json_ld("1e999999999") + script('{"price": 1e999999}')
    ),
    "odd-json": lambda: product(
        PRICE, head=json_ld([[], {}], name={"a": 1}, brand=[None], gtin="²" * 13)
    ),
    "urls": lambda: listing(
        "".join(card(n, "Tray").replace(f"/p/{n}", f"http://[{n}:x/") for n in range(4))
    ),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_pages_are_read(name):
    html = HOSTILE[name]()
    for page_type in ("product", "listing", "article"):
        result = autoscrape.extract(html, "https://paperworks.example/p", page_type)
        assert all(len(str(getattr(item, "price", ""))) < 20 for item in result.items)


def test_the_command_refuses_a_gzip_bomb_and_reads_the_other_files(tmp_path):
    (tmp_path / "bomb.html.gz").write_bytes(gzip.compress(b" " * 10**7) * 400)
    (tmp_path / "good.html").write_text(product(PRICE), encoding="utf-8")
    process = subprocess.run(
        [*AUTOSCRAPE, "extract", "bomb.html.gz", "missing.html", "good.html"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (3 * 10**9,) * 2),
    )
    assert process.returncode == 1
    assert "bomb.html.gz: the page is past the size limit" in process.stderr
    assert "cannot read missing.html" in process.stderr
    assert NAME in process.stdout


@pytest.mark.parametrize("closing", ["</body>", "</body></html>"])
def test_content_after_the_end_is_read(closing):
    assert main_of(f"<html><body><h1>{NAME}</h1>{closing}{PRICE}").price == 34


@pytest.mark.parametrize(
    ("encoding", "name", "price"),
    [
        ("Shift_JIS", "南部鉄器の急須", "8,580円"),
        ("EUC-JP", "南部鉄器の急須", "8,580円"),
        ("EUC-KR", "유기 수저 세트", "48,000원"),
        ("GB18030", "景德镇陶瓷茶杯", "128.00元"),
        ("windows-1251", "Чайник заварочный", "1 290 руб."),
    ],
)
def test_declared_encodings(encoding, name, price):
    html = product(f"<p>{price}</p>", name=name, head=f'<meta charset="{encoding}">').replace(
        "©", ""
    )
    assert main_of(html.encode(encoding)) == main_of(html)
    assert main_of(html).name == name


def test_only_web_urls_are_exported():
    head = json_ld(image="file:///etc/passwd") + '<link rel="canonical" href="file:///a/b">'
    item = main_of(
        product(PRICE, head=head).replace("/main.jpg", "javascript:x"), "file:///page.html"
    )
    assert (item.url, item.image, item.page_url) == (None, None, None)


FRAGMENTS = st.sampled_from(
    [
        *"<div> </div> <li> </li> <h1> </h1> <p> <br> <del> <sup> </html>".split(),
        *"<title> <select> <img> <time> <nav>".split(),
        *[
            "$",
            "€",
            "1",
            "19",
            ",",
            ".",
            "99",
            "000",
            "万",
            "円",
            " ",
            "%",
            "٣",
            "²",
            "\0",
            "\ud800",
            "İ",
        ],
        *["Sold out", "Next", "By ", "SKU: ", "Sort by", "2024-03-05", "A long sentence. " * 9],
        *[
            '<a href="/a">',
            '<a href="//[">',
            '<a href="?page=2">',
            "</a>",
            '<time datetime="2024-01-01">',
        ],
        *[
            '<b itemprop="price">',
            '<b itemscope itemtype="Product" itemprop="@type">',
            '<p class="price pager">',
        ],
        *[
            "<style>.price{font-size:",
            "</style>",
            '<script type="application/ld+json">{"name":',
            "</script>",
        ],
    ]
)


@given(
    st.lists(FRAGMENTS | st.text(max_size=5), max_size=40).map("".join),
    st.none() | st.text(max_size=9),
)
def test_no_undeclared_error(html, url):
    for page_type in TYPES:
        assert autoscrape.explain(html, url, page_type).result.page_type in (*TYPES, "other")


@pytest.mark.parametrize("html", DEMO, ids=range(len(DEMO)))
def test_the_responses_tree_is_not_changed(html):
    url = "https://shop.example/view/1"
    response = HtmlResponse(url, body=html, encoding="utf-8", request=Request(url))
    before = etree.tostring(response.selector.root)
    crawler = Crawler(Spider, {"AUTOSCRAPE_ROLES": "main,listed,article"})
    crawler.stats = MemoryStatsCollector(crawler)
    list(ItemsMiddleware(crawler).process_spider_output(response, []))
    assert any(name.startswith("autoscrape/pages/") for name in crawler.stats.get_stats())
    assert etree.tostring(response.selector.root) == before


@given(st.sampled_from(DEMO), st.randoms(use_true_random=True))
def test_whitespace_comments_and_attribute_order_change_nothing(html, random):
    root = etree.HTML(html)
    for element in list(root.find("body").iter()):
        attributes = element.items()
        element.attrib.clear()
        element.attrib.update(dict(random.sample(attributes, len(attributes))))
        text = (element.text or "").replace(" ", random.choice([" ", "  ", "\n\t"]))
        if text and random.random() < 0.5:
            cut, comment = random.randrange(len(text)), etree.Comment("note")
            text, comment.tail = text[:cut], text[cut:]
            element.insert(0, comment)
        element.text = text or None
        if element.tag in ("div", "p", "li", "tr"):
            element.tail = (element.tail or "") + "\n  "
    url, changed = (
        "https://shop.example/view/1",
        etree.tostring(root, method="html", encoding="unicode"),
    )
    assert autoscrape.extract(changed, url) == autoscrape.extract(html, url)
    # A crawl's tree keeps its comments.
    assert Tree(root).text == Tree(etree.HTML(html)).text


def test_text_between_many_comments_is_one_run():
    tree = Tree(etree.HTML("<p>$<!---->34<!---->.00<!----> <!---->each" + "<!---->!" * 50_000))
    assert tree.runs == ["$34.00 each" + "!" * 50_000]


def test_a_comment_does_not_close_a_header_that_holds_the_page():
    html = "<header>" + '<a href="/a">Desk</a>' * 30 + f"{PRICE}</header><!-- end -->"
    assert "$34.00" in Tree(etree.HTML(html)).text


LOCALES = (
    "en_US:USD de_DE:EUR fr_FR:EUR de_CH:CHF en_IN:INR ja_JP:JPY ko_KR:KRW es_CL:CLP "
    "pt_BR:BRL vi_VN:VND sv_SE:SEK pl_PL:PLN ru_RU:RUB tr_TR:TRY fr_TN:TND "
    "he_IL:ILS th_TH:THB id_ID:IDR nl_NL:EUR ar_EG:EGP"
).split()


@pytest.mark.parametrize(("locale", "currency"), [pair.split(":") for pair in LOCALES])
@given(st.integers(1, 10**9))
def test_formatted_amounts_parse_back(locale, currency, minor_units):
    amount = Decimal(minor_units).scaleb(-get_currency_precision(currency))
    assert parse_amount(format_currency(amount, currency, locale=locale), currency) == amount


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"name": "A 30" screen", "price": 5,}}', [{"name": 'A 30" screen', "price": "5"}]),
        (
            '{name: \'Tray\' // ours\n"a": [1, {"b": "c\\d',
            [{"name": "Tray", "a": ["1", {"b": "c\\d"}]}],
        ),
        ('{"a": , "b": true} {"c": null}', [{"b": True}, {"c": None}]),
    ],
)
def test_broken_json_is_mended(text, expected):
    assert read_json(text) == expected
