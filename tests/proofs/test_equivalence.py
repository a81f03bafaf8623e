from functools import cache

import pytest

from khfs_ref import PRESETS, Rules
from khfs_verify.proofs.equivalence import bisimulation
from khfs_verify.proofs.equivalence.bisimulation import Bisimulation, Disagreement, engine_sources
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.scopes import Scope

FIVE_KINDS = Rules({kind: [f"{kind}0", f"{kind}1"] for kind in "abcde"})

# By the obligation that fails, and what is wrong: the text to find, and the text for its place.
ENGINE_FAULTS = {
    "show": {
        "seat n may act": ("action.player < len(", "action.player <= len("),
        "play goes on after the end": ('if state.phase == "over"', "if False"),
        "an unnamed card may be shown": ("action.card not in cards", "False"),
        "a question goes past its asker": (
            "between(deal, player, asker)",
            "between(deal, player, player)",
        ),
        "no card is shown to everyone": ('rules.shown_to == "asker" and ', ""),
        "the shower cannot see its card": ("not in (asker, event.player)", "!= asker"),
    },
    "ask-3-cards": {
        "extra cards may be named": ("return len(cards) ==", "return len(cards) >="),
    },
    "ask-2-cards": {
        "out players ask": ("or rules.out_players_ask", "or True"),
        "the asker never asks twice running": ("range(1, seats + 1)", "range(1, seats)"),
        "the question goes right": ("met += (seat,)", "met = (seat, *met)"),
        "the asker answers": (
            "between(deal, asker, asker)",
            "(*between(deal, asker, asker), asker)",
        ),
        "passes are listed backwards": (
            "passes += (Pass(seat),)",
            "passes = (Pass(seat), *passes)",
        ),
        "the turn always follows the shower": ('deal.rules.turns == "after_shower" and ', ""),
    },
    "accuse-2-cards": {
        "a refusal names the wrong rule": ('Refused("ACCUSE-4"', 'Refused("ACCUSE-5"'),
        "half right wins": ("for card in guess:", "for card in (guess[0],):"),
        "the last player always wins": ('deal.rules.last_player != "wins" or ', ""),
        "the asker keeps the turn": (" and not state.accused", ""),
        "a guess resets the turn": ("winner, state.showed, True", "winner, NOBODY, True"),
        "the asker's hand is revealed": ("sorted(deal.hands[player])", "sorted(deal.hands[0])"),
        "a hand is revealed to its owner only": ("None, event.hand)", "None)"),
        "a wrong guess is always heard": ('if rules.wrong_guess == "announced"', "if True"),
        "a wrong guess turns the centre up": (
            "event.correct, None,",
            "event.correct, event.solution,",
        ),
    },
    "ask-a-seat-2-cards": {
        "the asker may ask itself": (" or to == player", ""),
        "an addressee is always echoed": ("elif to is not None:", "elif False:"),
    },
    "hand": {
        "a spectator sees a hand": ("return NO_CARDS if", "return deal.hands[0] if"),
    },
    "to-act": {
        "free turns name a seat": ('"ask" and deal.rules.turns != "free"', '"ask"'),
    },
}


@cache
def prover_for(scope):
    """Shared, so that the model's invariants are proved once."""
    return Prover(scope.model())


def prove_with(old, new):
    sources = engine_sources()
    scope = Scope(None, 3)
    assert sum(source.count(old) for source in sources) == 1
    changed = tuple(source.replace(old, new) for source in sources)
    Bisimulation(prover_for(scope), scope.deck, changed).prove()


@pytest.mark.parametrize(
    ("obligation", "fault"),
    [(obligation, fault) for obligation, faults in ENGINE_FAULTS.items() for fault in faults],
)
def test_a_seeded_fault_is_caught_with_an_input_that_shows_it(obligation, fault, monkeypatch):
    every_form = bisimulation._forms_of_action

    def only_that_form(deck):  # the others would only be proved once more
        return [(name, action) for name, action in every_form(deck) if name == obligation]

    monkeypatch.setattr(bisimulation, "_forms_of_action", only_that_form)
    with pytest.raises(Disagreement, match=f"^{obligation}.*the engine answers.*model does not"):
        prove_with(*ENGINE_FAULTS[obligation][fault])


def test_a_first_state_that_differs_is_caught():
    with pytest.raises(Disagreement, match="first states differ"):
        prove_with("accused: bool = False", "accused: bool = True")


def test_an_assumption_that_nothing_meets_proves_nothing(monkeypatch):
    monkeypatch.setattr(Prover, "invariants_of", lambda *_: False)
    with pytest.raises(Disagreement, match="no such input"):
        prove_with("NOBODY = -1", "NOBODY = -1")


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
def test_code_that_could_tell_a_proxy_from_a_real_value_is_refused(condition):
    with pytest.raises(Disagreement, match="whitelist"):
        prove_with("player != state.shower", condition)


@pytest.mark.parametrize(
    "condition",
    [
        "action.player",
        'action.card == "KH"',
        "action.player in frozenset((1,))",
        "deal == deal",
        "deal.face_up",
        "deal.face_down",
        "deal.rules.hand_size",
    ],
)
def test_an_operation_that_proxies_cannot_follow_fails_the_proof(condition):
    with pytest.raises(Disagreement):
        prove_with("player != state.shower", condition)


@pytest.mark.parametrize(
    "scope",
    [
        Scope(None, 2),
        Scope(PRESETS["cluedo"], 4),
        Scope(PRESETS["cluedo-duel"], 2),
        Scope(FIVE_KINDS, 5),
    ],
    ids=["2", "cluedo", "duel", "five kinds"],
)
def test_the_proof_holds_beyond_the_usual_tables(scope):
    proof = Bisimulation(prover_for(scope), scope.deck, engine_sources())
    proof.prove()
    assert 50 < proof.paths < 600  # not one for every order of the cards of a guess
