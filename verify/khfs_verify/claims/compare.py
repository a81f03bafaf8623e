"""The shortest game on which two rule sets differ, or a proof that there is none."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

from khfs_ref import Action, Deck, Record, Refused, Rules, deal, record_to_json
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.claims.check import SAT_DELAY, Venue, backwards, forwards, with_named_seats
from khfs_verify.claims.encoding import PossibleWorld
from khfs_verify.claims.past_ltl import Circuitry, Meanings, Signal, most_questions
from khfs_verify.claims.played import Played
from khfs_verify.claims.verdicts import find_game
from khfs_verify.formulas.syntax import Public
from khfs_verify.mc.portfolio import Clock, Method, TableState, race
from khfs_verify.mc.system import System, Trace
from khfs_verify.model.play import NOTHING
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.proofs.scopes import tables_for
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.terms import all_of, and_, eq, iff, not_, or_

DEFAULT_SECONDS = 60.0


@dataclass(frozen=True)
class Comparison:
    """Whether two rule sets are the ``same`` at the tables in ``players``.

    If not, ``game`` is a shortest one that shows it, under rules that allow it, and ``outcomes``
    says what each rule set makes of its deal or of its last action.
    """

    same: bool
    players: tuple[int, ...]
    game: Record | None = None
    outcomes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """The result as ``khfs compare --json`` prints it."""
        return {**vars(self), "game": self.game and record_to_json(self.game)}


def compare(
    one: Rules,
    other: Rules,
    players: int | None = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    progress: Callable[[str], None] = lambda _: None,
) -> Comparison:
    """Two rule sets differ where only one allows a deal or an action, or where somebody's view is
    another. Raises :class:`Undecided` past the ``seconds``.

    With no ``players``, the tables are those of 3 to 6 that have a deal under either.
    """
    tables = _tables(one, other, players)
    scope, clock = tuple(sorted(tables)), Clock(seconds, progress)
    for seats in tables:
        for rules, rival in ((one, other), (other, one)):
            if dealt := _deal_of_one_only(rules, rival, seats):
                return _differing(scope, _Script(dealt, []), one, other)
    outcome = race([_Rivalry(one, other, seats, clock).standing for seats in tables], clock)
    if outcome.is_impossible:
        return Comparison(True, scope)
    if not (outcome.best and outcome.best.found and outcome.is_shortest):
        reason = [*outcome.gave_up, f"the time budget of {seconds:g} s ran out"][0]
        raise Undecided(f"{reason}; {outcome.ruled_out}")
    return _differing(scope, outcome.best.found, one, other)


class _Script(NamedTuple):
    dealt: Record
    actions: list[Action]


def _tables(one: Rules, other: Rules, players: int | None) -> list[int]:
    tables = []
    for rules in (one, other):
        with suppress(Refused):
            tables += tables_for(rules, players)
    return with_named_seats(list(dict.fromkeys(tables or tables_for(one, players))), one, other)


def _deal_of_one_only(rules: Rules, rival: Rules, seats: int) -> Record | None:
    """One that the rival refuses whatever its house rules are."""
    for dealt in _deals(rules, seats):
        try:
            Played.start(dealt, rival.without_house())
        except Refused:
            return dealt
        if set(rules.deck.kind_sets) == set(rival.deck.kind_sets):
            break
    return None


def _deals(rules: Rules, seats: int) -> Iterator[Record]:
    """Decks may differ in one card's kind only, which shows once that card is in the centre."""
    try:
        usual = replace(deal(seats, rules.without_house(), seed=1).record(), rules=rules)
    except Refused:
        return
    if rules.house and (kept := find_game("true", rules, seats).example):
        yield kept
    for solution in rules.deck.combinations:
        pack = iter(card for card in rules.deck.cards if card not in solution)
        *hands, up = (
            tuple(next(pack) for _ in pile or ()) for pile in (*usual.hands, usual.face_up)
        )
        dealt = replace(usual, solution=solution, hands=tuple(hands), face_up=up)
        if not Played.start(dealt, rules).refusal:
            yield dealt


