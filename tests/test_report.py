import shutil

import pytest
import toys
from playwright.sync_api import expect, sync_playwright

from harness.report.escaping import markdown, revealed, visible

MARKUP = "<img src=http://127.0.0.1:9/x onerror=alert(1)></script><b>"


def test_hidden_characters_are_spelled_out():
    assert visible("a\u200bb\x1b[0m\u202e") == "a⟨U+200B⟩b⟨U+001B⟩[0m⟨U+202E⟩"
    assert revealed("idіot é", "idiot é") == "idі⟨U+0456⟩ot é"


def test_markdown_stays_text():
    assert markdown("[a](b) | <i> @team") == r"\[a\](b) \| \<i\> @<!-- -->team"


def test_report_without_allure_or_node_says_what_to_install(repository):
    repository.gate("keyword", "--check", "clean")
    run = repository.limegate("report", PATH="")
    assert (run.code, "Install Node.js" in run.output) == (1, True)


@pytest.mark.skipif(not (shutil.which("chromium") and shutil.which("npx")), reason="needs chromium and Node.js")
def test_report_in_a_browser(repository):
    posts = toys.posts()
    posts.assign(text=posts.text + " " + MARKUP, area=MARKUP).to_csv(repository.root / "posts.csv", index=False)
    for _ in range(2):
        run = repository.gate("keyword", "--group-column", "area", "--min-group-ar", "0.5", "--examples", "40")
        assert repository.limegate("report").code == 0
    assert len((run.folder / "allure-history.jsonl").read_text().splitlines()) == 2
    assert "googletagmanager" not in (run.folder / "report.html").read_text()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requests = browser.new_page(viewport={"width": 1300, "height": 1600}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((run.folder / "report.html").as_uri())
        banner = page.locator("#limegate")
        expect(banner).to_contain_text("Verdict: blocked")
        expect(banner).to_contain_text(f"Worst-case Ar for group {MARKUP} is 0.000")
        assert banner.locator("img").evaluate("image => image.naturalWidth") > 500
        page.locator("#app").get_by_text("Ar under leetspeak", exact=True).click()
        page.get_by_text("Outcomes and flipped examples").click()
        attachment = page.frame_locator("iframe[title='HTML attachment']")
        expect(attachment.locator("td.text").first).to_contain_text(MARKUP)
        expect(attachment.locator("ins").first).to_be_visible()
        assert [url for url in requests if not url.startswith(("file:", "data:", "blob:"))] == []
