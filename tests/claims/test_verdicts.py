import math
import re
from dataclasses import replace
from itertools import count

import pytest

from khfs_ref import PRESETS, BadInput, Rules, load_record
from khfs_ref.records.excerpts import actions_of
from khfs_verify import Undecided, check, prove_claim, query
from khfs_verify.claims import encoding, side_conditions
from khfs_verify.claims.claim_file import load_claims, rules_for
from khfs_verify.claims.findings import second_opinion
from khfs_verify.claims.shadows import Shadows
from khfs_verify.claims.verdicts import find_game, smaller_deck
from khfs_verify.model.sight import Model
from khfs_verify.proofs.run import NOTHING_FOR_CVC5
from khfs_verify.solvers.cvc5 import cvc5_answers
from khfs_verify.solvers.obligations import Obligation
from khfs_verify.solvers.terms import and_, same
from support import ROOT

TINY = {"a": ["a0", "a1", "a2"], "b": ["b0", "b1"]}
QUESTIONS = ROOT / "examples" / "questions.txt"
SMALL = Rules({"picture": ["JS", "QS", "KS", "JH", "QH", "KH"], "number": ["2H", "3H", "4H", "5H"]})
# These are slow, and a quicker question or another test here needs the same methods.
SLOW_QUESTIONS = {
    "solved with no lapse",
    "the last seat is never first",
    "who knows that another knows, knows",
    "four cards shown by one seat",
    "passed by all is hidden",
    "every dealt card shown",
    "thirty answered questions",
    "one seat knows every hand",
    "two answers clear both cards",
    "a hand that is all seen has no more",
}


def thorough(*values):
    return pytest.param(*values, marks=pytest.mark.thorough)


@pytest.mark.parametrize(
    "question",
    [thorough(each) if each.name in SLOW_QUESTIONS else each for each in load_claims(QUESTIONS)],
    ids=lambda question: question.name,
)
def test_each_example_question_has_the_answer_in_its_comment(question):
    line = QUESTIONS.read_text().split("\n")[question.line - 1]
    status, actions = re.search(r"# (\w+) ?(\d*)$", line).groups()
    decide = find_game if question.is_can else prove_claim
    # With no length given, no shortest game is within reach.
    rules = rules_for(question, Rules())
    result = decide(question.formula, rules, 4, seconds=900, any_game=not actions)
    assert result.checked == (("games", "invariant") if result.shortest is None else ("replay",))
    game = result.example if question.is_can else result.counterexample
    assert (result.status, getattr(result, "vacuous", False)) == (status, False)
    if game:
        assert check(game).ok
        assert query(game, question.formula).value == question.is_can
        assert len(actions_of(game.events)) == result.depth
        assert not actions or (result.depth, result.shortest) == (int(actions), True)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("solved with no lapse", "solved-with-no-lapse"),
        ("all know, and know that all know", "all-know"),
        ("who knows that another knows, knows", "knows-that-another-knows"),
    ],
)
def test_the_games_in_the_manual_answer_their_questions(name, file):
    question = next(each for each in load_claims(QUESTIONS) if each.name == name)
    game = load_record(ROOT / "examples" / "answers" / f"{file}.txt")
    game = replace(game, rules=rules_for(question, game.rules))
    assert query(game, question.formula, seconds=600).value == question.is_can
    assert query(game, "so_far(not exists s in seats: accuses(s))").value


@pytest.mark.parametrize(
    "claim",
    [
        " or ".join(f"not holds(0, {card})" for card in ("JC", "JD", "JH", "JS", "QC", "QD")),
        "not asked(999999999) or exists s in seats: asker(s)",
        "winner(0) -> C(solved(1))",
        "not K(0, hidden(QS)) -> K(0, not K(0, hidden(QS)))",
        thorough("solved(0) -> exists c in picture: K(0, hidden(c))"),
        "(forall s in seats: once(passes(s) and named(QS))) -> C(hidden(QS))",
    ],
)
def test_a_true_claim_is_proved(claim):
    assert prove_claim(claim, players=4, seconds=600).status == "proved"


def test_a_claim_with_many_doubts_gets_a_twin_for_each():
    claim = "solved(0) -> exists c in picture: K(0, hidden(c))"
    assert prove_claim(claim, SMALL, 4, seconds=600).status == "proved"


