"""Every command replaces only what khfs wrote, and writes one file once."""

import io
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from khfs_verify.cli.main import main
from support import FULL_HEADER, ROOT

RELEASE = ROOT / "tests" / "releases" / "5841b38"
SERVER = ["--", sys.executable, str(RELEASE / "input" / "reference.py")]
CONFORM = ["conform", "--case", "turn-3.wraps-round.4"]
SIMULATE = ["simulate", "--games", "2"]
PROVE = ["prove", "--players", "4", "--claim", "true", "--smtlib", "."]
OBLIGATION = "4-seats/invariant.step.smt2"


def zipped(*names):
    with ZipFile(data := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "text")
    return data.getvalue()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("4-seats").mkdir()


@pytest.mark.parametrize(
    ("words", "content"),
    [
        (["conform", "--export", "out"], zipped("word/document.xml")),
        (["conform", "--export", "out"], zipped("khfs-cases/cases.md", "my-notes.txt")),
        (["conform", "--export", "out"], b"PK, and no archive"),
        (["conform", "--junit", "out", *SERVER], b'<?xml version="1.0"?>\n<project/>'),
        (["conform", "--junit", "out", *SERVER], b'<?xml version="1.0"?>\n<testsuite name="mine">'),
        ([*SIMULATE, "--plot", "out"], b'<!doctype html>\n<html lang="en">'),
        ([*SIMULATE, "--log", "out"], b'{"simulation": {"particles": 9}}'),
        (PROVE, b"; my own\n(assert true)"),
    ],
    ids=range(8),
)
def test_a_file_that_only_looks_like_ours_is_kept(words, content, capsys):
    path = Path(OBLIGATION if words is PROVE else "out")
    path.write_bytes(content)
    assert (main(words), path.read_bytes()) == (2, content)
    assert "not one of ours" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "names"),
    [
        (["conform", "--export", "a", "--rules", "standard"], ["a"]),
        ([*CONFORM, "--junit", "a", "--trace", "b", "--write-known-failures", "c", *SERVER], "abc"),
        ([*SIMULATE, "--log", "a", "--plot", "b"], "ab"),
        (PROVE, [OBLIGATION]),
    ],
    ids=["export", "conform", "simulate", "prove"],
)
def test_our_own_file_is_replaced_and_keeps_its_mode(words, names):
    assert main(words) == 0
    for name in names:
        Path(name).chmod(0o600)
    before = [Path(name).stat() for name in names]
    assert main(words) == 0
    for name, old in zip(names, before, strict=True):
        new = Path(name).stat()
        assert (new.st_mode, new.st_mtime_ns > old.st_mtime_ns) == (old.st_mode, True)


def test_what_the_release_wrote_is_ours():
    shutil.copy(RELEASE / "written" / "games.jsonl", "log")
    shutil.copy(RELEASE / "input" / "known-failures.txt", "known")
    pinned = (RELEASE / "output" / "conform-random.txt").read_text("utf-8")
    Path("junit").write_text(pinned.partition("[file junit.xml]\n")[2], "utf-8")
    assert main([*SIMULATE, "--log", "log"]) == 0
    lists = ["--known-failures", "known", "--write-known-failures", "known"]
    assert main([*CONFORM, "--junit", "junit", *lists, *SERVER]) == 0


@pytest.mark.parametrize(
    "words",
    [
        ["conform", "--junit", "empty", "--trace", "link", *SERVER],
        ["conform", "--junit", "new", "--write-known-failures", "./new", *SERVER],
        ["conform", "--known-failures", "empty", "--junit", "link", *SERVER],
        ["replay", "game", "-o", "4-seats/../game", "--force"],
    ],
)
def test_one_file_given_twice_is_refused(words, capsys):
    Path("empty").touch()
    Path("link").symlink_to("empty")
    Path("game").write_text(FULL_HEADER)
    assert main(words) == 2
    assert "file; choose another name" in capsys.readouterr().err
    assert (Path("empty").read_text(), Path("game").read_text()) == ("", FULL_HEADER)


def test_standard_output_counts_as_an_output():
    Path("game").write_text(FULL_HEADER)
    command = [sys.executable, "-m", "khfs_verify", "convert", "game", "-o", "out", "--force"]
    with open("out", "w") as out:
        assert subprocess.run(command, stdout=out, stderr=subprocess.DEVNULL).returncode == 2


def test_a_saved_game_stays_private_and_behind_its_link(monkeypatch):
    shutil.copy(RELEASE / "written" / "saved-game.txt", "private")
    Path("private").chmod(0o600)
    Path("game").symlink_to("private")
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    assert main(["play", "game"]) == 0
    assert (Path("game").is_symlink(), Path("private").stat().st_mode & 0o777) == (True, 0o600)
