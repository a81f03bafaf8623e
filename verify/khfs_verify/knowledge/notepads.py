"""The exact notepad of a seat or a spectator, at any point of a record."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from khfs_ref import BadInput, Record
from khfs_ref.records.excerpts import Viewer, after_question, seen_by, viewer_of
from khfs_ref.records.referee import Transcript, transcribe
from khfs_verify.bridge import typed_card
from khfs_verify.knowledge.checking import IllegalRecord, judge
from khfs_verify.knowledge.counting.advice import Advice, ranked_questions
from khfs_verify.knowledge.counting.odds import check_deck_size, count_deals
from khfs_verify.knowledge.counting.puzzle import puzzle_of
from khfs_verify.knowledge.deal_solver import DealSolver
from khfs_verify.knowledge.evidence import Evidence, gather
from khfs_verify.knowledge.explaining.argument import refute
from khfs_verify.knowledge.explaining.conflicts import single_mistakes, smallest_core
from khfs_verify.knowledge.explaining.reasons import Reason, reason
from khfs_verify.knowledge.explaining.wording import Wording


class Contradiction(IllegalRecord):
    """No deal fits a seat's or a spectator's record.

    The events in ``conflict`` cannot all be true, as ``sentences`` tell. ``is_smallest`` is false
    if the search for a smaller such set was cut short. Any one of the events in ``suspects``
    being wrong would explain it, and so would any one of the ``misheard`` questions.
    """

    def __init__(self, transcript: Transcript) -> None:
        deals = DealSolver(gather(transcript))
        super().__init__(judge(transcript, deals))
        core = smallest_core(deals)
        self.conflict, self.is_smallest = core.events, core.is_smallest
        self.sentences = tuple(refute(deals.evidence, core.clues, Wording(transcript.record)))
        self.suspects, self.misheard = single_mistakes(deals, core)


@dataclass(frozen=True)
class Notepad:
    """What ``seat`` (None: a spectator) knows of the deal. Each deal that fits counts once.

    ``counts`` gives for each card the deals that put it with each seat, and then in the centre.
    ``solutions`` gives the deals for each possible solution, the likeliest first.
    """

    seat: int | None
    deals: int
    counts: Mapping[str, tuple[int, ...]]
    solutions: Mapping[tuple[str, ...], int]
    _record: Record = field(repr=False, compare=False)
    _evidence: Evidence = field(repr=False, compare=False)

    @property
    def solution(self) -> tuple[str, ...] | None:
        """The solution, if it is known."""
        return next(iter(self.solutions)) if len(self.solutions) == 1 else None

    def why(self, card: str) -> Reason:
        """The reason for what is known of ``card``, which may be spelt as in a record."""
        deck = self._evidence.deck
        number = typed_card(deck, card)
        return reason(self._record, self._evidence, number, self.counts[deck.cards[number]])

    def advice(self) -> list[Advice]:
        """Every question that this seat could ask, the most telling first.

        It assumes that a player who holds several named cards shows one of them at random.
        """
        puzzle = puzzle_of(self._evidence)
        if self.seat is None or puzzle is None:
            raise BadInput("a spectator asks no questions; advice is for a seat")
        return ranked_questions(puzzle, self._record.rules, self.seat)

    def to_json(self) -> dict[str, Any]:
        """The notepad as ``khfs deduce --json`` prints it."""
        return {
            "seat": self.seat,
            "deals": self.deals,
            "counts": {card: list(counts) for card, counts in self.counts.items()},
            "solution": self.solution and list(self.solution),
            "solutions": [{"cards": list(c), "deals": n} for c, n in self.solutions.items()],
        }


def deduce(record: Record, seat: Viewer = None, *, after: int | None = None) -> Notepad:
    """The notepad at the end of a record, or ``after`` that many questions and their answers.

    A full record needs a ``seat``, or ``"spectator"``; any other is read as its owner saw it.
    Raises :class:`IllegalRecord`, or :class:`Contradiction` if no deal fits.
    """
    check_deck_size(record.rules.deck)
    if record.is_full and seat is None:
        raise BadInput('a full record has a notepad for each seat; choose a seat or "spectator"')
    viewer = viewer_of(record, seat)
    transcript = transcribe(record)
    if after is not None:
        transcript = after_question(transcript, after)
    if transcript.breach and (record.is_full or not transcript.entries):
        raise IllegalRecord(judge(transcript))
    if record.is_full:
        transcript = seen_by(transcript, viewer)
    evidence = gather(transcript)
    odds, cards = count_deals(evidence), record.rules.deck.cards
    if not odds.deals:
        raise Contradiction(transcript)
    if transcript.breach:
        raise IllegalRecord(judge(transcript))
    likeliest = sorted(odds.solutions.items(), key=lambda item: (-item[1], item[0]))
    solutions = {tuple(map(cards.__getitem__, numbers)): count for numbers, count in likeliest}
    counts = dict(zip(cards, odds.counts, strict=True))
    return Notepad(viewer, odds.deals, counts, solutions, transcript.record, evidence)
