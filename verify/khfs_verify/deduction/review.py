"""Looking back over a full game: when each seat could have known, and who guessed blindly."""

from bisect import bisect_left
from dataclasses import asdict, dataclass, replace
from typing import Any

from khfs_ref import Accusation, Ask, BadInput, Record
from khfs_ref.records.excerpts import after_question, seen_by
from khfs_ref.records.referee import Entry, Transcript, transcribe
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.counting.model_counting import Odds, check_deck_size, count_deals
from khfs_verify.deduction.evidence import THE_DEAL, Evidence, gather
from khfs_verify.deduction.legality import insist_on_legal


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
    insist_on_legal(transcript)
    seen = [gather(seen_by(transcript, seat)) for seat in range(record.players)]
    return Review(
        tuple(_discovery(transcript, seat, evidence) for seat, evidence in enumerate(seen)),
        tuple(
            _guess(entry.position, entry.event, seen[entry.event.player])
            for entry in transcript.entries
            if isinstance(entry.event, Accusation)
        ),
    )


def _odds_after(evidence: Evidence, clues: int) -> Odds:
    return count_deals(replace(evidence, clues=evidence.clues[:clues]))


def _discovery(transcript: Transcript, seat: int, evidence: Evidence) -> Discovery:
    # Knowledge is never lost, so the first moment can be found by halving.
    moments = range(len(evidence.clues) + 1)
    first = bisect_left(moments, True, key=lambda n: len(_odds_after(evidence, n).solutions) == 1)
    if first not in moments:
        return Discovery(seat, None, None, None)
    if first == 0 or evidence.clues[first - 1].entry is THE_DEAL:
        return Discovery(seat, None, 0, "deduction")
    clue = evidence.clues[first - 1]
    until: Entry = clue.question or clue.entry
    asks = [e for e in transcript.entries if isinstance(e.event, Ask)]
    by, event = "deduction", clue.entry.event
    if isinstance(event, Accusation) and (event.correct or event.player == seat):
        by = "guess" if event.player == seat else "win"
    return Discovery(seat, clue.entry.cited, sum(e.position <= until.position for e in asks), by)


def _guess(position: int, event: Accusation, evidence: Evidence) -> Guess:
    is_earlier = (
        clue.entry.position < position or (clue.entry.position == position and clue.entry.implied)
        for clue in evidence.clues
    )
    odds, cards = _odds_after(evidence, sum(is_earlier)), evidence.deck.sorted(event.cards or ())
    right_in = odds.solutions.get(card_numbers(evidence.deck, cards), 0)
    knew = len(odds.solutions) == 1
    return Guess(event.player, position, cards, event.correct, knew, right_in, odds.deals)
