import pytest

from khfs_ref import PRESETS
from khfs_ref.core.rules import OPTIONS
from khfs_verify.cli.arguments import RULES_HELP
from khfs_verify.cli.main import main
from support import FULL_HEADER


def test_the_help_names_every_preset_option_and_value():
    values = [str(value).lower() for values in OPTIONS.values() for value in values]
    assert [word for word in (*PRESETS, *OPTIONS, *values) if word not in RULES_HELP] == []


@pytest.mark.parametrize(
    "words",
    [
        ["check", "game.txt"],
        ["deduce", "game.txt", "--seat", "0"],
        ["query", "game.txt", "true"],
        ["replay", "game.txt", "-o", "page.html"],
        ["prove", "--players", "4", "--claim", "true"],
        ["compare", "standard", "turns=free", "--players", "4"],
        ["play"],
        ["simulate"],
    ],
    ids=lambda words: words[0],
)
def test_no_command_ignores_a_house_rule(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.txt").write_text(FULL_HEADER)
    assert main([*words, "--house", "my rule=nonsense(0)"]) == 2
    assert "my rule" in capsys.readouterr().err


def test_a_warning_about_input_is_shown_every_time(tmp_path, capsys):
    (tmp_path / "game.txt").write_text("players: Ann, Bo, Cy, Di and Ed\n")
    for command in ("check", "deduce", "check"):
        assert main([command, str(tmp_path / "game.txt")]) == 0
        assert capsys.readouterr().err.startswith("khfs: warning: ")
