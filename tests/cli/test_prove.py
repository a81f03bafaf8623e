import json
import re

import pytest

from khfs_ref import parse_record, record_from_json
from khfs_verify import check
from khfs_verify.cli.main import main
from khfs_verify.theorems import THEOREMS


@pytest.fixture
def khfs(capsys):
    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        said = capsys.readouterr()
        return json.loads(said.out) if "--json" in arguments else said.out + said.err

    return run


def test_a_claim_exits_by_its_status_and_its_refutation_is_a_record(khfs):
    claim = "prove", "--players", 4, "--claim"
    assert khfs(*claim, "out(0) -> asked(1)", "--json")["status"] == "proved"
    assert khfs(*claim, "not asked(4)", "--depth", 2, "--json", status=3)["depth"] == 2
    refuted = khfs(*claim, "not out(1)", "--json", status=1)
    assert check(record_from_json(refuted["counterexample"])).ok
    text = khfs(*claim, "not to_act(2)", status=1)
    assert check(parse_record(text)).ok
    assert "# Now seat 2 " in text


def test_can_exits_by_its_status(khfs):
    can = "prove", "--players", 4, "--json", "--can"
    found = khfs(*can, "lapsed")
    assert (found["status"], found["shortest"]) == ("possible", True)
    assert check(record_from_json(found["example"])).ok
    assert khfs(*can, "lapsed", "--house", "h=not lapsed", status=1)["status"] == "impossible"
    assert khfs(*can, "asked(4)", "--depth", 2, status=3)["status"] == "unknown"


def test_a_file_of_claims_fails_on_its_worst_and_names_the_line_of_a_mistake(khfs, tmp_path):
    path, claims = tmp_path / "claims", ("prove", "--players", 4, "--claims")
    path.write_text("../good: true\nbad: not out(0)\nwish: can out(0)\n")
    found = khfs(*claims, path, "--json", "--smtlib", tmp_path, status=1)
    assert [claim["status"] for claim in found["claims"]] == ["proved", "refuted", "possible"]
    assert (tmp_path / "1-good" / "4-seats" / "invariant.step.smt2").exists()
    path.write_text("good: true\nbad: can ouf(0)\n")
    assert "line 2, column 10" in khfs(*claims, path, status=2)


def test_a_proof_that_cvc5_doubts_is_none(khfs, monkeypatch):
    pytest.importorskip("cvc5")
    command = "prove", "--players", 4, "--cvc5", "--claim", "out(0) -> asked(1)"
    assert "cvc5 agrees on all 3 obligations" in khfs(*command)
    monkeypatch.setattr(
        "khfs_verify.claims.findings.cvc5_answers", lambda scripts: dict.fromkeys(scripts, "sat")
    )
    assert "cvc5 answers sat" in khfs(*command, status=3)


def test_a_verdict_names_the_checks_that_it_has_passed(khfs, tmp_path):
    pytest.importorskip("cvc5")
    claim = "prove", "--players", 4, "--claim"
    proved = khfs(*claim, "out(0) -> asked(1)", "--cvc5", "--json")
    assert proved["checked"] == ["games", "invariant", "cvc5"]
    assert "# Checked: games (" in khfs(*claim, "out(0) -> asked(1)")
    refuted = khfs(*claim, "not out(0)", "--cvc5", "--any", status=1)
    assert "# Checked: replay (by the engine).\n# cvc5 was not run" in refuted
    assert check(parse_record(refuted)).ok
    small = tmp_path / "rules.txt"
    small.write_text("kind a: a0 a1\nkind b: b0 b1")
    same = khfs("compare", small, small, "--players", 2, "--cvc5", "--json")
    assert same["checked"] == ["games", "invariant", "cvc5"]


def test_the_hint_from_a_smaller_deck_does_not_read_as_a_verdict(khfs, monkeypatch):
    monkeypatch.setattr("khfs_verify.claims.verdicts._SHARE_FOR_THE_FULL_DECK", 0)
    said = khfs("prove", "--players", 4, "--claim", "not solved(1)", status=3)
    assert "raise --timeout\n# Only a hint" in said
    assert "refuted" not in said


