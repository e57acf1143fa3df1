import pytest

from autoscrape.crawling.links.page_links import is_left_to_the_pager, page_links
from autoscrape.extraction.extract import open_page
from autoscrape.extraction.text.url_meaning import is_action
from autoscrape.urls.page_key import PageKey
from tests.pages import page

SHOP = "https://paperworks.example"


@pytest.mark.parametrize(
    ("link", "next_page", "expected"),
    [
        ("/desk?p=3", "/desk?p=2", True),
        ("/desk?seite=3&cat=4", "/desk?cat=4&seite=2", True),
        ("/desk/page/3/", "/desk/page/2/", True),
        ("/desk?page=1", None, True),
        ("/desk?page=3", None, False),
        ("/pens?page=1", "/desk?page=2", False),
        ("/p/3", "/desk?p=2", False),
    ],
)
def test_only_a_listings_own_pages_are_left_to_its_pager(link, next_page, expected):
    following = next_page and SHOP + next_page
    assert is_left_to_the_pager(SHOP + link, SHOP + "/desk", following) == expected


@pytest.mark.parametrize(
    ("path", "acts"),
    [
        ("/bag", False),
        ("/en/shop/cart", True),
        ("/p/1/reviews/add/", True),
        ("/click.php?id=3", True),
        ("/index.php?route=account/returns.add", True),
        ("/produkt/bag", False),
        ("/women/leather/bag", False),
        ("/pens/click", False),
        ("/index.php?page=add-ons", False),
    ],
)
def test_actions(path, acts):
    assert is_action(SHOP + path) == acts


def test_links_to_known_pages_are_left_out_unless_the_page_decides_where_they_lead():
    links = "".join(f'<a href="{path}">More</a>' for path in ("/new", "/old", "/old?sort=price"))
    read = open_page(page(links), SHOP + "/", None, None).page
    known = {PageKey.of(SHOP + path) for path in ("/", "/desk", "/pens", "/old")}
    assert [link.url for link in page_links(read, known)] == [SHOP + "/new", SHOP + "/old"]
    assert len(page_links(read)) == 6
