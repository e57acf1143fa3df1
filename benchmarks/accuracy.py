"""Cross-validate by site, and fail if a figure falls: python -m benchmarks.accuracy CORPUS

One run gives what `autoscrape evaluate` gives in four, and the calibration.
"""

import argparse
import json
import sys
from pathlib import Path

from autoscrape.cli.evaluate import write_predictions
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.training.corpus import read_corpus
from autoscrape.training.evaluation import cross_validate, figures
from autoscrape.training.recipe import Recipe

RECORD = Path(__file__).with_name("accuracy.json")
RECORDED_FOLDS = 2  # quick enough for CI; each model sees half the sites, so the figures are low
# A fall of two pages or 0.005, whichever is more, is within the noise of another machine's sums.
SLACK_PAGES, SLACK = 2, 0.005
RARE = {"out_of_stock": 98, "regular_price": 207, "bare regular_price": 207}  # pages that have one


def calibration(answers):
    """Of main products with a confidence of 0.9 or more: how many are right, and their share."""
    judged = [
        (item.confidence, PRICE.is_right(item.price, example.fields["price"]))
        for example, _, untold in answers
        for item in untold.items[:1]
        if getattr(item, "role", "") == "main" and "price" in example.fields
    ]
    sure = [right for confidence, right in judged if confidence >= 0.9]
    return {
        "sure and right": (sum(sure) / len(sure), len(sure)),
        "sure": (len(sure) / len(judged), len(judged)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--folds", type=int, default=RECORDED_FOLDS, help="others are only shown")
    parser.add_argument("--record", action="store_true", help="make these the figures to keep")
    parser.add_argument("--predictions", type=Path, help="a folder for the out-of-fold answers")
    arguments = parser.parse_args()
    examples = read_corpus(arguments.corpus, None)
    whole, bare = cross_validate(examples, Recipe(), arguments.folds, lambda *_: None)
    if folder := arguments.predictions:
        folder.mkdir(parents=True, exist_ok=True)
        for name, answers, told in (
            ("told", whole, True),
            ("untold", whole, False),
            ("bare", bare, True),
        ):
            write_predictions(folder / f"{name}.jsonl", answers, told)
    measured = figures(whole) | calibration(whole)
    measured |= {
        f"bare {field}": figure
        for field, figure in figures(bare).items()
        if not field.startswith("is_")
    }
    if arguments.folds != RECORDED_FOLDS:
        print(*(f"{field:20} {f1:.3f}" for field, (f1, _) in measured.items()), sep="\n")
        return 0
    if arguments.record:
        RECORD.write_text(
            json.dumps({k: round(f1, 3) for k, (f1, _) in measured.items()}, indent=1) + "\n"
        )
    fallen = []
    for field, recorded in json.loads(RECORD.read_text()).items():
        f1, pages = measured.get(field, (0, 1))
        print(f"{field:20} {f1:.3f}  recorded {recorded:.3f}")
        if f1 < recorded - max(SLACK, SLACK_PAGES / RARE.get(field, pages)):
            fallen.append(field)
    return f"Accuracy fell: {', '.join(fallen)}" if fallen else 0


if __name__ == "__main__":
    sys.exit(main())
