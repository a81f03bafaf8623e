"""House rules (HOUSE-1): named formulas that must hold at every moment.

:func:`read_house` reads them. :class:`House` checks them along a game whose deal is known.
:func:`conditions` checks them along a record, which may hide the deal and the cards shown: what is
left of a rule once the record has been filled in is a condition on what the record hides.
For rules that speak of knowledge, both get help from :mod:`.house_knowledge`.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from khfs_ref import Accuse, Action, Ask, BadInput, Deck, Game, Record, Rules, Show
from khfs_ref.errors import quote
from khfs_ref.records.referee import Transcript, transcribe
from khfs_verify.bridge import card_numbers
from khfs_verify.formulas.definitions import read_definitions
from khfs_verify.formulas.elaborate import KNOWLEDGE_OPERATORS, WrittenPart, read_formula, table_of
from khfs_verify.formulas.moments import Moment, MomentCase, RecordedMoment, moments_of
from khfs_verify.formulas.monitor import Formulas, Monitor, places_in
from khfs_verify.formulas.parser import refuse
from khfs_verify.formulas.syntax import (
    FALSE,
    TRUE,
    Formula,
    Public,
    Secret,
    conjunction,
    disjunction,
    is_epistemic,
    negation,
    subformulas,
    substitute,
)
from khfs_verify.games.house_knowledge import (
    KnowingHouse,
    as_a_spectator_sees,
    with_what_was_seen,
    without_knowledge,
)
from khfs_verify.games.public_record import public_record

MAX_HOUSE_RULES = 20
_ATOM_OF_ACTION = {Ask: "asks", Show: "shows", Accuse: "accuses"}
# Apart from its cards, all that can differ between two questions, or two guesses, of one seat.
_ATOMS_OF_THE_OUTCOME = {
    Ask: ("addressee", "passes", "lapsed", "phase", "to_act"),
    Accuse: ("out", "winner", "phase", "to_act"),
}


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
    has_knowledge: bool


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
            reading = read_formula(text, table)
            _check_knowledge_is_past(reading.written)
        except BadInput as error:
            raise BadHouseRule(name, str(error)) from None
        house.append(
            HouseRule(name, reading.formula, reading.named_cards, is_epistemic(reading.formula))
        )
    return tuple(house)


def rule_on_knowledge(table: Record) -> str | None:
    """The name of the first house rule that speaks of knowledge."""
    return next((rule.name for rule in read_house(table) if rule.has_knowledge), None)


def _check_knowledge_is_past(rule: WrittenPart) -> None:
    """What is known now depends on which worlds keep the rules now, so that would be circular."""
    if part := _present_knowledge(rule):
        word = part.tree.children[0]
        what = f"the definition of {word}" if part.body else word
        cause = f"a house rule cannot speak of knowledge, as {what} does, but in previously(...)"
        refuse(rule.source, word.start_pos, cause)


def _present_knowledge(written: WrittenPart) -> WrittenPart | None:
    """The first knowledge that is not within ``previously``, or else the defined atom with it."""
    if written.operator in KNOWLEDGE_OPERATORS:
        return written
    parts = () if written.operator == "previously" else written.parts
    found = next(filter(None, map(_present_knowledge, parts)), None)
    return written if found and written.body else found


class House(NamedTuple):
    """The state of the house rules at one moment of a game whose deal is known."""

    names: tuple[str, ...]
    monitor: Monitor

    @classmethod
    def start(cls, table: Record, game: Game) -> "House | KnowingHouse":
        """At the deal of ``game``. ``table`` has the house rules and the players' names."""
        house = read_house(table)
        formulas = tuple(rule.formula for rule in house)
        if rule_on_knowledge(table) is not None:
            return KnowingHouse.start(table, game, formulas)
        return cls(tuple(rule.name for rule in house), Monitor.start(formulas, game))

    @property
    def moment(self) -> Moment:
        return self.monitor.moment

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

    def allowed(self, game: Game, actions: Iterator[Action]) -> Iterator[Action]:
        """Those of one seat's actions of one kind that the house allows.

        If the rules tell them apart only by their cards, one truth table judges them all.
        """
        first = next(actions, None)
        if first is None:
            return actions
        actions = chain([first], actions)
        atoms = _atoms_that_matter(self.monitor.formulas, _ATOM_OF_ACTION[type(first)])
        if atoms is None:
            return actions
        if isinstance(first, Show) or not atoms.isdisjoint(_ATOMS_OF_THE_OUTCOME[type(first)]):
            return (action for action in actions if self.allows(game, action))
        kept = _combinations_kept(self.monitor, game, first)
        bit = _bit_of_combination(game.rules.deck)
        return (each for each in actions if not isinstance(each, Show) and kept & bit[each.cards])


