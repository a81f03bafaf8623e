"""The site in ``build/site``, as files and in Chromium with the network off."""

import re
from functools import cache
from html import unescape
from importlib import import_module
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from khfs_ref import load_record, parse_record, rule_book
from khfs_verify import check
from khfs_verify.cli.main import COMMANDS
from khfs_verify.conformance.cases import fixed_cases
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.plain_words import plain_words
from khfs_verify.viewer.replay_data import tell
from support import ROOT
from viewer.browsing import PATIENCE, PHONE, barriers, broken_words, is_dark, scrolls_sideways

SITE = ROOT / "build" / "site"

pytestmark = pytest.mark.skipif(not SITE.is_dir(), reason="the site is not built; run make docs")


@cache
def source(name):
    return (SITE / name).read_text(encoding="utf-8")


@cache
def anchors(name):
    return set(re.findall(r' id="([^"]+)"', source(name)))


def section(name, anchor):
    return source(name).split(f' id="{anchor}"')[1].split("</section>")[0]


def words(markup):
    return unescape(re.sub("<[^>]+>", "", markup))


def games_in(markup):
    cells = re.findall("<td>(.*?)</td>", markup)
    columns = ["\n".join(cells[start::2]) for start in (0, 1)] if cells else []
    return list(map(words, columns or [re.search("<pre>(.*?)</pre>", markup, re.DOTALL)[1]]))


def test_every_link_leads_to_a_file_and_an_anchor_and_nothing_is_loaded_from_the_network():
    pages = [path.name for path in SITE.glob("*.html")]
    assert {f"{path.stem}.html" for path in (ROOT / "docs").glob("*.md")} <= set(pages)
    for name in pages:
        for tag, address in set(re.findall(r'<(\w+) [^>]*?(?:href|src)="([^"]*)"', source(name))):
            link = urlsplit(unescape(address))
            assert tag == "a" or not link.netloc, (name, address)
            if not link.netloc:
                target = unquote(link.path) or name
                assert (SITE / target).is_file(), (name, address)
                assert not link.fragment or link.fragment in anchors(target), (name, address)


def test_each_rule_links_to_its_theorems_its_cases_and_lines_that_cite_it():
    for rule in rule_book():
        text = section("rules.html", f"rule-{rule.lower()}")
        theorems = [theorem.id for theorem in THEOREMS.values() if rule in theorem.rules]
        assert all(f"#theorem-{name}" in text for name in theorems)
        assert theorems or "None can apply." in text
        assert "cases.html#case-" in text or "None can apply." in text
        lines = re.findall(r'engine-source\.html#([^"]+)', text)
        assert lines or rule.startswith(("HOUSE", "NOTE", "TURN-6")), rule  # the toolkit has those
        for line in lines:
            assert rule in source("engine-source.html").split(f'id="{line}"')[1].split("\n")[0]


def test_each_theorem_is_proved_and_shows_a_legal_witness():
    for theorem in THEOREMS.values():
        text = section("theorems.html", f"theorem-{theorem.id}")
        assert 'class="badge proved"' in text
        opening = words(text.split('class="formula"')[0]).replace("’", "'")
        assert all(part[:20].replace("’", "'") in opening for part in plain_words()[theorem.id])
        assert "Seeded fault" in text
        assert ("#twin-games" in text) == theorem.about.has_twin
        assert all(f"#theorem-{lemma.id}" in text for lemma in theorem.uses)
        for game in games_in(re.search("Witness.*?</details>", text, re.DOTALL)[0]):
            assert check(parse_record(re.sub(".*# refused", "", game))).ok, theorem.id
    text = words(section("theorems.html", "theorem-a-shown-card-is-held-and-named"))
    assert "Needs SHOW-3" in text
    assert "paths" in section("theorems.html", "theorem-engine-equals-model")


def test_no_link_hides_in_the_summary_of_a_fold():
    for path in SITE.glob("*.html"):
        summaries = re.findall("<summary>(.*?)</summary>", source(path.name), re.DOTALL)
        assert "<a " not in "".join(summaries), path.name


