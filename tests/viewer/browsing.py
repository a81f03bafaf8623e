"""A real browser, for the tests of the viewer and of the site."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 900}
_STAY_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if found is None:
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=_STAY_OFFLINE)


@pytest.fixture
def page(browser):
    """A tab in which an error, a dialog or a request to the network fails the test."""
    tab, trouble = browser.new_page(viewport=DESKTOP, offline=True), []
    tab.on("pageerror", trouble.append)
    tab.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
    tab.on("console", lambda line: line.type == "error" and trouble.append(line.text))
    tab.on("request", lambda sent: sent.url.startswith("file:") or trouble.append(sent.url))
    yield tab
    tab.close()
    assert trouble == []


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


def is_dark(page):
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    return max(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) < 64