def may_be_refused(table: Record) -> Iterator[str]:
    """Those of "deals", "asks", "shows" and "accuses" that the house rules do not plainly allow."""
    if conditions(transcribe(table)):
        yield "deals"
    formulas = tuple(rule.formula for rule in read_house(table))
    kinds = _ATOM_OF_ACTION.values()
    yield from (kind for kind in kinds if _atoms_that_matter(formulas, kind) is not None)


@lru_cache(maxsize=64)
def _atoms_that_matter(formulas: Formulas, kind: str) -> frozenset[str] | None:
    """The names of the public atoms left after this kind of action; None if it breaks no rule."""
    other_kinds = set(_ATOM_OF_ACTION.values()) - {kind}
    left = substitute(
        conjunction(formulas),
        lambda leaf: FALSE if isinstance(leaf, Public) and leaf.name in other_kinds else leaf,
    )
    if left is TRUE:
        return None
    return frozenset(part.name for part in subformulas(left) if isinstance(part, Public))


@lru_cache(maxsize=16)  # the table asks whether a seat can act, and then its bot asks how
def _combinations_kept(monitor: Monitor, game: Game, action: Ask | Accuse) -> int:
    """The truth table of the rules after this action, with each combination as its cards."""
    tables = _tables_of_cards(game.rules.deck, is_question=isinstance(action, Ask))
    return monitor.after(game.apply(action)).where_all_hold(tables)


@lru_cache(maxsize=8)
def _bit_of_combination(deck: Deck) -> dict[tuple[str, ...], int]:
    return {cards: 1 << index for index, cards in enumerate(deck.combinations)}


@lru_cache(maxsize=16)
def _tables_of_cards(deck: Deck, *, is_question: bool) -> dict[Formula, int]:
    """For each card's atom ``named`` or ``guessed``, the combinations that make it true."""
    tables = [0] * len(deck.cards)
    for cards, bit in _bit_of_combination(deck).items():
        for card in card_numbers(deck, cards):
            tables[card] |= bit
    return {
        Public("named", card) if is_question else Secret("guessed", card): table
        for card, table in enumerate(tables)
    }


class Condition(NamedTuple):
    """What the house rule ``name`` demands at one moment, as a formula over ``At`` and ``Picked``.

    ``position`` is the index of the moment's action among the record's events; None for the deal.
    """

    position: int | None
    name: str
    formula: Formula
    moment: int


def conditions(
    transcript: Transcript, moments: Sequence[RecordedMoment] | None = None
) -> list[Condition]:
    """All conditions but those that are TRUE, by moment and then in the order of the rules.

    A full record hides nothing, so each of its conditions is FALSE: a broken rule.
    """
    record = transcript.record
    if not record.rules.house:
        return []
    moments = moments or list(moments_of(transcript))
    if moments and rule_on_knowledge(record) is not None:
        return list(_conditions_on_knowledge(transcript, moments))
    return list(conditions_along(record, moments))


def _conditions_on_knowledge(
    transcript: Transcript, moments: Sequence[RecordedMoment]
) -> Iterator[Condition]:
    """The spectator's conditions, with first the knowledge and then the record's secrets filled in.

    The knowledge is of earlier moments, so it does not matter if the last one is unfinished.
    """
    record = transcript.record
    earlier = tuple(entry for each in moments[:-1] for entry in each.entries)
    public = public_record(transcript.up_to(earlier))

    def public_moment(recorded: RecordedMoment) -> RecordedMoment:
        cases = (MomentCase(when, as_a_spectator_sees(now, record)) for when, now in recorded.cases)
        return recorded._replace(cases=tuple(cases))

    found = list(conditions_along(public, list(map(public_moment, moments))))
    formulas = without_knowledge(tuple(each.formula for each in found), public)
    seen = [each.moment for each in moments]
    places = places_in(record) if record.is_full else None
    for condition, formula in zip(found, formulas, strict=True):
        if (left := with_what_was_seen(formula, seen, places)) is not TRUE:
            yield condition._replace(formula=left)


def conditions_along(record: Record, moments: Sequence[RecordedMoment]) -> Iterator[Condition]:
    """The monitor's residuals. With knowledge they have ``Dated``, and must be a spectator's."""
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
