"""Whether a formula holds at some moment of some game at one table: the methods for finding out."""

from collections.abc import Callable, Iterator
from functools import cached_property

from khfs_ref import BadInput, Record, Rules
from khfs_verify.claims.checker.system import System, Trace
from khfs_verify.claims.methods import MEGABYTES, backwards, forwards, inductively
from khfs_verify.claims.played import Played
from khfs_verify.claims.playing import playing
from khfs_verify.claims.race import Clock, Method, TableState
from khfs_verify.claims.symbolic import PossibleWorld, symbolic_game
from khfs_verify.claims.tableau import Tableau, twins_needed
from khfs_verify.claims.ties import proved_ties
from khfs_verify.formulas.house import read_house
from khfs_verify.formulas.reading import table_of
from khfs_verify.formulas.syntax import Formula, conjunction, is_epistemic, negation
from khfs_verify.knowledge.diagrams import Diagrams
from khfs_verify.knowledge.nested.querying import failing_world
from khfs_verify.model.logic import not_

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
