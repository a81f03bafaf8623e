import pytest

from khfs_ref import PRESETS, Rules
from khfs_verify.proofs.equivalence.proof import Disagreement, Engine, Equivalence, engine_sources
from khfs_verify.proofs.equivalence.symbols import Untraceable
from khfs_verify.proofs.scopes import Scope

FIVE_KINDS = Rules({kind: [f"{kind}0", f"{kind}1"] for kind in "abcde"})

# What is wrong: the text to find, and the text to put in its place.
ENGINE_FAULTS = {
    "seat n may act": ("action.player < len(", "action.player <= len("),
    "play goes on after the end": ('if state.phase == "over"', "if False"),
    "extra cards may be named": ("return len(cards) ==", "return len(cards) >="),
    "out players ask": ("rules.out_players_ask or seat", "True or seat"),
    "the asker never asks twice running": ("range(1, seats + 1)", "range(1, seats)"),
    "the question goes right": ("(player + distance)", "(player - distance)"),
    "the asker answers": ("range(1, seats):", "range(1, seats + 1):"),
    "out players pass": (
        "if not deal.hands[seat]",
        "if seat not in state.out and not deal.hands[seat]",
    ),
    "passes are listed backwards": ("events += (Pass(seat),)", "events = (Pass(seat),) + events"),
    "an unnamed card may be shown": ("action.card not in state.question", "False"),
    "the turn follows the shower": (
        'State("ask", state.asker, state.question, NOBODY, state.out)',
        'State("ask", action.player, state.question, NOBODY, state.out)',
    ),
    "a refusal names the wrong rule": ('Refused("ACCUSE-4"', 'Refused("ACCUSE-5"'),
    "half right wins": ("correct = all(", "correct = any("),
    "a guess must be in order": (
        "all(card in deal.solution for card in cards)",
        "cards == deal.solution",
    ),
    "the last player always wins": (' and deal.rules.last_player == "wins"', ""),
    "the shower cannot see its card": ("not in (asker, event.player)", "!= asker"),
    "a wrong guess is always heard": ('if rules.wrong_guess == "announced"', "if True"),
    "a wrong guess turns the centre up": ("event.correct, None)", "event.correct, event.solution)"),
    "a spectator sees a hand": ("return NO_CARDS if", "return deal.hands[0] if"),
    "free turns name a seat": ('"ask" and deal.rules.turns == "in_order"', '"ask"'),
}


def prove_with(old, new):
    sources, scope = engine_sources(), Scope(None, 3)
    assert sum(source.count(old) for source in sources) == 1
    engine = Engine.from_source(*(source.replace(old, new) for source in sources))
    Equivalence(scope.model(), scope.deck, engine).prove()


@pytest.mark.parametrize("fault", ENGINE_FAULTS)
def test_a_seeded_fault_is_caught_with_an_input_that_shows_it(fault):
    with pytest.raises(Disagreement, match="the engine answers"):
        prove_with(*ENGINE_FAULTS[fault])


def test_a_rewrite_that_changes_nothing_is_still_proved():
    prove_with("if player in state.out:", "if not (player not in state.out):")


@pytest.mark.parametrize(
    "condition",
    [
        "action.player is not state.shower",
        "isinstance(action.player, int)",
        "type(action.player) == int",
        "action.player in {1, 2}",
        "hash(action.player) == 1",
        'f"{action.player}" == "1"',
        '"%s" % action.player == "1"',
        "action.player.__class__ == 1",
        'action.card.startswith("K")',
    ],
)
def test_code_that_could_slip_past_the_tracer_is_refused(condition):
    with pytest.raises(Untraceable, match="whitelist"):
        prove_with("action.player != state.shower", condition)


@pytest.mark.parametrize(
    "condition",
    ["action.player", 'action.card == "KH"', "action.player in frozenset((1,))", "deal == deal"],
)
def test_an_operation_that_stand_ins_cannot_follow_fails_the_proof(condition):
    with pytest.raises(Disagreement):
        prove_with("action.player != state.shower", condition)


@pytest.mark.parametrize(
    "scope",
    [Scope(None, 2), Scope(PRESETS["cluedo"], 4), Scope(FIVE_KINDS, 5)],
    ids=["2", "cluedo", "five kinds"],
)
def test_the_proof_holds_beyond_the_usual_tables(scope):
    proof = Equivalence(scope.model(), scope.deck)
    proof.prove()
    assert 100 < proof.paths < 600  # not one for every order of the cards of a guess
