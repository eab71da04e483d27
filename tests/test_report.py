from datetime import timedelta

import pytest

import kbquality
from kbquality import KbqError

MARKUP = "<img src=x onerror=alert(1)></svg></table><script>alert(2)</script> $x$ {{ 7 }}"


def test_the_report_works_offline_and_keeps_text_as_text(wiki, load, store, kbq, tmp_path, browser_page):
    wiki.item("Q5").edit("Ada", label=MARKUP)
    wiki.tick = timedelta(days=3)
    for visit in range(60):
        wiki.item(f"Q{10 + visit % 12}").edit("Ada", {"P31": "Q5", "P17": f"Q{100 + visit}"})
    wiki.tick = timedelta(minutes=1)
    wiki.item("Q10").edit("<b>Mallory</b>", description=MARKUP)
    wiki.item("Q11").edit("<b>Mallory</b>", label="junk")
    wiki.item("Q11").rollback("Ada")
    load()
    path, requests = tmp_path / "report.html", []
    assert kbq(store, "report", path, "--class", "q5").returncode == 0
    browser_page.on("request", lambda request: requests.append(request.url))
    browser_page.set_viewport_size({"width": 375, "height": 700})
    browser_page.set_content(path.read_text(encoding="utf-8"))
    assert MARKUP in browser_page.locator("h1").inner_text()
    assert {MARKUP, "<b>Mallory</b>"} <= set(browser_page.locator("td").all_inner_texts())
    assert browser_page.locator("script, img").count() == 0
    assert (
        browser_page.locator("figure > svg").count()
        == browser_page.get_by_text("How to read it").count()
        == 2
    )
    assert browser_page.evaluate("document.documentElement.scrollWidth") <= 375
    assert requests == []


def test_a_part_that_cannot_be_had_says_why(wiki, load, store, tmp_path):
    page = wiki.page("Rocket")
    for user, text in (("Ada", "a"), ("10.0.0.1", "junk"), ("Ada", "a")):
        page.save(user, text)
    load()
    kbquality.write_report(tmp_path / "report.html", store=store)
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(part in text for part in ("holds no items", "no edit summaries", "10.0.0.0/24"))
    with pytest.raises(KbqError):
        kbquality.write_report(tmp_path / "report.html", store=store, class_id="Q5")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == text
