"""Which rules a difference breaks, the likeliest first.

The game has been shrunk, so whatever is still odd in it is needed to show the fault.
"""

from typing import Any

from khfs_ref import Accusation, Accuse, Action, Ask, Game, Show
from khfs_verify.conformance.scripts import Look, Script
from khfs_verify.conformance.transport.comparing import Mismatch
from khfs_verify.conformance.transport.program import Difference

RULE_OF_OPTION = {
    "deck": "DECK-2",
    "leftovers": "DEAL-4",
    "turns": "TURN-4",
    "out_players_ask": "TURN-1",
    "accusers": "ACCUSE-5",
    "wrong_guess": "VIEW-4",
    "last_player": "END-2",
}


def blame(difference: Difference) -> tuple[str, ...]:
    script, refusal = difference.script, difference.expected.get("rule")
    if not script.steps:
        return (refusal,) if refusal else _deal_refused(script)
    games, last = script.games(), script.steps[-1]
    earlier = zip(script.steps[:-1], games, games[1:], strict=False)
    slipped = any(not isinstance(step, Look) and old is new for step, old, new in earlier)
    if refusal:
        rules = [refusal]
    elif not isinstance(last, Look):
        rules = _action_refused(games[-2], last, difference.cards_matter)
    elif difference.mismatch:
        rules = _view_differs(games[-1], difference.mismatch, difference.replies[-1])
    else:
        rules = ["VIEW-2"]
    return tuple(dict.fromkeys(["PLAY-3"] * slipped + rules))


def _deal_refused(script: Script) -> tuple[str, ...]:
    game = script.start()
    odd = {
        **{RULE_OF_OPTION[option]: True for option in game.rules.to_json()},
        "OPTION-1": script.rules != game.rules.to_json(),
        "DEAL-1": script.solution != game.solution,
        "DEAL-2": script.hands != game.hands,
        "TABLE-1": game.players != 4 and not script.rules,
        "DECK-1": game.rules.deck.name == "khfs",  # with nothing odd, the cards are to blame
    }
    return tuple(rule for rule, applies in odd.items() if applies)


def _action_refused(game: Game, action: Action, cards_matter: bool) -> list[str]:
    deck, is_out = game.rules.deck, action.player in game.out
    if isinstance(action, Show):
        has_choice = len(game.legal_actions()) > 1
        return ["ANSWER-3"] * is_out + ["SHOW-4"] * has_choice + ["SHOW-1"]
    is_reordered = action.cards != deck.sorted(action.cards)
    is_own = not set(action.cards).isdisjoint(game.hands[action.player])
    of_deck = ["DECK-2"] * (deck.name != "khfs")
    if isinstance(action, Accuse):
        return ["ACCUSE-1"] * (is_reordered or is_own or cards_matter) + of_deck + ["ACCUSE-5"]
    asked = {card for event in game.events if isinstance(event, Ask) for card in event.cards}
    is_repeated = not asked.isdisjoint(action.cards)
    turn = "TURN-4" if game.rules.turns == "free" else "TURN-3" if game.events else "TURN-2"
    is_banned = is_own or is_repeated or cards_matter
    odd = {"ASK-1": is_reordered, "TURN-1": is_out and not cards_matter, "ASK-2": is_banned}
    return [rule for rule, applies in odd.items() if applies] + of_deck + [turn]


def _view_differs(game: Game, mismatch: Mismatch, view: dict[str, Any]) -> list[str]:
    match mismatch.path:
        case ("hand" | "hand_sizes",):
            is_withheld = not mismatch.actual and view.get("hand_sizes") == list(game.hand_sizes)
            return ["DEAL-6"] * (bool(game.events) and not is_withheld) + ["VIEW-1"]
        case ("events", _, "card"):
            return ["VIEW-3"]
        case ("events", _, "correct"):
            return ["ACCUSE-6", "ACCUSE-7"][:: 1 if mismatch.expected["correct"] else -1]
        case ("events", _, key) if mismatch.expected["type"] == "accuse":
            return ["VIEW-6" if mismatch.expected["correct"] else _OF_WRONG_GUESS[key]]
        case ("events", int(index)) if _is_an_answer(game, index):
            return _answers_differ(game, mismatch, view)
        case ("events", *_):
            return ["VIEW-2"]
        case ("out",):
            if not isinstance(mismatch.actual, list):
                return ["VIEW-2"]
            return ["ACCUSE-6"] * (game.winner in mismatch.actual) + ["ACCUSE-7"]
        case ("to_act",) if game.phase == "ask":
            return _turn_differs(game, mismatch.actual)
    return _status_differs(game, mismatch)


_OF_WRONG_GUESS: dict[str | int, str] = {"cards": "VIEW-4", "solution": "VIEW-5"}


def _last_action(game: Game) -> tuple[int, Any]:
    acts = [(i, e) for i, e in enumerate(game.events) if isinstance(e, Ask | Show | Accusation)]
    return acts[-1] if acts else (0, None)


def _is_an_answer(game: Game, index: int) -> bool:
    position, action = _last_action(game)
    return isinstance(action, Ask) and index > position


def _answers_differ(game: Game, mismatch: Mismatch, view: dict[str, Any]) -> list[str]:
    asker = _last_action(game)[1].player
    actual = mismatch.actual if isinstance(mismatch.actual, dict) else {}
    due = mismatch.expected["player"] if mismatch.expected else game.to_act
    lapsed = game.phase == "ask"
    if actual.get("player") == asker or (lapsed and mismatch.expected is None):
        return ["ANSWER-4"]
    if actual.get("type") == "show":
        return ["SHOW-4"]
    if due in game.out:
        return ["ANSWER-3"]
    if actual:
        holder = [] if mismatch.expected or due is None else [due, (due + 1) % game.players]
        return ["ANSWER-2"] * (actual.get("player") in holder) + ["ANSWER-1"]
    if (view.get("phase"), view.get("to_act")) == (game.phase, game.to_act):
        return ["ANSWER-4", "VIEW-2"] if lapsed and len(game.events) > 1 else ["VIEW-2", "ANSWER-1"]
    return ["ANSWER-1", "ANSWER-2"]


def _turn_differs(game: Game, actual: object) -> list[str]:
    if game.rules.turns == "free":
        return ["TURN-4"]
    if not game.events:
        return ["TURN-2"]
    return ["TURN-3"] + ["TURN-1"] * (actual in game.out or game.to_act in game.out)


def _status_differs(game: Game, mismatch: Mismatch) -> list[str]:
    _, action = _last_action(game)
    if isinstance(action, Show):
        return ["SHOW-1"]
    if isinstance(action, Ask):
        if game.phase == "ask" or (
            mismatch.path == ("to_act",) and mismatch.actual == action.player
        ):
            return ["ANSWER-4"]
        is_elsewhere = mismatch.path == ("to_act",)
        return ["ANSWER-3"] * (game.to_act in game.out) + ["ANSWER-1"] * is_elsewhere + ["ANSWER-2"]
    if action is None or mismatch.path == ("to_act",):
        return ["VIEW-2"]
    if action.correct:
        return ["ACCUSE-6"]
    return [{0: "END-1", 1: "END-2"}.get(game.players - len(game.out), "ACCUSE-7")]
