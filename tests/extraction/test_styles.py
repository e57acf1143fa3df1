"""Size, colour and visibility from style sheets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import autoscrape
from autoscrape.extraction.extract import open_page
from tests.pages import page, product

URL = "https://paperworks.example/p/organiser"
SHEET = "https://paperworks.example/css/site.css"
LINK = '<link rel="stylesheet" href="/css/site.css">'
BODY = '<div id="box" class="outer"><p>Walnut</p><p class="a b" data-x="1">Organiser</p></div>'


def look(css, link=LINK, **more_sheets):
    sheets = {SHEET.replace("site", name): text for name, text in more_sheets.items()}
    seen = open_page(page(BODY, head=link), URL, None, None, {SHEET: css, **sheets}).page
    return seen.styles.look(seen.tree.by_tag["p"][1])


@pytest.mark.parametrize(
    ("css", "size"),
    [
        (".a {font-size: 20px} .b {font-size: 30px}", 30),
        ("#box .a {font-size: 20px} .a.b {font-size: 30px}", 20),
        (".a {font-size: 20px !important} #box .a {font-size: 30px}", 20),
        (".outer {font-size: 20px} .a {font-size: 1.5em}", 30),
        ("html {font-size: 10px} .a {font-size: 3rem}", 30),
        (".a {font: bold 30px/1.2 serif}", 30),
        ("p + p[data-x] {font-size: 30px} p:first-child {font-size: 20px}", 30),
        (".other .a, .a:hover, .a::before {font-size: 30px}", 16),
        ("@media (min-width: 768px) {.a {font-size: 30px}}", 30),
        ("@media (max-width: 600px) {.a {font-size: 30px}}", 16),
        ("@media print {.a {font-size: 30px}}", 16),
        (".a {font-size: 30px} @layer base {#box .a {font-size: 20px}}", 30),
        ("@layer x, y; @layer y {.a {font-size: 30px}} @layer x {.a.b {font-size: 20px}}", 30),
        (":root {--big: 30px} .a {font-size: var(--big)}", 30),
        (".a {font-size: var(--unknown, 30px)}", 30),
        (".a {--x: var(--y); --y: var(--x); font-size: var(--x)}", 16),
        (".outer {color: red; & .a {font-size: 30px}}", 30),
        ('.b {content: "}"} /* .a {font-size: 20px} */ .a {font-size: 30px}', 30),
    ],
)
def test_the_cascade(css, size):
    assert look(css).size == size


@pytest.mark.parametrize(
    ("css", "hidden"),
    [
        (".outer {display: none} .a {display: block}", True),
        (".outer {visibility: hidden}", True),
        (".outer {visibility: hidden} .a {visibility: visible}", False),
        (".a {display: none} @media (min-width: 60em) {.a {display: inline}}", False),
    ],
)
def test_visibility(css, hidden):
    assert look(css).hidden == hidden


def test_imports_come_first_and_may_be_circular():
    css = '@import "base.css"; @import url(paper.css) print; .a {color: red}'
    base = '@import "site.css"; .a {color: grey; font-size: 30px}'
    seen = look(css, base=base, paper=".a {display: none}")
    assert (seen.size, seen.colour, seen.hidden) == (30, "red", False)


def test_a_sheet_for_print_is_left_aside():
    assert not look(".a {display: none}", LINK.replace(">", ' media="print">')).hidden


@given(st.lists(st.sampled_from([*"{}();:,\"'\\@&*[]", ".a", "@media ", "@import ", "/*", "var("])))
def test_broken_css_costs_no_earlier_rule(pieces):
    assert look(".a {font-size: 30px}\n" + "".join(pieces)).size == 30


def test_only_the_sheet_says_what_is_paid_and_what_is_hidden():
    offer = '<p><span class="x">$34.00</span> <span class="y">$45.00</span></p>'
    html = product(offer + '<p class="z">Sold out</p>', head=LINK)

    def read(struck):
        css = f".{struck} {{text-decoration: line-through}} .z {{display: none}}"
        item = autoscrape.extract(html, URL, stylesheets={SHEET: css}).items[0]
        return item.price, item.regular_price, item.availability

    assert read("y") == (34, 45, "InStock")
    assert read("x") == (45, None, "InStock")


def test_sheets_need_absolute_urls():
    with pytest.raises(ValueError, match="absolute URLs"):
        autoscrape.extract("", stylesheets={"site.css": ""})
