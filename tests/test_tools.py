"""Every make target and tool that the manual names starts, and the tools' own logic is right."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from khfs_ref import Rules
from khfs_verify import CheckResult, TheoremResult, Verification, deduce
from khfs_verify.cli.main import main
from support import ROOT
from tools import proof_run
from tools.benchmarks import peers
from tools.benchmarks.__main__ import main as run_benchmarks
from tools.benchmarks.knowledge import random_questions

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("spec/*.md")]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
MAKEFILE = (ROOT / "Makefile").read_text(encoding="utf-8")
DECLARED = re.search(r"(?m)^\.PHONY: (.*)", MAKEFILE)[1]
TARGETS = {*re.findall(r"(?m)(?:`|^)make ([a-z-]+)(?:`|$| +#)", MANUAL), *DECLARED.split()}
TOOLS = set(re.findall(r"(?:`|python -m )(tools\.[\w.]+[\w -]*)`", MANUAL))


def python(*arguments):
    """What Python prints with these arguments, in the project's root. It must succeed."""
    run = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_the_targets_and_tools_are_found_in_the_manual():
    assert {"verify", "test", "docs", "bench"} <= TARGETS
    assert {"tools.schemas", "tools.site needs", "tools.benchmarks.experiments"} <= TOOLS


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_every_make_target_exists_and_each_program_that_it_runs_starts(monkeypatch):
    monkeypatch.delenv("MAKEFLAGS", raising=False)  # those of the make that runs this test
    dry_run = ["make", "--dry-run", "--always-make", "--no-print-directory", *sorted(TARGETS)]
    recipes = subprocess.check_output(dry_run, cwd=ROOT, text=True)
    for program, *arguments in map(shlex.split, sorted(set(recipes.splitlines()))):
        if program == ".venv/bin/python" and "pip" not in arguments:
            assert "usage:" in python(*arguments, "--help")
        elif program.startswith(".venv/bin/"):
            assert shutil.which(Path(program).name, path=Path(sys.executable).parent), program
        elif program.startswith("."):
            assert shutil.which(ROOT / program), program


def test_ci_runs_every_part_of_make_test():
    parts = re.search(r"(?m)^test: (.*)", MAKEFILE)[1].split()
    rounds = re.findall(r"(?m)^make (?:--\S+ )*(.*)", (ROOT / ".ci" / "run").read_text("utf-8"))
    assert " ".join(rounds).split() == parts


@pytest.mark.parametrize("tool", sorted(TOOLS))
def test_every_documented_tool_starts(tool):
    assert "usage:" in python("-m", *tool.split(), "--help")


@pytest.mark.parametrize(
    ("check", "status", "verdict"),
    [("passed", 0, "All is proved or has passed, in"), ("failed", 1, "FAILED, in")],
)
def test_make_verify_prints_each_result_and_a_verdict(monkeypatch, capsys, check, status, verdict):
    """CI's one real run prints JSON, so the text is tested here, on results that are given."""
    result = TheoremResult("cards-never-move", "They stay.", "proved", "4 seats", 0.0)
    found = Verification([result], [CheckResult("lockstep", check, "70 games", 0.0)])
    monkeypatch.setattr("khfs_verify.cli.verify.verify", lambda **_: found)
    assert main(["verify"]) == status
    printed = " ".join(capsys.readouterr().out.split())
    assert "proved cards-never-move 4 seats" in printed
    assert f"{check} lockstep 0.00 s 70 games" in printed.lower()
    assert verdict in printed


def test_a_part_of_the_benchmarks_prints_its_rows(monkeypatch, capsys):
    monkeypatch.setattr("tools.benchmarks.commands.START_ROUNDS", 1)
    monkeypatch.setattr("sys.argv", ["benchmarks", "--only", "start"])
    run_benchmarks()
    _, _, *rows = capsys.readouterr().out.splitlines()
    assert [row.split(" | ")[0] for row in rows] == ["| `khfs --help`", "| `khfs check`, a game"]


def test_the_benchmarks_give_z3_the_problem_that_the_notepad_solves():
    record = random_questions(Rules(), 4, seed=1, questions=40)[-1].record_for(0)
    assert 1 < len(list(peers.deals_by_z3(record))) == deduce(record).deals


@pytest.fixture
def sources(tmp_path, monkeypatch):
    """A package of one file in place of ours, and no kept run."""
    folder = tmp_path / "package"
    folder.mkdir()
    (folder / "model.py").write_text("pass\n")
    monkeypatch.setattr(proof_run, "SOURCES", {"package": folder})
    monkeypatch.setattr(proof_run, "CACHE", tmp_path / "cache")
    return folder


def count_runs(monkeypatch, theorem="proved", check="passed"):
    """Let ``khfs verify`` give these statuses. Returns a list that grows with each run."""
    runs = []
    result = TheoremResult("cards-never-move", "They stay.", theorem, "4 seats", 0.0)
    found = Verification([result], [CheckResult("lockstep", check, "", 0.0)])

    def verify(*flags):
        runs.append(flags)
        return json.loads(json.dumps(found.to_json()))

    monkeypatch.setattr(proof_run, "_verify", verify)
    return runs


@pytest.mark.usefixtures("sources")
@pytest.mark.parametrize(
    ("theorem", "check", "is_kept"),
    [("proved", "passed", True), ("unknown", "passed", False), ("proved", "failed", False)],
)
def test_only_a_run_that_succeeds_is_kept(monkeypatch, theorem, check, is_kept):
    runs = count_runs(monkeypatch, theorem, check)
    for _ in range(2):
        assert (proof_run.proof_run().problems == []) == is_kept
    assert len(runs) == (1 if is_kept else 2)


@pytest.mark.usefixtures("sources")
def test_a_run_that_cvc5_doubts_removes_the_kept_one(monkeypatch):
    count_runs(monkeypatch)
    proof_run.proof_run()
    count_runs(monkeypatch, theorem="unknown")
    assert proof_run.new_run("--cvc5").problems
    assert proof_run.proof_run().problems


def test_any_edit_move_or_new_file_but_bytecode_outdates_the_kept_run(sources, monkeypatch):
    runs = count_runs(monkeypatch)
    (sources / "new").mkdir()
    changes = [
        lambda: (sources / "model.py").write_text("fail\n"),
        lambda: (sources / "model.py").rename(sources / "new" / "model.py"),
        lambda: (sources / "new" / "grammar.lark").touch(),
    ]
    proof_run.proof_run()
    for number, change in enumerate(changes, 2):
        change()
        proof_run.proof_run()
        assert len(runs) == number
    (sources / "__pycache__").mkdir()
    (sources / "__pycache__" / "model.pyc").touch()
    proof_run.proof_run()
    assert len(runs) == 4


def test_the_key_of_the_kept_run_covers_every_module_of_khfs():
    files = [
        Path(module.__file__)
        for name, module in list(sys.modules.items())
        if name.startswith("khfs_") and getattr(module, "__file__", None)
    ]
    assert len(files) > 20
    assert all(any(map(file.is_relative_to, proof_run.SOURCES.values())) for file in files)
