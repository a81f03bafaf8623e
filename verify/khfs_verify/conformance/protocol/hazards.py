"""Hazards: the requests on which a program hangs, crashes or replies with nonsense.

One such fault may lie in the way of hundreds of cases, and each would cost a timeout or a new
process. So its trigger is learnt, and requests that meet it are no longer sent. The method is
Find-S (Mitchell, 1997). A request has a set of features, and the trigger is the features that all
the failed requests share. A trigger that some answered request meets is too wide, and is not kept.

If the true trigger is a conjunction of these features, only requests that would fail are held
back. Otherwise a request may be held back that would have been answered. That can hide another
fault until this one is mended, but the case still counts as failed.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import NamedTuple

from khfs_ref import Accuse, Action, Ask, Game, Refused, Show
from khfs_ref.core.rules import OPTIONS
from khfs_verify.conformance.protocol.connection import ReplyError, to_line
from khfs_verify.conformance.scripts import (
    EndTurn,
    JsonObject,
    Look,
    OutOfTurn,
    Script,
    ScriptStep,
    seat_of,
)

Feature = tuple[str, Hashable]
Trigger = frozenset[Feature]

OUTSIDE_GAMES = ("deal", "deduce")
_LEAST_PATIENCE = 0.05  # seconds
_PATIENCE = 3  # times the slowest reply so far
_OUTLINE_KEYS = ("op", "type", "is refused", "refusal", "phase")
_TYPES = {Ask: "ask", Show: "show", Accuse: "accuse", EndTurn: "end_turn", Look: "view"}


class Situation(NamedTuple):
    """A request in its setting. ``outline`` has the features that are quick to compare."""

    outline: Trigger
    details: Callable[[], Iterable[Feature]]

    @property
    def features(self) -> Trigger:
        return self.outline.union(self.details())

    @property
    def changes_the_game(self) -> bool:
        return self.outline >= {("op", "act"), ("is refused", False)}

    def meets(self, trigger: Trigger) -> bool:
        outline = _outline_of(trigger)
        return outline <= self.outline and (outline == trigger or trigger <= self.features)


def situations(script: Script) -> Iterator[Situation]:
    """The situation of the deal, and then of each step."""
    refusal = script.rule_broken_by_deal
    yield Situation(_outline("new", "new", refusal, None), lambda: _of_deal(script))
    if refusal:
        return
    game = script.start()
    questions = 0
    for step in script.steps:
        before = game
        refusal = "TURN-6" if isinstance(step, OutOfTurn) else None
        if isinstance(step, Action):
            try:
                game = game.apply(step)
                questions += isinstance(step, Ask)
            except Refused as refused:
                refusal = refused.rule
        kind = _TYPES[type(step.move if isinstance(step, OutOfTurn) else step)]
        outline = _outline("view" if kind == "view" else "act", kind, refusal, game.phase)
        yield Situation(outline, partial(_of_step, script, step, questions, before, game))


def last_situation(script: Script) -> Situation:
    *_, last = situations(script)
    return last


def situation_of(request: JsonObject) -> Situation:
    """For a request that belongs to no game."""
    return Situation(_outline(request["op"], request["op"], None, None), lambda: _of(request))


@cache
def _outline(op: str, kind: str, refusal: str | None, phase: str | None) -> Trigger:
    values = op, kind, refusal is not None, refusal, phase
    return frozenset(zip(_OUTLINE_KEYS, values, strict=True))


@lru_cache(maxsize=256)
def _outline_of(trigger: Trigger) -> Trigger:
    return frozenset(feature for feature in trigger if feature[0] in _OUTLINE_KEYS)


def _of_table(rules: JsonObject, players: object) -> Iterator[Feature]:
    yield "players", players
    yield "has a hand size", "hand_size" in rules
    for option in {"deck", *OPTIONS, *rules}:
        yield option, to_line(rules.get(option))


def _of(request: JsonObject) -> Iterator[Feature]:
    setting = request.get("record", request)
    yield from _of_table(setting.get("rules", {}), setting.get("players"))
    events = setting.get("events", ())
    yield "events", len(events)
    for event in events:
        yield "event", (event["type"], *(value is None for value in event.values()))


def _of_deal(script: Script) -> Iterator[Feature]:
    cards = [card for pile in (script.solution, script.leftovers, *script.hands) for card in pile]
    yield from _of_table(script.rules, len(script.hands))
    yield "cards", frozenset(cards)
    yield "has a repeat", len(set(cards)) < len(cards)
    yield "hand sizes", frozenset(map(len, script.hands))
    yield "cards in the centre", len(script.solution)
    yield from (("hides", card) for card in script.solution)


def _of_step(
    script: Script, step: ScriptStep, questions: int, before: Game, after: Game
) -> Iterator[Feature]:
    seat = seat_of(step)
    yield from _of_table(script.rules, after.players)
    yield "seat", seat
    yield "is the last seat", seat == after.players - 1
    yield "is past the last seat", seat is not None and seat >= after.players
    yield "is out", seat in before.out
    yield "seats left", after.players - len(after.out)
    yield "someone is out", bool(before.out)
    yield "has a winner", after.winner is not None
    yield "is owed by a seat that is out", after.to_act in after.out
    yield "last events", tuple(dict.fromkeys(map(type, after.latest)))
    yield "questions", questions
    yield "has begun", bool(before.latest)
    if isinstance(step, OutOfTurn):
        yield "reason", step.reason
    if isinstance(step, Action):
        cards = (step.card or "",) if isinstance(step, Show) else step.cards
        known = after.rules.deck.sorted(cards)
        hand = after.hands[seat] if seat is not None and 0 <= seat < after.players else ()
        yield from (("names", card) for card in cards)
        yield "surplus cards", len(cards) - len(after.solution)
        yield "has an unknown card", len(known) < len(set(cards))
        yield "has a repeat", len(set(cards)) < len(cards)
        yield "is in order", known == cards
        yield "names a card face down", not set(known).isdisjoint(after.face_down)
        yield "names its own card", not set(known).isdisjoint(hand)
    if after.phase == "show":
        yield "has a choice", len(after.legal_actions()) > 1


@dataclass(eq=False)
class Hazard:
    """A trigger, the ``error`` that it brings, and the ``cause`` that it is reported under."""

    trigger: Trigger
    error: ReplyError
    cause: object


class Hazards:
    """What a run has learnt of one program, in all its processes.

    ``hangs`` are the kinds of request that have hung, and ``long_waits`` counts those that were
    given the whole timeout. ``unguarded`` are the illegal actions that it has accepted: those may
    lead anywhere, also to a known hang.
    """

    def __init__(self) -> None:
        self.understood: list[Hazard] = []
        self.long_waits = 0
        self.unguarded: set[Trigger] = set()
        self.hangs: dict[Trigger, ReplyError] = {}
        self._slowest = 0.0
        self._unread: list[Script | JsonObject] = []
        self._answered: dict[Trigger, list[Situation]] = {}

    def note_answered(self, sent: Script | JsonObject) -> None:
        """Features are worked out only when they are needed, so a correct program pays nothing."""
        if not self._unread or self._unread[-1] != sent:
            self._unread.append(sent)

    def was_ever_answered(self, trigger: Trigger) -> bool:
        for sent in self._unread:
            for each in situations(sent) if isinstance(sent, Script) else [situation_of(sent)]:
                self._answered.setdefault(each.outline, []).append(each)
        self._unread.clear()
        wanted = _outline_of(trigger)
        alike = (group for outline, group in self._answered.items() if wanted <= outline)
        return any(each.meets(trigger) for group in alike for each in group)

    def learn(self, trigger: Trigger, error: ReplyError, cause: object) -> bool:
        """Take in the features of a failed request. False if an answered one had them all."""
        for hazard in self.understood:
            if hazard.cause is cause and not self.was_ever_answered(hazard.trigger & trigger):
                hazard.trigger &= trigger
                return True
        if self.was_ever_answered(trigger):
            return False
        self.understood.append(Hazard(trigger, error, cause))
        return True

    def met_by(self, situation: Situation) -> Hazard | None:
        return next((each for each in self.understood if situation.meets(each.trigger)), None)

    # A hang takes the whole timeout to see. A second one of the same kind need not.

    @property
    def patience(self) -> float | None:
        """The seconds after which a request may be taken for a hang that was seen before."""
        return max(_LEAST_PATIENCE, _PATIENCE * self._slowest) if self.hangs else None

    def note_time(self, seconds: float) -> None:
        self._slowest = max(self._slowest, seconds)

    def note_hang(self, situation: Situation | None, error: ReplyError) -> None:
        """Two requests are of a kind if one rule refuses both, or they have one outline."""
        self.long_waits += 1
        if situation:
            refusal = dict(situation.outline)["refusal"]
            kind = frozenset({("refusal", refusal)}) if refusal else situation.outline
            self.hangs[kind] = error

    def hang_like(self, situation: Situation) -> ReplyError | None:
        is_unguarded = self.is_unguarded(situation)
        hangs = (hang for like, hang in self.hangs.items() if is_unguarded or situation.meets(like))
        return next(hangs, None)

    def is_unguarded(self, situation: Situation) -> bool:
        return any(map(situation.meets, self.unguarded))
