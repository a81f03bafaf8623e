"""Was a seat told exactly what the rules release to it? For referees that call their players."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from khfs_ref.core import engine, moves
from khfs_ref.core.events import Accusation, Ask, Fact, Gap, Pass, RecordEvent, Show
from khfs_ref.core.rules import Rules
from khfs_ref.errors import BadInput, listed
from khfs_ref.records.allowances import shows_are_public
from khfs_ref.records.excerpts import seen_by
from khfs_ref.records.files import StrPath, load_record
from khfs_ref.records.notation.writer import rules_to_text
from khfs_ref.records.record import MixedRecord, Record
from khfs_ref.records.referee import Transcript


class LogFault(NamedTuple):
    """The first way in which a log is not what its seat should have been told.

    ``event`` counts in the full record: its length for a surplus event, None for the deal.
    ``log_event`` counts in the log, and is None if the log has nothing at that point.
    """

    rule: str
    reason: str
    event: int | None = None
    expected: RecordEvent | None = None
    log_event: int | None = None


def load_log(path: StrPath) -> Record:
    """As ``load_record``, but a log may give too much of the deal: that is a fault to be found."""
    try:
        return load_record(path)
    except BadInput as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        if isinstance(cause, MixedRecord):
            return cause.record
        raise


def first_fault(game: Transcript, log: Record) -> LogFault | None:
    """Compare a seat's or a spectator's record with the transcript of a legal full record."""
    full = game.record
    if log.players != full.players:
        raise BadInput(f"the log has {log.players} players, but the game has {full.players}")
    if log.rules.without_house() != full.rules.without_house():
        theirs, ours = rules_to_text(log.rules), rules_to_text(full.rules)
        rules = "other cards" if theirs == ours else f"the rules {theirs}, not {ours}"
        raise BadInput(f"the log has {rules}; give it the rules of the full record")
    seats = [seat for seat, hand in enumerate(log.hands) if hand is not None]
    if len(seats) > 1:
        hands = f"the hands of {listed(map(full.name_of, seats))}"
        solution = "" if log.solution is None else ", and the solution"
        return LogFault("VIEW-1", f"the log holds {hands}{solution}")
    if log.solution is not None:
        return LogFault("VIEW-5", "the log holds the solution from the start")
    seen = seen_by(game, log.owner)
    return next(_faults_in_the_deal(seen, log), None) or _fault_in_the_events(seen, log)


def _faults_in_the_deal(seen: Transcript, log: Record) -> Iterator[LogFault]:
    if log.owner is not None and _differ(log.hands[log.owner], seen.record.hands[log.owner]):
        yield LogFault("VIEW-1", "the hand in the log is not the one that was dealt")
    if log.hand_sizes not in (None, seen.hand_sizes):
        yield LogFault("VIEW-1", "the hand sizes in the log are not those of the game")
    if log.face_down:
        yield LogFault("VIEW-11", "the log holds the cards that lie face down")
    if _differ(log.face_up, seen.record.face_up):
        yield LogFault("VIEW-10", "the cards face up in the log are not those of the game")


def _fault_in_the_events(seen: Transcript, log: Record) -> LogFault | None:
    table, end = moves.stand_in(log.rules, log.players), len(seen.record.events)
    at, answerers = 0, tuple[int, ...]()
    for position, due, *_ in seen.entries:
        if at == len(log.events):
            return LogFault("VIEW-2", "the log ends without this event", position, due)
        if isinstance(told := log.events[at], Fact):
            break
        if isinstance(told, Gap):
            return LogFault(
                "VIEW-2", "the log has a gap where this event is due", position, due, at
            )
        if isinstance(due, Ask):
            answerers = engine.answerers(table, due.player, due.to)
        if isinstance(due, Pass) and (
            isinstance(told, Ask | Accusation)
            or told.player in answerers[answerers.index(due.player) + 1 :]
        ):
            continue  # the log leaves this pass out, and implies it
        if difference := next(_differences(due, told, log.rules), None):
            return LogFault(*difference, position, due, at)
        at += 1
    if at < len(log.events) and isinstance(log.events[at], Fact):
        return LogFault("VIEW-7", "the rules tell no seat a fact on the side", end, None, at)
    if at < len(log.events):
        return LogFault("VIEW-2", "the log has an event that the game has not", end, None, at)
    if log.card_owed and seen.owing is None:
        return LogFault("VIEW-2", "the log ends with a card owed, but none is", end)
    return None


def _differences(due: RecordEvent, told: RecordEvent, rules: Rules) -> Iterator[tuple[str, str]]:
    """A rule's ID and a reason for each difference between the event due and the one logged."""
    match due, told:
        case Ask(), Ask() if (due.player, due.to) == (told.player, told.to):
            if _differ(due.cards, told.cards):
                yield "VIEW-2", "the log names other cards"
        case Show(), Show() if due.player == told.player:
            rule = "VIEW-8" if shows_are_public(rules) else "VIEW-3"
            yield from _secret(rule, "the card shown", _alone(due.card), _alone(told.card))
        case Accusation(), Accusation() if (due.player, due.correct) == (told.player, told.correct):
            guess, centre = ("VIEW-6", "VIEW-6") if due.correct else ("VIEW-4", "VIEW-5")
            yield from _secret(guess, "the guess", due.cards, told.cards)
            yield from _secret(centre, "the solution", due.solution, told.solution)
            yield from _secret("VIEW-9", "the accuser's hand", due.hand, told.hand)
        case _ if due != told:
            yield "VIEW-2", "the log has another event in the place of this one"


def _secret(
    rule: str, what: str, due: tuple[str, ...] | None, told: tuple[str, ...] | None
) -> Iterator[tuple[str, str]]:
    if due is None and told is not None:
        yield rule, f"the log leaks {what}"
    elif told is None and due is not None:
        yield rule, f"the log withholds {what}"
    elif _differ(due, told):
        yield rule, f"the log gets {what} wrong"


def _alone(card: str | None) -> tuple[str, ...] | None:
    return None if card is None else (card,)


def _differ(some: Iterable[str] | None, others: Iterable[str] | None) -> bool:
    return sorted(some or ()) != sorted(others or ())
