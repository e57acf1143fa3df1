import pytest

import autoscrape
from autoscrape.demo import catalogue, pages_of

HEADLINE = "Harbour ferry returns after a decade"
PARAGRAPHS = [
    "The harbour ferry carried its first passengers in ten years on Monday, after volunteers "
    "spent two winters rebuilding its hull in a borrowed shed.",
    "Crossings will run every half hour until October. The council has promised to review the "
    "timetable once it has seen a full season of ticket sales.",
    "Residents of the north shore, who have faced a long drive around the estuary, queued from "
    "dawn and applauded as the ramp came down on the slipway.",
]
BODY = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)
URL = "https://estuary-post.example/news/harbour-ferry-returns"


def story(
    body=BODY, heading=f"<h1>{HEADLINE}</h1>", title=HEADLINE, byline="", after="", lang="en"
):
    return f"""<html lang="{lang}"><head><title>{title}</title></head><body>
    <nav><a href="/">Home</a> <a href="/news">News</a></nav>
    <article>{heading}<div class="meta">{byline}</div><div>{body}</div></article>{after}
    <footer>© 2019 Estuary Post. All rights reserved.</footer></body></html>"""


def read(html, page_type="article"):
    (item,) = autoscrape.extract(html, URL, page_type).items
    return item


CLUTTER = (
    f"<p>{PARAGRAPHS[0]}</p><figure><img src=a.jpg><figcaption>The ferry at its mooring, seen "
    f"from the north shore. Photo: Estuary Post</figcaption></figure><p>{PARAGRAPHS[1]}</p>"
    '<p>Read more: <a href="/a">Why the old bridge was never built</a></p>'
    f"<p>{PARAGRAPHS[2]}</p><p>© Estuary Post. All rights reserved.</p>"
)
CHATTER = "I remember taking this boat to school every morning, and I am glad to see it back. " * 3
COMMENTS = (
    f'<section class="comments"><h2>Comments</h2>{f"<div><p>{CHATTER}</p></div>" * 4}</section>'
)
TEASERS = "".join(
    f'<div class="teaser"><h3><a href="/news/{n}">Another story about the town, number {n}</a></h3>'
    f"<p>{CHATTER[: 150 + n]}…</p></div>"
    for n in range(8)
)


@pytest.mark.parametrize(
    "html",
    [
        story(),
        story(CLUTTER, byline="By Ada Finch"),
        story("<br><br>".join(PARAGRAPHS)),
        story(
            '</div><div class="ad">Advertisement</div><div>'.join(f"<p>{p}</p>" for p in PARAGRAPHS)
        ),
        story(after=COMMENTS),
        story(after=f"<div>{TEASERS}</div>"),
    ],
    ids=["plain", "clutter", "breaks", "siblings", "comments", "teasers"],
)
def test_body(html):
    assert read(html).body == "\n\n".join(PARAGRAPHS)


def test_an_index_of_teasers_is_no_article():
    html = story(TEASERS, "<h1>News</h1>", "News | Estuary Post").replace("article>", "main>")
    assert autoscrape.extract(html, "https://estuary-post.example/news").items == []


@pytest.mark.parametrize(
    ("heading", "title", "expected"),
    [
        (
            "<h2>Mayor: “We’re afloat”</h2>",
            'Mayor: "We\'re afloat" | Estuary Post',
            "Mayor: “We’re afloat”",
        ),
        (
            "<h2>Harbour\u200b ferry re\xadturns</h2>",
            "Harbour ferry returns",
            "Harbour ferry returns",
        ),
        (
            "<h2>Is C++ (still) worth $5*? [video]</h2>",
            "Is C++ (still) worth $5*? [video] - Post",
            "Is C++ (still) worth $5*? [video]",
        ),
        (f"<h1>Estuary Post</h1><h2>{HEADLINE}</h2>", f"Estuary Post | {HEADLINE}", HEADLINE),
        ("", f"{HEADLINE} – Estuary Post", HEADLINE),
    ],
)
def test_headline(heading, title, expected):
    assert read(story(heading=heading, title=title)).headline == expected


@pytest.mark.parametrize(
    ("byline", "lang", "expected"),
    [
        ("Updated 9 April 2024 · Published 5 March 2024", "en", "2024-03-05"),
        ("March 5th, 2024", "en", "2024-03-05"),
        ("2024年3月5日 15時10分", "ja", "2024-03-05"),
        ("입력 2024.03.05 오후 3:10 수정 2024.03.06 오전 9:00", "ko", "2024-03-05"),
        ("5. März 2024", "de", "2024-03-05"),
        ("05/03/2024", "fr", "2024-03-05"),
        ("", "en", None),
    ],
)
def test_date_published(byline, lang, expected):
    assert read(story(byline=byline, lang=lang)).date_published == expected


@pytest.mark.parametrize(
    ("byline", "expected"),
    [
        ("By Ada Finch and Tom Reed", ["Ada Finch", "Tom Reed"]),
        ("김하늘 기자 sky@post.example", ["김하늘"]),
        ("[물결일보=김하늘 기자]", ["김하늘"]),
        ("晨报记者 王小雨", ["王小雨"]),
        ("山田花子記者", ["山田花子"]),
        ("Von Anna von Berg", ["Anna von Berg"]),
        ("", None),
    ],
)
def test_authors(byline, expected):
    assert read(story(byline=byline)).authors == expected


def test_demo_news_site():
    pages = pages_of("korean_news")
    for entry in catalogue("korean_news"):
        item = read(pages[f"/view/{entry['id']}"], page_type=None)
        assert (item.headline, item.date_published) == (entry["headline"], entry["date"])
        assert (item.authors, item.body) == ([entry["author"]], "\n\n".join(entry["paragraphs"]))


def test_a_story_appended_below_is_left_out():
    appended = f"<article><h1>Bridge shut for repairs</h1>{f'<p>{CHATTER}</p>' * 6}</article>"
    assert read(story(after=appended)).body == "\n\n".join(PARAGRAPHS)


def test_lists_belong_to_the_body_and_soft_hyphens_do_not():
    items = '<ul><li>No bi\xadcycles, except on the <a href="/late">late boat</a></li></ul>'
    assert "No bicycles, except on the late boat" in read(story(BODY + items + BODY)).body


@pytest.mark.parametrize(("byline", "lang"), [("5 มีนาคม 2567", "th"), ("令和6年3月5日", "ja")])
def test_era_years(byline, lang):
    assert read(story(byline=byline, lang=lang)).date_published == "2024-03-05"


def test_a_job_title_is_no_author():
    byline = '<a class="author">Ada Finch</a> <span class="author-title">Transport Editor</span>'
    assert read(story(byline=byline)).authors == ["Ada Finch"]
