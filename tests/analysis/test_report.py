import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import pybridge
from support import run, small

NAME = "<img src=x onerror=alert(1)> $\\oops$"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.mark.browser
def test_the_report_in_a_browser():
    pybridge.train(NAME, small(arena="mock"), workers=1)
    pybridge.train("repeat", small(arena="mock", seed=2), workers=1)
    pybridge.train("rivals", small(arena="mock", method="coevolution"), workers=1)
    run("report", NAME, "repeat", "rivals")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page, trouble, requests = browser.new_page(), [], []
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(Path("report.html").absolute().as_uri())

        assert page.locator("td").first.inner_text() == NAME
        assert page.locator(".champion").count() == 2
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 6
        replay = page.locator(".champion").first
        assert replay.locator(".main-rules figure").count() > 0
        before = replay.locator(".world").screenshot()
        replay.locator("input").fill("30")
        assert replay.locator("output").inner_text().startswith("3.0 s")
        assert replay.locator(".world").screenshot() != before
        assert "fires" in replay.locator(".fired").inner_text()
        replay.locator("button").click()
        page.wait_for_function("document.querySelector('input').value != 30")
    assert not trouble
    assert len([url for url in requests if not url.startswith("data:")]) == 1
