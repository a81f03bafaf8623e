"""Every example in the README and the manual is run, and must give the output that it shows."""

import doctest
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

import khfs_ref
import khfs_verify
from khfs_verify.cli.main import main
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(found, id=page.name)
        for page in PAGES
        if (found := pattern.findall(page.read_text(encoding="utf-8")))
    ]


def as_pattern(shown):
    """A line of dots stands for any lines, and dots within a line for any text."""
    return "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in shown.strip("\n").splitlines()
    )


def output_of(command):
    """Both streams of a command. One that needs no shell runs in this process, which is quicker."""
    program, *words = shlex.split(command)
    if program != "khfs" or re.search(r"[$`]", command) or {"<", ">", "|"}.intersection(words):
        return subprocess.run(
            command, shell=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ).stdout
    output = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with redirect_stdout(output), redirect_stderr(output):
        main(words)
    output.seek(0)
    return output.read()


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "build").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "100")


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("sessions", blocks("console"))
def test_commands_print_what_the_page_shows(sessions):
    for step in re.split(r"^\$ ", "".join(sessions), flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        for program in {"node", "go"}.intersection(command.split()):
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")
        output = output_of(command)
        said = output.strip("\n") + "\n" if output else ""
        assert re.fullmatch(as_pattern(shown), said), f"{command}\n{said}"


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("sessions", blocks("pycon"))
def test_python_prints_what_the_page_shows(sessions):
    test = doctest.DocTestParser().get_doctest("\n".join(sessions), {}, "page", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert (failed, bool(attempted)) == (0, True)


def test_every_module_that_the_manual_names_exists():
    named = {
        name
        for page in PAGES
        for name in re.findall(r"`((?:\w+/)+\w+\.py)`", page.read_text(encoding="utf-8"))
    }
    roots = ROOT, ROOT / "verify" / "khfs_verify"
    assert "claims/self_composition.py" in named
    assert [name for name in named if not any((root / name).exists() for root in roots)] == []


def test_the_example_in_the_engines_docstring_runs():
    assert doctest.testmod(khfs_ref) == (0, 2)


@pytest.mark.parametrize("package", [khfs_ref, khfs_verify])
def test_every_public_name_exists_and_every_function_and_class_is_described(package):
    for name in package.__all__:
        value = getattr(package, name)
        assert value.__doc__ or not callable(value), name
