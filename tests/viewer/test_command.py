"""``khfs replay`` as a user runs it."""

import os
import pty
import subprocess
import sys

import pytest

from khfs_ref import Rules, deal, load_record, record_to_text
from khfs_verify import replay_page
from support import FULL_HEADER, ROOT, khfs

GAME = ROOT / "examples" / "games" / "first-game.txt"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "game.html"


@pytest.mark.parametrize(("word", "seat"), [("3", 3), ("west", 3), ("Spectator", "spectator")])
def test_a_seat_is_a_number_a_name_or_a_spectator(output, word, seat):
    result = khfs("replay", GAME, "-o", output, "--seat", word)
    assert (result.returncode, result.stdout, result.stderr) == (0, f"wrote {output}\n", "")
    assert output.read_text(encoding="utf-8") == replay_page(load_record(GAME), seat=seat)


def test_a_file_is_replaced_only_with_force_and_the_record_never(output):
    output.write_text(FULL_HEADER)
    for arguments, advice in (((GAME,), "--force"), ((output, "--force"), "the record itself")):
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
        ("players: 4\n0 asks QX 3H", (), 2, "line 2", False),
        ("players: 4", ("-o", "no/such/folder.html"), 2, "cannot write", False),
    ],
)
def test_faults_are_named(tmp_path, output, text, arguments, status, message, is_written):
    (tmp_path / "game.txt").write_text(text)
    result = khfs("replay", "game.txt", "-o", output, *arguments, cwd=tmp_path)
    assert (result.returncode, output.exists()) == (status, is_written)
    assert message in result.stderr


def test_a_deck_too_large_to_count_still_gets_a_page(tmp_path, output):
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
