"""One history, over several crawls."""

from tests.pages import OTHERS, product
from tests.running import AUTOSCRAPE, crawl, read_feed, run


def offer(number, price, **options):
    """Another state of a product of `shop()`."""
    name = f"{OTHERS[number % 4]} No. {number}"
    return product(f'<p class="price">{price}</p>', **{"name": name} | options)


def night(folder, *arguments):
    return crawl(folder, *arguments, "--history", "prices.sqlite")


def run_changes(folder, *arguments):
    return run([*AUTOSCRAPE, "changes", "prices.sqlite", *arguments], folder)


def changes(folder, *arguments, status=0):
    process = run_changes(folder, *arguments, "-O", "changes.jsonl")
    assert process.returncode == status, process.stderr
    rows = read_feed(folder / "changes.jsonl")
    return sorted((c["change"], c["url"].split("/", 3)[3], c["old"], c["new"]) for c in rows)
