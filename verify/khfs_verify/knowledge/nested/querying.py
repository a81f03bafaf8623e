"""The truth of a formula in a full record."""

from dataclasses import dataclass, replace
from typing import Any

from khfs_ref import BadInput, Record, Refused, record_to_json, replay
from khfs_ref.records.referee import transcribe
from khfs_verify.formulas import syntax
from khfs_verify.formulas.reading import read_formula
from khfs_verify.formulas.syntax import Formula, PublicStatus
from khfs_verify.knowledge.checking import IllegalRecord, check
from khfs_verify.knowledge.counting.odds import check_deck_size
from khfs_verify.knowledge.nested.evaluation import Evaluation
from khfs_verify.knowledge.nested.example_games import World, pick, played
from khfs_verify.knowledge.nested.space import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Set, Space
from khfs_verify.knowledge.nested.worlds import PublicHistory, Worlds


@dataclass(frozen=True)
class Answer:
    """The ``value`` of a formula. If it turns on something that is not known, ``world`` is a full
    record in which that thing is otherwise, and ``seats`` names the seat that cannot rule it out.

    For common knowledge ``seats`` is a chain: the first cannot rule out that the second cannot
    rule out, and so on, that world.
    """

    value: bool
    world: Record | None = None
    seats: tuple[int, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """The answer as ``khfs query --json`` prints it."""
        world = self.world and record_to_json(self.world)
        return {"value": self.value, "world": world, "seats": list(self.seats)}


def query(
    record: Record,
    formula: str,
    *,
    after: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    megabytes: int = DEFAULT_MEGABYTES,
) -> Answer:
    """Evaluate a formula at the end of a full record, or ``after`` that many questions.

    Raises :class:`IllegalRecord` for an illegal record, and :class:`Undecided` past the budget.
    """
    if not record.is_full:
        raise BadInput("a query needs a full record, with every hand and the solution")
    check_deck_size(record.rules.deck)
    parsed = read_formula(formula, record).formula
    try:
        game = replay(record, after=after)
    except Refused:
        raise IllegalRecord(check(record)) from None
    history = PublicHistory(transcribe(game.record_for(None)))
    space = Space(history.card_order(), record.players, seconds, megabytes)

    def answer() -> Answer:
        evaluation = Evaluation(Worlds(space, history, game.out), PublicStatus.of(game))
        return _Inquiry(evaluation, replace(game.record(), names=record.names)).answer(parsed)

    return space.within_budget(answer)


class _Inquiry:
    def __init__(self, evaluation: Evaluation, record: Record) -> None:
        self._evaluation, self._worlds, self._record = evaluation, evaluation.worlds, record
        self._actual = World.of(record)
        self._here = self._as_set(self._actual)

    def answer(self, formula: Formula) -> Answer:
        value, doubt = self._holds(formula), self._decisive_doubt(formula)
        if doubt is None:
            return Answer(value)
        seats, world = self._other_world(doubt)
        return Answer(value, played(world, self._record) if seats else None, seats)

    def _as_set(self, world: World) -> Set:
        return self._worlds.space.cube(world.literals(self._worlds))

    def _holds(self, formula: Formula) -> bool:
        return (self._evaluation.truth(formula, self._here) & self._here).satisfiable()

    def _decisive_doubt(self, formula: Formula) -> syntax.Epistemic | None:
        """A piece of knowledge that is missing, and that helps to give the formula its value."""
        value = self._holds(formula)
        if isinstance(formula, syntax.Epistemic):
            return None if value else formula
        if isinstance(formula, syntax.Not):
            return self._decisive_doubt(formula.part)
        parts = formula.parts if isinstance(formula, syntax.And | syntax.Or) else ()
        decisive = (part for part in parts if self._holds(part) == value)
        return next(filter(None, map(self._decisive_doubt, decisive)), None)

    def _other_world(self, doubt: syntax.Epistemic) -> tuple[tuple[int, ...], World]:
        evaluation, worlds, world = self._evaluation, self._worlds, self._actual
        if isinstance(doubt, syntax.Common):
            steps, seats = list(evaluation.spread(doubt.part, self._here)), []
            for (seat, _), (_, nearer) in zip(steps[::-1], steps[-2::-1], strict=False):
                if seat is not None and not (nearer & self._as_set(world)).satisfiable():
                    world = pick(worlds, nearer & worlds.alike(seat, self._as_set(world)), world)
                    seats.append(seat)
            return tuple(seats), world
        possible = evaluation.alike(doubt.seat, self._here)
        if isinstance(doubt, syntax.Knows):
            known = evaluation.truth(doubt.part, possible)
        else:
            hidden = (card for card, at in enumerate(world.places) if at == worlds.space.seats)
            known = worlds.space.cube(worlds.centre[card] for card in hidden)
        return (doubt.seat,), pick(worlds, possible & ~known, world)
