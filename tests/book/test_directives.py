"""A teacher's own notes, in reStructuredText with Sphinx's own theme and without ``-W``."""

import re
from html import unescape

import pytest
from sphinx.cmd.build import build_main

from support import FULL_HEADER, ROOT

RULES = "kind picture: p0 p1 p2\nkind number: n0 n1\n"
SMALL = "   :rules: ../small.txt\n   :players: 3\n"


@pytest.fixture
def build(tmp_path, capsys):
    """Gives the exit status and the warnings of a build with this page in a subfolder."""
    (tmp_path / "small.txt").write_text(RULES)
    (tmp_path / "conf.py").write_text('extensions = ["khfs_verify.sphinx"]\n')
    (tmp_path / "index.rst").write_text("Notes\n=====\n\n.. toctree::\n\n   week/one\n")
    (tmp_path / "week").mkdir()

    def run(text=None, builder="html"):
        if text is not None:
            (tmp_path / "week" / "one.rst").write_text(f"One\n===\n\n{text}\n", encoding="utf-8")
        status = build_main(["-q", "-b", builder, str(tmp_path), str(tmp_path / builder)])
        return status, capsys.readouterr().err

    return run


def test_every_directive_shows_its_part_in_html_and_in_text(build, tmp_path):
    (tmp_path / "week" / "game.txt").write_text(f"{FULL_HEADER}0 asks QS 3H\n1 shows 3H")
    (tmp_path / "claims.txt").write_text("define won = winner(0)\nfirst: true\nwin: can won")
    (tmp_path / "house.txt").write_text(f"{RULES}house h: not guessed(p0)\nwording h: No *p0*.")
    notes = f"""See :khfs:rule:`this <VIEW-5>`, and ASK-1.

.. khfs:rule:: view-5

   *My* remark.

.. khfs:rule:: VIEW-4
   :rules: wrong_guess=announced

.. khfs:house::
   :rules: /house.txt

.. khfs:claim:: `Out` :math:`knows`
{SMALL}
   forall s in seats:
     out(s) -> solved(s)

.. khfs:claim:: win
{SMALL}   :file: ../claims.txt

.. khfs:compare::
   :rules: ../house.txt
   :base: ../small.txt
   :players: 3

.. khfs:fold:: More

   .. khfs:replay:: game.txt
      :seat: 2
"""
    assert build(notes) == (0, "")
    page = (tmp_path / "html" / "week" / "one.html").read_text(encoding="utf-8")
    assert 'href="#rule-view-5"' in page
    frames = [unescape(each) for each in re.findall('<iframe [^>]*src="([^"#]+)', page)]
    replays = [(tmp_path / "html" / "week" / each).read_text(encoding="utf-8") for each in frames]
    assert ['"Dealer"' in replay for replay in replays] == [True, True, False]
    assert build(builder="text") == (0, "")
    text = " ".join((tmp_path / "text" / "week" / "one.txt").read_text(encoding="utf-8").split())
    for words in (
        "At a wrong guess the solution is seen by the accuser",
        "*My* remark.",
        "The cards of a wrong guess are seen by everyone.",
        "No *p0*.",
        "`Out` :math:`knows`",
        "proved It is true at every moment of every game, for 3 players.",
        "possible It is so at the end of this game",
        "The house rule “h”",
        "hand 2: JH QH 6H 7H 8H 0 asks QS 3H 1 shows",
    ):
        assert words in text
    assert not re.search("shows 3H$|Step through|With its deal", text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f".. khfs:claim:: c\n{SMALL}\n   not out(1)", "'c' is refuted, not proved.*1 accuses"),
        (f".. khfs:claim::\n{SMALL}\n   can winner(0) and out(0)", "impossible, not possible"),
        (f".. khfs:claim::\n{SMALL}   :expect: refuted\n\n   true", "proved, not refuted"),
        (f".. khfs:claim::\n{SMALL}\n   holds(0, QS)", "QS"),
        (".. khfs:claim:: lapsed", "give a formula as the content"),
        (f".. khfs:compare::\n{SMALL}   :base: /small.txt", "same, not different"),
        (".. khfs:rule:: ASK-9", "there is no rule 'ASK-9'"),
        (".. khfs:rule:: ASK-4\n   :rules: standard", "not in force"),
        (".. khfs:claim::\n   :player: 3\n\n   true", "unknown option"),
        (":khfs:rule:`ASK-9`", "there is no rule 'ASK-9'"),
        (".. khfs:house::", "no house rule"),
        (".. khfs:replay:: missing.txt", "cannot read the file"),
        (".. khfs:replay:: illegal.txt", "breaks TURN-2"),
    ],
)
def test_what_is_false_fails_the_build(build, tmp_path, text, message):
    (tmp_path / "week" / "illegal.txt").write_text(f"{FULL_HEADER}1 asks QS 3H")
    status, warnings = build(text)
    assert status == 1
    assert re.search(rf"one.rst:4: ERROR: .*{message}", warnings, re.DOTALL)


def test_a_claim_is_checked_again_when_its_rules_file_changes_and_while_it_fails(build, tmp_path):
    claim = "forall s in seats: winner(s) -> accuses(s)"
    assert build(f".. khfs:claim::\n{SMALL}\n   {claim}") == (0, "")
    (tmp_path / "small.txt").write_text(f"{RULES}rules: last_player=wins")
    assert [build()[0], build()[0]] == [1, 1]


def test_a_deck_too_large_to_count_still_gets_its_game(build, tmp_path):
    kinds = (f"kind {kind}: {' '.join(f'{kind}{n}' for n in range(22))}\n" for kind in "ab")
    (tmp_path / "small.txt").write_text("".join(kinds))
    assert build(f".. khfs:claim::\n{SMALL}\n   can lapsed") == (0, "")


def test_a_rules_file_is_not_taken_from_where_sphinx_was_started(build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, warnings = build(".. khfs:rule:: ASK-1\n   :rules: small.txt")
    assert status == 1
    assert "small.txt: cannot read the file" in warnings


def test_the_notes_in_the_manual_build(build):
    manual = (ROOT / "docs" / "books.md").read_text(encoding="utf-8")
    assert build(re.search("```rst\n(.*?)```", manual, re.DOTALL)[1]) == (0, "")
