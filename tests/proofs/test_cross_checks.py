"""A fault in the prover, in the search or in the engine must not leave a theorem proved."""

from dataclasses import replace
from functools import cache

import pytest

from khfs_ref import Accuse, Ask, Pass, Refused, Rules
from khfs_ref import game as engine_game
from khfs_verify import Undecided
from khfs_verify.model.play import PlayModel
from khfs_verify.proofs import run
from khfs_verify.proofs.bmc import Exhibit, GameSearch, cross_checks, witnesses
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.replay import engine_objection
from khfs_verify.proofs.run import CROSS_CHECK_DEPTHS, start_proofs
from khfs_verify.proofs.scopes import Scope
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.obligations import Induction, Obligation
from khfs_verify.solvers.terms import not_
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import About, theorem


def one(name, rules=None, **arguments):
    (result,) = start_proofs(Workers(), rules, 4, only=[name], **arguments)()
    return result


def skip(monkeypatch, part):
    """Seed a prover that leaves out the base case or the step of every induction."""
    whole = Induction.obligations.fget
    kept = property(lambda self: [each for each in whole(self) if not each.name.endswith(part)])
    monkeypatch.setattr(Induction, "obligations", kept)


def trivial_obligation(monkeypatch):
    own = Prover._own_obligations

    def trivial(prover, stated):
        is_invariant = stated.about.is_invariant
        return own(prover, stated) if is_invariant else [Obligation(stated.id, (False,))]

    monkeypatch.setattr(Prover, "_own_obligations", trivial)


PROVER_FAULTS = {
    "step": lambda patch: skip(patch, ".step"),
    "base case": lambda patch: skip(patch, ".start"),
    "obligation": trivial_obligation,
    "holds": lambda patch: patch.setattr(Obligation, "holds", lambda *_: True),
    "lemma": lambda patch: patch.setattr(Prover, "lemmas", lambda _, lemmas: list(lemmas)),
}


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        ("step", "an-owed-card-exists"),
        ("step", "a-look-at-the-centre-is-never-forgotten"),
        ("base case", "the-centre-has-one-card-of-each-kind"),
        ("base case", "everyone-knows-the-face-up-cards"),
        ("obligation", "a-pass-is-truthful"),
        ("obligation", "a-right-guess-tells-everyone"),
        ("holds", "a-pass-is-truthful"),
        ("lemma", "there-is-always-a-move"),
    ],
)
def test_a_trivial_prover_proves_a_theorem_under_its_fault_and_so_fails(monkeypatch, fault, name):
    PROVER_FAULTS[fault](monkeypatch)
    result = one(name)
    assert (result.status, "the prover is unsound" in result.note) == ("unknown", True)


@pytest.mark.parametrize("slow", ["a-lapse-means-own-or-hidden", "every-card-has-one-place"])
def test_a_timeout_under_the_fault_is_no_failure_of_the_prover(monkeypatch, slow):
    proves = Prover._proves

    def gives_up_under_a_fault(prover, stated):
        is_faulty = len(type(prover.model).__bases__) > 1
        if is_faulty and stated.id == slow:
            raise Undecided("timeout")
        return proves(prover, stated)

    monkeypatch.setattr(Prover, "_proves", gives_up_under_a_fault)
    result = one("a-lapse-means-own-or-hidden")
    assert (result.status, "the prover has no answer" in result.note) == ("unknown", True)


@theorem(About.INVARIANT, "ACCUSE-7", fault="ACCUSE-2")
def nobody_is_ever_out(s):
    """A false theorem that holds at the start."""
    return True, not_(s.state.out(s.seat))


@pytest.mark.parametrize("rules", [None, Rules("cluedo", leftovers="dealt")], ids=["all", "cluedo"])
def test_a_false_theorem_that_is_proved_is_refuted_by_a_game(monkeypatch, rules):
    monkeypatch.setitem(THEOREMS, nobody_is_ever_out.id, nobody_is_ever_out)
    skip(monkeypatch, ".step")
    result = one(nobody_is_ever_out.id, rules)
    assert (result.status, "the prover proves it" in result.note) == ("refuted", True)
    assert result.counterexample.game.events[-1].correct is False


