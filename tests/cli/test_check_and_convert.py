import json
import subprocess
import sys

from support import FULL_HEADER, khfs


def test_check_gives_one_json_line_for_each_record_and_the_worst_status(tmp_path):
    (tmp_path / "good").write_text(FULL_HEADER + "0 asks QS 3H\n")
    (tmp_path / "bad").write_text(FULL_HEADER + "0 asks QS 3H\n1 passes\n")
    assert khfs("check", "good", cwd=tmp_path).returncode == 0
    assert khfs("check", "good", "bad", cwd=tmp_path).returncode == 1
    result = khfs("check", "--json", "missing", "bad", "good", cwd=tmp_path)
    missing, bad, good = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 2
    assert (missing["ok"], good["ok"]) == (False, True)
    assert (bad["ok"], bad["event"], bad["line"], bad["rule"]) == (False, 1, 8, "ANSWER-2")


def test_check_names_the_line_of_a_json_event_and_quotes_the_rule(tmp_path):
    (tmp_path / "game").write_text(FULL_HEADER + "0 asks QS 3H\n1 passes\n")
    khfs("convert", "game", "-o", "game.json", cwd=tmp_path)
    lines = (tmp_path / "game.json").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, start=1) if '"pass"' in text)
    said = khfs("check", "game.json", cwd=tmp_path).stdout
    assert f"event 1 (line {line}) breaks ANSWER-2" in said
    assert "The first holder owes a card" in said


def test_names_cannot_steer_the_terminal(tmp_path):
    header = 'players: "\\u001b[2J", b, c, d\nhand 0: JC QC KC AH 2H\n'
    (tmp_path / "game").write_text(header + "0 asks KH 5H; b asks JC 3H; c asks QS 3H")
    result = khfs("check", tmp_path / "game")
    assert "\\x1b[2J passed" in result.stdout
    assert "\x1b" not in result.stdout + khfs("convert", tmp_path / "game").stdout


def test_convert_overwrites_nothing_unless_forced(tmp_path):
    (tmp_path / "game").write_text("# my notes\n" + FULL_HEADER)
    assert khfs("convert", "game", "-o", "game", cwd=tmp_path).returncode == 2
    assert (tmp_path / "game").read_text().startswith("# my notes")
    assert khfs("convert", "game", "-o", "game", "--force", cwd=tmp_path).returncode == 0
    assert (tmp_path / "game").read_text() == FULL_HEADER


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
