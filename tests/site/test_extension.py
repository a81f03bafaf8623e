"""What our site adds to the extension, on a site of one page: what must fail the build does."""

import ast
from dataclasses import replace
from html import unescape
from re import DOTALL, findall, sub

import pytest
from sphinx.cmd.build import build_main

from khfs_ref import rulebook
from khfs_verify import TheoremResult, Verification
from khfs_verify.theorems import THEOREMS
from support import ROOT
from tools.proof_run import ProofRun
from tools.site import needs, statements, theorems
from tools.site.definitions import references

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
            'extensions = ["myst_parser", "tools.site"]\ninclude_patterns = ["*.md"]\n'
        )
        status = build_main(["-qW", str(tmp_path), str(tmp_path / "html")])
        return status, capsys.readouterr().err

    return run


def test_roles_and_bare_rule_ids_become_links(build, tmp_path):
    roles = "{rule}`ASK-1` {theorem}`so <a-pass-is-truthful>` {case}`answer-2.picture.4`"
    shown = "".join(f"\n\n```{{khfs:rule}} {rule}\n```" for rule in ("ASK-1", "SHOW-2", "SHOW-3"))
    for name in ("theorems", "cases"):
        (tmp_path / f"{name}.md").write_text("---\norphan: true\n---\n# All\n")
    assert build(f"{roles} SHOW-2 `SHOW-3` UTF-8{shown}") == (0, "")
    page = (tmp_path / "html" / "index.html").read_text(encoding="utf-8")
    for address in ("#rule-ask-1", "theorems.html#theorem-a-pass-is-truthful"):
        assert f'href="{address}"' in page
    assert 'href="cases.html#case-answer-2-picture-4"' in page
    assert page.count('href="#rule-show') == 1


def test_a_bad_target_fails_the_build_and_the_rebuild(build):
    text = "{rule}`ASK-9` {theorem}`a-pass-is-true` {case}`nothing`\n\n<!-- generated: case -->"
    for _ in range(2):
        status, warnings = build(text)
        assert status == 1
        assert "index.md:3: ERROR: there is no rule 'ASK-9'" in warnings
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


@pytest.mark.parametrize(
    ("status", "stale", "warning"),
    [
        ("proved", [], ""),
        ("unknown", [], "cards-never-move is unknown"),
        ("proved", [("END-1", "cards-never-move")], "run: python -m tools.site needs"),
    ],
)
def test_only_proofs_with_fresh_counterexamples_pass(build, monkeypatch, status, stale, warning):
    result = TheoremResult("cards-never-move", "They stay.", status, "4 seats", 0.0)
    equivalence = replace(result, id="engine-equals-model", status="proved")
    run = ProofRun(Verification([result, equivalence], []).to_json())
    monkeypatch.setattr(theorems, "proof_run", lambda: run)
    monkeypatch.setattr(theorems, "stale_pairs", lambda: stale)
    _, warnings = build("<!-- generated: theorems -->")
    assert warning in warnings
    assert ("[khfs.proof]" in warnings) == bool(warning)


@pytest.mark.parametrize(
    ("theorem", "written"),
    [
        ("a-pass-is-truthful", "then ¬holds_named(after, seat) where holds_named(state, seat)"),
        ("at-most-one-winner", "∀ seat i: state.won(i) → (is_sole(i) ∧ ¬state.out(i))"),
        ("hands-stay-level", "always ∀ one ∈ sizes, other ∈ sizes: one ≤ (other + slack)"),
        ("a-seat-sees-only-what-is-released", "given ∀ card c: starts_the_same(c)"),
        ("a-seat-sees-only-what-is-released", "hears := looks ∨ option(wrong_guess=announced)"),  # noqa: RUF001
    ],
)
def test_a_formula_is_written_as_its_source_says(theorem, written):
    marked_up = sub("</b>|</code>|<br>", " ", statements.statement_html(THEOREMS[theorem]))
    assert written in " ".join(unescape(sub("<[^>]+>", "", marked_up)).split())


def test_no_attribute_in_a_statement_lacks_its_link():
    for markup in (statements.twin_html(), *map(statements.statement_html, THEOREMS.values())):
        formulas = " ".join(findall("<code>(.*?)</code>", markup, DOTALL))
        assert not findall(r"\.\w+", sub("<[^>]+>", " ", formulas))


def test_a_name_leads_to_the_definition_of_its_own_class():
    path = ROOT / "verify" / "khfs_verify" / "theorems" / "secrecy.py"
    found = {ast.unparse(at): definition for at, definition in references(path).items()}
    for name, file in (("s.after", "statement"), ("s.twin.after", "runs"), ("deal.holds", "play")):
        assert found[name].path.stem == file
        assert name.rpartition(".")[2] in ast.unparse(found[name].node)


def test_a_kept_need_is_stale_once_its_game_no_longer_breaks_the_theorem(monkeypatch):
    true = next(n for n in needs.kept_needs() if n.rule == "SHOW-3" and n.counterexample)
    false = replace(true, rule="END-1")
    monkeypatch.setattr(needs, "kept_needs", lambda: [true, false])
    monkeypatch.setattr(needs, "every_pair", lambda: [("SHOW-3", "a-new-theorem")])
    assert needs.stale_pairs() == [("SHOW-3", "a-new-theorem"), ("END-1", true.theorem)]
