"""Generated shops of varied structure, with the traps that waste a crawler's requests."""

import gzip
import random
import re
import time
from urllib.parse import parse_qsl, urlsplit

LANGUAGES = {
    "en": ("Add to cart", "Next", "Sort by", "Log in", "You may also like", "${:,}.99"),
    "de": ("In den Warenkorb", "Weiter", "Sortieren", "Anmelden", "Ähnliche Artikel", "{},90 €"),
    "fr": ("Ajouter au panier", "Suivant", "Trier", "Connexion", "Produits similaires", "{},50 €"),
    "ja": ("カートに入れる", "次へ", "並び替え", "ログイン", "おすすめ", "{:,}0円(税込)"),
    "ko": ("장바구니 담기", "다음", "정렬", "로그인", "추천 상품", "{}00원"),
}
WORDS = {
    "ja": ("木製 陶器 麻の 竹製 銅製 硝子".split(), "トレー 花瓶 かご 小皿 鍋敷き 水差し".split()),
    "ko": ("원목 도자기 린넨 대나무 황동 유리".split(), "쟁반 화병 바구니 접시 받침 물병".split()),
    "": ("Oak Clay Linen Bamboo Copper Glass".split(), "Tray Vase Crate Plate Trivet Jug".split()),
}
GRIDS = (
    (
        '<ul class="products">{}</ul>',
        '<li class="item">{picture}<h3>{link}</h3><p class="price">{price}</p></li>',
    ),
    (
        '<div class="x1">{}</div>',
        '<div class="x2"><div>{wish}{picture}</div><div>{link}<b>{price}</b></div></div>',
    ),
    ("<table>{}</table>", "<tr><td>{picture}</td><td>{link}</td><td>{price}</td></tr>"),
)
DETAILS = (
    '<div class="product">{picture}<h1>{name}</h1><span class="price">{price}</span>{buy}</div>',
    "<table><tr><td>{picture}</td><td><h2>{name}</h2><b>{price}</b><br>{buy}</td></tr></table>",
    "<section>{picture}<div><h1>{name}</h1>"
    '<dl><dd style="color:red">{price}</dd></dl>{buy}</div></section>',
)
PRODUCT_URLS = ("/products/item-{}", "/item.php?id={}", "/piece-{}.html", "/goods/{}/")
CATEGORY_URLS = ("/collections/group-{}", "/list.php?cat={}", "/group-{}.html")
TRAITS = (
    *("site parameter", "token", "languages", "category paths"),
    *("review forms", "stale map", "acting", "load more"),
)
TRACKING = ("", "utm_source=grid", "from=list{}", "PHPSESSID=s{}")


def with_query(url, query):
    return url + ("&" if "?" in url else "?") + query if query else url


