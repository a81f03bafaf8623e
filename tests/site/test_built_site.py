"""The site in ``build/site``, as files and in Chromium with the network off."""

import re
from functools import cache
from html import unescape
from importlib import import_module
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from khfs_ref import load_record, parse_record, rule_book
from khfs_verify import check
from khfs_verify.cli.main import COMMANDS
from khfs_verify.conformance.cases import fixed_cases
from khfs_verify.theorems import THEOREMS
from khfs_verify.viewer.story import tell
from support import ROOT
from viewer.browsing import PHONE, is_dark, scrolls_sideways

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
        assert "cases.html#case-" in text
        lines = re.findall(r'engine-source\.html#([^"]+)', text)
        assert lines
        for line in lines:
            assert rule in source("engine-source.html").split(f'id="{line}"')[1].split("\n")[0]


def test_each_theorem_is_proved_and_shows_a_legal_witness():
    for theorem in THEOREMS.values():
        text = section("theorems.html", f"theorem-{theorem.id}")
        assert 'class="badge proved"' in text
        assert 'class="formula"' in text
        assert "Seeded fault" in text
        witness = re.search("Witness.*?<pre>(.*?)</pre>", text, re.DOTALL)[1]
        assert check(parse_record(words(witness))).ok, theorem.id
    text = words(section("theorems.html", "theorem-a-shown-card-is-held-and-named"))
    assert "Needs SHOW-3" in text
    assert re.search("The proof uses [^.]*ASK-1", text)
    assert "paths" in section("theorems.html", "theorem-engine-equals-model")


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
    for path in sorted(SITE.glob("*.html")):
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert not scrolls_sideways(page), path.name


def test_search_works_from_files(page):
    page.goto((SITE / "index.html").as_uri())
    page.get_by_placeholder("Search").fill("ANSWER-4")
    page.keyboard.press("Enter")
    page.locator("#search-results a[href$='#rule-answer-4']").first.click()
    expect(page.get_by_role("heading", name="A question can lapse")).to_be_in_viewport()


def test_a_link_to_a_case_unfolds_it(page):
    page.goto((SITE / "index.html").as_uri())
    page.get_by_role("link", name="answer-2.picture.4").click()
    expect(page.locator("details[open]").get_by_text("answer-2.picture.4")).to_be_in_viewport()


def test_a_framed_replay_takes_keys_and_the_room_and_theme_that_it_needs(page):
    page.emulate_media(color_scheme="null")  # an emulated scheme would override the frame's
    page.goto((SITE / "example-games.html").as_uri())
    frame = page.locator("iframe.replay").first.element_handle().content_frame()
    frame.get_by_role("button", name="West").click()
    page.keyboard.press("End")
    expect(frame.locator("#narration")).to_contain_text("West wins.")
    frame.wait_for_function("() => Math.abs(document.body.offsetHeight - innerHeight) < 3")
    assert not is_dark(page)
    assert not is_dark(frame)
    page.locator(".theme-toggle:visible").click()
    frame.wait_for_function("() => matchMedia('(prefers-color-scheme: dark)').matches")
    assert is_dark(page)
    assert is_dark(frame)
