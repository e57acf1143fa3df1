"""Which offers are the user's products."""

import pytest

from autoscrape.comparing.goods import Offer, OwnProduct
from autoscrape.comparing.matching import group, match_all

GTIN = "0712345000019"


def verdict(product, offer):
    product = OwnProduct(product) if isinstance(product, str) else product
    offer = Offer("https://a.example/1", offer) if isinstance(offer, str) else offer
    (matches,) = match_all([product], [offer], {}).values()
    return next((m.matched_by if m.is_sure else "maybe" for m in matches), "none")


@pytest.mark.parametrize(
    ("own", "offered"),
    [
        ("WH-1000XM5", "Sony WH1000XM5 Wireless Headphones, Black"),
        ("Sony WH-1000XM5", "ソニー ワイヤレスヘッドホン ＷＨ－１０００ＸＭ５ ＳＯＮＹ"),
        ("Norvik GT 15790 W White", "norvik chest freezer gt15790w"),
        ("Norvik DW4010 White", "Norvik DW4010W dishwasher"),
        ("Cairn steel flask 0.75 l", "Cairn Steel Flask 750 ml"),
        ("南部鉄器 急須 0.6L 黒", "南部鉄器急須　黒　６００ｍｌ"),
        ("백자 국그릇 4개입", "[특가] 백자 국그릇 4개입"),
        ("Fell wool socks, pack of 3", "Fell Wool Socks (3 Pack)"),
        ("Crème brûlée dish", "CREME BRULEE DISH"),
        ("Lumo LX-200 camera", "Lumo LX-200 camera with case"),
    ],
)
def test_one_product_in_other_words(own, offered):
    assert verdict(own, offered) == "name"


@pytest.mark.parametrize(
    ("own", "offered"),
    [
        ("Tarn merino beanie, red", "Tarn Merino Beanie, Blue"),
        ("Bothy down jacket M", "Bothy Down Jacket XL"),
        ("Moor boots, size 42", "Moor boots size 44"),
        ("Pixo 9 phone 128GB", "Pixo 9 Phone 256 GB"),
        ("Pixo 9 phone", "Pixo 9 Pro phone"),
        ("Pixo 9 phone", "Pixo 8 phone"),
        ("Sony WH-1000XM5", "Sony WH-1000XM4"),
        ("Norvik KX-TG9332S phone", "Norvik KX-TG9332T phone"),
        ("Lumo LX-200 camera", "Lumo LX-200S camera"),
        ("Sony WH-1000XM5", "Hard case for Sony WH-1000XM5"),
        ("Sony WH-1000XM5", "Ohrpolster für Sony WH-1000XM5"),
        ("Sony WH-1000XM5", "Sony WH-1000XM5用 ヘッドバンド"),
        ("Sony WH-1000XM5", "Sony WH-1000XM5 replacement earpads"),
        ("Brook sparkling water 500 ml", "Brook sparkling water 6 x 500 ml"),
        ("Fell wool socks", "Fell wool socks, 3 pack"),
        ("宇治 煎茶 特上 100g", "宇治 煎茶 特上 100g 3個セット"),
        ("南部鉄器 急須 0.6L 黒", "南部鉄器 急須 0.6L 赤"),
        ("Brook lemon washing liquid", "Brook lavender washing liquid"),
    ],
)
def test_near_kin_are_not_sure(own, offered):
    assert verdict(own, offered) in ("maybe", "none")
    assert verdict(own, own) == "name"


@pytest.mark.parametrize(
    ("offered", "expected"),
    [
        (Offer("u", "Wasserkocher", gtin=GTIN), "gtin"),
        (Offer("u", "Steel kettle, pack of 2", gtin=GTIN), "maybe"),
        (Offer("u", "Wasserkocher", brand="NORVIK GmbH", mpn="k 200"), "mpn"),
        (Offer("u", "Wasserkocher", brand="Lumo", mpn="K-200"), "maybe"),
        (Offer("u", "Norvik steel kettle K-200", gtin="4006381333931"), "maybe"),
    ],
)
def test_codes_come_before_names(offered, expected):
    own = OwnProduct("Steel kettle", gtin=GTIN.lstrip("0"), brand="Norvik", mpn="K-200")
    assert verdict(own, offered).replace("none", "maybe") == expected


def test_the_right_variant_stands_for_its_page():
    url, own = "https://a.example/1", OwnProduct("Bothy down jacket XL")
    sizes = [Offer(url, "Bothy Down Jacket", variant=v, page=url, price=9) for v in ("M", "XL")]
    (match,) = match_all([own], [Offer(url, "Bothy Down Jacket"), *sizes], {})[own]
    assert (match.offer.variant, match.is_sure) == ("XL", True)


def test_without_a_catalogue_only_what_several_shops_sell_is_grouped():
    goods = {"a": ["Lumo LX-200 camera", "Oak tray"], "b": ["LUMO LX200", "Felt mat"]}
    offers = [Offer(f"https://{s}.example/{n}", n, s) for s, names in goods.items() for n in names]
    (matches,) = group(offers, {}).values()
    assert [match.offer.name for match in matches] == ["Lumo LX-200 camera", "LUMO LX200"]


def test_offers_beyond_the_sample_are_matched_alike_on_other_cores(monkeypatch):
    products = [OwnProduct(f"Norvik DW{4000 + n} dishwasher") for n in range(5)]
    offers = [Offer(f"https://a.example/{n}", f"norvik dw-{4000 + n % 7}") for n in range(2100)]
    at_once = match_all(products, offers, {})
    monkeypatch.setattr("autoscrape.comparing.matching.SAMPLE", 14)
    for product, matches in match_all(products, offers, {}).items():
        assert [m[:4] for m in matches] == [m[:4] for m in at_once[product]]
        assert len(matches) == 300
