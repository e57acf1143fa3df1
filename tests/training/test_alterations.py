from autoscrape.training.alterations import altered_copies
from autoscrape.training.example import Example, load_page
from tests.pages import RECOMMENDED, json_ld, product


def test_copies_lack_what_their_labels_deny():
    offer = "<del>$45.00</del> <b>$34.00</b><p>SKU: WD-7</p>"
    html = product(offer, RECOMMENDED, head=json_ld(sku="WD-7"))
    labels = {"price": ["34.00"], "regular_price": ["45.00"], "sku": ["WD-7"]}
    example = Example("a", None, "a.com", "product", labels, lambda: html)
    unpriced, unidentified = altered_copies(example, load_page(example))
    assert (unpriced.fields, unidentified.fields) == ({"price": []}, {"sku": []})
    seen = load_page(unpriced)
    assert [found.amount.value for found in seen.prices] == [12, 13, 14, 15]
    assert not seen.markup.find("price")
    assert "WD-7" not in unidentified.html()
