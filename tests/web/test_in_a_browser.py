"""Whole games on the live page, in Chromium and Firefox, against the real commands."""

import re
from dataclasses import replace
from functools import cache
from importlib.resources import files
from random import Random

import psutil
import pytest
from playwright.sync_api import expect
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from khfs_ref import PRESETS, Accusation, load_record, replay
from khfs_verify import deduce
from khfs_verify.bots.heuristics import deducing_bot
from khfs_verify.bots.table import play_out
from khfs_verify.games.position import dealt
from viewer import browsing
from viewer.browsing import DESKTOP, PHONE, barriers, is_dark, scrolls_sideways
from web.tapping import CLUEDO, as_entered, running, taps_for

NAMES = ("Ann", "Bo", "Cy")
IS_IDLE = "document.title !== 'khfs' && !document.body.hasAttribute('aria-busy')"
# The button that has this label, with the heading of its row, or the note below it.
FIND = """(label, within) => [...document.querySelectorAll(`${within} button`)].find((button) => {
    const heading = button.closest(".chips")?.querySelector(".heading")?.textContent ?? "";
    const own = (button.querySelector("bdi") ?? button).textContent;
    return button.checkVisibility() && `${heading} ${own}`.trim() === label;
})"""


@cache
def real_game():
    """Bo's record of a whole game of Cluedo between three bots."""
    start = dealt(PRESETS["cluedo-box"], 3, Random(5), NAMES)
    *_, end = play_out(start, [deducing_bot] * 3, seed=1)
    return replace(end.record_for(1), hand_sizes=None)


class Chromium:
    """Either browser is driven through these few methods."""

    def __init__(self, page, *, by_keyboard):
        self.page = page
        self.by_keyboard = by_keyboard
        self.open = page.goto
        self.type = page.keyboard.type
        self.press = page.keyboard.press

    def value(self, expression):
        return self.page.evaluate(expression)

    def until(self, condition):
        """Playwright's own wait would need ``eval``, which the page forbids."""
        WebDriverWait(self, browsing.PATIENCE, 0.005).until(
            lambda _: self.value(condition), condition
        )

    def click(self, expression):
        self.page.evaluate_handle(expression).click()

    def barriers(self):
        return barriers(self.page)

    def reach(self, expression):
        self.until(f"Boolean({expression})")
        if not self.by_keyboard:
            return self.click(expression)
        for _ in range(80):
            if self.value(f"document.activeElement === {expression}"):
                return None
            order = f"document.activeElement.compareDocumentPosition({expression})"
            self.press("Shift+Tab" if self.value(f"{order} & 2") else "Tab")
        pytest.fail(f"the keyboard does not reach {expression}")

    def activate(self, expression):
        self.reach(expression)
        if self.by_keyboard:
            self.press("Enter")

    def follow(self, link):
        with self.page.expect_navigation():
            self.activate(link)

    def tap(self, *labels, within="main"):
        for label in labels:
            self.activate(f"({FIND})({label!r}, {within!r})")
            self.until(IS_IDLE)

    def text(self, selector):
        return self.value(f"document.querySelector({selector!r}).innerText")

    def sees(self, selector, text):
        self.until(f"document.querySelector({selector!r})?.innerText.includes({text!r})")