def test_a_claim_may_use_the_definitions_of_its_file_and_of_the_flags(khfs, tmp_path):
    path = tmp_path / "claims"
    path.write_text("define gone(s) = out(s) and begun\nfirst: can gone(1)\n")
    flags = "--define", "begun=asked(1)", "--players", 4, "--json"
    (found,) = khfs("prove", "--claims", path, *flags)["claims"]
    assert found["example"]["rules"]["define"].keys() == {"begun", "gone(s)"}
    house = "--house", "h=not begun"
    assert not khfs("compare", "standard", "standard", *house, *flags, status=1)["same"]


def test_every_difference_is_listed_on_request(khfs, tmp_path):
    one, other = tmp_path / "one.txt", tmp_path / "other.txt"
    one.write_text("kind a: a0 a1 a2\nkind b: b0 b1\n")
    other.write_text(f"{one.read_text()}rules: shown_to=everyone, accusers=asker")
    command = "compare", one, other, "--players", 3
    assert "differences" not in khfs(*command, "--json", status=1)
    found = khfs(*command, "--all", "--json", status=1)
    assert {each["rule"] for each in found["differences"]} == {"VIEW-8", "ACCUSE-5"}
    assert "# They part on 2 rules." in khfs(*command, "--all", status=1)


def test_the_list_has_every_theorem_that_can_be_asked_for(khfs):
    listed = khfs("prove", "--list", "--json")["theorems"]
    assert {each["id"]: each["claim"] for each in listed} == {
        t.id: t.claim for t in THEOREMS.values()
    }
    assert khfs("prove", "--list").startswith(f"{listed[0]['id']}\n    {listed[0]['claim'][:20]}")


def test_theorems_are_listed_and_exported(khfs, tmp_path):
    only = "prove", "--theorem", "a-pass-is-truthful", "--players", 4, "--jobs", 1, "--json"
    (theorem,) = khfs(*only, "--rules", "standard", "--smtlib", tmp_path)["theorems"]
    assert (theorem["id"], theorem["status"]) == ("a-pass-is-truthful", "proved")
    assert "(check-sat)" in (tmp_path / "4-seats" / "a-pass-is-truthful.smt2").read_text()
    assert not khfs(*only, "--without", "ANSWER-2", status=1)["ok"]


def test_house_rules_reach_the_theorems_and_the_second_side_of_a_comparison(khfs):
    house = "--house", "no lapse=not lapsed", "--players", 4
    said = khfs("prove", *house, "--theorem", "a-refusal-tells-nothing", "--jobs", 1, status=1)
    assert "'no lapse' depends on what the actor cannot see" in " ".join(said.split())
    assert (
        "HOUSE-1"
        in khfs("compare", "standard", "standard", *house, "--json", status=1)["outcomes"][1]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("prove", "--rules", "turn=free"), "did you mean 'turns'"),
        (("prove", "--rules", "standard", "--players", 3), "DEAL-3"),
        (("prove", "--claim", "hidden(QX)"), "did you mean 'QS'"),
        (("prove", "--depth", 3), "for claims only"),
        (("prove", "--any"), "for claims only"),
        (("prove", "--memory", 500), "for claims only"),
        (("prove", "--list", "--claim", "true"), "for our theorems only"),
        (("prove", "--list", "--cvc5"), "proves nothing"),
        (("prove", "--house", "h=solved(0)"), "cannot speak of knowledge"),
        (("prove", "--house", "h=true", "--without", "ASK-2"), "with house rules"),
        (("compare", "standard", "cludo"), "did you mean 'cluedo'"),
    ],
)
def test_bad_input_exits_with_2_and_says_why(khfs, arguments, message):
    assert message in khfs(*arguments, status=2)


def test_theorems_that_say_nothing_or_that_any_ban_refutes_are_folded(khfs, tmp_path):
    rules = tmp_path / "rules.txt"
    rules.write_text("kind a: a0 a1\nkind b: b0 b1\nhouse ban: not (asks(0) and named(a0))")
    text = khfs("prove", "--rules", rules, "--players", 2, "--jobs", 1, status=1)
    listed, idle, banned = re.split("Proved, but with|Refuted as by any ban", text)
    assert "REFUTED" not in text
    assert "proved   a-pass-is-truthful" in listed
    assert "every-holder-shows-in-turn" in idle
    assert "every-holder-shows-in-turn" not in listed
    assert "any-question-may-be-asked" in banned
