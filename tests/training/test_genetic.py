import random

import pytest

from autoscrape.extraction.blocks.blocks import Cutting
from autoscrape.training.example import Example
from autoscrape.training.trainer import Recipe, train
from tests.pages import page

CLASSES = "alder birch cedar elm fir hazel larch maple oak pine rowan yew".split()


def article(site):
    """Two headings, in boxes whose names mean nothing."""
    draw = random.Random(site)
    texts = f"Ferry returns to harbour {site}", f"Bridge closes for repairs {site}"
    boxes = (f'<div class="{" ".join(draw.sample(CLASSES, 5))}"><h1>{t}</h1></div>' for t in texts)
    html = page("".join(boxes), title="News")
    label = draw.choice(texts)
    return Example(str(site), None, f"s{site}.com", "article", {"headline": [label]}, lambda: html)


def class_weights(examples, *without):
    model = train(examples, Recipe(without=frozenset(without))).model
    weights = model.weights["headline"]["parent"]
    return sum(abs(weights.get("." + name, 0)) for name in CLASSES), model


@pytest.fixture(scope="module")
def arbitrary():
    return [article(site) for site in range(120)]


def test_evolution_restrains_weights_that_only_fit_noise(arbitrary):
    assert class_weights(arbitrary)[0] < 0.7 * class_weights(arbitrary, "genetic")[0]


def test_genes_stay_where_nothing_is_gained(arbitrary):
    _, model = class_weights(arbitrary)
    assert model.tag_weights["del"] == pytest.approx(1, abs=0.05)
    assert model.cutting == Cutting()
