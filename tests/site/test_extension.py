"""The extension on a site of one page: what must fail the build does."""

from dataclasses import replace
from html import unescape
from re import sub

import pytest
from sphinx.cmd.build import build_main

from khfs_ref import rulebook
from khfs_verify.proofs.results import TheoremResult
from khfs_verify.theorems import THEOREMS
from support import FULL_HEADER
from tools.site import formulas, proof_run

pytestmark = pytest.mark.filterwarnings("ignore:::myst_parser")  # its own deprecations

BOOK = (rulebook.SPEC / "rules.md").read_text(encoding="utf-8")
NEW_RULE = "\n### TALK-1 No talking\n\nNobody talks.\n\n*Ruling.* It leaks.\n\n{}```text\n```\n"


@pytest.fixture
def build(tmp_path, capsys, monkeypatch):
    """Gives the exit status and the warnings of a build with this page and this rule book."""
    monkeypatch.setattr(rulebook, "SPEC", tmp_path / "spec")
    rulebook.SPEC.mkdir()

    def run(text="", book=BOOK):
        (rulebook.SPEC / "rules.md").write_text(book, encoding="utf-8")
        (tmp_path / "index.md").write_text(f"# A page\n\n{text}\n", encoding="utf-8")
        (tmp_path / "conf.py").write_text(
            'extensions = ["myst_parser", "tools.site"]\ninclude_patterns = ["index.md"]\n'
        )
        status = build_main(["-qW", str(tmp_path), str(tmp_path / "html")])
        return status, capsys.readouterr().err

    return run


def test_roles_and_bare_rule_ids_become_links(build, tmp_path):
    roles = "{rule}`ASK-1` {theorem}`so <a-pass-is-truthful>` {case}`answer-2.picture.4`"
    assert build(f"{roles} SHOW-2 `SHOW-3` UTF-8") == (0, "")
    page = (tmp_path / "html" / "index.html").read_text(encoding="utf-8")
    for address in ("rules.html#rule-ask-1", "theorems.html#theorem-a-pass-is-truthful"):
        assert f'href="{address}"' in page
    assert 'href="cases.html#case-answer-2-picture-4"' in page
    assert page.count('href="rules.html#rule-show') == 1


def test_a_bad_target_fails_the_build_and_the_rebuild(build):
    text = "{rule}`ASK-9` {theorem}`a-pass-is-true` {case}`nothing`\n\n<!-- generated: case -->"
    for _ in range(2):
        status, warnings = build(text)
        assert status == 1
        assert "index.md:3: WARNING: there is no rule 'ASK-9'" in warnings
        assert "did you mean 'a-pass-is-truthful'?" in warnings
        assert "there is no case 'nothing'" in warnings
        assert "nothing called 'case' is generated" in warnings


@pytest.mark.parametrize(
    ("excuses", "missing"),
    [
        ("", ["theorem", "case"]),
        ("*No theorem.* Talk is not modelled.\n\n*No case.*\n\n", ["case"]),
        ("*No theorem.* Talk is not modelled.\n\n*No case.* Nor is it sent.\n\n", []),
    ],
)
def test_an_uncovered_rule_fails_the_build_unless_it_says_why(build, excuses, missing):
    status, warnings = build(book=BOOK + NEW_RULE.format(excuses))
    assert status == bool(missing)
    assert [r for r in ("theorem", "case") if f"rule TALK-1 has no {r}" in warnings] == missing


def test_an_excuse_that_is_no_longer_true_fails_the_build(build):
    source = "*Tradition.* Half right is wrong.\n\n"
    status, warnings = build(book=BOOK.replace(source, f"{source}*No theorem.* Too hard.\n\n"))
    assert status == 1
    assert "rule ACCUSE-7 says that it has no theorem, but has" in warnings


def test_an_illegal_example_game_fails_the_build(build, tmp_path):
    (tmp_path / "game.txt").write_text(f"{FULL_HEADER}1 asks QS 3H")
    status, warnings = build(f"```{{replay}} {tmp_path / 'game.txt'}\n```")
    assert status == 1
    assert "breaks TURN-2" in warnings


@pytest.mark.parametrize(("outcome", "status", "runs"), [("proved", 0, 1), ("unknown", 1, 2)])
def test_only_a_proof_passes_and_is_kept(build, tmp_path, monkeypatch, outcome, status, runs):
    result = TheoremResult("cards-never-move", "They stay.", outcome, "4 seats", 0.0)
    made = []

    def prove():
        made.append(proof_run.ProofRun([result], [replace(result, status="proved")], [], "0"))
        return made[-1]

    monkeypatch.setattr(proof_run, "_prove", prove)
    monkeypatch.setattr(proof_run, "CACHE", tmp_path / "cache")
    monkeypatch.setattr("tools.site.theorem_list.proof_run", proof_run.proof_run.__wrapped__)
    for _ in range(2):
        _, warnings = build("<!-- generated: theorems -->")
        assert ("cards-never-move is unknown" in warnings) == status
    assert len(made) == runs


def test_the_kept_run_depends_on_the_engine_and_the_theorems_but_not_the_viewer(tmp_path):
    def after_adding(path):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        with (tmp_path / path).open("a") as file:
            file.write("pass\n")
        return proof_run.fingerprint(tmp_path)

    play = "verify/khfs_verify/theorems/play.py"
    prints = [after_adding(path) for path in ("khfs_ref/core/engine.py", play, play)]
    assert len(set(prints)) == 3
    assert after_adding("verify/khfs_verify/viewer/page.py") == prints[-1]


@pytest.mark.parametrize(
    ("theorem", "written"),
    [
        (
            "a-pass-is-truthful",
            "if step.legal ∧ action.asks ∧ passes(after, seat) then ¬holds_named(after, seat)",
        ),
        ("at-most-one-winner", "then ∀ seat i: state.won(i) → (is_sole(i) ∧ ¬state.out(i))"),
        ("turns-go-left", "if step.legal ∧ action.asks ∧ ¬option(turns=free) then"),
        ("the-winner-named-the-solution", "∧ (∀ x ∈ action.cards: state.deal.hidden(x))"),
    ],
)
def test_a_formula_is_written_as_its_source_says(theorem, written):
    marked_up = sub("</b>|</code>", " ", formulas.formula_html(THEOREMS[theorem]))
    assert written in unescape(sub("<[^>]+>", "", marked_up))