@pytest.mark.parametrize(
    ("claim", "rules", "seats", "actions"),
    [
        ("not C(hidden(QS))", Rules(), 4, 2),
        ("not K(1, solved(0))", SMALL, 4, 2),
        ("winner(0) -> solved(0)", replace(SMALL, last_player="wins"), 4, 4),
        ("not out(0)", PRESETS["cluedo-box"], 6, 1),
        ("not (shows(2) and previously(shows(1)))", replace(SMALL, answers="all"), 8, 3),
        thorough("not (shows(2) and previously(shows(1)))", PRESETS["master-detective"], 10, 3),
        ("hidden(JC) or exists s in seats: holds(s, JC)", Rules(leftovers="face_up"), 3, 0),
    ],
)
def test_a_false_claim_gets_a_shortest_game(claim, rules, seats, actions):
    result = prove_claim(claim, rules, seats, seconds=600)
    assert (result.status, result.depth, result.shortest) == ("refuted", actions, True)
    assert check(result.counterexample).ok


def test_a_claim_that_fails_only_late_is_unknown_and_never_proved():
    result = prove_claim("not asked(8)", players=4, depth=5, seconds=math.inf)
    assert (result.status, result.depth) == ("unknown", 5)
    assert "--depth" in result.note
    assert prove_claim("not solved(1)", players=4, seconds=1e-6).status == "unknown"


def test_an_unknown_names_the_memory_if_that_was_the_limit(monkeypatch):
    monkeypatch.setattr("khfs_verify.mc.portfolio._SECONDS_BETWEEN_WEIGHINGS", 0)
    monkeypatch.setattr("khfs_verify.mc.portfolio.megabytes_in_use", count(step=100).__next__)
    result = prove_claim("not asked(30)", players=4, seconds=600, megabytes=150)
    assert result.status == "unknown"
    assert result.note.endswith("the memory limit of 150 MB was reached; raise --memory")


def test_a_bounded_proof_has_a_certificate_that_cvc5_accepts():
    pytest.importorskip("cvc5")
    result = prove_claim("not asked(1) -> not solved(0)", SMALL, 4, export=True, seconds=600)
    assert (result.status, result.checked) == ("proved", ("games", "invariant"))
    assert {"4-seats/search.0-actions.smt2", "4-seats/invariant.start.smt2"} <= {*result.scripts}
    assert second_opinion(result.scripts, 600).agrees


def test_a_bounded_proof_without_a_certificate_says_so(monkeypatch):
    monkeypatch.setattr("khfs_verify.claims.bounded_proof.Shadows", lambda *_: Shadows())
    result = prove_claim("not asked(1) -> not solved(0)", SMALL, 4, export=True, seconds=600)
    assert (result.status, result.checked, result.scripts) == ("proved", ("games",), {})
    assert "Z3 could not check a certificate" in result.note
    assert second_opinion(result.scripts, 600) == (NOTHING_FOR_CVC5, False, False)


def test_the_certificate_of_a_bounded_proof_can_use_what_was_learnt(monkeypatch):
    monkeypatch.setattr("khfs_verify.claims.check._MOST_ACTIONS_FOR_USUAL_SHADOWS", -1)
    claim = "not asked(2) and not phase(over) and not out(2) -> not solved(2)"
    assert prove_claim(claim, SMALL, 4, seconds=600).checked == ("games", "invariant")


def test_an_unknown_tries_a_smaller_deck_with_the_cards_named(monkeypatch):
    monkeypatch.setattr("khfs_verify.claims.verdicts._SHARE_FOR_THE_FULL_DECK", 0)
    result = prove_claim("not C(hidden(QS))", players=4, seconds=600)
    rules, smaller = result.smaller_deck
    assert (result.status, smaller.status, len(rules.deck.cards)) == ("unknown", "refuted", 6)
    assert "--timeout" in result.note
    assert "QS" in result.to_json()["smaller_deck"]["deck"]["picture"]
    assert smaller_deck(rules, 4, ()) is None


