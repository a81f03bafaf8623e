"""What a release made public stays, what it wrote still opens, and its commands print the same.

Each folder here is named after a release's commit, and holds what that release itself produced. An
output is pinned again only if it is changed on purpose.
"""

import fnmatch
import json
import shutil
from pathlib import Path

import pytest

from khfs_ref import load_record, record_from_json, record_to_json, record_to_text
from khfs_verify import check
from releases.digests import FAMILIES, digest
from releases.surface import FIRST_RELEASE, surface
from releases.transcripts import commands, run, transcript

RELEASE = Path(__file__).parent / "5841b38"
COMMANDS = commands(RELEASE)
WRITTEN = RELEASE / "written"
FORMATS = {".txt": "", ".json": "--json", ".csv": "--csv", ".tsv": "--tsv"}


def test_no_released_name_parameter_flag_key_rule_or_theorem_is_gone():
    today = surface()
    for release in (FIRST_RELEASE, RELEASE):
        assert set((release / "surface.txt").read_text("utf-8").splitlines()) - today == set()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_prints_and_writes_what_it_did(name):
    pinned = (RELEASE / "output" / f"{name}.txt").read_text("utf-8")
    assert transcript(RELEASE, COMMANDS[name]) == pinned


@pytest.mark.parametrize("family", FAMILIES)
def test_each_generated_case_sends_what_it_did(family):
    pinned = dict(map(str.split, (RELEASE / "requests.txt").read_text("utf-8").splitlines()))
    # One run of the whole family is quicker. The cases run alone only to name those that changed.
    assert digest(family) == pinned.pop(family), [
        case for case in fnmatch.filter(pinned, family) if digest(case) != pinned[case]
    ]


@pytest.mark.parametrize("path", sorted(WRITTEN.glob("records/*")), ids=lambda path: path.name)
@pytest.mark.filterwarnings("ignore:.*is read as a lapse")
def test_a_record_opens_whole_and_is_written_the_same(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    as_json = json.loads(path.with_suffix(".json").read_text("utf-8"))
    assert record_to_json(load_record(path)) == as_json
    written, _ = run(f"convert {path.stem}.json {FORMATS[path.suffix]}")
    # A lapse was an empty cell, which now draws a warning outside a full record.
    assert written.replace("nobody", "") == path.read_text("utf-8").replace("nobody", "")


@pytest.mark.filterwarnings("ignore:.*Di and Ed")
@pytest.mark.parametrize(
    "text", sorted(FIRST_RELEASE.glob("written/*.txt")), ids=lambda path: path.stem
)
def test_a_record_of_the_first_release_opens_whole_in_both_formats(text):
    as_json = text.with_suffix(".json")
    assert load_record(text) == load_record(as_json)
    assert record_to_json(load_record(text)) == json.loads(as_json.read_text("utf-8"))
    assert record_to_text(load_record(as_json)) == text.read_text("utf-8")


def test_each_line_of_a_simulation_log_is_a_legal_game():
    lines = (WRITTEN / "games.jsonl").read_text("utf-8").splitlines()
    assert [check(record_from_json(json.loads(line))).ok for line in lines] == [True, True]


def test_a_saved_game_resumes_where_it_stopped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(WRITTEN / "saved-game.txt", "game.txt")
    Path("typed").write_text("log\nquit\n")
    output, status = run("play game.txt < typed")
    assert (output, status) == ((WRITTEN / "resumed.txt").read_text("utf-8"), 0)
    assert load_record("game.txt") == load_record(WRITTEN / "saved-game.txt")
