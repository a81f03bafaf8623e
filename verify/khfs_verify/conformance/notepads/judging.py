"""Putting a record to a program's notepad, and saying what is wrong with the reply."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from khfs_ref import Record, record_to_json
from khfs_ref.errors import listed, printable, quote
from khfs_ref.records.referee import transcribe
from khfs_verify.conformance.notepads.cases import REASONING
from khfs_verify.conformance.notepads.needs import Cells, cells_needing
from khfs_verify.conformance.notepads.reference import Places, places
from khfs_verify.conformance.protocol.connection import Breakdown
from khfs_verify.deduction.evidence import gather
from khfs_verify.deduction.explain import Explainer
from khfs_verify.deduction.wording import Wording

Send = Callable[[dict[str, Any]], dict[str, Any]]


@dataclass(frozen=True)
class WrongNotepad:
    """One wrong cell. ``place`` is a seat, or None for the centre; ``expected`` and ``actual`` are
    all the places of that card. Failures with one ``cause`` are taken for one fault."""

    rule: str
    summary: str
    record: Record
    card: str
    place: int | None
    expected: list[int | None]
    actual: list[int | None]
    hints: list[str]
    cause: Hashable


class NotepadReply:
    """``wrong`` has the cells that break NOTE-1, and those that break NOTE-2."""

    def __init__(self, record: Record, send: Send) -> None:
        self._record, self._expected = record, places(record)
        self._actual = _places_in(send({"op": "deduce", "record": record_to_json(record)}), record)
        allowed, kept = self._cells(self._expected), self._cells(self._actual)
        self.wrong = {"NOTE-1": allowed - kept, "NOTE-2": kept - allowed}

    def _cells(self, by_card: Places) -> Cells:
        centre = self._record.players
        rows = enumerate(by_card.values())
        return {(card, centre if seat is None else seat) for card, row in rows for seat in row}

    def explained(self, rule: str) -> WrongNotepad:
        record, wrong = self._record, self.wrong[rule]
        evidence, words = gather(transcribe(record)), Wording(record)
        explainer, cause = Explainer(evidence, words), tuple[object, ...]()
        if rule == "NOTE-1":
            card, place = min(wrong, key=lambda cell: (-cell[1], cell[0]))
            summary = f"its notepad wrongly rules out that {words.is_at(card, place)}"
            hints = [f"This deal fits the record: {_piles(explainer.deal_with(card, place))}."]
            cause = tuple(type(event).__name__ for event in record.events[-1:])
        else:
            needs = {reasoning: cells_needing(reasoning, evidence) for reasoning in REASONING}
            hardest = {cell: rank for rank, cells in enumerate(needs.values()) for cell in cells}
            card, place = min(wrong, key=lambda cell: (hardest.get(cell, len(needs)), cell))
            summary = f"its notepad misses that {words.is_not_at(card, place)}"
            hints = list(explainer.cell(card, place, False, minimal=True).sentences)
            if (card, place) in hardest:
                cause = (reasoning := list(needs)[hardest[card, place]],)
                summary += f", which takes {REASONING[reasoning]}"
        name, seat = record.rules.deck.cards[card], None if place == record.players else place
        found = self._expected[name], self._actual[name]
        return WrongNotepad(rule, summary, record, name, seat, *found, hints, (rule, *cause))


def _piles(deal: Record) -> str:
    piles = [*((f"seat {n}", hand) for n, hand in enumerate(deal.hands)), ("centre", deal.solution)]
    return printable("; ".join(f"{where}: {' '.join(cards or ('-',))}" for where, cards in piles))


def _places_in(reply: dict[str, Any], record: Record) -> Places:
    def malformed(problem: str) -> Breakdown:
        return Breakdown("protocol error", f"in the reply to deduce, {problem}")

    given, cards = reply.get("places"), record.rules.deck.cards
    if not isinstance(given, dict):
        raise malformed(f'"places" must be an object of cards, but the reply is {quote(reply)}')
    if odd := [card for card in given if card not in cards]:
        raise malformed(f'"places" has {quote(odd[0])}, which is no card of the deck')
    if missing := [card for card in cards if card not in given]:
        raise malformed(
            f'"places" must list every card, and lacks {listed(map(quote, missing[:3]))}'
        )
    valid = [*range(record.players), None]
    for card, seats in given.items():
        if not isinstance(seats, list) or any(type(s) is bool or s not in valid for s in seats):
            raise malformed(
                f"the places of {quote(card)} must be a list of seats from 0 to "
                f"{record.players - 1} and null for the centre, not {quote(seats)}"
            )
    return {card: [place for place in valid if place in given[card]] for card in cards}
