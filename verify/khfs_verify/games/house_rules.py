"""House rules (HOUSE-1): named formulas without knowledge, which must hold at every moment.

:func:`read_house` reads them. :class:`House` checks them along a game whose deal is known.
:func:`conditions` checks them along a record, which may hide the deal and the cards shown: what is
left of a rule once the record has been filled in is a condition on what the record hides.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from khfs_ref import Action, BadInput, Game, Record, Rules
from khfs_ref.errors import quote
from khfs_ref.records.referee import Transcript
from khfs_verify.formulas.definitions import read_definitions
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.formulas.moments import MomentCase, RecordedMoment, moments_of
from khfs_verify.formulas.monitor import Monitor, places_in
from khfs_verify.formulas.syntax import TRUE, Formula, conjunction, disjunction, negation

MAX_HOUSE_RULES = 20


class BadHouseRule(BadInput):
    """A mistake in the formula of the house rule called ``name``."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.name = name

    def __str__(self) -> str:
        return f"house rule {quote(self.name)}: {self.args[1]}"


class HouseRule(NamedTuple):
    """``named_cards`` are those that the rule's text mentions by name."""

    name: str
    formula: Formula
    named_cards: frozenset[int]


def read_house(table: Record) -> tuple[HouseRule, ...]:
    """The house rules of a record. Raises :class:`BadInput` with the rule, column and cause."""
    rules = table.rules
    read_definitions(rules.define)  # a mistake in those is no house rule's
    return _read_house(rules, table.players, table.names) if rules.house else ()


@lru_cache(maxsize=32)
def _read_house(rules: Rules, players: int, names: tuple[str, ...] | None) -> tuple[HouseRule, ...]:
    if len(rules.house) > MAX_HOUSE_RULES:
        raise BadInput(f"there are at most {MAX_HOUSE_RULES} house rules, not {len(rules.house)}")
    table = table_of(rules, players, names)
    house = []
    for name, text in rules.house:
        try:
            reading = read_formula(text, table, without_knowledge="a house rule")
        except BadInput as error:
            raise BadHouseRule(name, str(error)) from None
        house.append(HouseRule(name, reading.formula, reading.named_cards))
    return tuple(house)


class House(NamedTuple):
    """The state of the house rules at one moment of a game whose deal is known."""

    names: tuple[str, ...]
    monitor: Monitor

    @classmethod
    def start(cls, table: Record, game: Game) -> "House":
        """At the deal of ``game``. ``table`` has the house rules and the players' names."""
        house = read_house(table)
        monitor = Monitor.start([rule.formula for rule in house], game)
        return cls(tuple(rule.name for rule in house), monitor)

    @property
    def broken(self) -> str | None:
        """The name of the first rule that is false now."""
        kept = zip(self.names, self.monitor.truths, strict=True)
        return next((name for name, is_kept in kept if not is_kept), None)

    def after(self, game: Game) -> "House":
        """At the next moment. ``game`` is one action later."""
        return House(self.names, self.monitor.after(game)) if self.names else self

    def allows(self, game: Game, action: Action) -> bool:
        """Whether an action that the engine allows in ``game`` keeps the house rules too."""
        return not self.names or self.after(game.apply(action)).broken is None


class Condition(NamedTuple):
    """What the house rule ``name`` demands at one moment, as a formula over ``At`` and ``Picked``.

    ``position`` is the index of the moment's action among the record's events; None for the deal.
    """

    position: int | None
    name: str
    formula: Formula
    moment: int


def conditions(transcript: Transcript) -> list[Condition]:
    """All conditions but those that are TRUE, by moment and then in the order of the rules.

    A full record hides nothing, so each of its conditions is FALSE: a broken rule.
    """
    if not transcript.record.rules.house:
        return []
    return list(conditions_along(transcript.record, list(moments_of(transcript))))


def conditions_along(record: Record, moments: Sequence[RecordedMoment]) -> Iterator[Condition]:
    """As :func:`conditions`, for a caller that already has the record's moments."""
    if not moments:  # the deal is illegal, so the rules may not even be readable at this table
        return
    house = read_house(record)
    places = places_in(record) if record.is_full else None
    monitor = Monitor(tuple(rule.formula for rule in house), moments[0].moment, places)
    for recorded in moments:
        if recorded.moment.number == 0:
            by_case = [monitor]
        else:
            by_case = [monitor.at(case.moment) for case in recorded.cases]
        monitor = by_case[-1]
        for rule, *values in zip(house, *(each.values for each in by_case), strict=True):
            formula = values[0]
            if len(set(values)) > 1:
                formula = monitor.with_deal(_case_split(recorded.cases, values))
            if formula is not TRUE:
                yield Condition(recorded.position, rule.name, formula, monitor.moment.number)


def _case_split(cases: Sequence[MomentCase], values: Sequence[Formula]) -> Formula:
    """The formula that each case's condition implies its value."""
    return conjunction(
        disjunction((negation(case.condition), value))
        for case, value in zip(cases, values, strict=True)
    )