class Firefox(Chromium):
    def __init__(self, driver, *, by_keyboard):
        self.driver = driver
        self.by_keyboard = by_keyboard
        self.open = driver.get
        self.follow = self.activate

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def click(self, expression):
        button = self.value(expression)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", button)
        button.click()

    def type(self, text):
        ActionChains(self.driver).send_keys(text).perform()

    def press(self, key):
        if key == "Shift+Tab":
            keys = ActionChains(self.driver).key_down(Keys.SHIFT).send_keys(Keys.TAB)
            keys.key_up(Keys.SHIFT).perform()
        else:
            self.type(getattr(Keys, key.upper()))

    def barriers(self):
        axe = (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")
        run = "window.axe.run({preload: false}).then((all) => arguments[0](all.violations))"
        found = self.driver.execute_async_script(f"{axe}; {run}")
        return [(each["id"], each["nodes"][0]["html"]) for each in found]


@pytest.fixture
def online(page):
    """A tab that reaches loopback."""
    page.context.set_offline(False)
    yield page
    page.context.set_offline(True)


@pytest.fixture(
    params=[
        ("chromium", PHONE, "dark", False),
        ("chromium", DESKTOP, "light", True),
        ("firefox", PHONE, "light", True),
        ("firefox", DESKTOP, "dark", False),
    ],
    ids=["chromium-phone-dark", "chromium-keyboard", "firefox-phone-keyboard", "firefox-dark"],
)
def player(request):
    name, size, scheme, by_keyboard = request.param
    if name == "chromium":
        page = request.getfixturevalue("online")
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        browser = Chromium(page, by_keyboard=by_keyboard)
        yield browser
    else:
        with browsing.started_firefox(size, scheme) as driver:
            browser = Firefox(driver, by_keyboard=by_keyboard)
            yield browser
    assert browser.looks == (size["width"], scheme == "dark")


def is_in_order(player):
    """Nothing is in anyone's way, and nothing is off the side of the screen."""
    dark = "matchMedia('(prefers-color-scheme: dark)').matches"
    player.looks = player.value("window.innerWidth"), player.value(dark)
    assert player.value("document.documentElement.scrollWidth <= window.innerWidth")
    assert player.barriers() == []


def set_up(player, record):
    player.tap("Cluedo or Clue", "3")
    for number, name in enumerate(NAMES):
        player.reach(f"document.querySelectorAll('#seats input')[{number}]")
        player.type(name)
    player.tap("Me", within="#seats li:nth-child(2)")
    player.sees("#hand-count", "0 of 6")
    player.tap(*record.hands[1], within="#hand")
    is_in_order(player)
    player.tap("Start")


def test_a_real_game_is_set_up_entered_and_replayed(player, tmp_path):
    record = real_game()
    with running(tmp_path, "table") as table:
        player.open(table.address)
        set_up(player, record)
        for number, (form, who, labels) in enumerate(taps_for(record)):
            if form == "Guess":
                player.tap("Guess", who, within="#form")
            else:
                assert player.text("#picked [aria-pressed]") == who
            player.tap(*labels, within="#rows")
            assert player.text("#said").startswith(f"Saved: {who} ")
            if number == 3:
                player.sees("#advice", "bits")
                player.sees("#rivals", "Ann")
                assert player.value("document.querySelectorAll('#notepad .changed').length")
                is_in_order(player)
        solution = deduce(record).solution
        assert player.text("#verdict") == f"Certain. The solution is {' + '.join(solution)}."
        assert "The game is over" in player.text("#prompt")
        is_in_order(player)
        player.follow("document.querySelector('#replay')")
        player.sees("#narration", "The cards are dealt")
        player.follow("document.querySelector('header a')")
        player.sees("#prompt", "The game is over")
        player.open("about:blank")
    assert deduce(as_entered(tmp_path / "khfs-notes.txt")) == deduce(record)


def test_a_game_against_the_bots_is_played_to_its_end(player, tmp_path):
    with running(tmp_path, "play", "--web", "--seed", 4) as game:
        player.open(game.address)
        player.sees("#said", "You are Guest")
        is_in_order(player)
        while " won." not in (prompt := player.text("#prompt")):
            if prompt.startswith("Guest asks"):
                player.until("!document.querySelector('#advice').innerText.includes('Working')")
                advised = player.value("document.querySelector('#advice b').textContent")
                player.tap(*advised.split(", "), within="#rows")
            elif not prompt.startswith("The others"):
                player.tap(player.text("#rows bdi"), within="#rows")
        is_in_order(player)
        player.open("about:blank")
    saved = load_record(tmp_path / "khfs-game.txt")
    assert isinstance(saved.events[-1], Accusation)
    assert prompt.startswith(("You", *saved.names[1:])[replay(saved).winner])
    assert (game.returncode, "The solution was" in game.out) == (0, True)


@pytest.fixture
def notes(online, chromium, tmp_path):
    """A phone on Ann's notes of one question."""
    _, trouble = chromium

    def forgive(error):
        trouble[:] = [each for each in trouble if error not in str(each)]

    online.set_viewport_size(PHONE)
    path = tmp_path / "khfs-notes.txt"
    path.write_text(f"{CLUEDO}Ann asks scarlet knife study; Di shows knife\n")
    with running(tmp_path, "table") as table:
        player = Chromium(online, by_keyboard=False)
        player.path, player.server, player.forgive = path, table, forgive
        online.goto(table.address)
        player.until(IS_IDLE)
        yield player
        online.goto("about:blank")


def test_a_conflict_is_named_and_mended_and_a_cell_gives_its_reason(notes):
    page = notes.page
    notes.tap("green", "knife", "lounge")
    page.get_by_text("Not possible").click()
    notes.tap("Flo shows")
    expect(page.locator("#conflict-entries button")).to_have_text(["Question 1", "Question 2"])
    expect(page.locator("#mends")).to_contain_text("Remove it")
    is_in_order(notes)
    notes.tap("Question 2: not “knife” but pipe")
    expect(page.locator("#conflict")).to_be_hidden()
    page.locator("tr:has(bdi:text-is('pipe')) [data-column='2']").click()
    expect(page.locator("#reason")).to_contain_text("Ann knows that Cy does not hold pipe.")
    is_in_order(notes)
    notes.tap("Hide", "Show")  # which the reason does not cover
    page.keyboard.press("Escape")
    page.get_by_label("You are in").select_option("kitchen")
    expect(page.locator("#advice b").first).to_have_text(re.compile("kitchen$"))
    page.get_by_role("button", name="Question 1.").click()
    notes.tap("study", "library", within="#form")
    assert "Ann asks scarlet knife library" in notes.path.read_text()


def test_one_tap_hides_everything_and_a_reload_keeps_that_and_a_half_made_entry(notes):
    page = notes.page
    notes.tap("green", "pipe", "Hide")
    page.reload()
    notes.until("step?.picked.length === 3")
    assert page.locator("body").inner_text().split() == ["Hidden", "Show"]
    is_in_order(notes)
    notes.tap("Show", "lounge")
    page.get_by_role("button", name="Cy shows").dblclick()
    notes.until(IS_IDLE)
    assert notes.path.read_text().endswith("knife\nBo asks green pipe lounge; Cy shows\n")
    expect(page.locator("#prompt")).to_have_text("Cy asks about which suspect?")
    expect(page.locator("#picked button")).to_have_count(6)


def test_an_edit_shows_up_and_a_lost_reply_or_server_is_told_and_doubles_nothing(notes):
    page = notes.page
    notes.tap("green", "pipe", "lounge")
    with notes.path.open("a") as file:
        file.write("Ed holds wrench\n")
    expect(page.locator("#entries li")).to_have_count(2)
    expect(page.locator("#refusal")).to_contain_text("put aside")
    notes.tap("green", "pipe", "lounge")

    page.route("**/command", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_role("button", name="Cy shows").click()
    expect(page.locator("#offline")).to_contain_text("may not be saved")
    expect(page.locator("#said")).to_contain_text("Saved: Bo asks")
    expect(page.locator("#offline")).to_be_hidden()
    assert notes.path.read_text().endswith("wrench\nBo asks green pipe lounge; Cy shows\n")

    psutil.Process(notes.server.pid).children()[0].kill()
    expect(page.locator("#offline")).to_contain_text("No connection")
    is_in_order(notes)
    page.goto("about:blank")
    notes.forgive("net::ERR")


def test_what_another_tab_has_just_done_is_neither_doubled_nor_undone(notes):
    page = notes.page
    line = "Bo asks green pipe lounge; Cy shows\n"
    notes.tap("green", "pipe", "lounge")

    def enter_it_first(route):
        notes.path.write_text(notes.path.read_text() + line)
        route.continue_()

    page.route("**/command", enter_it_first, times=1)
    notes.tap("Cy shows")
    expect(page.locator("#refusal")).to_contain_text("not entered")
    expect(page.locator("#prompt")).to_have_text("Cy asks about which suspect?")
    assert notes.path.read_text().count(line) == 1

    notes.tap("Set-up", within="header")
    notes.path.write_text(notes.path.read_text().replace("plum rope", "plum wrench"))
    expect(page.locator("#refusal")).to_contain_text("set-up was changed elsewhere")
    expect(page.locator("#setup")).to_be_hidden()
    page.goto("about:blank")
    notes.forgive("409")


def test_a_new_game_keeps_the_players_and_puts_the_last_one_by(notes):
    before = notes.path.read_text()
    notes.path.with_name("khfs-notes-1.txt").write_text("mine")
    notes.tap("New game", within="header")
    notes.tap("green", "pipe", "study", "Start a new game")
    record = load_record(notes.path)
    assert (record.names[5], record.hands[0], record.events) == (
        "Flo",
        ("green", "pipe", "study"),
        (),
    )
    kept = sorted(notes.path.parent.glob("khfs-notes-*"))
    assert [path.read_text() for path in kept] == ["mine", before]


def test_names_stay_text_and_ten_long_ones_fit_a_phone(online, tmp_path):
    names = ["<img src=x onerror=alert(1)>", "</script><u>", *("W" * 60 + str(n) for n in range(8))]
    online.set_viewport_size(PHONE)
    online.emulate_media(color_scheme="dark")
    with running(tmp_path, "table") as table:
        player = Chromium(online, by_keyboard=False)
        online.goto(table.address)
        player.tap("Master Detective", "10")
        for box, name in zip(online.locator("#seats input").all(), names, strict=True):
            box.fill(name)
        online.get_by_text("Rename cards").click()
        online.get_by_label("suspect 1", exact=True).fill("<s>&amp;")
        player.tap("<s>&amp;", "rope", "Start", "mustard", "pipe", "studio")
        assert not scrolls_sideways(online)
        player.tap(f"{names[1]} shows pipe", "Nobody else")
        expect(online.locator("#said")).to_contain_text(f"{names[1]} shows pipe")
        assert (scrolls_sideways(online), is_dark(online)) == (False, True)
        assert (online.locator("img, u, s").count(), online.locator("script").count()) == (0, 1)
        online.goto("about:blank")
    assert load_record(tmp_path / "khfs-notes.txt").hands[0] == ("<s>&amp;", "rope")
