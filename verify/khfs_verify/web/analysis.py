"""All that the live page shows of one record: its entries, its notepad, and any conflict.

The record is a seat's or a spectator's, and nothing else is looked at. So in a game against bots,
no secret of another seat can reach the page from here.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from msgspec import Struct

from khfs_ref import Ask, BadInput, rule_book
from khfs_ref.errors import printable
from khfs_ref.records.referee import Transcript, transcribe
from khfs_ref.rulebook import without_markup
from khfs_verify.bots.guest import house_rule
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.advice import Advice
from khfs_verify.deduction.counting.model_counting import Odds
from khfs_verify.deduction.explain import Explainer, why_none_fits
from khfs_verify.deduction.legality import IllegalRecord, Verdict
from khfs_verify.deduction.notepad import Contradiction, Notepad, deduce
from khfs_verify.deduction.unsat_cores import first_conflict
from khfs_verify.games.house_rules import rule_on_knowledge
from khfs_verify.runtime.errors import Undecided
from khfs_verify.viewer.narration import PageNames, PageWording
from khfs_verify.viewer.odds import cell_reason
from khfs_verify.viewer.replay_data import last_step, reason_to_json
from khfs_verify.web.commands import Json, in_one_line
from khfs_verify.web.entries import in_words, open_question, positions_of, split
from khfs_verify.web.rivals import Rivals

_NOTABLE_SHIFT = 0.1  # of the deals; a cell that moves this far is marked as changed


class Conflict(Struct, rename="camel"):
    """The ``entries`` that cannot all be true, by number, and the ``sentences`` that say why."""

    entries: list[int]
    sentences: list[str]
    rests_on_hand: bool


class Analysis:
    """The deal of the transcript's record must be legal. Its events need not be.

    If they are not, there is a ``conflict``, and the notepad is that of the entries before it. If
    the deals cannot be counted there is no notepad, and ``trouble`` says why.
    """

    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.record = record = transcript.record
        self.names = PageNames(record)
        self.words = PageWording(record, self.names)
        self.entries = split(record.events)
        self.positions = positions_of(record.events)
        self.open_entry = open_question(self.entries, record)
        self.notepad: Notepad | None = None
        self.conflict: Conflict | None = None
        self.trouble = ""
        self._legal = self.transcript
        self.rivals = Rivals(self.transcript)
        try:
            self._count()
        except (BadInput, Undecided) as error:
            self.trouble = f"There is no notepad: {in_one_line(error)}."

    def _count(self) -> None:
        try:
            self.notepad = deduce(self.record)
        except IllegalRecord as illegal:
            self.conflict = self._conflict(illegal)
            fault = illegal.verdict.event
            start = 0 if fault is None else self.positions[self._entry_of(fault)][0]
            before = replace(self.record, events=self.record.events[:start], card_owed=False)
            self._legal = transcribe(before, hints=False)
            with suppress(IllegalRecord):  # a house rule may leave no deal at all
                self.notepad = deduce(before)

    def _conflict(self, illegal: IllegalRecord) -> Conflict:
        if isinstance(illegal, Contradiction):
            positions = list(illegal.conflict)
            evidence, clues = illegal._core
            sentences = list(why_none_fits(evidence, clues, self.words).sentences)
            unseen = replace(evidence, clues=clues, owner=None, hand=())
            rests_on_hand = first_conflict(unseen) is None
        else:
            positions = [] if illegal.verdict.event is None else [illegal.verdict.event]
            sentences = _breach_in_words(illegal.verdict)
            rests_on_hand = False
        entries = sorted(set(map(self._entry_of, positions)))
        return Conflict(entries, list(map(self.names.isolated, sentences)), rests_on_hand)

    def _entry_of(self, position: int) -> int:
        return next(n for n, positions in enumerate(self.positions) if position in positions)

    def name_of(self, entry: int) -> str:
        """Such as "question 3"."""
        return self.words.place_of(self.positions[entry][0])

    def in_words(self, entry: int) -> str:
        return in_words(self.entries[entry], self.names, is_open=entry == self.open_entry)

    @property
    def is_over(self) -> bool:
        return self.transcript.state.phase == "over" and not self.conflict

    @cached_property
    def is_slow(self) -> bool:
        """Whether a house rule speaks of knowledge, so that each count takes seconds."""
        return bool(self.record.rules.house) and rule_on_knowledge(self.record) is not None

    @cached_property
    def odds(self) -> Odds | None:
        if self.notepad is None:
            return None
        deck = self.names.deck
        solutions = {card_numbers(deck, cards): n for cards, n in self.notepad.solutions.items()}
        return Odds(self.notepad.deals, tuple(map(self.notepad.row, deck.cards)), solutions)

    @cached_property
    def holders(self) -> dict[str, str]:
        """For each card whose place is known, that place in a word or two."""
        places = [*self.names.seats, "centre", "face down"]
        if self.record.owner is not None:
            places[self.record.owner] = "yours"
        known = {self.names.deck.cards[card]: places[place] for card, place in self._certain_cells}
        return known | dict.fromkeys(self.record.face_up, "face up")

    @cached_property
    def _certain_cells(self) -> list[tuple[int, int]]:
        odds = self.odds
        rows = enumerate(odds.counts) if odds else ()
        return [(card, row.index(odds.deals)) for card, row in rows if odds and odds.deals in row]

    def to_json(self, earlier: "Analysis | None") -> Json:
        """With what has changed since an ``earlier`` analysis of the same game."""
        rules = self.record.rules
        if earlier and (
            earlier.record.players != self.record.players or earlier.record.rules != rules
        ):
            earlier = None
        known = earlier._certain_cells if earlier and earlier.odds else self._certain_cells
        learnt = [self.words.cell(*cell, True) for cell in self._certain_cells if cell not in known]
        return {
            "game": last_step(self._legal, self.odds),
            "house": [house_rule(name, rules) for name, _ in rules.house],
            "entries": [
                {"name": self.name_of(number), "text": self.in_words(number)}
                for number in range(len(self.entries))
            ],
            "changed": list(_changed_cells(earlier.odds if earlier else None, self.odds)),
            "learnt": [] if self.conflict else list(map(self.names.isolated, learnt)),
            "conflict": self.conflict,
            "warnings": list(filter(None, [self.trouble, *map(printable, self.record.warnings)])),
            "isOver": self.is_over,
        }

    def reason(self, card: int, place: int) -> Json:
        """Why all the deals agree on this cell."""
        odds = self.odds
        row = odds.counts[card] if odds and card in range(len(odds.counts)) else ()
        if not (
            self.notepad and place in range(len(row)) and row[place] in (0, self.notepad.deals)
        ):
            raise BadInput("that cell is not settled")
        explainer = Explainer(self.notepad._evidence, self.words)
        reason = cell_reason(explainer, self.words, card, place, row[place] > 0)
        return reason_to_json(reason, self.names)

    @cached_property
    def allowed_questions(self) -> set[Ask] | None:
        """The owner's questions that keep the house rules, or None if that is all, or unknown."""
        if not self.record.rules.house:
            return None
        with suppress(BadInput, Undecided):
            return {Ask(self.record.owner or 0, each.cards, each.to) for each in self.advice}
        return None

    @cached_property
    def advice(self) -> list[Advice]:
        """Raises :class:`BadInput` or :class:`Undecided` if there is none."""
        if self.notepad is None or self.conflict:
            raise BadInput("there is no notepad to go by")
        return self.notepad.advice()


def _breach_in_words(verdict: Verdict) -> list[str]:
    rule = rule_book()[verdict.rule or ""]
    statement = without_markup(rule.statement)
    return [f"This breaks a rule: {printable(verdict.reason or '')}.", f"{rule.id}: {statement}"]


def _changed_cells(before: Odds | None, now: Odds | None) -> Iterator[tuple[int, int]]:
    """Each card and place that has been settled or unsettled, or has moved far."""
    if before is None or now is None:
        return
    for card, rows in enumerate(zip(before.counts, now.counts, strict=True)):
        for place, (old, new) in enumerate(zip(*rows, strict=True)):
            is_settled_alike = (old == 0, old == before.deals) == (new == 0, new == now.deals)
            if not is_settled_alike or abs(new / now.deals - old / before.deals) >= _NOTABLE_SHIFT:
                yield card, place
