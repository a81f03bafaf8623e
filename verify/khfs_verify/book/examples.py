"""For each rule, a short example that is legal under a variant, house rules included.

Seeded games are played on one deal, and a rule gets the earliest moment that shows it at work: an
action that the engine refuses by that rule, or one of the situations below. The engine plays every
example and supplies every remark, so neither can disagree with the rules. A rule whose situation
does not come up, perhaps because a house rule prevents it, has no example.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

import msgspec

from khfs_ref import (
    Accusation,
    Accuse,
    Action,
    Ask,
    BadInput,
    Event,
    Refused,
    Rules,
    Show,
    record_to_json,
)
from khfs_ref.errors import listed
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.claims.instance import last_action_as_seen, situation
from khfs_verify.games.generate import CornerCases, QuickEnding, play_under_house_rules, question
from khfs_verify.games.position import HouseRuleBroken, Position, dealt

_SHORT_GAMES, _THEIR_ACTIONS = 60, 7
_WHOLE_GAMES, _MOST_ACTIONS = 6, 60
_DRAWS = 2  # at each moment, for an action that a house rule refuses


class Example(msgspec.Struct):
    """A legal full record, and remarks on its end. With neither events nor remarks, the deal is
    the example."""

    game: dict[str, Any]
    remarks: list[str]


class Examples(msgspec.Struct):
    """By a rule's ID, and by a house rule's name."""

    of_rules: dict[str, Example] = {}
    of_house: dict[str, Example] = {}


def _last(now: Position) -> Event:
    return now.game.latest[0]


def _asks(now: Position, phase: str) -> bool:
    return isinstance(_last(now), Ask) and now.game.phase == phase


def _shows(now: Position) -> bool:
    return isinstance(_last(now), Show)


def _guesses(now: Position, *, rightly: bool) -> bool:
    last = _last(now)
    return isinstance(last, Accusation) and last.correct == rightly


def _asked_for(now: Position, cards: tuple[str, ...]) -> list[str]:
    last = _last(now)
    return [card for card in cards if isinstance(last, Ask) and card in last.cards]


def _own_cards_asked_for(now: Position) -> list[str]:
    return _asked_for(now, now.game.hands[_last(now).player])


# Whether the step from the first position to the second shows the rule.
_SITUATIONS: dict[str, Callable[[Position, Position], bool]] = {
    "DEAL-8": lambda _, now: _asks(now, "ask") and bool(_asked_for(now, now.game.face_down)),
    "ASK-2": lambda _, now: bool(_own_cards_asked_for(now)),
    "TURN-4": lambda was, now: now.questions > was.questions and now.asker == was.asker,
    "TURN-5": lambda was, now: (
        _shows(now) and now.game.phase == "ask" and bool(was.game.latest[1:])
    ),
    "ANSWER-1": lambda _, now: _asks(now, "show") and bool(now.game.latest[1:]),
    "ANSWER-2": lambda _, now: _asks(now, "show"),
    "ANSWER-3": lambda was, now: _shows(now) and _last(now).player in was.game.out,
    "ANSWER-4": lambda _, now: _asks(now, "ask"),
    "ANSWER-5": lambda was, now: _shows(now) and _shows(was),
    "ANSWER-6": lambda _, now: _asks(now, "ask"),
    "SHOW-4": lambda was, now: _shows(now) and len([*was.legal(_last(now).player, Show)]) > 1,
    "ACCUSE-6": lambda _, now: _guesses(now, rightly=True),
    "ACCUSE-7": lambda _, now: _guesses(now, rightly=False),
    "ACCUSE-8": lambda was, now: _guesses(now, rightly=False) and _last(now).player != was.asker,
    "END-1": lambda _, now: len(now.game.out) == now.game.players,
    "END-2": lambda _, now: len(now.game.out) == now.game.players - 1,
    "VIEW-2": lambda _, now: _asks(now, "show"),
    "VIEW-6": lambda _, now: _guesses(now, rightly=True),
    **dict.fromkeys(("VIEW-3", "VIEW-8"), lambda _, now: _shows(now)),
    **dict.fromkeys(("VIEW-4", "VIEW-5", "VIEW-9"), lambda _, now: _guesses(now, rightly=False)),
}


def examples(rules: Rules, players: int) -> Examples:
    """Some may be of rules that are not in force. There are none if deals are too rare to draw."""
    found = Examples()
    random = Random("examples")
    try:
        start = dealt(rules, players, random)
    except BadInput:
        return found
    found.of_rules["DEAL-2"] = _example(start)
    for now in _moments(start, random):
        for rule, is_shown in _SITUATIONS.items():
            if rule not in found.of_rules and now.before and is_shown(now.before, now):
                found.of_rules[rule] = _example(now, *_remarks(rule, now))
        for action, refusal in _refusals(now, random):
            if not isinstance(refusal, HouseRuleBroken):
                if refusal.rule not in found.of_rules:
                    found.of_rules[refusal.rule] = _refused(now, action, f", for {refusal.reason}")
            elif refusal.name not in found.of_house:
                hand = " ".join(now.game.view(action.player).hand) or "nothing"
                why = f" by this rule. Seat {action.player} holds {hand}"
                found.of_house[refusal.name] = _refused(now, action, why)
    return found


def _refused(now: Position, action: Action, why: str) -> Example:
    return _example(now, f"“{event_to_text(action, now.table)}” is refused now{why}.")


def _example(end: Position, *remarks: str) -> Example:
    return Example(record_to_json(end.record()), list(remarks))


def _moments(start: Position, random: Random) -> list[Position]:
    """Of many short games and a few that go on to their end, the earliest first."""
    policies = [
        *[(CornerCases(random, boldness), _THEIR_ACTIONS) for boldness in (0.05, 0.4)]
        * (_SHORT_GAMES // 2),
        *[(QuickEnding(random, guesses_right=right), _MOST_ACTIONS) for right in (False, True)]
        * (_WHOLE_GAMES // 2),
    ]
    timed = [
        moment
        for policy, actions in policies
        for moment in enumerate(islice(play_under_house_rules(start, policy), actions))
    ]
    return [start, *(position for _, position in sorted(timed, key=lambda moment: moment[0]))]


def _refusals(now: Position, random: Random) -> Iterator[tuple[Action, Refused]]:
    """Some actions that the engine refuses, and some that only a house rule does."""
    for action in _slips(now):
        try:
            now.game.apply(action)
        except Refused as refusal:
            yield action, refusal
    for _ in range(_DRAWS if now.house and now.game.phase != "over" else 0):
        action = CornerCases(random, 0.3).action(now.game)
        if broken := now.refusal(action):
            yield action, broken


def _slips(now: Position) -> Iterator[Action]:
    """Actions with one thing wrong: the seat, the moment, a card too few, or the card shown."""
    game = now.game
    cards = tuple(kind[-1] for kind in game.rules.deck.kinds)
    for seat in range(game.players):
        yield question(game, seat, cards)
        yield Accuse(seat, cards)
    for seat in game.askers[:1]:
        yield replace(question(game, seat, cards), player=game.players)
        yield question(game, seat, cards[:-1])
        yield Ask(seat, cards, to=seat)
    for seat in game.accusers[:1]:
        yield Accuse(seat, cards[:-1])
    if game.phase == "show" and game.to_act is not None and isinstance(asked := _last(now), Ask):
        yield from (Show(game.to_act, card) for card in (*asked.cards, *game.hands[game.to_act]))
        yield Show(asked.player, asked.cards[0])


def _remarks(rule: str, now: Position) -> Iterator[str]:
    game, last = now.game, _last(now)
    if rule.startswith("VIEW"):
        yield from _sights(now)
    elif rule == "DEAL-8":
        yield f"Nobody answers for what lies face down: {listed(_asked_for(now, game.face_down))}."
    elif rule == "ASK-2":
        yield f"Seat {last.player} holds {listed(_own_cards_asked_for(now))} itself."
    elif rule == "SHOW-4" and now.before:
        other = next(each for each in now.before.legal(last.player, Show) if each != last)
        yield f"“{event_to_text(other, now.table)}” would have done as well."
    else:
        yield f"Now {situation(game)}."


def _sights(now: Position) -> Iterator[str]:
    """What each seat has seen of the last action. Those who saw the same are named together."""
    game = now.game
    seats_by_sight: dict[str, list[int]] = {}
    for seat in range(game.players):
        seats_by_sight.setdefault(last_action_as_seen(game, seat), []).append(seat)
    for sight, seats in seats_by_sight.items():
        who = f"Seat {seats[0]} sees" if len(seats) == 1 else f"Seats {listed(map(str, seats))} see"
        yield f"{who}: {sight}"
