"""A catalogue as it is kept."""

from decimal import Decimal

import pytest

from autoscrape import AutoscrapeError
from autoscrape.comparing.catalogue import read_catalogue
from autoscrape.comparing.rates import read_rates

ROWS = "{0}Steel kettle{1}712345000019{1}{2}\n{0}Oak tray large{1}4006381333931{1}9\n"


def saved(tmp_path, text):
    (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
    return tmp_path / "mine.csv"


@pytest.mark.parametrize(
    "text",
    [
        "Name,EAN,Price\n" + ROWS.format("", ",", "1249.50"),
        "Preisliste Mai\n\nArt.-Nr.;EK;Bezeichnung;EAN-Code;VK (EUR)\n"
        + ROWS.format("7;1,10;", ";", "1.249,50"),
        "商品名\tJANコード\t販売価格\n" + ROWS.format("", "\t", "1,249.50"),
        "Cost price,Item,Barcode,Our price\n" + ROWS.format("3.00,", ",", "$1249.50"),
        "Aaa|Bbb|Ccc\n" + ROWS.format("", "|", "1249.50"),
        ROWS.format("", ";", "1249,50"),
    ],
)
def test_columns_are_known_by_heading_or_by_content(tmp_path, text):
    catalogue = read_catalogue(saved(tmp_path, text))
    assert [(p.name, p.gtin, p.price) for p in catalogue.products] == [
        ("Steel kettle", "712345000019", Decimal("1249.50")),
        ("Oak tray large", "4006381333931", 9),
    ]
    assert catalogue.warnings == []


@pytest.mark.parametrize(
    ("heading", "price", "currency"),
    [
        ("Price", "5", "CAD"),
        ("Price (GBP)", "5", "GBP"),
        ("Price", "5 €", "EUR"),
        ("Price", "$5", "CAD"),
    ],
)
def test_prices_are_in_the_offers_currency_unless_the_sheet_says(
    tmp_path, heading, price, currency
):
    catalogue = read_catalogue(saved(tmp_path, f"Name,{heading}\nOak tray,{price}\n"))
    catalogue.settle_currencies(["CAD", "USD"])
    assert catalogue.products[0].currency == currency


def test_a_cell_that_cannot_be_read_is_named_and_its_row_is_kept(tmp_path):
    text = "Name,EAN,Price\nOak tray,4.00638E+12,ask\nFelt mat,,4\nPen,,5\n"
    catalogue = read_catalogue(saved(tmp_path, text))
    assert [(p.gtin, p.price) for p in catalogue.products[:2]] == [("", None), ("", 4)]
    assert ["line 2" in warning for warning in catalogue.warnings] == [True, True]


def test_a_row_without_a_number_leaves_the_others_their_keys(tmp_path):
    text = "Ref;Name;EAN\nK1;Oak tray;4.006.381.333.931\nK2;Felt mat;\n;Pen;\n"
    products = read_catalogue(saved(tmp_path, text)).products
    assert [(p.key, p.gtin) for p in products] == [("k1", "4006381333931"), ("k2", ""), ("pen", "")]


def test_rates(tmp_path):
    rates = read_rates(saved(tmp_path, "Rates of May\nWährung;Kurs\nusd;0,92\n\nJPY;0,006\n"))
    assert rates == {"USD": Decimal("0.92"), "JPY": Decimal("0.006")}
    with pytest.raises(AutoscrapeError, match="line 2"):
        read_rates(saved(tmp_path, "USD,0.92\nGBP,soon\n"))