def test_secrecy_shows_two_games_with_their_secret_marked():
    text = section("theorems.html", "theorem-a-seat-sees-only-what-is-released")
    witness = re.search("<details open>.*?</details>", text, re.DOTALL)[0]
    assert len(set(games_in(witness))) == 2
    assert len(re.findall("shows <mark>", witness)) == 2


def test_a_case_gives_its_views_and_the_rule_that_refuses():
    text = words(section("cases.html", "case-show-3-card-of-another-seat-4"))
    assert "is refused by SHOW-3" in text
    assert '"hand_sizes": [5, 5, 5, 5]' in text


def test_the_archives_hold_every_case_and_example():
    cases = "".join(ZipFile(SITE / "khfs-cases.zip").namelist())
    assert all(path.name in cases for path in (ROOT / "spec" / "cases").iterdir())
    example = "examples/javascript/khfs.js"
    assert ZipFile(SITE / "khfs-examples.zip").read(example) == (ROOT / example).read_bytes()


def test_every_ruling_case_schema_command_and_public_name_is_there():
    rulings = [rule.id for rule in rule_book().values() if rule.source == "ruling"]
    chosen = re.findall(r"\(([A-Z]+-\d+)\)\s*Why", words(source("rulings.html")))
    assert sorted(chosen) == sorted(rulings)
    assert {f"case-{case.id.replace('.', '-')}" for case in fixed_cases()} <= anchors("cases.html")
    offered = {path.name for path in SITE.glob("_downloads/*/*")}
    assert {path.name for path in (ROOT / "spec" / "schemas").iterdir()} <= offered
    assert {f"khfs-{command}" for command in COMMANDS} <= anchors("commands.html")
    for module in ("khfs_ref", "khfs_verify", "khfs_verify.strategies", "khfs_verify.testing"):
        assert {f"{module}.{name}" for name in import_module(module).__all__} <= anchors("api.html")


@pytest.mark.parametrize("name", ["first-game", "bluff", "cluedo", "lesson"])
def test_the_winner_of_an_example_game_knew_the_solution(name):
    record = load_record(ROOT / "examples" / "games" / f"{name}.txt")
    data = tell(record, record.events[-1].player).data
    assert data["odds"][data["views"][0]["odds"][-2]]["solutions"] == 1


def test_every_page_fits_a_phone(page):
    page.set_viewport_size(PHONE)
    unfold_some = "document.querySelectorAll('details').forEach((it, at) => it.open = at % 10 == 0)"
    for path in sorted(SITE.glob("*.html")):
        page.goto(path.as_uri())
        page.evaluate(unfold_some)
        assert not scrolls_sideways(page), path.name
        assert broken_words(page) == [], path.name


@pytest.mark.parametrize("query", ["ANSWER-4", "lapse", "lapses"])
def test_a_search_from_files_finds_the_rule_first(page, query):
    page.goto((SITE / "index.html").as_uri())
    page.get_by_placeholder("Search").fill(query)
    page.keyboard.press("Enter")
    expect(page.locator("#search-results a").first).to_have_text("ANSWER-4 A question can lapse")
    page.locator("#search-results a").first.click()
    expect(page.get_by_role("heading", name="A question can lapse")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("query", "result"),
    [
        ("bluff", "ASK-2 Any cards may be named"),
        ("turn", "ACCUSE-8 Accusing on one's turn"),
        ("answer-2.picture.4", "answer-2.picture.4"),
    ],
)
def test_a_search_finds_a_rule_by_its_words_and_a_case_by_its_id(page, query, result):
    page.goto((SITE / "search.html").as_uri() + f"?q={query}")
    expect(page.locator("#search-results").get_by_role("link", name=result)).to_be_visible()


def test_back_finds_a_fold_as_it_was_left(page):
    page.goto((SITE / "rules.html").as_uri())
    fold = page.locator("#rule-view-7 details").last
    fold.locator("summary").click()
    fold.get_by_role("link").first.click()
    page.wait_for_url("**/cases.html*")
    page.go_back()
    expect(page.locator("details[open]")).to_have_count(1)
    expect(fold.get_by_role("link").first).to_be_in_viewport()


