"""What teaching achieves on sites that no model saw: python -m benchmarks.teaching CORPUS"""

import random
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from autoscrape.training.corpus import read_corpus
from autoscrape.training.evaluation import answer, figures, folds_of, without_markup
from autoscrape.training.markup_labels import teachers
from autoscrape.training.recipe import Recipe
from autoscrape.training.trainer import train

FOLDS = 3


def as_new_field(examples):
    """`sku` under a name that the model does not know, so that none of its voters can help."""
    return [replace(e, fields={"code": e.fields["sku"]}) for e in examples if "sku" in e.fields]


def main(corpus):
    products = [example for example in read_corpus(corpus, None) if example.type == "product"]
    shop, _ = Counter(example.site for example in products).most_common(1)[0]
    lessons = [example for example in products if example.site == shop][:10]
    products = [example for example in products if example.family != lessons[0].family]
    assigned, _ = folds_of(products, FOLDS, 0)
    answers = defaultdict(list)
    for fold in range(FOLDS):
        known = [e for e, f in zip(products, assigned, strict=True) if f != fold]
        unseen = [e for e, f in zip(products, assigned, strict=True) if f == fold]
        base = train(known, Recipe()).model
        mended = train(lessons, Recipe(base)).model
        trials = {
            "other shops, before teaching one": (base, unseen),
            "other shops, after": (mended, unseen),
            "markup removed, trained from markup alone": (
                train(list(teachers(known, [])), Recipe()).model,
                map(without_markup, unseen),
            ),
        }
        for count in (10, 50):
            pages = random.Random(fold).sample(as_new_field(known), count)
            trials[f"sku from {count} pages"] = (
                train(pages, Recipe(base)).model,
                as_new_field(unseen),
            )
        for trial, (model, examples) in trials.items():
            answers[trial] += [answer(example, model) for example in examples]
    for trial, given in answers.items():
        scores = {f: f1 for f, (f1, _) in figures(given).items() if f not in ("sku", "is_product")}
        print(f"{trial}:", ", ".join(f"{field} {f1:.3f}" for field, f1 in scores.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
