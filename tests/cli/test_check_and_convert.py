import json
import subprocess
import sys
from pathlib import Path

import pytest

from khfs_ref import load_record
from khfs_verify.cli.main import main
from support import FULL_HEADER, SEAT_0_HEADER, khfs

NO_BLUFFS = "forall s in seats: forall c in cards: asks(s) and named(c) -> not holds(s, c)"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command among these files, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **files):
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8")
        return main(arguments), *capsys.readouterr()

    return run


def test_check_gives_one_json_line_for_each_record_and_the_worst_status(run):
    assert run("check", "good", good=FULL_HEADER + "0 asks QS 3H\n")[0] == 0
    assert run("check", "good", "bad", bad=FULL_HEADER + "0 asks QS 3H\n1 passes\n")[0] == 1
    status, said, _ = run("check", "--json", "missing", "bad", "good")
    missing, bad, good = map(json.loads, said.splitlines())
    assert (status, missing["ok"], good["ok"]) == (2, False, True)
    assert (bad["ok"], bad["event"], bad["line"], bad["rule"]) == (False, 1, 8, "ANSWER-2")


def test_check_names_the_line_of_a_json_event_and_quotes_the_rule(run):
    run("convert", "game", "-o", "game.json", game=FULL_HEADER + "0 asks QS 3H\n1 passes\n")
    lines = Path("game.json").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, start=1) if '"pass"' in text)
    said = run("check", "game.json")[1]
    assert f"event 1 (line {line}) breaks ANSWER-2" in said
    assert "The first holder owes a card" in said


def test_check_names_the_house_rule_and_goes_on_after_one_that_cannot_be_read(run):
    game = FULL_HEADER + "0 asks JC 5H\n"
    status, said, _ = run("check", "game", "--house", f"no bluffs={NO_BLUFFS}", game=game)
    assert status == 1
    assert "event 0 (line 7) breaks HOUSE-1" in said
    assert "house no bluffs: forall" in said
    status, said, complaint = run("check", "odd", "game", odd=game + "house x: asks(")
    assert (status, said) == (2, "game: legal\n")
    assert complaint.startswith("khfs: odd: ")


def test_a_warning_goes_to_standard_error_and_changes_nothing_else(run):
    game = FULL_HEADER + "#1 0 asks QS 3H\n"
    status, said, warning = run("check", "--json", "game", game=game)
    assert (status, json.loads(said)["ok"]) == (0, True)
    assert warning.startswith("khfs: warning: game: line 7: ")


def test_a_dash_reads_standard_input_and_each_error_gets_a_line():
    result = khfs("check", "-", "--json", stdin=SEAT_0_HEADER + "0 asks QX 3H\nEve passes\n")
    assert (result.returncode, json.loads(result.stdout)["file"]) == (2, "-")
    places = [line[:30] for line in result.stderr.splitlines()]
    assert places == ["khfs: standard input: line 3: ", "khfs: standard input: line 4: "]


def test_check_judges_what_each_seat_was_told(run):
    events = "0 asks QS 3H\n1 shows 3H\n"
    files = {"full": FULL_HEADER + events, "own": SEAT_0_HEADER + events}
    assert run("check", "full", "--seen", "own", **files)[0] == 0
    leak = "players: 4\nhand 2: JH QH 6H 7H 8H\n" + events
    status, said, _ = run("check", "full", "--seen", "own", "leak", "--json", leak=leak)
    report = json.loads(said)
    assert [status, *map(report.get, ("ok", "seat", "event", "rule"))] == [1, False, 2, 1, "VIEW-3"]
    assert [log["ok"] for log in report["logs"]] == [True, False]
    assert "> log, event 1 (line 4): 1 shows 3H" in run("check", "full", "--seen", "leak")[1]
    assert run("check", "own", "--seen", "leak")[0] == 2
    assert run("check", "bad", "--seen", "own", bad=FULL_HEADER + "1 passes")[0] == 1


def as_json(**keys):
    hands = [["JC", "QC", "KC", "AH", "2H"], None, None, None]
    heading = {"format": "khfs-record", "version": 1, "rules": {}, "players": 4}
    return json.dumps(heading | {"hands": hands, "events": []} | keys)


@pytest.mark.parametrize(
    ("log", "rule", "seat"),
    [
        (SEAT_0_HEADER + "solution: KH 5H\n", "VIEW-5", 0),
        ("players: 4\nsolution: KH 5H\n", "VIEW-5", None),
        (SEAT_0_HEADER + "hand 2: JH QH 6H 7H 8H\n", "VIEW-1", None),
        (FULL_HEADER, "VIEW-1", None),
        (FULL_HEADER + "1 asks JH 5H\n2 shows\n", "VIEW-1", None),
        (FULL_HEADER.replace("solution: KH 5H\n", ""), "VIEW-1", None),
        (as_json(solution=["KH", "5H"]), "VIEW-5", 0),
        (as_json(hands=[["JC"], ["JD"], None, None]), "VIEW-1", None),
    ],
)
def test_a_log_with_the_solution_or_another_hand_is_a_leak(run, log, rule, seat):
    status, said, _ = run("check", "full", "--seen", "log", "--json", full=FULL_HEADER, log=log)
    assert (status, json.loads(said)["rule"], json.loads(said)["seat"]) == (1, rule, seat)
    assert f"was told breaks {rule}: the log holds the" in run("check", "full", "--seen", "log")[1]


def test_names_cannot_steer_the_terminal(run):
    header = 'players: "\\u001b[2J", b, c, d\nhand 0: JC QC KC AH 2H\n'
    said = run("check", "game", game=header + "0 asks KH 5H; b asks JC 3H; c asks QS 3H")[1]
    assert "\\x1b[2J passed" in said
    assert "\x1b" not in said + run("convert", "game")[1] + run("convert", "game", "--csv")[1]


@pytest.mark.parametrize("name", ["out.txt", "out.json", "out.CSV", "out.tsv"])
def test_convert_keeps_everything_in_each_format(run, name):
    game = f"players: Zoë, Bo, Cy, Di\nhouse no bluffs: {NO_BLUFFS}\nZoë asks QS 3H; Cy shows"
    assert run("convert", "game", "-o", name, "--house", "calm=not lapsed", game=game)[0] == 0
    Path("game").write_text(game + "\nhouse calm: not lapsed", encoding="utf-8")
    assert load_record(name) == load_record("game")


def test_convert_overwrites_nothing_unless_forced(run):
    assert run("convert", "game", "-o", "game", game="# my notes\n" + FULL_HEADER)[0] == 2
    assert Path("game").read_text().startswith("# my notes")
    assert run("convert", "game", "-o", "game", "--force")[0] == 0
    assert Path("game").read_text() == FULL_HEADER


def test_a_mistyped_command_gets_a_suggestion():
    result = khfs("chek")
    assert (result.returncode, "did you mean 'check'" in result.stderr) == (2, True)


def test_checking_a_full_record_loads_no_solver(tmp_path):
    (tmp_path / "game").write_text(FULL_HEADER + "0 asks QS 3H\n")
    script = (
        "import sys; from khfs_verify.cli.main import main; main(['check', 'game']);"
        "print({'z3', 'numpy', 'hypothesis', 'oxidd', 'lark'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output == "game: legal\nset()\n"