@pytest.mark.parametrize("rules", [None, Rules()], ids=["all", "standard"])
def test_a_search_for_a_counterexample_that_gives_up_leaves_nothing_proved(monkeypatch, rules):
    def give_up(*_):
        raise Undecided("timeout")

    monkeypatch.setattr(GameSearch, "refutation", give_up)
    result = one("a-pass-is-truthful", rules)
    assert (result.status, "did not finish" in result.note) == ("unknown", True)


def test_the_search_on_the_real_model_is_deep_enough_for_every_seeded_fault():
    def is_found(stated):
        scopes = (Scope(None, seats, (stated.fault,)) for seats in (4, 3))
        games = (cross_checks(each, [stated.id], CROSS_CHECK_DEPTHS)[stated.id] for each in scopes)
        return any(isinstance(game, Exhibit) for game in games)

    assert [name for name, stated in THEOREMS.items() if not is_found(stated)] == []


@pytest.mark.parametrize("rules", [None, Rules()], ids=["all", "standard"])
def test_a_witness_that_the_engine_refuses_fails_the_run(monkeypatch, rules):
    def refuse(*_):
        raise Refused("ASK-1", "a seeded fault")

    monkeypatch.setattr(engine_game, "step", refuse)
    result = one("a-pass-is-truthful", rules)
    assert result.status == "unknown"
    assert result.note == "the engine disputes its witness: it refuses the game by ASK-1"


def test_a_counterexample_that_the_engine_refuses_refutes_nothing(monkeypatch):
    breaks = PlayModel.breaks
    monkeypatch.setattr(PlayModel, "breaks", lambda *given: breaks(*given) | {"SHOW-3": False})
    result = one("a-shown-card-is-held-and-named")
    assert result.status == "unknown"
    assert result.note == "the engine disputes its counterexample: it refuses the game by SHOW-3"


def test_only_games_of_the_whole_rules_are_replayed(monkeypatch):
    monkeypatch.setattr(run, "engine_objection", lambda *_: "anything")
    assert one("a-pass-is-truthful").status == "unknown"
    assert one("a-pass-is-truthful", without=["TURN-3"]).status == "proved"
    assert one("without-the-lapse-play-can-stall").status == "proved"


@cache
def witness_with_a_twin_and_a_refusal():
    name = "a-refusal-tells-nothing"
    return witnesses([Scope(None, 4)], [name])[name]


def with_events(record, *events):
    return replace(record, events=events)


def with_hands_swapped(record, seat):
    hands = list(record.hands)
    hands[seat], hands[seat - 1] = hands[seat - 1], hands[seat]
    return replace(record, hands=tuple(hands), events=())


@pytest.mark.parametrize(
    ("change", "objection"),
    [
        (lambda e: {}, ""),
        (
            lambda e: {"game": replace(e.game, solution=e.game.hands[0][:2])},
            "it refuses the game by DEAL-",
        ),
        (
            lambda e: {"game": with_events(e.game, *e.game.events, Pass(0))},
            "the actions of the game have other outcomes",
        ),
        (
            lambda e: {"refused": replace(e.refused, card=held_and_named(e))},
            "it allows the action that is said to be refused",
        ),
        (
            lambda e: {"twin": with_events(e.twin, Ask(0, ("KH", "KS")))},
            "it refuses the twin by ASK-1",
        ),
        (lambda e: {"twin": None}, "there is no twin"),
        (lambda e: {"twin": with_events(e.twin)}, "the viewer can tell"),
        (
            lambda e: {
                "game": with_events(e.game),
                "twin": with_hands_swapped(e.game, e.viewer),
                "refused": Accuse(0, ()),
            },
            "the viewer can tell",
        ),
    ],
    ids=["sound", "deal", "events", "refusal", "twin", "no twin", "short twin", "another hand"],
)
def test_the_engine_disputes_each_part_of_an_exhibit(change, objection):
    exhibit = witness_with_a_twin_and_a_refusal()
    changed = replace(exhibit, **change(exhibit))
    found = engine_objection(THEOREMS["a-refusal-tells-nothing"], changed)
    assert (found.startswith(objection), bool(found)) == (True, bool(objection)), found


def held_and_named(exhibit):
    question = next(e for e in reversed(exhibit.game.events) if isinstance(e, Ask))
    return next(c for c in question.cards if c in exhibit.game.hands[exhibit.refused.player])