def test_a_command_is_copied_without_its_prompt_and_its_output(page):
    page.goto((SITE / "install.html").as_uri())
    page.locator(".highlight-console .copybtn").click()
    page.get_by_placeholder("Search").press("Control+V")
    expect(page.get_by_placeholder("Search")).to_have_value(re.compile(r"^khfs check \S+txt$"))


def test_the_wheel_that_is_offered_has_the_package():
    (name,) = set(re.findall(r"khfs-[\w.-]+\.whl", source("install.html")))
    template = "khfs_verify/book/pages/index.md"
    assert ZipFile(SITE / name).read(template) == (ROOT / "verify" / template).read_bytes()


def test_a_link_into_the_example_games_stays_where_it_lands(page):
    page.goto((SITE / "example-games.html").as_uri() + "#cluedo-without-the-board")
    heading = page.get_by_role("heading", name="Cluedo without the board")
    expect(heading).to_be_in_viewport()
    page.evaluate("document.querySelectorAll('iframe').forEach(each => each.loading = 'eager')")
    for frame in page.locator("iframe.replay").all():
        expect(frame.content_frame.locator("#narration")).to_contain_text("dealt")
    expect(heading).to_be_in_viewport()


def test_a_link_to_a_case_unfolds_it(page):
    page.goto((SITE / "index.html").as_uri())
    page.get_by_role("link", name="answer-2.picture.4").click()
    expect(page.locator("details[open]").get_by_text("answer-2.picture.4")).to_be_in_viewport()


def test_a_framed_replay_takes_keys_and_the_theme_of_the_site(page):
    page.emulate_media(color_scheme="null")  # an emulated scheme would override the frame's
    page.goto((SITE / "example-games.html").as_uri())
    frame = page.locator("iframe.replay").first.element_handle().content_frame()
    frame.get_by_role("button", name="West").click()
    page.keyboard.press("End")
    expect(frame.locator("#narration")).to_contain_text("West wins.")
    assert not is_dark(page)
    assert not is_dark(frame)
    page.locator(".theme-toggle:visible").click()
    frame.wait_for_function("() => matchMedia('(prefers-color-scheme: dark)').matches")
    assert is_dark(page)
    assert is_dark(frame)
    page.evaluate("localStorage.clear()")  # the next test has the same tab


@pytest.mark.parametrize(("name", "scheme"), [("how-to-play", "light"), ("install", "dark")])
def test_pages_have_no_barriers(page, name, scheme):
    page.emulate_media(color_scheme=scheme)
    page.goto((SITE / f"{name}.html").as_uri())
    assert barriers(page) == []


def test_the_site_and_a_replay_work_in_firefox(firefox):
    def wait_for(selector, text):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        WebDriverWait(firefox, PATIENCE).until(
            lambda _: text in firefox.execute_script(script, selector)
        )

    firefox.get((SITE / "search.html").as_uri() + "?q=lapse")
    wait_for("#search-results a", "ANSWER-4")
    firefox.get((SITE / "cases.html").as_uri() + "#case-answer-2-picture-4")
    wait_for("details[open]", "answer-2.picture.4")
    replay = re.search(r'src="([^"]+)" title="A lesson"', source("example-games.html"))[1]
    firefox.get((SITE / replay).as_uri())
    ActionChains(firefox).send_keys(Keys.ARROW_RIGHT * 2, "0").perform()
    wait_for("#narration", "East shows 3♥ to North.")
    firefox.find_element("css selector", "[data-card='0'] [data-column='0']").click()
    wait_for("#reason", "North knows that North holds J♣.")
    WebDriverWait(firefox, PATIENCE).until(lambda _: firefox.current_url.endswith("#step=2&seat=0"))
    firefox.refresh()
    wait_for("#notepad-title", "North")
    wait_for("#timeline .value", "false")
