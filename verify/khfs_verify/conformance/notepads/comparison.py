"""Differential testing of a program's notepad against exact model counting.

In go a kind of reasoning and a way to send requests. The program is sent a record that needs that
reasoning, and its cells are compared with ours. It is unsound (NOTE-1) if it rules out a place that
some deal allows, and incomplete (NOTE-2) if it keeps one that none does. Out comes one wrong cell
on a shrunk record, with evidence that a reader can check: a deal that fits, or a deduction.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from random import Random
from typing import NamedTuple

from khfs_ref import BadInput, Record, Rules, record_to_json
from khfs_ref.errors import listed, quote
from khfs_ref.records.referee import transcribe
from khfs_verify.conformance.notepads.needs import Cells, cells_needing
from khfs_verify.conformance.notepads.reference import REASONING, Places, places
from khfs_verify.conformance.notepads.scenarios import (
    Scenario,
    random_scenario,
    scenario_that_needs,
)
from khfs_verify.conformance.protocol.connection import ReplyError
from khfs_verify.conformance.scripts import JsonObject
from khfs_verify.deduction.counting.model_counting import check_deck_size
from khfs_verify.deduction.evidence import gather
from khfs_verify.deduction.explain import Explainer
from khfs_verify.deduction.wording import Wording
from khfs_verify.games.names import Names
from khfs_verify.runtime.errors import Undecided

Send = Callable[[JsonObject], JsonObject]


class NoSuchRecord(Exception):
    """The reasoning cannot be tested at any of the tables. The message says why."""


@dataclass(frozen=True)
class WrongNotepad:
    """One wrong cell: a card and a ``place``, which is a seat or None for the centre.

    ``expected`` and ``actual`` are all the places of that card. Failures with the same ``cause``
    are taken for one fault.
    """

    rule: str
    summary: str
    record: Record
    card: str
    place: int | None
    expected: list[int | None]
    actual: list[int | None]
    hints: list[str]
    cause: Hashable


def try_notepad(
    reasoning: str | None,
    send: Send,
    tables: Sequence[tuple[Rules, int]],
    random: Random,
    *,
    complete: bool = True,
) -> WrongNotepad | None:
    """Test one kind of reasoning or, with None, the notepad after each turn of a whole game.

    ``tables`` are the rules and seats to try, in order. NOTE-2 is judged only if the program claims
    to be ``complete``. Raises :class:`ReplyError` for a malformed reply.
    """

    @cache
    def compared(record: Record) -> _Comparison:
        expected = places(record)
        reply = send({"op": "deduce", "record": record_to_json(record)})
        return _Comparison(record, expected, _read_places(reply, record))

    def breaks(rule: str, scenario: Scenario) -> bool:
        return bool(compared(scenario.record()).wrong_cells(rule))

    try:
        scenarios = _scenarios(reasoning, tables, random)
        for rule in ("NOTE-1", "NOTE-2") if complete else ("NOTE-1",):
            fails = partial(breaks, rule)
            if failing := next(filter(fails, scenarios), None):
                return _explained(compared(failing.shrunk(fails).record()), rule)
    except (BadInput, Undecided) as error:
        raise NoSuchRecord(f"khfs has no exact notepad to compare with: {error}") from None
    return None


def _scenarios(
    reasoning: str | None, tables: Sequence[tuple[Rules, int]], random: Random
) -> list[Scenario]:
    for rules, _ in tables:
        check_deck_size(rules.deck)
    if reasoning is None:
        return list(random_scenario(*tables[0], random).prefixes())
    scenario = scenario_that_needs(reasoning, tables, random)
    if scenario is None:
        raise NoSuchRecord(f"no record was found that takes {REASONING[reasoning]}")
    return [scenario]


class _Comparison(NamedTuple):
    record: Record
    expected: Places
    actual: Places

    def wrong_cells(self, rule: str) -> Cells:
        possible = self._cells(self.expected)
        kept = self._cells(self.actual)
        return possible - kept if rule == "NOTE-1" else kept - possible

    def _cells(self, by_card: Places) -> Cells:
        centre = self.record.players
        rows = enumerate(by_card.values())
        return {(card, centre if seat is None else seat) for card, row in rows for seat in row}


def _explained(comparison: _Comparison, rule: str) -> WrongNotepad:
    """The wrong cell that is easiest to understand, with the evidence against it."""
    record = comparison.record
    wrong = comparison.wrong_cells(rule)
    evidence = gather(transcribe(record))
    words = Wording(record)
    explainer = Explainer(evidence, words)
    cause = [rule]
    if rule == "NOTE-1":
        card, place = min(wrong, key=lambda cell: (-cell[1], cell[0]))  # the centre first
        summary = f"its notepad wrongly rules out that {words.is_at(card, place)}"
        hints = [f"This deal fits the record: {_deal_in_words(explainer.deal_with(card, place))}."]
        cause += [type(event).__name__ for event in record.events[-1:]]
    else:
        kinds = list(REASONING)
        hardest_needed = {
            cell: rank for rank, kind in enumerate(kinds) for cell in cells_needing(kind, evidence)
        }
        card, place = min(wrong, key=lambda cell: (hardest_needed.get(cell, len(kinds)), cell))
        summary = f"its notepad misses that {words.is_not_at(card, place)}"
        hints = list(explainer.cell(card, place, False, minimal=True).sentences)
        if (card, place) in hardest_needed:
            reasoning = kinds[hardest_needed[card, place]]
            cause.append(reasoning)
            summary += f", which takes {REASONING[reasoning]}"
    name = record.rules.deck.cards[card]
    return WrongNotepad(
        rule,
        summary,
        record,
        card=name,
        place=None if place == record.players else place,
        expected=comparison.expected[name],
        actual=comparison.actual[name],
        hints=hints,
        cause=tuple(cause),
    )


def _deal_in_words(deal: Record) -> str:
    names = Names(deal)
    piles = {names.seat(seat): hand for seat, hand in enumerate(deal.hands)}
    piles["centre"] = deal.solution
    return "; ".join(f"{place}: {names.spaced(cards or ['-'])}" for place, cards in piles.items())


def _read_places(reply: JsonObject, record: Record) -> Places:
    def malformed(problem: str) -> ReplyError:
        return ReplyError("protocol error", f"in the reply to deduce, {problem}")

    given = reply.get("places")
    cards = record.rules.deck.cards
    if not isinstance(given, dict):
        raise malformed(f'"places" must be an object of cards, but the reply is {quote(reply)}')
    if unknown := [card for card in given if card not in cards]:
        raise malformed(f'"places" has {quote(unknown[0])}, which is no card of the deck')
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