def _in_the_order_of(deck: Deck, rules: Rules) -> Rules:
    """So that the cards have the same numbers under both rule sets."""
    names = dict(zip(rules.deck.kind_sets, rules.deck.kind_names, strict=True))
    if names.keys() != set(deck.kind_sets):
        raise Undecided("the decks differ, but in no deal that was tried and keeps the house rules")
    kind_names = tuple(names[kind] for kind in deck.kind_sets)
    return replace(rules, deck=replace(rules.deck, kind_names=kind_names, kinds=deck.kinds))


class _Rivalry:
    """One game under two rule sets, for as long as they agree."""

    def __init__(self, one: Rules, other: Rules, seats: int, clock: Clock) -> None:
        self._venue, self._rival = (
            Venue(one, seats),
            Venue(_in_the_order_of(one.deck, other), seats),
        )
        self._game = self._venue.game
        self.standing = standing = TableState[_Script](seats)
        system, named = self._system(), self._venue.named_cards | self._rival.named_cards
        standing.methods = [
            Method(backwards(standing, self._game, system, clock, self._script), proves=True),
            Method(forwards(standing, self._game, lambda: system, named, self._script), SAT_DELAY),
        ]

    def _system(self) -> System:
        game, circuitry, real = self._game, Circuitry(self._game), self._game.real
        model = self._rival.game.model
        rival = PossibleWorld(real.dealing, Step(model, real.step.before, real.step.action))
        houses = self._venue.house, self._rival.house
        meanings = [Meanings(circuitry, w, most_questions(houses)) for w in (real, rival)]
        kept = [each.of(house) for each, house in zip(meanings, houses, strict=True)]
        dealt = [each.at_start for each in kept]
        legal = [and_(w.step.legal, k.after) for w, k in zip((real, rival), kept, strict=True)]
        seen = (
            model.same_observation(real.seen_by(viewer), rival.seen_by(viewer))
            for viewer in (OUTSIDE, *range(game.seats))
        )
        same_control = model.same_status(real.step.after, rival.step.after)
        agreed = circuitry.event("agreed", and_(*dealt), and_(*legal, *seen, same_control))
        to = real.step.action.to
        is_heard = or_(eq(to, NOTHING), *(eq(w.seen_by(OUTSIDE).to, to) for w in (real, rival)))
        circuitry.conditions[0] = Signal(or_(*dealt), and_(or_(*legal), is_heard), True)
        status = [Public("phase", "show"), Public("phase", "over")]
        status += [Public(n, s) for n in ("to_act", "out", "winner") for s in range(game.seats)]
        same_status = all_of(iff(*(each.of(atom).now for each in meanings)) for atom in status)
        return circuitry.system(not_(and_(agreed.now, same_status)))

    def _script(self, trace: Trace) -> _Script:
        dealt = self._game.real.dealing.game(trace.fixed).record()
        return _Script(dealt, list(map(self._game.action, trace.moves)))


def _differing(scope: tuple[int, ...], script: _Script, one: Rules, other: Rules) -> Comparison:
    """Told by the engine, which so confirms what the model found."""
    played = [_played(script, rules) for rules in (one, other)]
    told = zip(*(_told(script, each) for each in played), strict=False)
    if not (outcomes := next((pair for pair in told if pair[0] != pair[1]), None)):
        raise Undecided("the two rule sets come to keep different states, but nothing shows it yet")
    return Comparison(
        False, scope, next(p.record for p in played if isinstance(p, Played)), outcomes
    )


def _played(script: _Script, rules: Rules) -> Played | str:
    """The game, or why it is refused."""
    try:
        played = reduce(Played.after, script.actions, Played.start(script.dealt, rules))
    except Refused as refusal:
        return str(refusal)
    return played.refusal or played


def _told(script: _Script, played: Played | str) -> Iterator[str]:
    subject = "the last action" if script.actions else "the deal"
    if isinstance(played, str):
        yield f"{subject} is refused: {played}"
        return
    yield f"{subject} is legal"
    game = played.game
    for viewer in (None, *range(game.players)) if script.actions else ():
        events = game.view(viewer).events[-len(game.latest) :]
        seen = "; ".join(event_to_text(event, game.record_for(viewer)) for event in events)
        yield f'{"a spectator" if viewer is None else f"seat {viewer}"} sees "{seen}"'
    yield played.situation
