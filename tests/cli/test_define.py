import io
import json

import pytest

from khfs_ref import load_record
from khfs_verify.cli.main import main
from support import FULL_HEADER, SEAT_0_HEADER

SILENT = "silent(s)=not once(asks(s))"
COMMANDS = [
    ["check", "game.txt"],
    ["deduce", "game.txt", "--seat", "0"],
    ["query", "game.txt", "silent(0)"],
    ["query", "game.txt", "--timeline", "silent(0)"],
    ["replay", "game.txt", "-o", "page.html", "--formula", "silent(0)", "--seat", "1"],
    ["prove", "--players", "4", "--claim", "asks(0) -> not silent(0)"],
    ["play"],
    ["simulate", "--games", "2", "--watch", "silent(0)", "--versus-rules", "turns=free"],
    ["conform", "--list"],
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    (tmp_path / "game.txt").write_text(FULL_HEADER)
    return tmp_path


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])
def test_a_command_takes_a_good_definition_and_refuses_a_bad_one(words, capsys):
    assert main([*words, "--define", SILENT, "--define", "unused=hidden(XX)"]) == 2
    assert "definition 'unused': column 8" in capsys.readouterr().err
    assert main([*words, "--define", SILENT]) == 0


@pytest.mark.parametrize(("name", "line"), [("bad.txt", 2), ("bad.csv", 2), ("bad.json", 4)])
def test_convert_keeps_a_bad_definition_and_check_names_its_line(name, line, capsys):
    assert main(["convert", "game.txt", "--define", "bad(s)=hold(s)", "-o", name]) == 0
    assert main(["check", name]) == 2
    assert f"{name}: line {line}, definition 'bad(s)': column 1" in capsys.readouterr().err


def test_a_flag_may_repeat_a_definition_of_the_record_but_not_change_it(capsys):
    assert main(["convert", "game.txt", "--define", SILENT, "-o", "one.txt"]) == 0
    assert main(["convert", "one.txt", "--define", SILENT, "-o", "two.txt"]) == 0
    assert load_record("two.txt").rules.define == (("silent(s)", "not once(asks(s))"),)
    assert main(["check", "one.txt", "--define", "silent(s)=true"]) == 2
    assert "defined twice" in capsys.readouterr().err


def test_advice_keeps_a_house_rule_about_the_addressee(folder, capsys):
    rules = "rules: answers=chosen\ndefine spared(s) = not addressee(s)\nhouse x: spared(1)\n"
    (folder / "notes.txt").write_text(SEAT_0_HEADER + rules)
    assert main(["deduce", "notes.txt", "--advice", "--json"]) == 0
    assert {each["to"] for each in json.loads(capsys.readouterr().out)["advice"]} == {2, 3}