class Shop:
    def __init__(self, seed, products=None, delay=0.0):
        self._random = choose = random.Random(seed)
        self.delay, self.requests, self.origin = delay, 0, ""
        self.lang = choose.choice(list(LANGUAGES))
        self._buy, self._next, self._sort, self._login, self._related, self._money = LANGUAGES[
            self.lang
        ]
        self._grid, self._card = choose.choice(GRIDS)
        self._detail, self._tracking = choose.choice(DETAILS), choose.choice(TRACKING)
        self._product_url, self._category_url = (
            choose.choice(PRODUCT_URLS),
            choose.choice(CATEGORY_URLS),
        )
        self._per_page, self._groups = choose.choice((8, 12, 24)), choose.randint(2, 5)
        self._has_sitemap, self._has_calendar = choose.random() < 0.6, choose.random() < 0.5
        materials, things = WORDS.get(self.lang, WORDS[""])
        count = products or choose.randint(40, 120)
        self.names = [
            f"{choose.choice(materials)} {choose.choice(things)} {100 + n}" for n in range(count)
        ]
        self._linked = count - 3 * self._has_sitemap  # the rest are only in the sitemap
        self._traits = {trait for trait in TRAITS if choose.random() < 0.25}
        self.unsafe = 0
        self._routes = {self._product_url.format(n): (self._product, n) for n in range(count)}
        self._routes |= {
            self._category_url.format(n): (self._category, n) for n in range(self._groups)
        }

    def __call__(self, address):
        self.requests += 1
        time.sleep(self.delay)
        self.unsafe += bool(re.search("device=|/notice/|/wishlist|/compare|/cart", address))
        is_foreign = "languages" in self._traits and address.startswith("/sv/")
        reply = self._reply(re.sub(r"[?&](?:language|visit)=\w+", "", address[3 * is_foreign :]))
        if not isinstance(reply, str) or "<html" not in reply:
            return reply
        if is_foreign:
            return reply.replace(f'lang="{self.lang}"', 'lang="sv"').replace(
                'href="/', 'href="/sv/'
            )
        carried = {"site parameter": f"language={self.lang}", "token": f"visit=t{self.requests:07}"}
        for trait in sorted(self._traits & carried.keys()):
            link = lambda found: f'href="{with_query(found[1], carried[trait])}"'  # noqa: B023, E731
            reply = re.sub(r'href="(/[^"]*)"', link, reply)
        return reply

    def _reply(self, address):
        if "category paths" in self._traits:
            address = re.sub(r"^/in-\w+", "", address)
        if "review forms" in self._traits and address.startswith("/opinion/"):
            number = int(address.split("/")[2].partition("?")[0])
            link = f'<a href="{self._product_url.format(number)}">{self.names[number]}</a>'
            return self._page(self.names[number], f"<h1>{link}</h1><b>{self._price(number)}</b>")
        path, query = urlsplit(address).path, dict(parse_qsl(urlsplit(address).query))
        key = with_query(path, "".join(f"{k}={query[k]}" for k in ("id", "cat") if k in query))
        if key in self._routes:
            view, number = self._routes[key]
            return view(number, address, query)
        if path == "/robots.txt":
            return (
                "User-agent: *\nDisallow: /admin\n"
                + f"Sitemap: {self.origin}map.xml.gz" * self._has_sitemap
            )
        if path == "/map.xml.gz":
            entries = "".join(
                f"<url><loc>{self.origin}{url[1:]}</loc></url>"
                for url in [
                    *(f"/old/{n}" for n in range(300) if "stale map" in self._traits),
                    *self._routes,
                ]
            )
            return (
                200,
                {"Content-Type": "application/gzip"},
                gzip.compress(f"<urlset>{entries}</urlset>".encode()),
            )
        if path == "/events":
            month = int(query.get("month", 0))
            return self._page(
                "Events", "".join(f'<a href="?month={month + n}">{n}</a>' for n in (-12, -1, 1, 12))
            )
        return self._page("Corner Shop", self._cards(range(4))) if path in ("/", "/story") else None

    def _page(self, title, body):
        menu = [(self._category_url.format(n), f"Group {n}") for n in range(self._groups)]
        menu += [
            ("/story", "Our story"),
            ("/contact", "Contact"),
            ("/cart", "0"),
            ("/admin", "Staff"),
        ]
        menu += [("/customer.php?step=1", self._login)] + [
            ("/events", "Events")
        ] * self._has_calendar
        menu += [("/sv/", "Svenska")] * ("languages" in self._traits)
        menu += [("?device=mobile", "▯"), ("/notice/1", "Subscribe")] * ("acting" in self._traits)
        links = " ".join(f'<a href="{url}">{text}</a>' for url, text in menu)
        return (
            f'<html lang="{self.lang}"><head><title>{title} | Corner Shop</title></head><body>'
            f'<div><a href="/">Corner Shop</a> {links}</div><div>{body}</div></body></html>'
        )

    def _price(self, number):
        return self._money.format(10 + number * 7 % 80)

    def _cards(self, numbers, folder=""):
        def card(n):
            url = with_query(
                folder * ("category paths" in self._traits) + self._product_url.format(n),
                self._tracking.format(self._random.randrange(10**6)),
            )
            return self._card.format(
                picture=f'<a href="{url}"><img src="/i/{n}.jpg"></a>',
                link=f'<a href="{url}">{self.names[n]}</a>',
                wish=f'<a href="/wishlist/add/{n}">♡</a><a href="/compare/{n}">⇄</a>',
                price=self._price(n),
            )

        return self._grid.format("".join(map(card, numbers)))

    def _category(self, group, address, query):
        members = range(group, self._linked, self._groups)
        if "finish" in query or "material" in query:
            members = members[::2]
        number, url = int(query.get("page", 1)), self._category_url.format(group)
        controls = self._sort + "".join(
            f' <a href="{with_query(address, f"{name}={value}")}">{name} {value}</a>'
            for name in ("sort", "color", "finish", "material")
            for value in range(3)
        )
        pages = range(1, -(-len(members) // self._per_page) + 1)
        pager = " ".join(
            str(n) if n == number else f'<a href="{with_query(url, f"page={n}")}">{n}</a>'
            for n in pages
        )
        pager += f' <a href="{with_query(url, f"page={number + 1}")}">{self._next}</a>' * (
            number < len(pages)
        )
        if "load more" in self._traits:
            following = with_query(url, f"page={number + 1}")
            pager = f'<button class="load-more" data-url="{following}">+</button>' * (
                number < len(pages)
            )
        shown = members[(number - 1) * self._per_page : number * self._per_page]
        grid = self._cards(shown, f"/in-{'abcde'[group]}")
        return self._page(
            f"Group {group}", f"<h1>Group {group}</h1><p>{controls}</p>{grid}<p>{pager}</p>"
        )

    def _product(self, number, address, query):
        detail = self._detail.format(
            picture=f'<img src="/i/{number}.jpg">',
            name=self.names[number],
            price=self._price(number),
            buy=f'<form action="/cart" method="post"><button>{self._buy}</button></form>',
        )
        detail += f'<a href="/opinion/{number}">☆</a>' * ("review forms" in self._traits)
        related = self._cards((number + step) % self._linked for step in (1, 2, 3))
        return self._page(self.names[number], f"{detail}<h3>{self._related}</h3>{related}")
