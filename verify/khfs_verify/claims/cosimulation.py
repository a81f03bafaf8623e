"""Translation validation: seeded games of the engine are run through a system's circuit.

A certificate shows that a system never reaches its goal. It cannot show that the system is the game
and the formula. So each of some legal games must be a run of the system, and at each moment every
signal must have the value that ``formulas.monitor`` gives its subformula on the engine's game.

This is a test, not a proof. It fails with :class:`CheckFailed`, and then there is no verdict.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import cycle, islice
from random import Random

from khfs_ref import Record, Refused, deal
from khfs_ref.records.excerpts import actions_of
from khfs_verify.claims.encoding import SymbolicGame
from khfs_verify.formulas.monitor import Monitor
from khfs_verify.formulas.syntax import Formula
from khfs_verify.games.generate import CornerCases, play_under_house_rules
from khfs_verify.games.position import Position
from khfs_verify.mc.simulation import Simulation
from khfs_verify.mc.system import System
from khfs_verify.runtime.errors import CheckFailed
from khfs_verify.solvers.terms import Bool, among, and_, count

_GAMES, _ACTIONS = 6, 16
_MOST_DEALS = 100


@lru_cache(maxsize=8)
def sample_games(table: Record) -> list[Position]:
    """The ends of games with many lapses and guesses. Fewer, if few deals keep the house rules."""

    def games() -> Iterator[Position]:
        for random in map(Random, range(_MOST_DEALS)):
            with suppress(Refused):
                dealt = deal(table.players, table.rules.without_house(), seed=random)
                start = Position.start(table, dealt)
                policy = CornerCases(random, boldness=random.choice((0.1, 0.5)))
                yield [start, *islice(play_under_house_rules(start, policy), _ACTIONS)][-1]

    return list(islice(games(), _GAMES))


def cosimulate(
    game: SymbolicGame, system: System, ends: Sequence[Position], signals: Mapping[Formula, Bool]
) -> None:
    """``signals`` has, for some formulas without knowledge, the term that should be their value."""
    records = [end.game.record() for end in ends]
    actions = [actions_of(record.events) for record in records]
    truths = [list(truths_along(end, tuple(signals))) for end in ends]
    # A twin gets the real deal, and any choices.
    places = (cycle(game.real.variables.places_in(record)) for record in records)
    deals = [dict(zip(system.parameters, each, strict=False)) for each in places]
    simulation = Simulation(system, game.blaster, deals)

    def require(formula: Bool, games: Iterable[int], what: str) -> None:
        if not simulation.where(formula).issuperset(games):
            raise CheckFailed(f"the system refuses {what} that the engine allows")

    counts = (among(count(each.terms), each.numbers) for each in system.cardinalities)
    require(and_(system.initial.guard, *counts), range(len(ends)), "a deal")
    simulation.take(system.initial)
    for time in range(max(map(len, truths), default=0)):
        reached = [number for number, each in enumerate(actions) if len(each) >= time]
        for index, (formula, signal) in enumerate(signals.items()):
            expected = {number for number in reached if truths[number][time][index]}
            if simulation.where(signal).intersection(reached) != expected:
                raise CheckFailed(f"{formula} is mistranslated, as seen after {time} actions")
        going_on = [number for number in reached if actions[number][time:]]
        simulation.give({number: game.encode_action(actions[number][time]) for number in going_on})
        require(and_(system.step.guard, system.is_in_some_case), going_on, "an action")
        simulation.take(system.step)


def truths_along(end: Position, formulas: tuple[Formula, ...]) -> Iterator[tuple[bool, ...]]:
    """The values of formulas without knowledge, at each moment of the game."""
    start = end.start_of_game
    monitor = Monitor.start(formulas, start.game)
    yield monitor.truths
    for position in end.since(start):
        monitor = monitor.after(position.game)
        yield monitor.truths
