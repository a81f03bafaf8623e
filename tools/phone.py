"""``khfs table`` on a phone's screen in Chromium, for the benchmark and the manual's picture."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Page, sync_playwright

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@contextmanager
def phone() -> Iterator[Page]:
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield browser.new_page(viewport={"width": 390, "height": 844}, has_touch=True)


@contextmanager
def table(page: Page, notes: str) -> Iterator[psutil.Process]:
    """Run the command on these notes, and wait until the page shows them."""
    with TemporaryDirectory() as folder:
        Path(folder, "khfs-notes.txt").write_text(notes, encoding="utf-8")
        command = [sys.executable, "-m", "khfs_verify", "table", "--no-browser"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                page.goto(server.stdout.readline().strip())
                page.locator("#notepad td").first.wait_for()
                yield psutil.Process(server.pid)
            finally:
                page.goto("about:blank")
                server.terminate()


def tap(page: Page, *labels: str) -> None:
    """Tap each button of the form in turn. A label such as "Bo shows: rope" names its row too."""
    for label in labels:
        heading, _, own = label.rpartition(": ")
        row = page.get_by_role("group", name=heading) if heading else page.locator("#form")
        row.locator(f"button:has(> bdi:text-is('{own}'))").last.tap()
        page.locator("body:not([aria-busy])").wait_for()
