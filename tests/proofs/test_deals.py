"""The engine and the model allow the same deals, and a fault on either side is noticed."""

from random import Random

import pytest

from khfs_ref import PRESETS, Refused, Rules
from khfs_ref.core import dealing
from khfs_verify import Undecided
from khfs_verify.model.play import PlayModel
from khfs_verify.proofs.equivalence.deal_table import DealsDiffer, engine_verdict, random_layout
from khfs_verify.proofs.equivalence.deals import compare_on, prove_same_deals
from khfs_verify.selfcheck.other_tables import check_deals_at_other_tables
from khfs_verify.solvers.cvc5 import cvc5_answers
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import and_, any_of, count, eq, le, lt, not_, or_


def larger_hand_last(model, deal, broken):
    last = model.hand_size(deal, model.table.seats - 1)
    return {"DEAL-4": or_(broken["DEAL-4"], lt(model.hand_size(deal, 0), last))}


def spread_of_two(model, deal, _):
    sizes = [model.hand_size(deal, seat) for seat in range(model.table.seats)]
    too_far = any_of(lt(one + 2, other) for one in sizes for other in sizes)
    return {"DEAL-4": and_(model.options["leftovers=dealt"], too_far)}


def leftover_bound(shift, way_up="face_up", rule="DEAL-7"):
    def change(model, deal, _):
        too_many = le(
            model.table.seats + shift, count(map(getattr(deal, way_up), model.table.cards))
        )
        return {rule: and_(model.options[f"leftovers={way_up}"], not_(model.size_is_set), too_many)}

    return change


def any_hands_at_size(size):
    return lambda model, _, broken: {
        "DEAL-9": and_(broken["DEAL-9"], not_(eq(model.size_dealt, size)))
    }


def one_card_in_one_hand(rule):
    return lambda _, deal, broken: {rule: or_(broken.get(rule, False), deal.holds(1, 7))}


def seed_in_the_model(monkeypatch, change):
    size_breaks = PlayModel.size_breaks

    def faulty(model, deal):
        broken = size_breaks(model, deal)
        return broken | change(model, deal, broken)

    monkeypatch.setattr(PlayModel, "size_breaks", faulty)


@pytest.mark.parametrize(
    ("change", "seats", "said"),
    [
        (larger_hand_last, 3, "the engine allows and the model refuses by DEAL-4"),
        (spread_of_two, 4, "the engine refuses by DEAL-4 and the model allows"),
        (leftover_bound(1), 4, "the engine refuses by DEAL-7 and the model allows"),
        (leftover_bound(-1), 3, "the engine allows and the model refuses by DEAL-7"),
        (one_card_in_one_hand("DEAL-2"), 4, "the model refuses by DEAL-2"),
        (one_card_in_one_hand("DEAL-4"), 4, "the model refuses by DEAL-4"),
        (lambda *_: {"DEAL-3": False}, 3, "the engine refuses by DEAL-3"),
        (leftover_bound(1, "face_down", "DEAL-8"), 4, "refuses by DEAL-8 and the model allows"),
        (any_hands_at_size(2), 3, "hand_size=2, the engine refuses by DEAL-9 and the model allows"),
        (any_hands_at_size(99), 3, "hand_size=99, the engine refuses by DEAL-9"),
    ],
    ids=[
        "last seat",
        "spread",
        "high bound",
        "low bound",
        "place",
        "card",
        "uneven",
        "face down",
        "size",
        "huge size",
    ],
)
def test_a_fault_in_the_model_is_refuted_with_a_deal(monkeypatch, change, seats, said):
    seed_in_the_model(monkeypatch, change)
    result = prove_same_deals(None if "hand_size" in said else Rules(), seats)
    assert (result.status, said in result.note) == ("refuted", True), result.note


def test_a_model_that_lets_a_card_lie_anywhere_is_refuted(monkeypatch):
    has_one_place = PlayModel.has_one_place
    monkeypatch.setattr(
        PlayModel, "has_one_place", lambda m, deal, card: card == 5 or has_one_place(m, deal, card)
    )
    result = prove_same_deals(Rules(), 4)
    assert (result.status, "the engine refuses by DEAL-2" in result.note) == ("refuted", True)


def refusing(is_refused):
    def wrap(real):
        def checked_deal(rules, solution, hands, *leftovers):
            deal = real(rules, solution, hands, *leftovers)
            if is_refused(hands):
                raise Refused("DEAL-4", "a seeded fault")
            return deal

        return checked_deal

    return wrap


def lenient_with_two(real):
    return lambda rules, sizes: max(sizes) - min(sizes) == 2 or real(rules, sizes)


