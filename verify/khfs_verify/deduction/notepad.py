"""The exact notepad of a seat or a spectator, at any point of a record.

:func:`deduce` is the way into this package, whose docstring follows a record to its count.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from khfs_ref import Ask, BadInput, Record
from khfs_ref.records.card_names import folded
from khfs_ref.records.excerpts import Viewer, after_question, seen_by, viewer_of
from khfs_ref.records.referee import Transcript, transcribe
from khfs_verify.bridge import card_numbers, typed_card
from khfs_verify.deduction.advice import Advice, cards_to_name, ranked_questions
from khfs_verify.deduction.counting.model_counting import check_deck_size, count_deals
from khfs_verify.deduction.evidence import Evidence, cited, gather
from khfs_verify.deduction.explain import SOLUTION, Explainer, Reason, why_none_fits
from khfs_verify.deduction.legality import (
    IllegalRecord,
    has_a_deal,
    kind_with_no_card_to_hide,
    require_legal,
    verdict_on_conflict,
)
from khfs_verify.deduction.propagation import propagate
from khfs_verify.deduction.unsat_cores import diagnose
from khfs_verify.deduction.wording import Wording
from khfs_verify.runtime import preload


def deduce(record: Record, seat: Viewer = None, *, after: int | None = None) -> "Notepad":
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
    if record.is_full or not has_a_deal(transcript):
        require_legal(transcript)
    if record.is_full:
        transcript = seen_by(transcript, viewer)

    evidence = gather(transcript)
    odds = count_deals(evidence)
    if not odds.deals:
        raise Contradiction(transcript)
    if transcript.breach:  # only now, because a contradiction before the breach comes first
        require_legal(transcript)

    names = record.rules.deck.cards
    likeliest = sorted(odds.solutions.items(), key=lambda item: (-item[1], item[0]))
    solutions = {tuple(names[card] for card in cards): deals for cards, deals in likeliest}
    rows = dict(zip(names, odds.counts, strict=True))
    counts = {card: row[: record.players + 1] for card, row in rows.items()}
    face_down = {} if evidence.face_down is None else {card: row[-1] for card, row in rows.items()}
    return Notepad(viewer, odds.deals, counts, solutions, transcript, evidence, face_down)


@dataclass(frozen=True)
class Notepad:
    """What ``seat`` (None: a spectator) knows of the deal. Each deal that fits counts once.

    ``counts`` gives for each card the deals that put it with each seat, and then in the centre;
    all are 0 for a card that lies face up. ``solutions`` gives the deals for each possible
    solution, the likeliest first. ``face_down`` gives for each card the deals in which it lies
    face down, and is empty unless the rules have ``leftovers=face_down``.
    """

    seat: int | None
    deals: int
    counts: Mapping[str, tuple[int, ...]]
    solutions: Mapping[tuple[str, ...], int]
    _transcript: Transcript = field(repr=False, compare=False)
    _evidence: Evidence = field(repr=False, compare=False)
    face_down: Mapping[str, int] = field(default_factory=dict)

    @property
    def solution(self) -> tuple[str, ...] | None:
        """The solution, if it is known."""
        return next(iter(self.solutions)) if len(self.solutions) == 1 else None

    @property
    def sizes_are_open(self) -> bool:
        """Whether the record leaves it open who has the larger hands."""
        return bool(self._evidence.one_more)

    def row(self, card: str) -> tuple[int, ...]:
        """The card's ``counts``, and then its count face down if the rules have that place."""
        return (*self.counts[card], self.face_down[card]) if self.face_down else self.counts[card]

    def why(self, card: str) -> Reason:
        """The reason for what is known of ``card``, which may be spelt as in a record.

        ``"solution"`` asks for all that is known of the centre, unless a card has that name.
        """
        deck = self._evidence.deck
        explainer = Explainer(self._evidence, Wording(self._transcript.record))
        if folded(card) == SOLUTION and SOLUTION not in map(folded, deck.cards):
            return explainer.solution([card_numbers(deck, cards) for cards in self.solutions])
        number = typed_card(deck, card)
        return explainer.card(number, self.row(deck.cards[number]))

    def advice(self, naming: str | Iterable[str] = ()) -> list[Advice]:
        """Every question that this seat could ask, the most informative first.

        ``naming`` has cards that the question must name, such as the room that one is in. They may
        be spelt as in a record, several to a string.

        It assumes that a player who holds several named cards shows one of them at random.
        Questions that break a house rule are left out; a house rule that limits the answers is
        refused with :class:`BadInput`.
        """
        residual = propagate(self._evidence)
        if self.seat is None or residual is None:
            raise BadInput("a spectator asks no questions; advice is for a seat")
        rules = self._transcript.record.rules
        required = cards_to_name(rules.deck, [naming] if isinstance(naming, str) else naming)
        if not rules.house:
            return ranked_questions(residual, rules, self.seat, required)
        # The parser of formulas is slow to load, and most records have no house rules.
        preload("khfs_verify.deduction.house_questions")
        from khfs_verify.deduction.house_questions import allowed_questions

        allowed = allowed_questions(self._transcript, residual, self.seat, required)
        ranked = ranked_questions(residual, rules.without_house(), self.seat, required)
        return [each for each in ranked if Ask(self.seat, each.cards, each.to) in allowed]

    def to_json(self) -> dict[str, Any]:
        """The notepad as ``khfs deduce --json`` prints it."""
        return {
            "seat": self.seat,
            "deals": self.deals,
            "counts": {card: list(counts) for card, counts in self.counts.items()},
            **({"face_down": dict(self.face_down)} if self.face_down else {}),
            "solution": None if self.solution is None else list(self.solution),
            "solutions": [{"cards": list(c), "deals": n} for c, n in self.solutions.items()],
        }


class Contradiction(IllegalRecord):
    """No deal fits a seat's or a spectator's record.

    The events in ``conflict`` cannot all be true, as ``sentences`` tell; ``cites`` is as in a
    reason. ``is_smallest`` is false if the search for a smaller such set was cut short. Any one of
    the events in ``suspects`` being wrong would explain it, and so would any one of the
    ``misheard`` questions.
    """

    def __init__(self, transcript: Transcript) -> None:
        record = transcript.record
        evidence = gather(transcript)
        diagnosis = diagnose(evidence)
        verdict = kind_with_no_card_to_hide(record)
        if verdict is None:
            assert diagnosis.first_conflict, "Z3 found a deal where the count has none"
            verdict = verdict_on_conflict(record, diagnosis.first_conflict)
        super().__init__(verdict)
        self.conflict = cited(diagnosis.core.clues)
        self.is_smallest = diagnosis.core.is_smallest
        self.sentences, self.cites = why_none_fits(evidence, diagnosis.core.clues, Wording(record))
        self._core = evidence, diagnosis.core.clues  # for a page, which words it otherwise
        self.suspects = diagnosis.suspects
        self.misheard = diagnosis.misheard
