"""The fixed cases are fresh and complete. Writing them has the model certify every reply."""

import json
import re

import pytest
from jsonschema import ValidationError

from khfs_ref import PRESETS, BadInput, Show, rule_book
from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS
from khfs_ref.rulebook import SPEC
from khfs_verify.bridge import ModelGame
from khfs_verify.conformance.cases import CASES, fixed_cases, read_cases
from khfs_verify.conformance.checks.catalogue import all_checks
from khfs_verify.conformance.scripts import Look
from support import ROOT, validate
from tools.suite.cases import certifying
from tools.suite.cases.sketch import BadSketch, read_sketches
from tools.suite.cases.writing import case_files, case_text

NO_CASE = ("DEAL-5", "TURN-6", "HOUSE-1", "NOTE-1", "NOTE-2")
RELEASED = ROOT / "tests" / "releases" / "b43cab8"
REFUSING = {
    rule
    for name in ("engine", "dealing", "deck", "rules")
    for rule in re.findall(r'Refused\(\s*"(.*?)"', (ROOT / f"khfs_ref/core/{name}.py").read_text())
}


def test_the_files_are_what_the_generator_writes():
    on_disk = {path.name: path.read_text(encoding="utf-8") for path in CASES.iterdir()}
    assert on_disk == case_files(), "stale: run python -m tools.suite cases"


def test_the_engine_gives_every_reply():
    for fixed in fixed_cases():
        replies = [*fixed.script.reference_replies()]
        worded = [{k: v for k, v in reply.items() if k != "reason"} for reply in replies]
        assert worded == list(fixed.replies), fixed.id


@pytest.mark.parametrize("fault", ["SHOW-3", "VIEW-3"])
def test_a_case_that_the_model_disputes_is_not_certified(monkeypatch, fault):
    def faulty(*deal, **leftovers):
        return ModelGame(*deal, fault, **leftovers)

    monkeypatch.setattr(certifying, "ModelGame", faulty)
    fixed = next(c for c in fixed_cases() if c.id == "show-3.card-of-another-seat.4")
    with pytest.raises(BadSketch, match="model"):
        certifying.certify(fixed.script, list(fixed.replies))


@pytest.mark.parametrize("rule", [rule for rule in rule_book() if rule not in NO_CASE])
def test_a_rule_has_cases_at_both_tables_and_on_both_sides(rule):
    own = [fixed for fixed in fixed_cases() if fixed.covers[0] == rule]
    assert {4, 5} <= {len(fixed.script.hands) for fixed in own}
    assert any(fixed.replies[-1].get("ok", True) for fixed in own)
    is_refused = any(reply.get("rule") == rule for fixed in own for reply in fixed.replies)
    assert is_refused == (rule in REFUSING)


def test_every_option_is_played_at_both_tables_and_uneven_hands_at_three_and_six():
    played = [fixed.script for fixed in fixed_cases() if fixed.replies[0]["ok"]]
    for option, values in OPTIONS.items():
        for value in values:
            assert {4, 5} <= {len(s.hands) for s in played if s.rules.get(option) == value}, value
    assert all(any(s.rules.get("deck") == deck for s in played) for deck in DECKS)
    assert all(rules.to_json() in [s.rules for s in played] for rules in PRESETS.values())
    assert {3, 6} <= {len(s.hands) for s in played if len(set(map(len, s.hands))) > 1}


def test_no_two_cases_have_the_same_id_or_the_same_requests():
    ids = [check.id for check in all_checks()]
    assert len(set(ids)) == len(ids)
    by_game = {}
    for fixed in fixed_cases():
        assert re.fullmatch(rf"{fixed.covers[0].lower()}\.[a-z0-9-]+\.\d+", fixed.id)
        assert by_game.setdefault(repr(fixed.script), fixed.id) == fixed.id


def test_released_ids_are_permanent():
    released = (RELEASED / "case-ids.txt").read_text().split()
    assert set(released) <= {check.id for check in all_checks()}


def test_a_file_of_version_1_still_opens_whole():
    played, refused = read_cases(RELEASED / "cases.json")
    assert (played.id, played.covers) == ("show-3.card-of-another-seat.4", ("SHOW-3",))
    assert played.script.steps[1:] == (Show(1, "4H"), Show(1, "JD"), Look(None))
    assert played.replies[2] == {"ok": False, "rule": "SHOW-3"}
    assert played.replies[4]["events"][1] == {"type": "show", "player": 1, "card": None}
    assert refused.script.rules == {"leftovers": "dealt"}
    assert refused.replies == ({"ok": False, "rule": "DEAL-4"},)


def test_a_file_of_a_later_version_is_refused(tmp_path):
    (tmp_path / "later.json").write_text('{"format": "khfs-cases", "version": 2, "cases": []}')
    with pytest.raises(BadInput, match="version 2 is unknown"):
        read_cases(tmp_path / "later.json")


def test_the_files_follow_the_schema_which_wants_a_rule_for_a_refusal():
    files = [json.loads(path.read_text(encoding="utf-8")) for path in CASES.iterdir()]
    for data in files:
        validate(data, "cases.schema.json")
    sample = json.loads((RELEASED / "cases.json").read_text())
    del sample["cases"][0]["steps"][1]["breaks"]
    with pytest.raises(ValidationError):
        validate(sample, "cases.schema.json")


def test_the_example_in_the_spec_is_a_real_case():
    (example,) = re.findall(r"```json\n(.*?)```", (SPEC / "cases.md").read_text("utf-8"), re.S)
    (shown,) = json.loads(example)["cases"]
    assert shown in json.loads((CASES / "show-3.json").read_text())["cases"]


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ("ask sent_as QS -> TURN-2", r"not \['ASK-1'\]"),
        ("ask sent_by 0 -> PLAY-1", r"not \[\]"),
        ("ask sent_by 1, sent_as QS -> ASK-1", r"breaks \['ASK-1', 'TURN-2'\]"),
        ("accuse right; ask by 3 -> PLAY-2", "no game"),
        ("ask by 1, at_the_start", "no game"),
        ("deal centre QS KH, last_card joker -> DEAL-1", "still refused: not so: is_pack"),
        ("ask lapses", "did you mean 'lapsing'"),
        ("guess right", "no statement begins with 'guess'"),
    ],
)
def test_a_sketch_that_would_pass_for_the_wrong_reason_is_rejected(statements, message):
    with pytest.raises(BadSketch, match=message):
        case_text(next(read_sketches(f"ask-1.bad: A bad sketch.\n  {statements}")), 4)
