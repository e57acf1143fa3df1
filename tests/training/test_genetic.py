import random

import pytest

from autoscrape.extraction.blocks.blocks import Blocks
from autoscrape.extraction.blocks.genes import BlockGenes
from autoscrape.training.evaluation import answer
from autoscrape.training.example import Example, load_page
from autoscrape.training.genetic import Gene, evolve
from autoscrape.training.recipe import Recipe
from autoscrape.training.trainer import train
from tests.pages import NAME, page, product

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
    weights, _, tag_weights = vars(model.elections["headline"]).values()
    noise = sum(abs(weights["parent"].get("." + name, 0)) for name in CLASSES)
    return noise * tag_weights.get("div", 1)


@pytest.fixture(scope="module")
def arbitrary():
    return [article(site) for site in range(120)]


def test_evolution_restrains_weights_that_only_fit_noise(arbitrary):
    assert class_weights(arbitrary) < 0.7 * class_weights(arbitrary, "genetic")


def test_a_gene_moves_only_for_a_gain_above_its_cost():
    genes = [Gene(start=1, low=0, high=3, cost=1)] * 2
    worthwhile, trifling = evolve(genes, lambda v: 5 * v[0] + 0.5 * v[1], generations=30, seed=0)
    assert worthwhile > 2.8
    assert trifling == pytest.approx(1, abs=0.1)


def shop_page(site):
    """Only its tag tells the price from another amount."""
    draw = random.Random(site)
    paid, other = draw.sample(range(10, 99), 2)
    amounts = draw.sample([f"<p>${paid}.00</p>", f"<li>${other}.00</li>"], 2)
    html = product("<p>Oiled walnut</p>".join(["", *amounts, ""]))
    return Example(str(site), None, f"s{site}.com", "product", {"price": [f"{paid}"]}, lambda: html)


def test_tags_are_weighed_by_evolution_and_not_by_gradient():
    model = train([shop_page(site) for site in range(60)], Recipe()).model
    price = model.elections["price"]
    assert abs(price.tag_weights.get("p", 1) - price.tag_weights.get("li", 1)) > 0.5
    for unseen in map(shop_page, range(60, 70)):
        assert [str(int(answer(unseen, model).told.items[0].price))] == unseen.fields["price"]
    assert not {"<p>", "<li>"} & price.weights["self"].keys()


def page_with_a_sticky_bar(site):
    """The bar repeats name and price more densely than the product's own box."""
    bar = f"<div><span>{NAME}</span><span>${site + 20}.00</span></div>"
    html = product(f"{'<i></i>' * 150}<p>${site + 10}.00</p>", "<i></i>" * 300 + bar, button="")
    fields = {"name": [NAME], "price": [f"{site + 10}"]}
    return Example(str(site), None, f"s{site}.com", "product", fields, lambda: html)


def test_blocks_evolve_on_their_own_fitness():
    examples = [page_with_a_sticky_bar(site) for site in range(30)]
    unseen = load_page(page_with_a_sticky_bar(50))

    def main_holds_heading(genes):
        return unseen.tree.contains(Blocks(unseen, "shop", genes).main, unseen.tree.by_tag["h1"][0])

    assert not main_holds_heading(BlockGenes())
    assert main_holds_heading(train(examples, Recipe()).model.genes)
