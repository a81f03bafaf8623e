"""``khfs report``, on real runs and on files that are not what they should be."""

import json
from functools import cache

import pytest
from playwright.sync_api import expect

from khfs_ref import PRESETS, Server, deal, record_to_json
from khfs_verify import conform
from khfs_verify.cli.main import main
from khfs_verify.viewer.report import headings, load_run, report_page, standing
from support import example_game
from viewer.browsing import PHONE, barriers, scrolls_sideways

HOSTILE = '</script><img src=x onerror=alert(1)>{{ 7 * 7 }}$&"'
LEAST = {"ok": False, "outcomes": {}, "failures": []}
FAILURE = {"outcome": "fail", "rules": [], "summary": ""}


def careless():
    """It takes a show of any card as a show of one that will do."""
    server = Server()

    def reply(request):
        answer = server.reply(request)
        return {"ok": True} if answer.get("rule") == "SHOW-3" else answer

    return reply


@cache
def results():
    programs = (lambda: Server().reply, careless)
    return [conform(each, rules=["SHOW-3", "ASK-1"]).to_json() for each in programs]


@pytest.fixture
def report(tmp_path):
    def write(*runs):
        paths = [tmp_path / f"run-{number}.json" for number in range(len(runs))]
        for path, run in zip(paths, runs, strict=True):
            path.write_bytes(run if isinstance(run, bytes) else json.dumps(run).encode())
        return main(["report", *map(str, paths), "-o", str(tmp_path / "report.html")])

    return write


def test_runs_stand_side_by_side_and_a_failure_opens_as_a_replay(report, page, tmp_path):
    assert report(*results()) == 0
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("thead th")).to_contain_text(["Rule", "run-0.json", "run-1.json"])
    verdicts = page.locator("tr:has(b:text-is('SHOW-3')) [data-verdict]")
    expect(verdicts).to_have_text(["passes", "broken"])
    page.get_by_label("Hide the rules").check()
    expect(page.locator("tr:has(b:text-is('ASK-1'))")).to_be_hidden()
    page.locator("#grid a").first.click()
    expect(page.frame_locator("iframe").get_by_role("alert")).to_contain_text("breaks SHOW-3")
    page.set_viewport_size(PHONE)
    assert not scrolls_sideways(page)
    assert barriers(page, iframes=False) == []


def test_a_failure_on_a_deal_with_cards_face_down_has_its_replay(tmp_path):
    record = deal(2, PRESETS["cluedo-duel"], seed=1).record()
    failure = FAILURE | {"deal": record_to_json(record)}
    (tmp_path / "run.json").write_text(json.dumps(LEAST | {"failures": [failure]}))
    assert load_run(tmp_path / "run.json").games == ((record,),)


def test_the_reader_gets_back_the_report_that_was_written(tmp_path):
    for written in results():
        (tmp_path / "run.json").write_text(json.dumps(written))
        assert load_run(tmp_path / "run.json").report.to_json() == written


@pytest.mark.parametrize(
    ("name", "files", "expected"),
    [
        ("x", "a/good/r.json a/bad/r.json", ["x (good/r.json)", "x (bad/r.json)"]),
        ("x", "a/one.json b/two.json", ["x (one.json)", "x (two.json)"]),
        ("", "good/r.json bad/r.json", ["good/r.json", "bad/r.json"]),
        ("x", "r.json r.json", ["x (r.json, run 1)", "x (r.json, run 2)"]),
    ],
)
def test_no_two_runs_have_the_same_heading(tmp_path, monkeypatch, name, files, expected):
    monkeypatch.chdir(tmp_path)
    for file in files.split():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(json.dumps(LEAST | {"name": name}))
    assert headings([load_run(file) for file in files.split()]) == expected


def test_no_rule_is_shown_as_markdown(tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(LEAST))
    table = report_page([load_run(tmp_path / "r.json")]).split("<tbody>")[1].split("</tbody>")[0]
    assert "under house, named formulas, and a deal" in table
    assert not {"`", "*", "["} & set(table)


def test_a_programs_words_stay_text(report, page, tmp_path):
    record = record_to_json(example_game().record_for(0)) | {"names": [HOSTILE, "b", "c", "d"]}
    texts = dict.fromkeys(("summary", "game", "stderr", "rerun", "expected", "actual"), HOSTILE)
    failure = {"outcome": "fail", "rules": [HOSTILE], "hints": [HOSTILE], "record": record, **texts}
    run = {"name": HOSTILE + "\ud800", "untested": {"ASK-1": HOSTILE}, "failures": [failure]}
    assert report(LEAST | run) == 0
    page.goto((tmp_path / "report.html").as_uri() + "#failure-0-0")
    expect(page.frame_locator("iframe").locator("#narration")).to_contain_text(HOSTILE)
    expect(page.locator("pre")).to_have_text([json.dumps(HOSTILE)] * 2 + [HOSTILE] * 3)
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("run", "verdict"),
    [
        ({"by_rule": {"ASK-1": {"pass": 2, "unsupported": 1}}}, "passes"),
        ({"by_rule": {"ASK-1": {"unsupported": 3}}}, "untested"),
        ({"by_rule": {"ASK-1": {"pass": 2, "crash": 1}}}, "unclear"),
        ({"by_rule": {"ASK-1": {"pass": 2, "known": 1}}}, "known failure"),
        ({"failures": [{"outcome": "crash", "rules": ["ASK-1"], "summary": ""}]}, "untested"),
        ({"outcomes": {"ask-1.a.4": "new outcome"}, "new key": 1, "name": None}, "unclear"),
        ({"outcomes": {"ask-1.a.4": "pass", "hello": "pass"}}, "passes"),  # as release 1.0 wrote
        ({"outcomes": {"ask-1.a.4": "fail"}, "known_failures": ["ask-1.a.4"]}, "known failure"),
    ],
)
def test_a_verdict_claims_no_more_than_was_tried(tmp_path, run, verdict):
    (tmp_path / "run.json").write_text(json.dumps(LEAST | run), encoding="utf-16")
    assert standing(load_run(tmp_path / "run.json"), "ASK-1").verdict == verdict


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (b"", "the file is empty; make the file with"),
        (b"khfs passed: 12 pass", "no JSON object"),
        (b'{"ok": true, "outcomes"', "line 1, column 24"),
        ({"rules": {}, "undetermined": []}, "not the results of a run"),
        (LEAST | {"by_rule": {"ASK-1": {"pass": "2"}}}, "`int`, got `str` - at `$.by_rule"),
        (LEAST | {"failures": [FAILURE | {"deal": {"hands": 4}}]}, 'failure 0: "hands" must be a'),
        (LEAST | {"failures": [FAILURE, {}]}, "required field `outcome` - at `$.failures[1]`"),
        (LEAST | {"failures": [3]}, "failure 0 must be an object"),
        (LEAST | {"\ud800": 1}, "not valid Unicode"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_nothing_is_written(report, capsys, tmp_path, run, cause):
    assert report(LEAST, run) == 2
    message = capsys.readouterr().err
    assert "run-1.json: " in message
    assert cause in message
    assert not (tmp_path / "report.html").exists()
