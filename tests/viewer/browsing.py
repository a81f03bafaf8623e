"""Real browsers with the network off, for the tests of the pages and of the site."""

import os
import shutil
from contextlib import contextmanager
from unittest import mock

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from selenium import webdriver

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 900}
PATIENCE = 120  # seconds; only a failing test waits that long, and a busy machine passes
_LOCAL = ("file:", "data:", "http://127.0.0.1:")
_STAY_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
_FIREFOX_OFFLINE = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
}

expect.set_options(timeout=PATIENCE * 1000)


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"there is no {names[0]} on PATH")


@pytest.fixture(scope="module")
def chromium():
    """One tab, for a new one costs more than most tests, and all that went wrong in it."""
    found, trouble = program("chromium", "chromium-browser"), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=_STAY_OFFLINE)
        tab = browser.new_page(offline=True, reduced_motion="reduce")
        tab.set_default_timeout(PATIENCE * 1000)
        tab.on("pageerror", trouble.append)
        tab.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))
        tab.on("console", lambda line: line.type == "error" and trouble.append(line.text))
        tab.on("request", lambda sent: sent.url.startswith(_LOCAL) or trouble.append(sent.url))
        yield tab, trouble


@pytest.fixture
def page(chromium):
    """A tab in which an error, a dialog or a request to the network fails the test."""
    tab, trouble = chromium
    trouble.clear()
    tab.set_viewport_size(DESKTOP)
    tab.emulate_media(color_scheme="light")
    yield tab
    assert not trouble, trouble


@pytest.fixture
def firefox():
    with started_firefox(DESKTOP, "light") as driver:
        yield driver


@contextmanager
def started_firefox(size, scheme):
    """Given both programs, Selenium has nothing to download."""
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.enable_bidi = True  # for a viewport that is narrower than any window
    options.set_preference(
        "layout.css.prefers-color-scheme.content-override", int(scheme != "dark")
    )
    for name, value in _FIREFOX_OFFLINE.items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(program("geckodriver"))
    with (
        mock.patch.dict(os.environ, SE_OFFLINE="true", SE_AVOID_STATS="true"),
        webdriver.Firefox(options, service) as driver,
    ):
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
        yield driver


def barriers(page, **options):
    """What axe finds in the way of someone who uses a screen reader or a keyboard."""
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False, **options})
    return [(each["id"], each["nodes"][0]["html"]) for each in found.response["violations"]]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


def is_dark(page):
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    return max(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) < 64


def broken_words(page):
    """The runs of letters in the page's tables and terms that are set on more than one line."""
    return page.evaluate(
        """() => [...document.querySelectorAll("article table, .facts > dt")].flatMap((box) => {
            const texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT), broken = [];
            while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
                const range = new Range();
                range.setStart(texts.currentNode, word.index);
                range.setEnd(texts.currentNode, word.index + word[0].length);
                if (range.getClientRects().length > 1) broken.push(word[0]);
            }
            return broken;
        })"""
    )
