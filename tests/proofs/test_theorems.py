from dataclasses import replace

import pytest
import z3

from khfs_ref import PRESETS, Refused, Rules, deal, replay, rule_book
from khfs_ref.core.rules import OPTIONS, UNDEALT
from khfs_verify import Undecided, check, prove
from khfs_verify.bridge import ModelGame
from khfs_verify.model.faults import FAULTS
from khfs_verify.model.play import NOTHING
from khfs_verify.model.sight import Model
from khfs_verify.model.table import AnyTable
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.run import attempt_all, rechecked, start_proofs
from khfs_verify.proofs.scopes import Scope
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.cvc5 import cvc5_answers
from khfs_verify.solvers.obligations import Obligation
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import and_, any_of, eq, not_, same
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import About, theorem


def one(name, **arguments):
    (result,) = start_proofs(Workers(), players=4, only=[name], **arguments)()
    return result


def test_every_theorem_has_a_witness_that_shows_its_point_and_a_fault_that_refutes_it():
    results = {result.id: result for result in prove(players=4)}
    for result in results.values():
        stated, witness = THEOREMS[result.id], result.witness
        assert result.status == "proved", result
        assert set(stated.rules) <= set(rule_book())
        assert stated.fault in FAULTS
        assert result.fault_game is not None
        assert check(witness.game).ok, result.id
        if witness.twin:
            assert check(witness.twin).ok, result.id
            starts = (replay(replace(game, events=())) for game in (witness.game, witness.twin))
            assert len({start.view(witness.viewer) for start in starts}) == 1
    for name in ("a-seat-sees-only-what-is-released", "a-spectator-sees-only-what-is-released"):
        witness = results[name].witness
        assert witness.game.events[-1].card != witness.twin.events[-1].card
        assert replay(witness.game).view(witness.viewer) == replay(witness.twin).view(
            witness.viewer
        )
    witness = results["only-a-guess-tells-face-down-from-hidden"].witness
    assert witness.game.hands == witness.twin.hands
    assert set(witness.game.face_down) & set(witness.twin.solution)
    sized = [name for name, result in results.items() if result.witness.game.rules.hand_size]
    assert sized == ["hands-have-the-set-size"]
    witness = results["a-refusal-tells-nothing"].witness
    assert witness.game.solution != witness.twin.solution
    for game in (witness.game, witness.twin):
        with pytest.raises(Refused, match="SHOW-3"):
            replay(game).apply(witness.refused)
    assert [name for name, result in results.items() if result.by_construction] == [
        "cards-never-move",
        "knowledge-of-the-deal-is-never-lost",
    ]


def test_every_option_includes_any_hand_size_but_only_where_cards_are_left_over():
    model = Scope(None, 4).model()
    solver = Solver()
    for leftovers in OPTIONS["leftovers"]:
        chosen = model.options[f"leftovers={leftovers}"]
        sizes = [
            n for n in (NOTHING, 0, 1, 99) if solver.is_possible(chosen, eq(model.size_dealt, n))
        ]
        assert sizes == ([NOTHING, 1, 99] if leftovers in UNDEALT else [NOTHING])


def test_the_old_meaning_of_a_lapse_is_refuted_in_the_game_for_two_and_that_replays(monkeypatch):
    @theorem(
        About.ACTION, "ANSWER-4", fault="ANSWER-3", uses=[THEOREMS["every-card-has-one-place"]]
    )
    def no_lapse_is_about_a_leftover(s):
        lapses = and_(s.step.legal, s.action.asks, not_(s.after.unsettled))
        return lapses, not_(any_of(map(s.state.deal.face_down, s.action.cards)))

    name, duel = no_lapse_is_about_a_leftover.id, PRESETS["cluedo-duel"]
    monkeypatch.setitem(THEOREMS, name, no_lapse_is_about_a_leftover)
    (result,) = start_proofs(Workers(), duel, only=[name])()
    game = replay(result.counterexample.game)
    assert (result.status, result.checked, game.rules) == ("refuted", ("replay",), duel)
    assert set(game.events[0].cards) & set(game.face_down)


@pytest.mark.parametrize("leftovers", UNDEALT)
def test_without_the_set_size_a_deal_of_other_hands_is_found(leftovers):
    rules = Rules(leftovers=leftovers, hand_size=4)
    result = one("hands-have-the-set-size", rules=rules, without=["DEAL-9"])
    assert check(result.counterexample.game).rule == "DEAL-9"


def test_the_faults_of_dealing_refute_their_theorems_where_the_cards_do_not_divide():
    ids = [name for name, each in THEOREMS.items() if each.fault in ("DEAL-7", "DEAL-8", "DEAL-9")]
    results = start_proofs(Workers(), players=3, only=ids)()
    assert [result.status for result in results] == ["proved"] * 3


def test_a_hand_size_that_no_table_has_cards_for_is_refused_by_its_rule():
    with pytest.raises(Refused, match="DEAL-9"):
        prove(Rules(leftovers="face_down", hand_size=11))


