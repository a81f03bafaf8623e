"""The truth of a formula in a full record."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from khfs_ref import BadInput, Record, record_to_json
from khfs_ref.records.excerpts import after_question, seen_by
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.counting.model_counting import check_deck_size
from khfs_verify.deduction.legality import IllegalRecord, check
from khfs_verify.epistemic.explain import Why, explain, missing_knowledge
from khfs_verify.epistemic.history import PublicHistory
from khfs_verify.epistemic.semantics import DoubtedWorld, Inquiry
from khfs_verify.epistemic.witnesses import World, WorldWords, played
from khfs_verify.formulas.elaborate import WrittenPart, read_formula
from khfs_verify.formulas.syntax import Common, Formula
from khfs_verify.games.house_rules import conditions
from khfs_verify.solvers.bdd import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Diagrams


@dataclass(frozen=True)
class Answer:
    """The ``value`` of a formula. If it turns on something that is not known, ``world`` is a full
    record in which that thing is otherwise, and ``seats`` names the seat that cannot rule it out.

    For common knowledge ``seats`` is a chain: the first cannot rule out that the second cannot
    rule out, and so on, that world. For pooled knowledge it is the group, and for a spectator's
    it is empty. ``doubt`` says the same in words. ``why`` is the whole explanation, if asked for.
    """

    value: bool
    world: Record | None = None
    seats: tuple[int, ...] = ()
    doubt: str = ""
    why: Why | None = None

    def to_json(self) -> dict[str, Any]:
        """The answer as ``khfs query --json`` prints it."""
        world = self.world and record_to_json(self.world)
        why = {"why": self.why.to_json()} if self.why else {}
        return {"value": self.value, "world": world, "seats": list(self.seats), **why}


def query(
    record: Record,
    formula: str,
    *,
    after: int | None = None,
    why: bool = False,
    seconds: float = DEFAULT_SECONDS,
    megabytes: float = DEFAULT_MEGABYTES,
) -> Answer:
    """Evaluate a formula at the end of a full record, or ``after`` that many questions.

    Raises :class:`IllegalRecord` for an illegal record, and :class:`Undecided` past the budget.
    """
    check_queryable(record)
    clause = read_formula(formula, record).clause
    history, real = public_and_real(record, after)
    inquiry = Inquiry(history, Diagrams(seconds, megabytes))

    def answer() -> Answer:
        found = _answer(inquiry, clause, real)
        return replace(found, why=explain(inquiry, formula, clause, real)) if why else found

    return inquiry.diagrams.run(answer)


def _answer(inquiry: Inquiry, clause: WrittenPart, real: World) -> Answer:
    history, holds = inquiry.history, partial(inquiry.holds, world=real)
    value = holds(clause.formula, history.last)
    if (missing := missing_knowledge(clause, history.last, holds)) is None:
        return Answer(value)
    knowledge, moment = missing
    chain = inquiry.doubts(knowledge, moment, real)
    if not chain and isinstance(knowledge, Common):
        return Answer(value)
    chain = chain or [DoubtedWorld(knowledge.seats, real._replace(picks=real.picks[: moment + 1]))]
    words = WorldWords(history)
    doubt = " that ".join(f"{words.knowers(seats)} cannot rule out" for seats, _ in chain)
    when = f" {words.when(moment)}" * (moment < history.last)
    seats = tuple(seat for link in chain for seat in link.seats)
    return Answer(value, played(chain[-1].world, history), seats, f"{doubt} this world{when}")


def check_queryable(record: Record) -> None:
    if not record.is_full:
        raise BadInput("a query needs a full record, with every hand and the solution")
    check_deck_size(record.rules.deck)


def public_and_real(full: Record, after: int | None = None) -> tuple[PublicHistory, World]:
    """The public side of a record, and its real world. Raises :class:`IllegalRecord`."""
    transcript = transcribe(full, hints=False)
    if after is not None:
        transcript = after_question(transcript, after)
    if transcript.breach or conditions(transcript):
        raise IllegalRecord(check(full))
    return PublicHistory(seen_by(transcript, None)), World.of(transcript)


def holds(full: Record, formula: Formula, *, seconds: float = DEFAULT_SECONDS) -> bool:
    """The value of a formula at the end of a full record."""
    history, real = public_and_real(full)
    inquiry = Inquiry(history, Diagrams(seconds))
    return inquiry.diagrams.run(partial(inquiry.holds, formula, history.last, real))


def truths(full: Record, formula: Formula, *, seconds: float = DEFAULT_SECONDS) -> list[bool]:
    """Its value at the deal and after each action."""
    history, real = public_and_real(full)
    inquiry = Inquiry(history, Diagrams(seconds))
    return inquiry.diagrams.run(lambda: list(inquiry.values(formula, real)))


def failing_world(
    public: Record,
    formula: Formula,
    *,
    seconds: float = DEFAULT_SECONDS,
    diagrams: Diagrams | None = None,
) -> Record | None:
    """A full record with the same public history, at whose end the formula is false.

    ``public`` is a spectator's record with the hand sizes and every pass, or a full record. Many
    calls are quicker if they share their ``diagrams``, whose budget then holds.
    """
    transcript = transcribe(public, hints=False)
    if transcript.breach:
        raise IllegalRecord(check(public))
    history = PublicHistory(seen_by(transcript, None) if public.is_full else transcript)
    inquiry = Inquiry(history, diagrams or Diagrams(seconds))
    world = inquiry.diagrams.run(partial(inquiry.failing_world, formula))
    return world and played(world, history)