ENGINE_FAULTS = {
    "last seat": ("checked_deal", refusing(lambda hands: len(hands[-1]) > len(hands[0]))),
    "one card": ("checked_deal", refusing(lambda hands: "QS" in hands[1])),
    "spread": ("_check_level", lenient_with_two),
    "any number face up": ("check_face_up", lambda _: lambda *_: None),
    "any number face down": ("check_face_down", lambda _: lambda *_: None),
    "none face down": ("face_down_count", lambda _: lambda *_: 0),
    "any hand size": ("_check_set_size", lambda _: lambda *_: None),
    "any centre": ("one_of_each_kind", lambda _: lambda *_: True),
    "a placement left out": ("possible_hand_sizes", lambda real: lambda *a: real(*a)[:-1]),
    "the usual one last": ("possible_hand_sizes", lambda real: lambda *a: real(*a)[::-1]),
    "usual sizes reversed": ("usual_hand_sizes", lambda real: lambda *a: real(*a)[::-1]),
    "a round face up": ("face_up_count", lambda real: lambda *a: real(*a) and real(*a) + a[1]),
    "a table left out": ("tables_with_a_deal", lambda real: lambda rules: real(rules)[2:]),
    "any sizes": ("check_hand_sizes", lambda _: lambda *_: None),
}


@pytest.fixture
def fresh_hand_sizes():
    """The engine caches them, and would carry a seeded fault into other tests."""
    clear = dealing.usual_hand_sizes.cache_clear
    clear()
    yield
    clear()


@pytest.mark.usefixtures("fresh_hand_sizes")
@pytest.mark.parametrize("fault", ENGINE_FAULTS)
def test_a_fault_in_the_engine_is_refuted(monkeypatch, fault):
    name, wrap = ENGINE_FAULTS[fault]
    monkeypatch.setattr(dealing, name, wrap(getattr(dealing, name)))
    assert prove_same_deals(None, 3).status == "refuted"


@pytest.mark.parametrize(
    ("options", "held", "up", "rule"),
    [
        ({"leftovers": "face_up"}, 5, 2, "DEAL-7"),
        ({"leftovers": "face_up", "hand_size": 5}, 5, 2, "DEAL-7"),
        ({"leftovers": "face_down", "hand_size": 5}, 5, 2, "DEAL-7"),
        ({"leftovers": "face_down"}, 5, 0, "DEAL-8"),
        ({"leftovers": "dealt"}, 6, 0, "DEAL-8"),
        ({"leftovers": "face_down", "hand_size": 6}, 5, 0, "DEAL-9"),
        ({"leftovers": "face_down", "hand_size": 7}, 6, 0, "DEAL-9"),
        ({"leftovers": "face_down", "hand_size": 5}, 5, 0, None),
    ],
)
def test_both_name_the_first_rule_of_the_book_that_the_leftovers_break(options, held, up, rule):
    rules = Rules(**options)
    layout = random_layout(rules.deck, (held, held, held, up, 20 - 3 * held - up), Random(0))
    assert engine_verdict(rules, layout) == rule
    compare_on(rules, layout)


def test_hands_of_another_size_than_the_set_one_break_that_rule():
    with pytest.raises(Refused, match="each hand has 6 cards, not 7") as refusal:
        dealing.check_hand_sizes(PRESETS["cluedo-duel"], [6, 6])
    assert refusal.value.rule == "DEAL-9"


@pytest.mark.parametrize(
    "change", [larger_hand_last, spread_of_two, leftover_bound(3), one_card_in_one_hand("DEAL-2")]
)
def test_the_test_of_other_tables_notices_a_fault_at_nine_seats(monkeypatch, change):
    def at_nine(model, *given):
        return change(model, *given) if model.table.seats == 9 else {}

    seed_in_the_model(monkeypatch, at_nine)
    monkeypatch.setattr("khfs_verify.selfcheck.other_tables.MIN_PLAYERS", 9)
    with pytest.raises(DealsDiffer, match="and the model"):
        check_deals_at_other_tables()


@pytest.mark.parametrize(
    ("rules", "seats"),
    [
        (PRESETS["cluedo"], 5),
        (PRESETS["cluedo-duel"], 2),
        (Rules({"a": ["a", "b"], "c": ["c", "d"]}), 5),
    ],
    ids=["cluedo", "duel", "empty hands"],
)
def test_the_proof_holds_for_other_decks(rules, seats):
    result = prove_same_deals(rules, seats)
    assert (result.status, result.scope) == ("proved", f"{seats} seats")


def test_a_solver_that_gives_up_proves_nothing(monkeypatch):
    def give_up(*_):
        raise Undecided("timeout")

    monkeypatch.setattr(Solver, "is_possible", give_up)
    assert prove_same_deals(Rules(), 3).status == "unknown"


def test_the_second_solver_confirms_the_proof():
    pytest.importorskip("cvc5")
    answers = cvc5_answers(prove_same_deals(None, 2, export=True).scripts)
    assert set(answers.values()) == {"unsat"}
    assert "2-seats/deals.sizes.dealt.smt2" in answers
