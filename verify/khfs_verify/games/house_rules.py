"""House rules (HOUSE-1): formulas without knowledge that hold at every moment."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from khfs_ref import Action, BadInput, Game, Record, Rules
from khfs_ref.errors import quote
from khfs_ref.records.referee import Transcript
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.formulas.moments import Reached, moments_of
from khfs_verify.formulas.monitor import Monitor, places_in
from khfs_verify.formulas.syntax import TRUE, Formula, conjunction, disjunction, negation

MAX_HOUSE_RULES = 20


class HouseRule(NamedTuple):
    name: str
    formula: Formula
    named_cards: frozenset[int]


def read_house(table: Record) -> tuple[HouseRule, ...]:
    """The house rules of a record. Raises :class:`BadInput` with the rule, column and cause."""
    rules = table.rules
    return _read(rules, table.players, table.names) if rules.house else ()


@lru_cache(maxsize=32)
def _read(rules: Rules, players: int, names: tuple[str, ...] | None) -> tuple[HouseRule, ...]:
    if len(rules.house) > MAX_HOUSE_RULES:
        raise BadInput(f"there are at most {MAX_HOUSE_RULES} house rules, not {len(rules.house)}")
    table, house = table_of(rules, players, names), []
    for name, text in rules.house:
        try:
            reading = read_formula(text, table, without_knowledge="a house rule")
        except BadInput as error:
            raise BadInput(f"house rule {quote(name)}: {error}") from None
        house.append(HouseRule(name, reading.formula, reading.named_cards))
    return tuple(house)


class House(NamedTuple):
    """The house rules at one moment of a real game, which is played without them."""

    names: tuple[str, ...]
    monitor: Monitor

    @classmethod
    def start(cls, table: Record, game: Game) -> "House":
        """``table`` has the house rules and the players' names."""
        house = read_house(table)
        monitor = Monitor.start([rule.formula for rule in house], game)
        return cls(tuple(rule.name for rule in house), monitor)

    @property
    def broken(self) -> str | None:
        """The name of the first rule that is false now."""
        kept = zip(self.names, self.monitor.truths, strict=True)
        return next((name for name, is_kept in kept if not is_kept), None)

    def after(self, game: Game) -> "House":
        """``game`` is one action later."""
        return House(self.names, self.monitor.after(game)) if self.names else self

    def allows(self, game: Game, action: Action) -> bool:
        """``game`` is the game now, and ``action`` is legal by every other rule."""
        return not self.names or self.after(game.apply(action)).broken is None

    def allowed(self, game: Game, actions: Iterable[Action]) -> tuple[Action, ...]:
        return tuple(action for action in actions if self.allows(game, action))


class Condition(NamedTuple):
    """What a house rule asks, at one moment, of all that a record does not show: a formula over
    ``At`` and ``Picked``. ``position`` is that of the moment's action; None for the deal."""

    position: int | None
    name: str
    formula: Formula
    moment: int


def conditions(transcript: Transcript) -> list[Condition]:
    """In order of time, and then as the rules are written. In a full record each is FALSE."""
    if not transcript.record.rules.house:
        return []
    return list(conditions_along(transcript.record, moments_of(transcript)))


def conditions_along(record: Record, moments: Iterable[Reached]) -> Iterator[Condition]:
    monitor, house = None, tuple[HouseRule, ...]()
    for position, cases in moments:
        if monitor is None:  # only now is the table known to be a legal one
            house, places = read_house(record), places_in(record) if record.is_full else None
            monitors = [Monitor(tuple(rule.formula for rule in house), cases[0][1], places)]
        else:
            monitors = [monitor.at(moment) for _, moment in cases]
        monitor = monitors[-1]
        for rule, *values in zip(house, *(each.values for each in monitors), strict=True):
            formula = values[0]
            if len(set(values)) > 1:
                by_case = zip(cases, values, strict=True)
                formula = conjunction(disjunction((negation(c), v)) for (c, _), v in by_case)
                formula = monitor.of_the_deal(formula)
            if formula is not TRUE:
                yield Condition(position, rule.name, formula, monitor.moment.number)
