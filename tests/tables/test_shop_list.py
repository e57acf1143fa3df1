import tracemalloc

import pytest

from autoscrape import AutoscrapeError
from autoscrape.tables.shop_list import read_shops
from autoscrape.urls.site import Site

BOTH = ["https://one.example/", "https://two.example/sale"]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "shops.csv").write_bytes(text.encode(encoding))
    starts, problems, _ = read_shops([str(tmp_path / "shops.csv")])
    return [start.url for start in starts], problems


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "one.example\ntwo.example/sale",
        "# shops, by size\r\n\r\n  https://one.example  # the big one\r\nHTTPS://TWO.example/sale\r\n",
        "URL\none.example\nwww.one.example/\ntwo.example/sale\nhttp://one.example",
        "Name;Website\nOne, Ltd;one.example\n;\nTwo;two.example/sale",
        'My shops,,\n,,\nname,url,contact\n"One, Ltd",one.example,a@one.example\n'
        "Two.co,two.example/sale,",
        "店名\tアドレス\n一号店\tone.example\n二号店\ttwo.example/sale",
        "one.example,One\ntwo.example/sale,Two",
        "one.example, two.example/sale",
    ],
)
def test_lists_as_people_save_them(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == (BOTH, [])


def test_non_ascii_domains_and_commas_in_paths(tmp_path):
    urls, _ = read(tmp_path, "bücher.example\nhttps://one.example/p,12.html")
    assert urls == ["https://xn--bcher-kva.example/", "https://one.example/p,12.html"]


def test_thousands_of_sites_on_one_line_take_little_memory(tmp_path):
    sites = [f"https://shop{number}.example/" for number in range(2000)]
    tracemalloc.start()
    try:
        assert read(tmp_path, ",".join(sites)) == (sites, [])
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()


def test_bad_lines_are_numbered(tmp_path):
    urls, problems = read(
        tmp_path, "one.example\n\nfile:///etc/passwd\nhttp://[\nmy shop\ntwo.example/sale"
    )
    assert urls == BOTH
    assert [problem.split(", ")[1][:6] for problem in problems] == ["line 3", "line 4", "line 5"]


def test_a_damaged_workbook_is_refused(tmp_path):
    with pytest.raises(AutoscrapeError, match="no readable"):
        read(tmp_path, "PK\3\4\0\0")


@pytest.mark.parametrize("source", ["one.example,two.example/sale", ",".join(BOTH), " ".join(BOTH)])
def test_several_urls_in_one_argument(source):
    assert [start.url for start in read_shops([source]).starts] == BOTH


@pytest.mark.parametrize(
    ("url", "scope", "expected"),
    [
        ("https://www.one.example/a", "one.example", True),
        ("https://shop.one.example/a", "one.example", True),
        ("https://two.hosting.example/", "one.hosting.example", False),
        ("https://two.github.io/", "github.io", False),
        ("https://notone.example/", "one.example", False),
    ],
)
def test_shops_on_one_hosting_domain_stay_apart(url, scope, expected):
    assert Site(scope).holds(url) == expected
