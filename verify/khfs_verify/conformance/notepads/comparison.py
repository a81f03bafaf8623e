"""Differential testing of a program's notepad against exact model counting.

In go a kind of reasoning and a way to send requests. The program is sent a record that needs that
reasoning, and its cells are compared with ours. It is unsound (NOTE-1) if it rules out a place that
some deal allows, and incomplete (NOTE-2) if it keeps one that none does. Out comes one wrong cell
on a short record, with evidence that a reader can check: a deal that fits, or a deduction.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle, islice, pairwise, product
from random import Random
from typing import NamedTuple

from khfs_ref import Accusation, Ask, BadInput, Fact, Record, Rules, record_to_json, record_to_text
from khfs_ref.core.events import FACE_DOWN
from khfs_ref.errors import listed, quote
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.records.referee import transcribe
from khfs_verify.bridge import deal_record
from khfs_verify.conformance.checks.check import Violation
from khfs_verify.conformance.notepads.brisk_games import GOALS, brisk_scenario, hand_to_be_filled
from khfs_verify.conformance.notepads.needs import Cells
from khfs_verify.conformance.notepads.omissions import (
    Omission,
    easiest_cell,
    omission_in,
    plainer_kinds,
)
from khfs_verify.conformance.notepads.reference import (
    FACE_DOWN_GAME,
    REASONING,
    Places,
    all_places,
    places,
)
from khfs_verify.conformance.notepads.scenarios import (
    Scenario,
    random_scenario,
    scenario_that_needs,
)
from khfs_verify.conformance.protocol.connection import ReplyError
from khfs_verify.conformance.protocol.program import HeldBack
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.scripts import JsonObject
from khfs_verify.deduction.counting.model_counting import check_deck_size
from khfs_verify.deduction.evidence import gather
from khfs_verify.deduction.explain import Explainer
from khfs_verify.deduction.wording import Wording
from khfs_verify.games.names import Names
from khfs_verify.runtime.errors import Undecided

Send = Callable[[JsonObject], JsonObject]

_BRISK_GAMES = 12  # for each goal
_RANDOM_GAMES = 4
_SHRUNK_GAMES = 6


class NoSuchRecord(Exception):
    """The reasoning cannot be tested at any of the tables. The message says why."""


def scenarios_for(
    reasoning: str | None, tables: Sequence[tuple[Rules, int]], random: Random
) -> list[Scenario]:
    """Those of one case. Raises :class:`NoSuchRecord`, or ``BadInput`` if a deck is too large."""
    for rules, _ in tables:
        check_deck_size(rules.deck)
    if reasoning is None or reasoning == FACE_DOWN_GAME:
        return list(random_scenario(*tables[0], random, reasoning).prefixes())
    scenario = scenario_that_needs(reasoning, tables, random)
    if scenario is None:
        raise NoSuchRecord(f"no record was found that takes {REASONING[reasoning]}")
    return [scenario, *(hand_to_be_filled(tables, random) if reasoning == "hand-sizes" else ())]


class _Comparison(NamedTuple):
    record: Record
    expected: Places
    actual: Places

    def wrong_cells(self, rule: str) -> Cells:
        possible = self._cells(self.expected)
        kept = self._cells(self.actual)
        return possible - kept if rule == "NOTE-1" else kept - possible

    def omission(self) -> Omission | None:
        if wrong := self.wrong_cells("NOTE-2"):
            return omission_in(gather(transcribe(self.record)), self._cells(self.actual), wrong)
        return None

    def _cells(self, by_card: Places) -> Cells:
        number = all_places(self.record).index
        return {(card, number(at)) for card, row in enumerate(by_card.values()) for at in row}


class _Deduction(NamedTuple):
    """``padding`` has the first event of each turn that plays no part in it."""

    card: int
    conclusion: str
    sentences: list[str]
    padding: list[int]
    has_steps: bool


class NotepadTest:
    """One case. ``tables`` are the rules and seats to try, in order.

    If the program ``takes_any_deck``, a failure on a generated deck is shown on one of words.
    """

    def __init__(
        self,
        send: Send,
        tables: Sequence[tuple[Rules, int]],
        random: Random,
        *,
        takes_any_deck: bool = False,
    ) -> None:
        self._send = send
        self._tables = tables
        self._random = random
        self._takes_any_deck = takes_any_deck
        self._comparisons: dict[Record, _Comparison] = {}

    def violation(self, reasoning: str | None, *, complete: bool = True) -> Violation | None:
        """Test one kind of reasoning or, with None, the notepad after each turn of a whole game.

        NOTE-2 is judged only if the program claims to be ``complete``. Raises :class:`ReplyError`
        for a malformed reply.
        """
        try:
            scenarios = scenarios_for(reasoning, self._tables, self._random)
            if unsound := next(filter(self._is_unsound, scenarios), None):
                failure = self._unsound_failure(unsound)
                last = failure.record["events"][-1:] if failure.record else []
                return Violation(failure, ("NOTE-1", *(event["type"] for event in last)))
            for scenario in scenarios if complete else ():
                if omission := self._compared(scenario).omission():
                    kind, shown_by = self._plainest(omission, scenario)
                    return Violation(partial(self._omission_failure, kind, shown_by), kind)
        except (BadInput, Undecided) as error:
            raise NoSuchRecord(f"khfs has no exact notepad to compare with: {error}") from None
        return None

    def _compared(self, scenario: Scenario) -> _Comparison:
        record = scenario.record()
        if record not in self._comparisons:
            expected = places(record)
            reply = self._send({"op": "deduce", "record": record_to_json(record)})
            self._comparisons[record] = _Comparison(record, expected, _read_places(reply, record))
        return self._comparisons[record]

    def _is_unsound(self, scenario: Scenario) -> bool:
        return bool(self._compared(scenario).wrong_cells("NOTE-1"))

    def _omits(self, kind: str, scenario: Scenario) -> bool:
        """A record on which the program dies shows no omission. Another case will report that."""
        with suppress(ReplyError, HeldBack, Undecided):
            omission = self._compared(scenario).omission()
            return omission is not None and omission.reasoning == kind
        return False

    def _plainest(self, omission: Omission, scenario: Scenario) -> tuple[str, Scenario]:
        for kind in plainer_kinds(omission, gather(transcribe(scenario.record()))):
            if other := next(filter(partial(self._omits, kind), self._more(kind)), None):
                return kind, other
        return omission.reasoning, scenario

    def _more(self, kind: str) -> Iterator[Scenario]:
        """Scenarios beyond those of the case that are likely to need this kind of reasoning."""
        tables = islice(cycle(self._tables), _BRISK_GAMES)
        for table, goal in product(tables, GOALS.get(kind, ())):
            yield brisk_scenario(goal, *table, self._random)
        with suppress(NoSuchRecord):
            for _ in range(0 if kind in GOALS else _RANDOM_GAMES):
                yield from scenarios_for(kind, self._tables, self._random)

    def _in_words(self, scenario: Scenario, fails: Callable[[Scenario], bool]) -> Scenario:
        if self._takes_any_deck and scenario.start.rules.deck.name == "custom":
            return next(filter(fails, [scenario.with_words_for_cards()]), scenario)
        return scenario

    def _unsound_failure(self, scenario: Scenario) -> Failure:
        shrunk = self._in_words(scenario.shrunk(self._is_unsound), self._is_unsound)
        comparison = self._compared(shrunk)
        words = Wording(comparison.record)
        wrong = comparison.wrong_cells("NOTE-1")
        card, place = min(wrong, key=lambda cell: (-cell[1], cell[0]))  # the seats last
        deal = _first_deal(comparison.record, card, place)
        summary = f"its notepad wrongly rules out that {words.cell(card, place, True)}"
        hints = [f"This deal fits the record: {_deal_in_words(deal)}."]
        if place > comparison.record.players:
            hints.append("Nobody answers for a card that lies face down (DEAL-8).")
        hints += ["Before the last turn, its notepad was sound."] if shrunk.turns else []
        return _failure(comparison, card, "NOTE-1", summary, hints)

    def _omission_failure(self, kind: str, scenario: Scenario) -> Failure:
        omits = partial(self._omits, kind)

        def obscurity(each: Scenario) -> tuple[bool, int, int]:
            missed = self._missed(each)
            return not missed.has_steps, len(missed.padding), len(each.turns)

        candidates = sorted([scenario, *self._more(kind)], key=lambda each: len(each.turns))
        shrunk = (each.shrunk(omits) for each in filter(omits, candidates))
        best = self._in_words(min(islice(shrunk, _SHRUNK_GAMES), key=obscurity), omits)
        card, conclusion, sentences, padding, _ = self._missed(best)
        summary = f"its notepad misses that {conclusion}, which takes {REASONING[kind]}"
        failure = _failure(self._compared(best), card, "NOTE-2", summary, sentences, padding)
        return replace(failure, reasoning=kind)

    def _missed(self, scenario: Scenario) -> _Deduction:
        """The easiest deduction that the program misses."""
        comparison = self._compared(scenario)
        record = comparison.record
        evidence = gather(transcribe(record))
        omission = comparison.omission()
        assert omission
        (card, place), steps = easiest_cell(evidence, omission.cells)
        last = steps[-1].implies if steps else None
        is_placed = last is not None and last.are_there  # and so it is nowhere else
        words = Wording(record)
        reason = Explainer(evidence, words).cell(card, last.place if last else place, is_placed)
        sentences = list(reason.sentences)
        if last and omission.reasoning == "hand-sizes" and last.place < record.players:
            size = evidence.hand_sizes[last.place]
            sentences.insert(-1, f"The hand of {words.seat(last.place)} has {size} cards.")
        starts = [n for n, event in enumerate(record.events) if isinstance(event, Ask | Accusation)]
        turns = pairwise([*starts, len(record.events)])
        idle = [start for start, end in turns if set(range(start, end)).isdisjoint(reason.events)]
        return _Deduction(card, reason.conclusion, sentences, idle, bool(steps))


def _failure(
    comparison: _Comparison,
    card: int,
    rule: str,
    summary: str,
    hints: list[str],
    padding: Collection[int] = (),
) -> Failure:
    record = comparison.record
    name = record.rules.deck.cards[card]
    events = [event_to_text(event, record) for event in record.events]
    width = max(map(len, events), default=0)
    lines = [
        f"{text:{width}}  # event {n}{', which only moves the turn on' if n in padding else ''}\n"
        for n, text in enumerate(events)
    ]
    return Failure(
        "",
        "fail",
        (rule,),
        summary,
        game=record_to_text(replace(record, events=())) + "".join(["\n", *lines] if lines else []),
        expected={name: comparison.expected[name]},
        actual={name: comparison.actual[name]},
        hints=hints,
        record=record_to_json(record),
    )


def _first_deal(record: Record, card: int, place: int) -> Record:
    """A deal that fits and has the card there, with each other card in its first possible place.

    A solver's choice of a deal would depend on what the process did before.
    """
    everywhere = all_places(record)
    fact: Fact | None = Fact(everywhere[place], record.rules.deck.cards[card], True)
    while fact:
        record = replace(record, events=(fact, *record.events))
        left = places(record)
        fact = next((Fact(at[0], name, True) for name, at in left.items() if at[1:]), None)
    return deal_record(record, [everywhere.index(at[0]) if at else -1 for at in left.values()])


def _deal_in_words(deal: Record) -> str:
    names = Names(deal)
    piles = {names.seat(seat): hand for seat, hand in enumerate(deal.hands)}
    piles["centre"] = deal.solution
    piles |= {"face down": deal.face_down} if deal.face_down else {}
    return "; ".join(f"{place}: {names.cards(cards or ())}" for place, cards in piles.items())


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
    valid = all_places(record)
    or_face_down = ', or "face_down"' if FACE_DOWN in valid else ""
    for card, seats in given.items():
        if not isinstance(seats, list) or any(type(s) is bool or s not in valid for s in seats):
            raise malformed(
                f"the places of {quote(card)} must be a list of seats from 0 to "
                f"{record.players - 1} and null for the centre{or_face_down}, not {quote(seats)}"
            )
    return {card: [place for place in valid if place in given[card]] for card in cards}
