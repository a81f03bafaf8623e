"""Parts of a legal transcript: up to a question, as one seat saw it, or as a game to play on."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from khfs_ref.core.engine import NOBODY
from khfs_ref.core.events import Accusation, Accuse, Action, Ask, Fact, Gap, RecordEvent, Show
from khfs_ref.core.sight import SPECTATOR, event_seen
from khfs_ref.errors import BadInput, Refused, quote
from khfs_ref.game import Game, new_game
from khfs_ref.records.allowances import reveals_hands
from khfs_ref.records.record import Record
from khfs_ref.records.referee import Transcript, transcribe

Viewer = int | Literal["spectator"] | None


def after_question(transcript: Transcript, questions: int) -> Transcript:
    """Stop after that many questions, their answers and facts, and before any accusation."""
    asked, entries = 0, transcript.entries
    for count, entry in enumerate(entries):
        if asked == questions and isinstance(entry.event, Ask | Accusation):
            return replace(
                transcript, entries=entries[:count], owing=None, breach=None, is_open=False
            )
        asked += isinstance(entry.event, Ask)
    if asked != questions and transcript.breach is None:
        raise BadInput(f"cannot stop after question {quote(questions)}: the record has {asked}")
    return transcript


def viewer_named(word: str | None, record: Record) -> Viewer:
    """Whom a user means by ``word``, as in ``--seat``. What could mean two is refused."""
    if word is None:
        return None
    is_a_name = word.casefold() in map(str.casefold, record.names or ())
    if word.casefold() == "spectator" and is_a_name:
        raise BadInput(f"a player is called {word}; write name:{word}, or seat:none for no player")
    if word.casefold() in ("spectator", "seat:none") and not is_a_name:
        return "spectator"
    return record.seat_of(word)


def viewer_of(record: Record, seat: Viewer) -> int | None:
    """The seat that is meant, or None for a spectator. A partial record has just its owner."""
    viewer = None if seat == "spectator" else seat
    if isinstance(viewer, str):
        raise BadInput(f'a seat is a number or "spectator", not {quote(seat)}')
    if not record.is_full and seat is not None and viewer != record.owner:
        owner = "a spectator" if record.owner is None else record.name_of(record.owner)
        raise BadInput(f"the record tells only what {owner} saw; another view needs a full record")
    return viewer if record.is_full else record.owner


def seen_by(transcript: Transcript, seat: int | None) -> Transcript:
    """A full record's transcript with only what ``seat`` (None: a spectator) saw.

    Positions and lines stay those of the full record.
    """
    record = transcript.record
    if seat is not None and not 0 <= seat < record.players:
        raise BadInput(f"there is no seat {quote(seat)}; the seats are 0 to {record.players - 1}")
    viewer, asker = SPECTATOR if seat is None else seat, NOBODY
    events: list[RecordEvent] = []
    for event in record.events:
        asker = event.player if isinstance(event, Ask) else asker
        if isinstance(event, Accusation):
            event = _with_all_that_was_seen(event, record)
        events.append(
            event
            if isinstance(event, Fact | Gap)
            else event_seen(record.rules, asker, event, viewer)
        )
    seen = replace(
        record,
        solution=None,
        face_down=(),
        hands=tuple(hand if other == seat else None for other, hand in enumerate(record.hands)),
        events=tuple(events),
        hand_sizes=transcript.hand_sizes or None,
        card_owed=transcript.owing is not None,
    )
    entries = tuple(
        entry if entry.implied else entry._replace(event=events[entry.position])
        for entry in transcript.entries
    )
    return replace(transcript, record=seen, entries=entries)


def _with_all_that_was_seen(guess: Accusation, record: Record) -> Accusation:
    """The accusation with the solution and any revealed hand, which a full record may omit."""
    is_revealed = reveals_hands(record.rules) and not guess.correct
    hand = dict(enumerate(record.hands)).get(guess.player) if is_revealed else None
    revealed = None if hand is None else record.rules.deck.sorted(hand)
    return replace(guess, solution=record.solution, hand=revealed)


def replay(record: Record, *, after: int | None = None) -> Game:
    """The game that a full record describes, or its first ``after`` questions.

    Raises :class:`Refused` at the first illegal event.
    """
    if not record.is_full:
        raise BadInput("only a full record, with every hand and the solution, can be replayed")
    transcript = transcribe(record)
    if after is not None:
        transcript = after_question(transcript, after)
    if breach := transcript.breach:
        place = "the deal" if breach.event is None else record.place_of(breach.event)
        raise Refused(breach.rule, f"{place}: {breach.reason}")
    hands = [hand or () for hand in record.hands]
    game = new_game(record.solution or (), hands, record.rules, record.face_up, record.face_down)
    for action in actions_of(entry.event for entry in transcript.entries):
        game = game.apply(action)
    return game


def actions_of(events: Iterable[RecordEvent]) -> list[Action]:
    """What the players did to cause these events of a full record."""
    return [
        Accuse(event.player, event.cards or ()) if isinstance(event, Accusation) else event
        for event in events
        if isinstance(event, Ask | Show | Accusation)
    ]
