"""The ways to settle whether a system reaches its goal. Each is a generator of turns.

Whether a formula holds at some moment of some game at one table: the methods for finding out.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import TypeVar

from khfs_ref import BadInput, Record, Rules
from khfs_verify.claims.candidates import evident, guesses
from khfs_verify.claims.cegar import BoundedSearch, Shuffle
from khfs_verify.claims.encoding import PossibleWorld, SymbolicGame, symbolic_game
from khfs_verify.claims.played import Played
from khfs_verify.claims.random_search import playing
from khfs_verify.claims.self_composition import Tableau, twins_needed
from khfs_verify.claims.side_conditions import proved_ties
from khfs_verify.epistemic.query import failing_world
from khfs_verify.formulas.elaborate import table_of
from khfs_verify.formulas.syntax import Formula, conjunction, is_epistemic, negation
from khfs_verify.games.house_rules import read_house
from khfs_verify.mc.bdd_reachability import Reachability, Sets
from khfs_verify.mc.bitblast import Machine
from khfs_verify.mc.certificate import obligations, proof_by, weeding
from khfs_verify.mc.portfolio import Clock, Method, TableState
from khfs_verify.mc.system import System, Trace
from khfs_verify.solvers.bdd import Diagrams, Set
from khfs_verify.solvers.obligations import Obligation
from khfs_verify.solvers.terms import Bool, and_, not_

T = TypeVar("T")
U = TypeVar("U")
_SHARE_FOR_A_TURN = 0.6  # of the time that is left
MEGABYTES = 400  # for the BDDs of one table


def backwards(
    standing: TableState[T],
    game: SymbolicGame,
    system: System,
    clock: Clock,
    shown: Callable[[Trace], T] | None,
    target: Callable[[Reachability], Set] = lambda search: search.sets.goal,
) -> Iterator[None]:
    """By BDDs. With nothing to make ``shown`` of a run, the goal is only a condition for what is
    sought, and gives its least and its most actions."""
    search = Reachability(Sets(Machine(system, game.wiring), Diagrams(clock.left, MEGABYTES)))

    def run(work: Callable[[], U]) -> U:
        """One operation cannot be cut short, and must leave the other methods some time."""
        search.sets.diagrams.allow(clock.left * _SHARE_FOR_A_TURN)
        return search.sets.diagrams.run(work)

    goal = run(partial(target, search))
    runs, actions = search.runs_into(goal), 0
    while (trace := run(partial(next, runs, False))) is None:
        standing.clear(actions)
        actions += 1
        yield
    if not isinstance(trace, Trace):
        standing.proof = partial(_obligations, search)
    elif shown:
        standing.offer(shown(trace), actions)
    else:
        bounds = search.bounds(goal)
        while (most := run(partial(next, bounds, standing.most))) is None:
            yield
        standing.most = most


def _obligations(search: Reachability) -> list[Obligation]:
    invariant = search.sets.as_formula(search.possible & ~search.doomed)
    return obligations(search.sets.machine.system, invariant)


def forwards(
    standing: TableState[T],
    game: SymbolicGame,
    system: Callable[[], System],
    named: Collection[int],
    confirmed: Callable[[Trace], T | None],
) -> Iterator[None]:
    """By SAT. If a candidate is not ``confirmed``, nor is any game with its public history."""
    machine, learnt = Machine(system(), game.wiring), list[Shuffle]()
    while True:
        yield
        search = BoundedSearch(game, machine, named, standing.cleared + 1, learnt)
        while standing.cleared < search.actions:
            if (has_candidate := search.has_candidate()) is False:
                standing.clear(search.actions)
            elif has_candidate and not search.learns_from_candidate():
                if (found := confirmed(search.candidate())) is not None:
                    standing.offer(found, search.actions)
                    return
                search.reject_public_history()
            yield


def inductively(
    standing: TableState[T], tableau: Tableau, system: System, hope: Bool, clock: Clock
) -> Iterator[None]:
    """By Z3, from an invariant: what is evident and what one may ``hope``, and if that is not
    enough, the guesses that turn out to be inductive."""
    ties, known = proved_ties(tableau.game), evident(tableau)

    def is_proved(counting: bool) -> bool:
        seconds = clock.left * _SHARE_FOR_A_TURN
        if proof := proof_by(system, and_(known, hope), seconds, counting=counting):
            standing.proof = partial(list, [*proof, *ties])
        return bool(proof)

    for guessed in chain([[]], guesses(tableau)):
        kept = guessed
        for fewer in weeding(system, known, guessed, clock.left) if guessed else ():
            kept = fewer
            yield
        known = and_(known, *kept)
        if is_proved(counting=False):
            return
        yield
    while standing.cleared < 0:  # Z3 would take long to find a deal that breaks the start
        yield
    is_proved(counting=True)


MOST_TWINS = 25
# In seconds of computing. The quickest and surest methods start first.
SAT_DELAY, PLAY_DELAY = 1.0, 2.0


class Venue:
    """A table under some rules, house rules included."""

    def __init__(self, rules: Rules, seats: int) -> None:
        self.table, self.game = table_of(rules, seats), symbolic_game(rules.without_house(), seats)
        self.house_rules = read_house(self.table)
        self.house = conjunction(rule.formula for rule in self.house_rules)
        self.named_cards = frozenset[int]().union(*(rule.named_cards for rule in self.house_rules))

    def played(self, trace: Trace, world: PossibleWorld | None = None) -> Played:
        """The engine's replay, of the real game or of a twin."""
        world = world or self.game.real
        played = Played.start(world.dealing.game(trace.fixed).record(), self.table.rules)
        for move in trace.moves:
            played = played.after(self.game.action(move, world.secrets))
        if played.refusal:
            raise AssertionError(f"the engine refuses a game of the model: {played.refusal}")
        return played

    def record(self, trace: Trace) -> Record:
        return self.played(trace).record


