import json
from dataclasses import replace

import pytest

import autoscrape
from autoscrape.extraction.extract import open_page
from autoscrape.extraction.fields.registry import FIELDS
from autoscrape.extraction.results import conclude
from autoscrape.extraction.voting.model import Overlay
from autoscrape.extraction.voting.model_file import SHIPPED, load_model
from autoscrape.extraction.wanted import BOOKKEEPING
from tests.pages import product

HTML = product('<p class="price">$34.00</p><p>EAN: 4006381333931</p>')


@pytest.mark.parametrize(
    ("holder", "item"), [("product", autoscrape.Product), ("article", autoscrape.Article)]
)
def test_items_and_definitions_match(holder, item):
    defined = [field.attribute for field in FIELDS if field.holder == holder and field.attribute]
    assert sorted(defined) == sorted(vars(item()).keys() - BOOKKEEPING)


def test_the_shipped_model_knows_every_field_and_no_site():
    shipped = load_model().base
    assert sorted(shipped.elections) == sorted(field.name for field in FIELDS)
    assert (shipped.overlays, shipped.pages) == ([], "")
    assert SHIPPED.stat().st_size < 2_000_000


@pytest.mark.parametrize("field", ["availability", "gtin"])
def test_an_unknown_election_gives_no_value(field):
    extractor, shipped = open_page(HTML, None, None, None), load_model().base
    extractor.model = replace(
        shipped,
        elections={name: known for name, known in shipped.elections.items() if name != field},
        overlays=[Overlay({"value": {"stands": 5}}, election=field, sites=[])],
    )
    assert getattr(conclude(extractor, "product").items[0], field) is None
    assert getattr(autoscrape.extract(HTML, None, "product").items[0], field)


def test_what_a_file_lacks_is_installed_and_what_it_adds_is_left_aside(tmp_path):
    document = json.loads(SHIPPED.read_bytes())
    document["elections"]["a later field"] = document["elections"].pop("availability")
    document["block_genes"]["a later gene"] = 1
    (tmp_path / "model.json").write_text(json.dumps(document))
    assert autoscrape.extract(HTML, model=tmp_path / "model.json") == autoscrape.extract(HTML)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:500], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"stands": ', '"stands": NaN, "x": '), "damaged"),
        (lambda text: text.replace('_fields": {}', '_fields": {"no name": "product"}'), "damaged"),
        (lambda text: text.replace('"format": ', '"format": 9'), "upgrade autoscrape"),
    ],
)
def test_bad_models(tmp_path, change, message):
    (tmp_path / "model.json").write_text(change(SHIPPED.read_text("utf-8")), "utf-8")
    with pytest.raises(autoscrape.ModelError, match=message):
        autoscrape.extract("", model=tmp_path / "model.json")