@pytest.mark.parametrize(
    ("claim", "house", "vacuous"),
    [
        ("winner(0) and out(0) -> false", {}, True),
        ("forall s in seats: out(s) -> winner(s) -> solved(s)", {}, True),
        ("K(0, false) -> out(1)", {}, True),
        ("forall s in seats: asks(s) and not previously(asked(1)) -> same(s, 0)", {}, False),
        ("out(0)", {"no deal": "false"}, True),
    ],
)
def test_a_premise_that_never_arises_is_flagged(claim, house, vacuous):
    result = prove_claim(claim, Rules(TINY, house=house), 3, seconds=600)
    assert (result.status, result.vacuous, bool(result.note)) == ("proved", vacuous, vacuous)


def test_what_is_known_by_counting_is_proved():
    claim = "K(0, count(c in cards: holds(1, c)) = 1)"
    assert prove_claim(claim, Rules(TINY), 3, seconds=math.inf).status == "proved"


def test_every_hand_size_is_searched_and_only_tables_with_the_named_seats():
    result = prove_claim("not K(1, holds(1, a0) and holds(1, a1))", Rules(TINY, "dealt"), 2)
    assert list(map(len, result.counterexample.hands)) == [1, 2]
    assert prove_claim("winner(4) -> not out(4)").players == (5,)


@pytest.mark.parametrize(
    "claim",
    [
        "not (holds(0, a0) and holds(0, a1))",
        "once(shows(1, a0)) -> holds(1, a0)",
        "out(0) -> solved(0)",
    ],
)
def test_cvc5_accepts_the_obligations_of_a_proof_and_no_weaker_ones(claim):
    pytest.importorskip("cvc5")
    scripts = prove_claim(claim, Rules(TINY), 3, export=True, seconds=600).scripts
    assert {f"3-seats/invariant.{part}.smt2" for part in ("start", "step", "suffices")} <= {
        *scripts
    }
    assert set(cvc5_answers(scripts).values()) == {"unsat"}
    step = scripts["3-seats/invariant.step.smt2"]
    premises = step[: step.rindex("(assert")] + "(check-sat)"
    assert cvc5_answers({"premises": premises}) == {"premises": "sat"}


@pytest.fixture
def fresh_games():
    encoding.symbolic_game.cache_clear()
    yield
    encoding.symbolic_game.cache_clear()


@pytest.mark.parametrize("method", ["same_status", "same_start"])
def test_twins_that_cannot_start_apart_prove_nothing(method, monkeypatch, fresh_games):
    original = getattr(Model, method)

    def also_the_centre(model, one, other, *more):
        return and_(
            original(model, one, other, *more), same(one.deal.solution, other.deal.solution)
        )

    monkeypatch.setattr(Model, method, also_the_centre)
    with pytest.raises(Undecided, match="twin games"):
        prove_claim("not asked(1) -> solved(0)", Rules(TINY), 3, depth=0, seconds=600)


def test_the_lemmas_about_twins_are_proved_once_for_a_table(monkeypatch, fresh_games):
    proved, holds = [], Obligation.holds
    monkeypatch.setattr(Obligation, "holds", lambda o, *s: proved.append(o.name) or holds(o, *s))
    for seat in range(3):
        assert prove_claim(f"out({seat}) -> solved({seat})", Rules(TINY), 3).status == "proved"
    game = encoding.symbolic_game(Rules(TINY), 3)
    names = [each.name for each in side_conditions.prove_side_conditions(game)]
    assert [proved.count(name) for name in names] == [1] * len(names)


def test_a_claims_file_as_people_write_it(tmp_path):
    lines = (
        "\ufeff# Title",
        "",
        "first one: true  # why",
        "second: true and",
        "  forall s in seats: true",
    )
    text = "\r\n".join(lines)
    (tmp_path / "claims").write_bytes(text.encode())
    claims = [(c.name, c.formula.strip(), c.line) for c in load_claims(tmp_path / "claims")]
    assert claims == [("first one", "true", 3), ("second", "true and forall s in seats: true", 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no claim"), ("a: true\na: true", "line 2: two claims"), ("out(0)", "line 1: expected")],
)
def test_a_bad_claims_file_is_refused(tmp_path, text, message):
    (tmp_path / "claims").write_text(text)
    with pytest.raises(BadInput, match=message):
        load_claims(tmp_path / "claims")


def test_blanks_before_a_line_are_never_part_of_a_name(tmp_path):
    (tmp_path / "claims").write_text(" " * 1_000_000 + "forall s in seats: true")
    with pytest.raises(BadInput, match='line 1: expected "name: formula"'):
        load_claims(tmp_path / "claims")
