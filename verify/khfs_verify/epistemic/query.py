"""The truth of a formula in a record: the entry points of the package.

Each function splits a full record into a public history and a world, and evaluates within a budget
of time and memory. Any other record stands for many worlds, and goes to :mod:`.shares`.
Every call has BDDs of its own, so threads share nothing.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from khfs_ref import BadInput, Fact, Record, record_to_json
from khfs_ref.records.excerpts import Viewer, after_question, seen_by, viewer_of
from khfs_ref.records.referee import Transcript, transcribe
from khfs_verify.deduction.counting.model_counting import check_deck_size
from khfs_verify.deduction.legality import IllegalRecord, check, judge
from khfs_verify.epistemic.explain import Missing, Why, explain, missing_knowledge
from khfs_verify.epistemic.history import PublicHistory, World
from khfs_verify.epistemic.semantics import Evaluator
from khfs_verify.epistemic.shares import shares_of
from khfs_verify.epistemic.witnesses import Edge, refuting_path
from khfs_verify.epistemic.wording import Wording
from khfs_verify.formulas.elaborate import WrittenPart, check_definitions, read_formula
from khfs_verify.formulas.printer import part_to_text
from khfs_verify.formulas.syntax import Common, Formula, is_epistemic
from khfs_verify.games.house_knowledge import knowledge_budget
from khfs_verify.games.house_rules import conditions
from khfs_verify.solvers.bdd import DEFAULT_MEGABYTES, DEFAULT_SECONDS, BddManager

_FACTS_ARE_NOT_KNOWN = (
    "The facts in the record only rule out deals. What a seat knows in the formula, even the "
    "record's owner, leaves them out, since the others do not know that they were seen."
)


@dataclass(frozen=True)
class Answer:
    """The ``value`` of a formula. If it turns on something that is not known, ``world`` is a full
    record in which that thing is otherwise, and ``seats`` names the seat that cannot rule it out.

    For common knowledge ``seats`` is a chain: the first cannot rule out that the second cannot
    rule out, and so on, that world. For pooled knowledge it is the group, and for a spectator's
    it is empty. ``doubt`` says the same in words. ``why`` is the whole explanation, if asked for.

    If what is not known is only a part of the formula, ``part`` is its text, with its variables
    filled in, and ``about`` says in words what the world has to do with it.

    For a seat's or a spectator's record, ``value`` is None if that viewer cannot tell. Of the
    ``deals`` that fit, the formula holds in ``certain`` whatever was secretly shown or guessed, and
    in ``possible`` for some such choice. ``about`` then says if the record's facts are left out of
    the knowledge in the formula.
    """

    value: bool | None
    world: Record | None = None
    seats: tuple[int, ...] = ()
    doubt: str = ""
    why: Why | None = None
    part: str = ""
    about: str = ""
    deals: int | None = None
    certain: int | None = None
    possible: int | None = None

    def to_json(self) -> dict[str, Any]:
        """The answer as ``khfs query --json`` prints it."""
        world = record_to_json(self.world) if self.world else None
        found: dict[str, Any] = {"value": self.value, "world": world, "seats": list(self.seats)}
        if self.deals is not None:
            return found | {"deals": self.deals, "certain": self.certain, "possible": self.possible}
        if self.why:
            return found | {"why": self.why.to_json()}
        return found | {"part": self.part} if self.part else found


def query(
    record: Record,
    formula: str,
    *,
    seat: Viewer = None,
    after: int | None = None,
    why: bool = False,
    seconds: float = DEFAULT_SECONDS,
    megabytes: float = DEFAULT_MEGABYTES,
) -> Answer:
    """Evaluate a formula at the end of a record, or ``after`` that many questions.

    With a ``seat`` (or ``"spectator"``), a full record is read as that viewer's own would be.
    Raises :class:`IllegalRecord` for an illegal record, and :class:`Undecided` past the budget.
    """
    check_queryable(record)
    written = read_formula(formula, record).written
    diagrams = BddManager(seconds, megabytes)
    with knowledge_budget(seconds, megabytes):
        if seat is not None or not record.is_full:
            if why:
                raise BadInput("to explain why takes a full record, with every hand, and no seat")
            return _viewers_answer(as_seen(record, seat, after), written.formula, diagrams)
        history, real = public_and_real(record, after)
    evaluator = Evaluator(history, diagrams)

    def answer() -> Answer:
        found = _answer(evaluator, written, real)
        return replace(found, why=explain(evaluator, written, real)) if why else found

    return diagrams.run(answer)


def _viewers_answer(seen: Transcript, formula: Formula, diagrams: BddManager) -> Answer:
    shares = diagrams.run(partial(shares_of, formula, seen, diagrams))
    if not shares.deals:
        raise IllegalRecord(judge(seen))
    has_facts = any(isinstance(entry.event, Fact) for entry in seen.entries)
    about = _FACTS_ARE_NOT_KNOWN if has_facts and is_epistemic(formula) else ""
    return Answer(shares.value, about=about, **shares._asdict())


def _answer(evaluator: Evaluator, written: WrittenPart, real: World) -> Answer:
    """The value, with a witness for the first missing knowledge that it turns on."""
    history = evaluator.history
    value = evaluator.holds(written.formula, history.last, real)
    missing = missing_knowledge(written, history.last, partial(evaluator.holds, world=real))
    if missing is None:
        return Answer(value)
    part, knowledge, moment = missing
    path = refuting_path(evaluator, knowledge, moment, real)
    if not path:  # what is not known is false, so the real world is the witness
        if isinstance(knowledge, Common):
            return Answer(value)
        path = [Edge(knowledge.seats, real.up_to(moment))]
    words = Wording(history)
    doubt = " that ".join(f"{words.knowers(edge.seats)} cannot rule out" for edge in path)
    doubt += " this world"
    if moment < history.last:
        doubt += f" {words.when(moment)}"
    seats = tuple(seat for edge in path for seat in edge.seats)
    answer = Answer(value, path[-1].world.record(history), seats, doubt)
    if part is written and not part.body:
        return answer
    about = _about(evaluator, missing, real)
    return replace(answer, part=part_to_text(part, history.record), about=about)


def _about(evaluator: Evaluator, missing: Missing, real: World) -> str:
    """That the part is false, and what is so in the witness to that."""
    history = evaluator.history
    part, _, moment = missing
    text = part_to_text(part, history.record)
    if part.body:
        while part.body:
            part = part.body
        text += f", which stands for {part_to_text(part, history.record)},"
    when = f" {Wording(history).when(moment)}" if moment < history.last else ""
    there = "the solution is another"
    for body in part.parts:  # ``solved`` has none, and the other operators one
        is_true = part.operator == "kw" and not evaluator.holds(body.formula, moment, real)
        there = f"{part_to_text(body, history.record)} is {str(is_true).lower()}"
    return f"The part {text} is false{when}: in the world below, {there}."


def holds(full: Record, formula: Formula, *, seconds: float = DEFAULT_SECONDS) -> bool:
    """The value of a formula at the end of a full record."""
    history, real = public_and_real(full)
    evaluator = Evaluator(history, BddManager(seconds))
    return evaluator.diagrams.run(partial(evaluator.holds, formula, history.last, real))


def truths(full: Record, formula: Formula) -> list[bool]:
    """The value of a formula at the deal and after each action of a full record."""
    history, real = public_and_real(full)
    evaluator = Evaluator(history, BddManager())
    return evaluator.diagrams.run(lambda: list(evaluator.values(formula, real)))


def check_queryable(record: Record) -> None:
    """Raises :class:`BadInput` for a large deck or a bad definition."""
    check_deck_size(record.rules.deck)
    check_definitions(record.rules, record.players, record.names)


def public_and_real(full: Record, after: int | None = None) -> tuple[PublicHistory, World]:
    """The public history of a full record, and its real world. Raises :class:`IllegalRecord`."""
    transcript = _refereed(full, after)
    return PublicHistory(seen_by(transcript, None)), World.of(transcript)


def as_seen(record: Record, seat: Viewer, after: int | None) -> Transcript:
    """What one viewer saw. Raises :class:`IllegalRecord`, but does not ask whether a deal fits."""
    viewer = viewer_of(record, seat)
    transcript = _refereed(record, after)
    return seen_by(transcript, viewer) if record.is_full else transcript


def _refereed(record: Record, after: int | None) -> Transcript:
    transcript = transcribe(record, hints=False)
    if after is not None:
        transcript = after_question(transcript, after)
    if transcript.breach or (record.is_full and conditions(transcript)):
        raise IllegalRecord(check(record))
    return transcript
