"""``khfs replay`` as a user runs it."""

import json
import os
import pty
import subprocess
import sys
from dataclasses import replace

import pytest

from khfs_ref import Rules, deal, load_record, parse_record, record_to_json, record_to_text
from khfs_verify import replay_page
from khfs_verify.cli.main import main
from support import FULL_HEADER, ROOT, SEAT_0_HEADER

GAME = ROOT / "examples" / "games" / "first-game.txt"
NUMBERED = json.dumps(record_to_json(replace(load_record(GAME), names=("1", "2", "3", "4"))))


@pytest.fixture
def output(tmp_path):
    return tmp_path / "game.html"


@pytest.fixture
def khfs(capsys):
    def run(*arguments):
        status = main(list(map(str, arguments)))
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("word", "seat", "whose"),
    [
        ("3", 3, "West (seat 3)"),
        ("west", 3, "West (seat 3)"),
        ("Spectator", "spectator", "a spectator"),
    ],
)
def test_a_seat_is_a_number_a_name_or_a_spectator(khfs, output, word, seat, whose):
    result = khfs("replay", GAME, "-o", output, "--seat", word)
    assert (result.returncode, result.stdout) == (0, f"wrote {output}: only what {whose} saw\n")
    assert output.read_text(encoding="utf-8") == replay_page(load_record(GAME), seat=seat)


def test_a_house_rule_on_the_command_line_counts_as_one_in_the_record(khfs, tmp_path, output):
    rule = "forall s in seats: forall c in cards: asks(s) and named(c) -> not holds(s, c)"
    game, events = tmp_path / "game.txt", "0 asks KH 5H; nobody shows; 1 asks QS 9H; 2 shows"
    game.write_text(f"{SEAT_0_HEADER}{events}")
    assert khfs("replay", game, "-o", output, "--house", f"no bluffs={rule}").returncode == 0
    within = parse_record(f"{SEAT_0_HEADER}house no bluffs: {rule}\n{events}")
    assert (
        output.read_text(encoding="utf-8") == replay_page(within) != replay_page(load_record(game))
    )


def test_a_file_is_replaced_only_with_force_and_the_record_never(khfs, output):
    output.write_text(FULL_HEADER)
    for arguments, advice in (((GAME,), "--force"), ((output, "--force"), "that very file")):
        result = khfs("replay", *arguments, "-o", output)
        assert (result.returncode, output.read_text()) == (2, FULL_HEADER)
        assert advice in result.stderr
    assert khfs("replay", GAME, "-o", output, "--force").returncode == 0
    assert output.read_text(encoding="utf-8").startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("text", "arguments", "status", "message", "is_written"),
    [
        (f"{FULL_HEADER}0 asks QS 3H\n1 shows QS", (), 1, "event 1 (line 8) breaks SHOW-3", True),
        (FULL_HEADER.replace("JD", "JC"), (), 1, "the deal breaks DEAL-2", False),
        ("players: North, East", ("--seat", "Nort"), 2, "did you mean 'North'", False),
        ("players: 4", ("--seat", "1"), 2, "only what a spectator saw", False),
        (NUMBERED, ("--seat", "1"), 2, "seat:1", False),
        (FULL_HEADER, ("--formula", "solved(9)"), 2, "9", False),
        ("players: 4\n0 asks QX 3H", (), 2, "line 2", False),
        ("players: 4", ("-o", "no/such/folder.html"), 2, "cannot write", False),
    ],
)
def test_faults_are_named(
    khfs, monkeypatch, tmp_path, output, text, arguments, status, message, is_written
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.txt").write_text(text)
    result = khfs("replay", "game.txt", "-o", output, *arguments)
    assert (result.returncode, output.exists()) == (status, is_written)
    assert message in result.stderr


def test_a_deck_too_large_to_count_still_gets_a_page(khfs, tmp_path, output):
    deck = {kind: [f"{kind}{number}" for number in range(32)] for kind in "ab"}
    (tmp_path / "game.txt").write_text(record_to_text(deal(2, Rules(deck), seed=1).record()))
    result = khfs("replay", tmp_path / "game.txt", "-o", output)
    assert (result.returncode, output.exists()) == (0, True)
    assert "lacks some or all of the odds" in result.stderr


def test_a_terminal_is_shown_progress(output):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "khfs_verify", "replay", GAME, "-o", output, "--seat", "0"]
    subprocess.run(command, stderr=theirs, stdout=subprocess.DEVNULL, check=True, timeout=300)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert "counting deals: North, step 1 of 20" in shown
