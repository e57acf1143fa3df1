"""Quick nights: cards confirm the known products, and few pages are fetched."""

import json
import sqlite3
from contextlib import closing

import pytest

from autoscrape.crawling.nights import known_cards
from autoscrape.crawling.nights.known_links import cover
from tests.nights import changes, night
from tests.pages import OTHERS, card, listing, page, product
from tests.running import AUTOSCRAPE, crawl, read_feed, read_report, run

SIZES = """<label>Size</label><select name="size"><option>Small</option><option>Large</option>
</select>"""


class Shop:
    """Its cards follow its pages, unless `card_prices` says otherwise."""

    def __init__(self, site, folder, count=28):
        self.prices, self.card_prices = {n: 10 + n for n in range(count)}, {}
        self.sold_out, self.cards_show_stock, self.unlisted = set(), False, set()
        self.lists, self.extra = {"/desk": lambda n: True}, ""
        self.served, self._folder = site(self.reply), folder

    def reply(self, path):
        address, _, number = path.partition("?page=")
        if address in self.lists:
            return self._listing(address, int(number or 1))
        if path == "/":
            links = "".join(f'<a href="{url}">{url[1:]}</a>' for url in self.lists)
            links += "".join(f'<a href="/p/{n}">Offer {n}</a>' for n in self.unlisted)
            return page(f"<h1>Welcome</h1>{links}", title="Paperworks")
        n = int(path.rpartition("/")[2]) if "/p/" in path else None
        if n not in self.prices:
            return None
        stock = "Out of stock" if n in self.sold_out else "In stock"
        offer = f'<p class="price">${self.prices[n]}.00</p><p>SKU: PW-{n + 100}</p><p>{stock}</p>'
        button = "<button>Add to cart</button>" * (n not in self.sold_out)
        return product(offer + self.extra, button=button, name=self.name(n))

    def name(self, n):
        return f"{OTHERS[n % 4]} No. {n}"

    def _listing(self, address, number):
        shown = [n for n in self.prices if self.lists[address](n) and n not in self.unlisted]
        pager = f'<a href="{address}?page={number + 1}">Next</a>' * (7 * number < len(shown))
        return listing("".join(map(self._card, shown[7 * number - 7 : 7 * number])), pager)

    def _card(self, n):
        badge = "<span>Sold out</span>" * (self.cards_show_stock and n in self.sold_out)
        return card(n, self.name(n), f"${self.card_prices.get(n, self.prices[n])}.00", badge)

    def night(self, *arguments):
        """The rows by product, after a check that each has its page's price."""
        self.served.asked.clear()
        process, items = night(self._folder, self.served.url, *arguments, "--report", "report.json")
        assert process.returncode == 0, process.stderr
        self.variants = [item for item in items if item["role"] == "variant"]
        mains = [item for item in items if item["role"] == "main"]
        rows = {int(item["url"].rpartition("/")[2]): item for item in mains}
        assert len(rows) == len(mains)
        assert {n: float(row["price"]) for n, row in rows.items()} == self.prices
        return rows

    @property
    def visited(self):
        return {int(path.rpartition("/")[2]) for path in self.served.asked if "/p/" in path}

    def count(self, table):
        with closing(sqlite3.connect(self._folder / "prices.sqlite")) as db:
            return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.fixture
def shop(site, tmp_path):
    return Shop(site, tmp_path)


def test_only_changed_new_missing_and_unlisted_products_are_visited_with_a_few_others(
    shop, tmp_path
):
    shop.unlisted = {27}
    first = shop.night()
    del shop.prices[7]
    shop.prices |= {20: 5, 27: 6, 40: 50}
    second = shop.night("--quick")
    assert {7, 20, 27, 40} < shop.visited
    assert len(shop.visited) == 4 + 2
    assert changes(tmp_path) == [
        ("gone", "p/7", "17.00", None),
        ("new", "p/40", None, "50.00"),
        ("price", "p/20", "30.00", "5.00"),
        ("price", "p/27", "37.00", "6.00"),
    ]
    assert read_report(tmp_path)["confirmed_by_cards"] == 23
    for n, row in second.items():
        if n in shop.visited:
            assert (row["page_read_at"], row["availability"]) == (row["scraped_at"], "InStock")
        else:
            assert row["page_read_at"] == first[n]["scraped_at"] < row["scraped_at"]
            assert (row["sku"], row["availability"]) == (f"PW-{n + 100}", None)


@pytest.mark.slow
def test_all_pages_are_read_within_the_nights_and_the_history_does_not_grow(shop, tmp_path):
    shop.night()
    shop.sold_out, visited = {9}, []
    for _ in range(3):
        shop.night("--quick", "-s", "AUTOSCRAPE_QUICK_NIGHTS=3")
        visited.append(shop.visited)
    assert set().union(*visited) == {*shop.prices}
    assert max(map(len, visited)) == 10
    assert changes(tmp_path, "--since", "2000-01-01") == [("stock", "p/9", "InStock", "OutOfStock")]
    assert shop.count("observations") == len(shop.prices) + 1


@pytest.mark.slow
def test_where_many_cards_contradict_their_pages_none_is_believed(shop):
    shop.card_prices = {n: 300 + n for n in range(5)}
    shop.night()
    shop.night("--quick")
    assert shop.visited == {*shop.prices}


@pytest.mark.slow
def test_a_page_that_has_changed_behind_its_card_has_all_pages_read_now_and_next_time(shop):
    shop.night()
    shop.card_prices = dict(shop.prices)
    shop.prices = {n: price + 100 for n, price in shop.prices.items()}
    shop.night("--quick")
    shop.card_prices = {}
    shop.night("--quick")
    assert shop.visited == {*shop.prices}
    shop.night("--quick")
    assert len(shop.visited) == 2


