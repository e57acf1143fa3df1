import os
import subprocess

import pytest
from lxml import etree

import autoscrape
from autoscrape.demo import pages_of
from tests.pages import NAME, RECOMMENDED, product
from tests.running import AUTOSCRAPE, needs, run

HTML = product('<del>$45.00</del> <b class="price">$34.00</b>', RECOMMENDED)


def test_the_evidence_leads_to_the_winners_node():
    explanation = autoscrape.explain(HTML)
    assert explanation.result == autoscrape.extract(HTML)
    (price,) = (field for field in explanation.fields if field.name == "price")
    winner = price.contenders[0]
    (struck,) = (contender for contender in price.contenders if contender.value == "45.00")
    assert price.elected
    assert winner.share > price.threshold
    assert etree.HTML(HTML).xpath(winner.xpath)[0].text == "$34.00"
    assert any(voter.opinions.get("struck", 0) < 0 for voter in struck.voters)


def test_blocks_are_the_main_product_and_a_run_of_cards():
    explanation = autoscrape.explain(HTML)
    blocks = [block for block in explanation.blocks if block.role != "fragment"]
    assert [block.role for block in blocks] == ["main"] + ["related"] * 4
    assert NAME in blocks[0].text
    assert "$34.00" in blocks[0].text


def test_flags_mark_jumps_and_merge_into_parents():
    explanation = autoscrape.explain(product("<div><p><b>$34.00</b></p></div>"))
    assert explanation.flags == [
        step > explanation.flag_threshold for step in explanation.derivative
    ]
    assert sum(explanation.merged) >= sum(explanation.flags) + 2


@pytest.mark.parametrize(
    ("name", "path"),
    [("japanese", "/view/101"), ("german", "/list/1"), ("korean_news", "/view/101")],
)
def test_the_page_for_each_type(site, tmp_path, name, path):
    url = site(pages_of(name)).url + path[1:]
    assert run([*AUTOSCRAPE, "explain", url, "-o", tmp_path / "why.html"]).returncode == 0
    report = etree.HTML((tmp_path / "why.html").read_bytes())
    assert len(report.xpath("//svg/g")) == 4
    assert report.xpath("//svg/rect")
    assert len(report.xpath("//h3")) > 3


@needs("chromium")
def test_chromium_loads_and_runs_nothing_of_the_page(site, tmp_path):
    spy = site({})
    attack = f"&lt;/title&gt;&lt;img src={spy.url}a&gt;&lt;script src={spy.url}b&gt;&lt;/script&gt;"
    (tmp_path / "page.html").write_text(
        product(f"<p>$5.00</p><img src={spy.url}c>", name=attack), "utf-8"
    )
    run([*AUTOSCRAPE, "explain", "page.html", "--type", "product", "-o", "why.html"], tmp_path)
    command = [
        "chromium",
        "--headless",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    command += [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    command += ["--no-sandbox"] * (os.geteuid() == 0) + [
        "--dump-dom",
        (tmp_path / "why.html").as_uri(),
    ]
    shown = etree.HTML(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)
    assert "<script src=" in "".join(shown.itertext())
    assert not shown.xpath("//script | //img | //link")
    assert spy.asked == []
