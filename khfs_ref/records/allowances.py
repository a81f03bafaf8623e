"""Tests of what the options permit, and hints that name rules which would accept a record."""

from collections.abc import Callable

from khfs_ref.core import engine, moves
from khfs_ref.core.dealing import MAX_HAND_SIZE
from khfs_ref.core.deck import DECKS
from khfs_ref.core.events import Ask, Show
from khfs_ref.core.rules import OPTIONS, PRESETS, UNDEALT, Rules, changed, setting
from khfs_ref.core.sight import SPECTATOR, event_seen
from khfs_ref.errors import listed


def has_addressees(rules: Rules) -> bool:
    return rules.answers == "chosen"


def has_face_up(rules: Rules) -> bool:
    return rules.leftovers == "face_up"


def has_face_down(rules: Rules) -> bool:
    return rules.leftovers == "face_down"


def allows_gaps(rules: Rules) -> bool:
    """Under the others who showed decides what may come next, so it cannot be left open."""
    return not rules.house and rules.turns != "after_shower"


def reveals_hands(rules: Rules) -> bool:
    return rules.out_hand == "revealed"


def shows_are_public(rules: Rules) -> bool:
    return event_seen(rules, 0, Show(1, "card"), SPECTATOR) == Show(1, "card")


def goes_on_after_a_show(rules: Rules) -> bool:
    cards = tuple(kind[0] for kind in rules.deck.kinds)
    table = moves.stand_in(rules, 3, [1], cards)
    asked, _ = engine.step(table, engine.State(), Ask(0, cards, 1))
    return len(engine.step(table, asked, Show(1, cards[0]))[1]) > 1


def what_would_allow(rules: Rules, merit: Callable[[Rules], int]) -> str:
    """The tail "; X would allow it" of a message, or nothing if no change of rules would help.

    X is each change with the highest positive ``merit``, among all options, decks and presets.
    """
    rules = rules.without_house()
    one_edit = {
        setting(option, value): changed(rules, option, value)
        for option, values in {"deck": tuple(DECKS), **OPTIONS}.items()
        for value in values
    }
    if rules.leftovers in UNDEALT:
        sized = (changed(rules, "hand_size", size) for size in range(1, MAX_HAND_SIZE + 1))
        if len(helpful := [other for other in sized if merit(other) > 0]) == 1:
            one_edit[setting("hand_size", helpful[0].hand_size)] = helpful[0]
    presets = {f"the preset {name}": preset for name, preset in PRESETS.items()}
    edits = one_edit | presets
    merits = {other: merit(other) for other in set(edits.values()) - {rules}}
    most = max(1, *merits.values())
    best = {words: other for words, other in edits.items() if merits.get(other) == most}
    if options := [other for words, other in best.items() if words in one_edit]:
        # A preset that changes more than is needed would only distract.
        best = {words: other for words, other in best.items() if other in options}
    return f"; {listed(best, 'or')} would allow it" if best else ""