@pytest.mark.slow
def test_a_card_that_differs_from_its_page_stands_for_nothing(shop):
    shop.card_prices = {26: 30}  # It is net of tax, which is no contradiction.
    shop.night()
    shop.prices[26] = 33
    shop.night("--quick")
    assert len(shop.visited) == 1 + 2


@pytest.mark.slow
def test_a_card_without_a_price_neither_confirms_nor_contradicts(shop):
    def reply(path):
        html, hidden = shop.reply(path), (36, 37) if path == "/pens" else (37,)
        for price in hidden if html and "/p/" not in path else ():
            html = html.replace(f"${price}.00", "")
        return html

    shop.lists["/pens"], shop.served.pages = lambda n: n > 20, reply
    shop.night()
    shop.night("--quick")
    assert (26 in shop.visited, 27 in shop.visited) == (False, True)


@pytest.mark.slow
def test_cards_that_show_stock_give_it_for_every_product(shop, tmp_path):
    shop.sold_out, shop.cards_show_stock = {24, 25}, True
    shop.night()
    shop.sold_out = {25, 26}
    rows = shop.night("--quick")
    assert {n for n, row in rows.items() if row["availability"] != "InStock"} == {25, 26}
    assert (rows[25]["availability"], len(shop.visited)) == ("OutOfStock", 2 + 2)
    assert [change[:2] for change in changes(tmp_path)] == [("stock", "p/24"), ("stock", "p/26")]


@pytest.mark.slow
def test_what_no_card_shows_keeps_the_time_of_its_page(shop, tmp_path):
    shop.extra, roles = SIZES, ("-s", "AUTOSCRAPE_ROLES=main,variant")
    first = shop.night(*roles)
    shop.night(*roles, "--quick")
    unread = first[27]["scraped_at"]
    assert len(shop.variants) == 2 * len(shop.prices)
    assert {v["scraped_at"] for v in shop.variants if v["url"].endswith("/27")} == {unread}
    with closing(sqlite3.connect(tmp_path / "prices.sqlite")) as db:
        seen = db.execute("SELECT last_run FROM products WHERE url LIKE '%/27' ORDER BY key")
        assert [run for (run,) in seen] == [2, 1, 1]


@pytest.mark.slow
def test_a_comparison_takes_no_old_stock_for_tonights(shop, tmp_path):
    shop.night()
    shop.night("--quick")
    run(
        [*AUTOSCRAPE, "compare", "prices.sqlite", "--find", shop.name(27), "-O", "c.jsonl"],
        tmp_path,
    )
    (offer,) = (row for row in read_feed(tmp_path / "c.jsonl") if row["match"] == "sure")
    assert (offer["availability"], offer["rank"]) == (None, 1)


@pytest.mark.slow
def test_needless_lists_take_turns_and_a_new_list_is_read_at_once(shop):
    shop.lists |= {f"/{name}": lambda n, k=k: n // 3 == k for k, name in enumerate("abcdef")}
    shop.night()
    read = []
    for _ in range(2):
        shop.night("--quick")
        read.append({*shop.served.asked} & {*shop.lists} - {"/desk"})
    assert (len(read[0]), len(read[0] | read[1])) == (2, 4)
    shop.prices |= {50: 1, 51: 2, 52: 3}
    shop.lists |= {"/desk": lambda n: n < 50, "/lamps": lambda n: n >= 50}
    shop.night("--quick")


@pytest.mark.slow
def test_a_cap_on_items_holds_and_a_job_goes_on_from_it(shop, tmp_path):
    shop.night()
    _, items = night(tmp_path, shop.served.url, "--quick", "--job", "job", "-a", "max_items=10")
    assert len(items) == 10
    shop.night("--quick", "--job", "job")
    assert len(shop.visited) <= 2


@pytest.mark.slow
def test_workers_and_chosen_fields_change_nothing(shop, site, tmp_path):
    other = Shop(site, tmp_path)
    options = shop.served.url, other.served.url, "--workers", "2", "--fields", "name,price"
    night(tmp_path, *options)
    other.served.asked.clear()
    _, items = night(tmp_path, *options, "--quick")
    assert (len(items), len(other.visited)) == (56, 2)
    assert {*map(json.dumps, map(list, items))} == {'["name", "price", "page_read_at"]'}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "needs a history"),
        (("--history", "h", "-a", "strategy=urls"), "strategy=site"),
        (("--history", "h", "-s", "AUTOSCRAPE_QUICK_NIGHTS=0"), "1 to 90"),
    ],
)
def test_a_quick_night_that_cannot_be_is_refused(shop, tmp_path, arguments, cause):
    process, _ = crawl(tmp_path, shop.served.url, "--quick", *arguments)
    assert (process.returncode, shop.served.asked) == (1, [])
    assert cause in process.stderr


def test_the_lists_with_the_most_new_products_a_page_are_chosen():
    lists = {"all": {*range(8)}, "low": {0, 1, 2, 3}, "high": {4, 5, 6, 7}, "rare": {0, 9}}
    assert cover(lists, {"all": 1}) == {"all", "rare"}
    assert cover(lists, {"all": 4}) == {"low", "high", "rare"}
    assert cover(lists, {"all": 0, "rare": 9}) == {"all", "rare"}


def test_a_pages_cards_are_found_without_reading_the_sites_others(shop, tmp_path):
    shop.night()
    with closing(sqlite3.connect(tmp_path / "prices.sqlite")) as db:
        plan = db.execute(f"EXPLAIN QUERY PLAN {known_cards._OF_PAGE}", "abc").fetchall()
    assert any("(site=? AND page=?)" in step[-1] for step in plan)
