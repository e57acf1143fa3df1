import json
import sys

from tests.pages import product
from tests.running import AUTOSCRAPE, run


def test_extract_reads_many_files_in_order(tmp_path):
    for n in range(45):
        (tmp_path / f"{n}.html").write_text(product(f"<p>${n + 1}.00</p>"), "utf-8")
    process = run(
        [*AUTOSCRAPE, "extract", *(f"{n}.html" for n in range(45)), "--type", "Product"], tmp_path
    )
    assert [json.loads(line)["price"] for line in process.stdout.splitlines()] == [
        f"{n + 1}.00" for n in range(45)
    ]


def test_extract_fetches_urls_and_obeys_robots(site):
    html = product("<p>$5.00</p>")
    url = site({"/robots.txt": "User-agent: *\nDisallow: /p/2", "/p/1": html, "/p/2": html}).url
    process = run(
        [*AUTOSCRAPE, "extract", url + "p/1", url + "p/2", url + "p/3", "file:///etc/hostname"]
    )
    assert json.loads(process.stdout)["url"] == url + "p/1"
    assert process.returncode == 1
    assert all(cause in process.stderr for cause in ("robots.txt", "status 404", "not an http"))


def loaded_by(code):
    return set(
        run([sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"]).stdout.split()
    )


def test_help_loads_no_heavy_library():
    loaded = loaded_by("from autoscrape import cli; cli.build_parser().format_help()")
    assert "argparse" in loaded
    assert not loaded & {"scrapy", "numpy", "lxml"}


def test_extraction_loads_no_scrapy():
    loaded = loaded_by("import autoscrape; autoscrape.extract('')")
    assert "lxml" in loaded
    assert not loaded & {"scrapy", "scipy", "deap"}
