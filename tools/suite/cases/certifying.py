"""Z3's certificate that a refused request breaks its rule and no other.

Each proof fixes unknowns to the request's values, and shows that no other verdict is possible.
"""

from itertools import permutations

import z3

from khfs_ref import Action, Game
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS
from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS
from khfs_verify.bridge import model_action
from khfs_verify.conformance.scripts import Json, Script
from khfs_verify.model import play
from khfs_verify.model.logic import Bool, Int, and_, any_of, eq, ite, lt, ne, not_, or_
from khfs_verify.solving import Solver
from tools.suite.cases.search import BadSketch, breaks_only, position
from tools.suite.cases.sketch import kinds_of


class _Unknowns:
    def __init__(self) -> None:
        self._values: list[Bool] = []

    def fixed_to(self, value: int) -> Int:
        unknown = z3.Int(f"value_{len(self._values)}")
        self._values.append(eq(unknown, value))
        return unknown

    def certify(self, broken: dict[str, Bool], rule: str | None) -> None:
        if other := Solver(*self._values, not_(breaks_only(broken, rule))).example():
            found = [name for name, is_broken in broken.items() if other(is_broken)]
            raise BadSketch(f"it should break {rule or 'nothing'}, but breaks {found}")


def certify_action(start: Game, played: tuple[Action, ...], action: Action, rule: str) -> None:
    model, state = position(start, played)
    known, unknowns = model_action(start.rules.deck, action), _Unknowns()
    kind, player, card = map(unknowns.fixed_to, (known.type, known.player, known.card))
    unknown = play.ModelAction(kind, player, tuple(map(unknowns.fixed_to, known.cards)), card)
    unknowns.certify(model.breaks(state, unknown), rule)


def certify_deal(script: Script, rule: str) -> None:
    """The model's deals cannot repeat a card in a hand or name a stray one, so this counts."""
    unknowns, kinds, hands = _Unknowns(), kinds_of(script.rules), script.hands
    deck = {card for kind in kinds for card in kind}
    held = [card for hand in hands for card in hand]
    in_hands = {card: unknowns.fixed_to(held.count(card)) for card in {*deck, *held}}
    of_kind = [unknowns.fixed_to(sum(card in kind for card in script.solution)) for kind in kinds]
    sizes = list(permutations([unknowns.fixed_to(len(hand)) for hand in hands], 2))
    may_be_uneven = script.rules.get("leftovers") == "dealt"
    broken = {
        "OPTION-1": not _options_are_known(script.rules),
        "DECK-2": not _is_a_deck(script.rules.get("deck")),
        "TABLE-1": not MIN_PLAYERS <= len(hands) <= MAX_PLAYERS,
        "DEAL-1": or_(len(script.solution) != len(kinds), any_of(ne(n, 1) for n in of_kind)),
        "DEAL-2": any_of(
            ne(times, ite(card in deck and card not in script.solution, 1, 0))
            for card, times in in_hands.items()
        ),
        "DEAL-3": and_(not may_be_uneven, any_of(lt(a, b) for a, b in sizes)),
        "DEAL-4": and_(may_be_uneven, any_of(lt(a + 1, b) for a, b in sizes)),
    }
    unknowns.certify(broken, rule)


def _options_are_known(rules: Json) -> bool:
    values = {"deck": tuple(DECKS), **OPTIONS}
    return all(
        (option == "deck" and isinstance(value, dict))
        or repr(value) in map(repr, values.get(option, ()))
        for option, value in rules.items()
    )


def _is_a_deck(deck: object) -> bool:
    if not isinstance(deck, dict):
        return True
    cards = [card for kind in deck.values() for card in kind]
    return (
        len(deck) >= 2
        and all(isinstance(kind, list) and len(kind) >= 2 for kind in deck.values())
        and all(isinstance(card, str) and cards.count(card) == 1 for card in cards)
    )