@pytest.mark.parametrize("fault", ["VIEW-11", "centre-counted"])
def test_what_a_view_says_of_the_face_down_cards_comes_from_the_model(fault):
    game = deal(2, PRESETS["cluedo-duel"], seed=1)
    sound, faulty = (
        ModelGame(game.rules, game.solution, game.hands, *faults, face_down=game.face_down).view(0)
        for faults in ([], [fault])
    )
    assert sound == game.view(0) != faulty


def test_a_contradiction_in_the_axioms_of_any_table_leaves_nothing_proved(monkeypatch):
    build = AnyTable.__init__

    def contradictory(table, kinds):
        build(table, kinds)
        table.axioms = z3.And(table.axioms, table.seat_count < 2)

    monkeypatch.setattr(AnyTable, "__init__", contradictory)
    tried = attempt_all(Scope(None, None), list(THEOREMS), export=False)
    assert all(attempt.vacuous for attempt in tried.values())
    (result,) = start_proofs(Workers(), only=["a-pass-is-truthful"])()
    assert (result.status, "any-table-2-kinds" in result.note) == ("unknown", True)


def test_an_induction_over_twins_is_not_proved_without_its_start(monkeypatch):
    @theorem(About.TWIN_INVARIANT, "VIEW-1", fault="VIEW-1")
    def everyone_knows_the_solution(s):
        return True, same(s.state.deal.solution, s.twin.before.deal.solution)

    start, step = Prover(Scope(None, 4).model()).own_obligations(everyone_knows_the_solution)
    assert (start.holds(), step.holds()) == (False, True)

    monkeypatch.setattr(Model, "same_start", lambda *_: False)
    prover = Prover(Scope(None, 4).model())
    assert prover.proves(everyone_knows_the_solution)
    assert prover.is_vacuous(everyone_knows_the_solution)


def test_a_lemma_that_is_not_proved_is_not_assumed():
    prover = Prover(Scope(None, 4, ("DEAL-2",)).model())
    assert not prover.proves(THEOREMS["a-lapse-means-own-or-hidden"])


def test_the_engine_cannot_be_proved_for_house_rules():
    with pytest.raises(Refused, match="'calm'"):
        prove(Rules(house={"calm": "not lapsed"}), 4)


def test_without_the_lapse_a_game_gets_stuck_and_that_game_replays():
    result = one("there-is-always-a-move", without=["answer-4"])
    game = replay(result.counterexample.game)
    (question, *passes) = game.events
    assert result.status == "refuted"
    assert len(passes) == 3
    assert set(question.cards) <= {*game.solution, *game.hands[0]}


def test_a_refutation_shows_the_very_event_that_the_dropped_rule_forbids():
    result = one("a-shown-card-is-held-and-named", without=["SHOW-3"])
    assert check(result.counterexample.game).rule == "SHOW-3"


@pytest.mark.parametrize(
    ("rules", "players"),
    [
        (PRESETS["master-detective"], 4),
        (PRESETS["cluedo-duel"], 2),
        (Rules({"a": ["a", "b"], "c": ["c", "d"]}), 2),
    ],
    ids=["master detective", "duel", "smallest deck"],
)
def test_the_theorems_hold_under_other_rules(rules, players):
    results = {result.id: result for result in prove(rules, players)}
    assert {result.status for result in results.values()} == {"proved"}
    is_idle = "says nothing" in results["a-secret-wrong-guess-teaches-nothing"].note
    assert is_idle == (rules.wrong_guess == "announced")
    lapse = results["a-lapse-means-own-hidden-or-face-down"]
    assert (lapse.witness is not None) == (not lapse.vacuous) == (rules.leftovers == "face_down")


def test_a_solver_that_gives_up_proves_nothing(monkeypatch):
    def give_up(*_):
        raise Undecided("timeout")

    monkeypatch.setattr(Obligation, "holds", give_up)
    assert one("a-pass-is-truthful").status == "unknown"


def test_a_timeout_is_raised_and_not_taken_for_an_answer():
    pigeons = z3.Ints(" ".join(f"p{i}" for i in range(30)))
    apart = [a != b for i, a in enumerate(pigeons) for b in pigeons[:i]]
    with pytest.raises(Undecided):
        Solver(*apart, *(z3.And(p >= 0, p < 29) for p in pigeons), seconds=0.01).is_possible()


def test_the_second_solver_confirms_a_proof_and_withholds_a_false_one():
    pytest.importorskip("cvc5")
    proved = one("a-pass-is-truthful", export=True)
    false = one("a-pass-is-truthful", export=True, without=["ANSWER-2"])
    assert set(cvc5_answers(false.scripts).values()) == {"sat"}
    results = rechecked(Workers(), [proved, replace(proved, scripts=false.scripts)])
    assert [result.status for result in results] == ["proved", "unknown"]


def test_the_second_solver_rechecks_the_lemmas_of_a_theorem_too():
    pytest.importorskip("cvc5")
    proved = one("a-lapse-means-own-or-hidden", export=True)
    lemma = "4-seats/every-card-has-one-place.start.smt2"
    assert set(cvc5_answers(proved.scripts).items()) >= {(lemma, "unsat")}
    broken = replace(proved, scripts={**proved.scripts, lemma: "(set-logic ALL)(check-sat)"})
    (result,) = rechecked(Workers(), [broken])
    assert (result.status, lemma in result.note) == ("unknown", True)
