"""Whether two rule sets differ: equivalence checking, by a miter.

One deal and one sequence of actions are fed to both sets of rules at once, for as long as either
allows them. The goal is that they part: only one allows the deal or the action, some viewer
observes something else, or their public states differ. Until then the two states are equal, so one
copy of the state serves both. If the goal is unreachable, the two have the same games and the same
views.

The miter takes its deals from the first rule set, so the engine first looks for a deal that only
one allows. A difference that the miter finds is played on the engine under both, which confirms it.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from khfs_ref import Action, Deck, Record, Refused, Rules, deal, record_to_json
from khfs_ref.errors import quote
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.claims.check import (
    DEFAULT_SECONDS,
    Budget,
    Problem,
    check,
    ruled_out,
    why_undecided,
)
from khfs_verify.claims.encoding import World
from khfs_verify.claims.instance import Instance, situation, with_named_seats
from khfs_verify.claims.past_ltl import Signal, SymbolicMonitor, SystemBuilder, most_questions
from khfs_verify.claims.verdicts import find_game
from khfs_verify.formulas.syntax import Public
from khfs_verify.games.names import viewer_by_number
from khfs_verify.games.position import HouseRuleBroken, Position
from khfs_verify.mc.system import System, Trace
from khfs_verify.model.play import NOTHING
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.proofs.scopes import tables_for
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.solvers.terms import all_of, and_, eq, iff, not_, or_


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
        return {**vars(self), "game": record_to_json(self.game) if self.game else None}


class _Script(NamedTuple):
    """A deal and some actions, which a rule set may refuse."""

    dealt: Record
    actions: list[Action]


@on_solver_thread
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
    scope = tuple(sorted(tables))
    deadline = Deadline(seconds)
    for seats in tables:
        for rules, rival in ((one, other), (other, one)):
            if dealt := _deal_refused_by(rival, rules, seats):
                return _difference(scope, _Script(dealt, []), one, other)
    outcome = check([_problem(one, other, seats) for seats in tables], Budget(deadline, progress))
    if outcome.is_unreachable:
        return Comparison(True, scope)
    if not (outcome.found and outcome.is_shortest):
        raise Undecided(f"{why_undecided(outcome, deadline)}; {ruled_out(outcome)}")
    return _difference(scope, outcome.found.witness, one, other)


def _tables(one: Rules, other: Rules, players: int | None) -> list[int]:
    tables = []
    for rules in (one, other):
        with suppress(Refused):
            tables += tables_for(rules, players)
    if not tables:
        tables = tables_for(one, players)  # which raises, with the reason
    return with_named_seats(list(dict.fromkeys(tables)), one, other)


def _deal_refused_by(rival: Rules, rules: Rules, seats: int) -> Record | None:
    """A legal deal under ``rules`` that the rival's rule book forbids, house rules aside.

    With the same kinds of cards, the sizes of the piles decide that, and one deal shows those.
    """
    for dealt in _sample_deals(rules, seats):
        try:
            Position.on_deal(dealt, rival.without_house())
        except Refused:
            return dealt
        if set(rules.deck.kind_sets) == set(rival.deck.kind_sets):
            break
    return None


def _sample_deals(rules: Rules, seats: int) -> Iterator[Record]:
    """One for each solution: if two decks give a card different kinds, that shows in the centre."""
    try:
        usual = replace(deal(seats, rules.without_house(), seed=1).record(), rules=rules)
    except Refused:
        return
    if rules.house and (allowed := find_game("true", rules, seats).example):
        yield allowed
    for solution in rules.deck.combinations:
        pack = iter(card for card in rules.deck.cards if card not in solution)
        piles = (*usual.hands, usual.face_up)
        *hands, face_up = (tuple(next(pack) for _ in pile or ()) for pile in piles)
        dealt = replace(usual, solution=solution, hands=tuple(hands), face_up=face_up)
        try:
            Position.on_deal(dealt)
        except HouseRuleBroken:
            continue
        yield dealt


def _problem(one: Rules, other: Rules, seats: int) -> Problem[_Script]:
    first = Instance(one, seats)
    second = Instance(_with_cards_in_order(one.deck, other), seats)
    system = _miter(first, second)

    def script(trace: Trace) -> _Script:
        dealt = first.game.real.variables.decode(trace.parameters).record()
        return _Script(dealt, list(map(first.game.decode_action, trace.steps)))

    return Problem(first, lambda: system, script, second.named_cards)


def _with_cards_in_order(deck: Deck, rules: Rules) -> Rules:
    """The same rules, with the cards numbered as in ``deck``."""
    names = dict(zip(rules.deck.kind_sets, rules.deck.kind_names, strict=True))
    if names.keys() != set(deck.kind_sets):
        raise Undecided("the decks differ, but in no deal that was tried and keeps the house rules")
    kind_names = tuple(names[kind] for kind in deck.kind_sets)
    return replace(rules, deck=replace(rules.deck, kind_names=kind_names, kinds=deck.kinds))


def _miter(first: Instance, second: Instance) -> System:
    """The system whose goal is that the two have just parted."""
    game, model = first.game, second.game.model
    one = game.real
    other = World(one.variables, Step(model, one.step.before, one.step.action))
    builder = SystemBuilder(game)
    limit = most_questions((first.house, second.house))
    monitors = [SymbolicMonitor(builder, world, limit) for world in (one, other)]
    houses = monitors[0].signal(first.house), monitors[1].signal(second.house)
    allow_deal = [house.at_start for house in houses]
    allow_action = [and_(one.step.legal, houses[0].after), and_(other.step.legal, houses[1].after)]

    same_views = (
        model.same_observation(one.seen_by(viewer), other.seen_by(viewer))
        for viewer in (OUTSIDE, *range(game.seats))
    )
    same_state = model.same_status(one.step.after, other.step.after)
    agreed = builder.latch(
        "agreed", and_(*allow_deal), and_(*allow_action, *same_views, same_state)
    )

    to = one.step.action.to
    is_canonical = or_(eq(to, NOTHING), *(eq(w.seen_by(OUTSIDE).to, to) for w in (one, other)))
    builder.legality = Signal(or_(*allow_deal), and_(or_(*allow_action), is_canonical), True)

    # The two may also read one state differently, for instance as to whose turn it is.
    status = [Public("phase", "show"), Public("phase", "over")]
    status += [Public(name, s) for name in ("to_act", "out", "winner") for s in range(game.seats)]
    same_status = all_of(iff(*(each.signal(atom).now for each in monitors)) for atom in status)
    return builder.system(not_(and_(agreed.now, same_status)))


def _difference(scope: tuple[int, ...], script: _Script, one: Rules, other: Rules) -> Comparison:
    """The first thing that the engine says differently of the script under the two rule sets."""
    ends = [_play(script, rules) for rules in (one, other)]
    accounts = zip(*(_account(script, end) for end in ends), strict=False)
    outcomes = next((pair for pair in accounts if pair[0] != pair[1]), None)
    if outcomes is None:
        raise Undecided("the two rule sets come to keep different states, but nothing shows it yet")
    legal = next(end for end in ends if isinstance(end, Position))
    return Comparison(False, scope, legal.record(), outcomes)


def _play(script: _Script, rules: Rules) -> Position | Refused:
    try:
        return Position.on_deal(script.dealt, rules).after_all(script.actions)
    except Refused as refusal:
        return refusal


def _account(script: _Script, end: Position | Refused) -> Iterator[str]:
    """In words: the verdict, what each viewer saw of the last action, and how play stands."""
    subject = "the last action" if script.actions else "the deal"
    if isinstance(end, HouseRuleBroken):
        yield f"{subject} is refused: it breaks {quote(end.name)} (rule {end.rule})"
    elif isinstance(end, Refused):
        yield f"{subject} is refused: {end}"
    else:
        yield f"{subject} is legal"
        game = end.game
        for viewer in (None, *range(game.players)) if script.actions else ():
            events = game.view(viewer).events[-len(game.latest) :]
            seen = "; ".join(event_to_text(event, game.record_for(viewer)) for event in events)
            yield f'{viewer_by_number(viewer)} sees "{seen}"'
        yield situation(game)
