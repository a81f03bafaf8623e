"""Which rules a difference breaks, the likeliest first.

The game has been shrunk, so whatever is still odd in it is needed to show the fault.
"""

from typing import Any

from khfs_ref import Accusation, Accuse, Action, Ask, Game, Pass, Show
from khfs_verify.conformance.generation.script_builder import last_question
from khfs_verify.conformance.option_rules import rule_of
from khfs_verify.conformance.protocol.oracle import Mismatch
from khfs_verify.conformance.protocol.program import Difference
from khfs_verify.conformance.scripts import Look, Script

_LONG_GAME = 100  # events; if a refusal needs so many, questions are being rationed
_OF_WRONG_GUESS: dict[str | int, str] = {"cards": "VIEW-4", "solution": "VIEW-5", "hand": "VIEW-9"}


def blame(difference: Difference) -> tuple[str, ...]:
    script, refusal = difference.script, difference.expected.get("rule")
    of_deck = ["DECK-2"] * bool(difference.matters & {"names", "deck"})
    if not script.steps:
        rules = [refusal] if refusal else _deal_refused(script)
        return tuple(dict.fromkeys(of_deck + rules))
    games, last = script.games(), script.steps[-1]
    earlier = zip(script.steps[:-1], games, games[1:], strict=False)
    slipped = any(not isinstance(step, Look) and old is new for step, old, new in earlier)
    mismatch = difference.mismatch
    if refusal:
        rules = [refusal, *_behind(refusal, games[-1])]
    elif isinstance(last, Look):
        view = difference.replies[-1] or {}
        rules = _view_differs(games[-1], mismatch, view) if mismatch else ["VIEW-2"]
    elif mismatch and mismatch.path[0] == "shown":
        rules = _shown_differs(games[-1], mismatch)
    else:
        rules = _action_refused(games[-2], last, difference.matters)
    if difference.outcome in ("crash", "timeout") and refusal in (None, "PLAY-2"):
        rules = _what_it_led_to(games[-1]) + rules
    is_addressed = any(isinstance(step, Ask) and step.to is not None for step in script.steps)
    stray_to = ["ASK-4"] * (is_addressed and games[0].rules.answers != "chosen")
    return tuple(dict.fromkeys(["PLAY-3"] * slipped + of_deck + stray_to + rules))


def _behind(refusal: str, game: Game) -> list[str]:
    """The other rules that a program may have got wrong, if it accepts what it should refuse."""
    if refusal == "PLAY-2":
        return _what_it_led_to(game)
    if refusal in ("TURN-1", "ACCUSE-4"):
        return ["ACCUSE-7"]
    if refusal == "TURN-3":
        return _turn_rules(game)
    return ["ACCUSE-8"] * (refusal == "ACCUSE-5" and game.rules.accusers == "turn")


def _what_it_led_to(game: Game) -> list[str]:
    """The rule on what the last action brings about, where a loop may find no end."""
    _, action = _last_action(game)
    if not isinstance(action, Accusation):
        return ["ANSWER-4"] * (isinstance(action, Ask) and game.phase == "ask")
    if action.correct:
        return ["ACCUSE-6"]
    return [{0: "END-1", 1: "END-2"}.get(game.players - len(game.out), "ACCUSE-7")]


def _turn_rules(game: Game) -> list[str]:
    if game.rules.turns == "free":
        return ["TURN-4"]
    if not last_question(game):
        return ["TURN-2"]
    return ["TURN-5"] * (game.rules.turns == "after_shower") + ["TURN-3"]


def _deal_refused(script: Script) -> list[str]:
    game = script.start()
    odd = {
        "OPTION-1": script.rules != game.rules.to_json(),
        "DEAL-1": script.solution != game.solution,
        "DEAL-2": script.hands != game.hands,
        "DEAL-4": len(set(game.hand_sizes)) > 1,
        "DEAL-7": bool(game.face_up),
        **{rule_of(*setting): True for setting in game.rules.to_json().items()},
        "TABLE-1": game.players != 4 and not script.rules,
        "DECK-1": game.rules.deck.name == "khfs",  # with nothing odd, the cards are to blame
    }
    return [rule for rule, applies in odd.items() if applies]


