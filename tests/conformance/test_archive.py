"""An exported archive, unpacked, with nothing else at hand: no khfs, and none of its files."""

import json
import re
import sys
from zipfile import ZipFile

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from khfs_verify.cli.main import main
from support import ROOT
from tests.conformance.test_notepads import NeverFillsAHand, Notepad, behind_the_adapter
from tests.fakes import command, fake

ENDS_TURNS = "ends turns, turns=free, accusers=turn"
SOURCES = {
    "preset": ["--rules", "cluedo-box"],
    "ends turns": ["--", *command(ENDS_TURNS)],
    "notepad": ["--", sys.executable, str(ROOT / "examples" / "notepad" / "adapter.py")],
}
SETS = ("hand", "face_up", "out", "cards", "solution")


def unpacked(tmp_path, source):
    assert main(["conform", "--export", str(tmp_path / "cases.zip"), *SOURCES[source]]) == 0
    ZipFile(tmp_path / "cases.zip").extractall(tmp_path)
    return tmp_path / "khfs-cases"


def cases_in(folder, pattern):
    return [case for path in folder.glob(pattern) for case in json.loads(path.read_text())["cases"]]


def as_sets(value, key=""):
    if isinstance(value, dict):
        return {name: as_sets(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return set(value) if key in SETS else [as_sets(item) for item in value]
    return value


def passes(case, reply):
    """A game's case, run just as cases.md says."""
    deal = {key: case[key] for key in ("rules", "solution", "hands", "face_up") if key in case}
    if reply({"op": "new", **deal})["ok"] != case["ok"]:
        return False
    for step in case["steps"]:
        if "action" in step:
            if reply({"op": "act", "action": step["action"]})["ok"] != step["ok"]:
                return False
            continue
        view = reply({"op": "view", "player": step["viewer"]})
        if case.get("ends_turns") and view["phase"] != "show":
            view["to_act"] = step["view"]["to_act"]
        if as_sets(view) != as_sets(step["view"]):
            return False
    return True


@pytest.mark.parametrize("source", SOURCES)
def test_its_files_follow_its_own_schemas_and_its_links_lead_to_its_own_pages(tmp_path, source):
    folder = unpacked(tmp_path, source)
    schemas = {path.name: path.read_text() for path in folder.glob("schemas/*")}
    assert set(re.findall(r'"\$ref": "([^#"]+)', "".join(schemas.values()))) <= schemas.keys()
    registry = Registry().with_resources(
        (name, Resource.from_contents(json.loads(text))) for name, text in schemas.items()
    )
    validator = Draft202012Validator({"$ref": "cases.schema.json"}, registry=registry)
    files = [path for path in folder.glob("*/*.json") if path.parent.name != "schemas"]
    assert files
    for path in files:  # the shortest case of each, since the long games take seconds
        data = json.loads(path.read_text())
        validator.validate(data | {"cases": [min(data["cases"], key=lambda case: len(str(case)))]})
    for page in folder.glob("*.md"):
        for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
            assert (folder / target).is_file(), f"{page.name} links to {target}"


@pytest.mark.parametrize(
    ("source", "program", "fault", "rule"),
    [
        ("preset", "as it is", "any named card may be shown", "SHOW-3"),
        ("ends turns", ENDS_TURNS, "Cluedo that ends turns: anyone may end the turn", "TURN-6"),
    ],
)
def test_its_games_pass_a_correct_program_and_fail_a_wrong_one(
    tmp_path, source, program, fault, rule
):
    folder = unpacked(tmp_path, source)
    cases = cases_in(folder, "cases/*") + cases_in(folder, "generated/*")
    assert all(passes(case, fake(program)().reply) for case in cases)
    assert any(rule in case["covers"] and not passes(case, fake(fault)().reply) for case in cases)


def test_a_notepad_gets_its_records_and_no_games(tmp_path):
    folder = unpacked(tmp_path, "notepad")
    assert {path.name for path in folder.iterdir() if path.is_dir()} == {"notepads", "schemas"}

    def fails(notepad, case):
        places = behind_the_adapter(notepad)(case)["places"]
        return any(set(places[card]) != set(due) for card, due in case["places"].items())

    cases = cases_in(folder, "notepads/hand-sizes.json")
    assert not any(fails(Notepad, case) for case in cases)
    assert any(fails(NeverFillsAHand, case) for case in cases)
