"""A review of a full game: when each seat could have known the solution, and each guess's odds.

Both come from counting the deals that fit a prefix of a seat's clues.
"""

from bisect import bisect_left
from dataclasses import asdict, dataclass, replace
from typing import Any

from khfs_ref import Accusation, Ask, BadInput, Record
from khfs_ref.records.excerpts import after_question, seen_by
from khfs_ref.records.referee import Transcript, transcribe
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.counting.model_counting import Odds, check_deck_size, count_deals
from khfs_verify.deduction.evidence import THE_DEAL, Evidence, gather
from khfs_verify.deduction.legality import require_legal


@dataclass(frozen=True)
class Discovery:
    """The ``event`` at which a seat could first have known the solution, and how many
    ``questions`` had been asked by then. ``by`` is ``"deduction"``, ``"guess"`` (the seat's own
    look at the centre) or ``"win"`` (another's). All three are None if it never could."""

    seat: int
    event: int | None
    questions: int | None
    by: str | None


@dataclass(frozen=True)
class Guess:
    """An accusation. Of the ``deals`` that its seat held possible, it was ``right_in`` so many."""

    seat: int
    event: int
    cards: tuple[str, ...]
    correct: bool
    knew: bool
    right_in: int
    deals: int


@dataclass(frozen=True)
class Review:
    """One :class:`Discovery` for each seat, and one :class:`Guess` for each accusation."""

    discoveries: tuple[Discovery, ...]
    guesses: tuple[Guess, ...]

    def to_json(self) -> dict[str, Any]:
        """The review as ``khfs deduce --review --json`` prints it."""
        return asdict(self)


def review(record: Record, *, after: int | None = None) -> Review:
    """Review a full record. Raises :class:`IllegalRecord` if it is not legal."""
    if not record.is_full:
        raise BadInput("a review needs a full record, with every hand and the solution")
    check_deck_size(record.rules.deck)
    transcript = transcribe(record)
    if after is not None:
        transcript = after_question(transcript, after)
    require_legal(transcript)
    seen = [gather(seen_by(transcript, seat)) for seat in range(record.players)]
    discoveries = [_discovery(transcript, seat, evidence) for seat, evidence in enumerate(seen)]
    guesses = [
        _guess(entry.position, entry.event, seen[entry.event.player])
        for entry in transcript.entries
        if isinstance(entry.event, Accusation)
    ]
    return Review(tuple(discoveries), tuple(guesses))


def _discovery(transcript: Transcript, seat: int, evidence: Evidence) -> Discovery:
    def is_solved(clues: int) -> bool:
        return len(_odds_after(evidence, clues).solutions) == 1

    # A clue only removes deals, so bisection finds the shortest prefix that solves the game.
    prefixes = range(len(evidence.clues) + 1)
    shortest = bisect_left(prefixes, True, key=is_solved)
    if shortest not in prefixes:
        return Discovery(seat, None, None, None)
    if shortest == 0 or evidence.clues[shortest - 1].entry is THE_DEAL:
        return Discovery(seat, None, 0, "deduction")
    clue = evidence.clues[shortest - 1]
    event = clue.entry.event
    if isinstance(event, Accusation) and event.player == seat:
        by = "guess"
    elif isinstance(event, Accusation) and event.correct:
        by = "win"
    else:
        by = "deduction"
    until = (clue.question or clue.entry).position
    asked = [e for e in transcript.entries if isinstance(e.event, Ask) and e.position <= until]
    return Discovery(seat, clue.entry.cited, len(asked), by)


def _guess(position: int, event: Accusation, evidence: Evidence) -> Guess:
    # The passes that an accusation implies have its position, but came before it.
    earlier = [
        clue
        for clue in evidence.clues
        if clue.entry.position < position
        or (clue.entry.position == position and clue.entry.implied)
    ]
    odds = _odds_after(evidence, len(earlier))
    cards = evidence.deck.sorted(event.cards or ())
    right_in = odds.solutions.get(card_numbers(evidence.deck, cards), 0)
    knew = len(odds.solutions) == 1
    return Guess(event.player, position, cards, event.correct, knew, right_in, odds.deals)


def _odds_after(evidence: Evidence, clues: int) -> Odds:
    return count_deals(replace(evidence, clues=evidence.clues[:clues]))