def _action_refused(game: Game, action: Action, matters: frozenset[str]) -> list[str]:
    deck, is_out, cards_matter = game.rules.deck, action.player in game.out, "cards" in matters
    if isinstance(action, Show):
        has_choice = len(game.legal_actions()) > 1
        of_option = _answer_rules(game)
        return ["ANSWER-3"] * is_out + ["SHOW-4"] * has_choice + of_option + ["SHOW-1"]
    is_reordered = action.cards != deck.sorted(action.cards)
    is_own = not set(action.cards).isdisjoint(game.hands[action.player])
    of_deck = ["DECK-2"] * (deck.name != "khfs")
    if isinstance(action, Accuse):
        of_turn = ["ACCUSE-8"] * (game.rules.accusers == "turn") + ["ACCUSE-5"]
        return ["ACCUSE-1"] * (is_reordered or is_own or cards_matter) + of_turn + of_deck
    asked = {card for event in game.events if isinstance(event, Ask) for card in event.cards}
    is_repeated = not asked.isdisjoint(action.cards)
    is_lapsing = all(isinstance(event, Ask | Pass) for event in game.events)
    odd = {
        "ASK-1": is_reordered,
        "ASK-4": "to" in matters,
        "DEAL-7": cards_matter and not set(action.cards).isdisjoint(game.face_up),
        "TURN-1": is_out and not cards_matter,
        "ASK-2": is_own or is_repeated or cards_matter or len(game.events) > _LONG_GAME,
        "ANSWER-4": is_lapsing and len(game.events) > game.players**2,
    }
    return [rule for rule, applies in odd.items() if applies] + _turn_rules(game) + of_deck


def _answer_rules(game: Game) -> list[str]:
    """The rule of the option that has a say in who answers now, if one has."""
    _, action = _last_action(game)
    if game.rules.answers == "chosen" and isinstance(action, Ask) and game.to_act not in game.out:
        return ["ANSWER-6"]
    return ["ANSWER-5"] * (game.rules.answers == "all" and isinstance(action, Show))


def _shown_differs(game: Game, mismatch: Mismatch) -> list[str]:
    """``game`` is at the question; ``mismatch`` has the show that was due, and the one made."""
    (_, index, *refusal), due, made = mismatch
    question = _last_action(game)[1]
    if refusal:
        return list(map(str, refusal))
    seat, card = (made["player"], made["card"]) if made else (-1, None)
    odd = {
        "SHOW-2": made and card not in question.cards,
        "SHOW-3": made and not (seat in range(game.players) and card in game.hands[seat]),
        "ANSWER-4": seat == question.player,
        "ANSWER-3": due and due["player"] in game.out,
        "ANSWER-6": game.rules.answers == "chosen",
        "ANSWER-5": index and game.rules.answers == "all",
        "ANSWER-1": made and due,
        "ANSWER-2": True,
    }
    return [rule for rule, applies in odd.items() if applies]


def _view_differs(game: Game, mismatch: Mismatch, view: dict[str, Any]) -> list[str]:
    match mismatch.path:
        case ("hand" | "hand_sizes",):
            is_withheld = not mismatch.actual and view.get("hand_sizes") == list(game.hand_sizes)
            return ["DEAL-6"] * (bool(game.events) and not is_withheld) + ["VIEW-1"]
        case ("face_up",):
            return ["VIEW-10"]
        case ("events", _, "card"):
            return ["VIEW-8"] * (game.rules.shown_to == "everyone") + ["VIEW-3"]
        case ("events", _, "correct"):
            return ["ACCUSE-6", "ACCUSE-7"][:: 1 if mismatch.expected["correct"] else -1]
        case ("events", _, key) if mismatch.expected["type"] == "accuse":
            return ["VIEW-6" if mismatch.expected["correct"] else _OF_WRONG_GUESS[key]]
        case ("events", int(index)) if _is_an_answer(game, index):
            return _answer_rules(game) + _answers_differ(game, mismatch, view)
        case ("events", *_):
            return ["VIEW-2"]
        case ("out",):
            if not isinstance(mismatch.actual, list):
                return ["VIEW-2"]
            return ["ACCUSE-6"] * (game.winner in mismatch.actual) + ["ACCUSE-7"]
        case ("to_act",) if game.phase == "ask":
            is_out = mismatch.actual in game.out or game.to_act in game.out
            return _turn_rules(game) + ["TURN-1"] * is_out
    return _answer_rules(game) + _status_differs(game, mismatch)


def _last_action(game: Game) -> tuple[int, Any]:
    acts = [(i, e) for i, e in enumerate(game.events) if isinstance(e, Ask | Show | Accusation)]
    return acts[-1] if acts else (0, None)


def _is_an_answer(game: Game, index: int) -> bool:
    position, action = _last_action(game)
    return isinstance(action, Ask | Show) and index > position


def _answers_differ(game: Game, mismatch: Mismatch, view: dict[str, Any]) -> list[str]:
    asker = next(event.player for event in reversed(game.events) if isinstance(event, Ask))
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


def _status_differs(game: Game, mismatch: Mismatch) -> list[str]:
    _, action = _last_action(game)
    if isinstance(action, Show):
        return ["SHOW-1"]
    if isinstance(action, Ask):
        is_elsewhere = mismatch.path == ("to_act",)
        if game.phase == "ask" or (is_elsewhere and mismatch.actual == action.player):
            return ["ANSWER-4"]
        return ["ANSWER-3"] * (game.to_act in game.out) + ["ANSWER-1"] * is_elsewhere + ["ANSWER-2"]
    if action is None or mismatch.path == ("to_act",):
        return ["VIEW-2"]
    return _what_it_led_to(game)