def with_named_seats(tables: list[int], *rule_sets: Rules) -> list[int]:
    """The tables that have the seats that the house rules name. Raises BadInput if none has."""
    readable = []
    for seats in tables:
        try:
            for rules in rule_sets:
                read_house(table_of(rules, seats))
            readable.append(seats)
        except BadInput:
            if seats == max(tables):
                raise
    return readable


class Seeker:
    def __init__(self, venue: Venue, sought: Formula, named: frozenset[int], clock: Clock) -> None:
        self._venue, self._game, self._sought, self._clock = venue, venue.game, sought, clock
        self._named = named | venue.named_cards
        self.standing = standing = TableState[Record](venue.game.seats)
        if not is_epistemic(sought):
            standing.methods = [
                Method(self._backwards(venue.record), proves=True),
                Method(self._forwards(venue.record), SAT_DELAY),
            ]
        else:
            standing.methods = [
                Method(self._inductively(), proves=True),
                Method(self._backwards(None), proves=True),
                Method(self._forwards(lambda trace: self._judge(venue.record(trace)))),
                Method(playing(standing, venue.table, self._judge), PLAY_DELAY),
            ]

    def _tableau(self, most_twins: int, probing: bool = False) -> Tableau:
        twins = min(most_twins, twins_needed(self._sought))
        return Tableau(self._game, self._venue.house, self._sought, twins, probing=probing)

    def _backwards(self, shown: Callable[[Trace], Record] | None) -> Iterator[None]:
        system = self._tableau(0).system()
        yield from backwards(self.standing, self._game, system, self._clock, shown)

    def _forwards(self, confirmed: Callable[[Trace], Record | None]) -> Iterator[None]:
        def system() -> System:
            return self._tableau(MOST_TWINS, probing=True).system()

        if is_epistemic(self._sought):
            proved_ties(self._game)
        yield from forwards(self.standing, self._game, system, self._named, confirmed)

    def _inductively(self) -> Iterator[None]:
        if (tableau := self._tableau(MOST_TWINS)).twins:
            system = tableau.system()
            yield from inductively(self.standing, tableau, system, not_(system.goal), self._clock)

    def _judge(self, game: Record) -> Record | None:
        self._diagrams.allow(self._clock.left)
        return failing_world(game, negation(self._sought), diagrams=self._diagrams)

    @cached_property
    def _diagrams(self) -> Diagrams:
        return Diagrams(self._clock.left, MEGABYTES)
