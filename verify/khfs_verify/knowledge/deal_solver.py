"""Asking Z3 which deals fit a viewer's evidence, and which events are to blame if none does."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import z3

from khfs_verify.knowledge.evidence import Clue, Evidence
from khfs_verify.model.logic import Bool, all_of, implies, ite
from khfs_verify.model.notepad import Note, fits
from khfs_verify.solving import Solver


class DealSolver:
    """The deals that fit the hand sizes and the owner's hand. Clues are switched on by position.

    ``at[card][place]`` says that the card is with that seat or, at the last place, in the centre.
    """

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.centre = evidence, evidence.centre
        self.at = [
            [z3.Bool(f"at_{card}_{place}") for place in range(self.centre + 1)]
            for card in range(len(evidence.deck.cards))
        ]
        self.solver = Solver()
        self._add_quotas()
        self.formula = cache(self._formula)
        self.solver.add(*map(self.formula, evidence.hand_notes))
        self._switches: dict[frozenset[Note], Bool] = {}
        self.clues_at: dict[int, list[Clue]] = {}
        for clue in evidence.clues:
            self.clues_at.setdefault(clue.entry.position, []).append(clue)

    def _add_quotas(self) -> None:
        """How many of some cells are true is said as a count, and again as a linear sum.

        With counts alone, Z3 takes minutes to see that thirteen cards do not fit in twelve places.
        """
        share = {}

        def limit(cells: list[tuple[int, int]], least: int, most: int) -> None:
            marks = [self.at[card][place] for card, place in cells]
            total = z3.Sum([share[cell] for cell in cells])
            if least == most:
                self.solver.add(z3.PbEq([(mark, 1) for mark in marks], least), total == least)
            else:
                self.solver.add(z3.AtLeast(*marks, least), z3.AtMost(*marks, most))
                self.solver.add(total >= least, total <= most)

        for card, places in enumerate(self.at):
            for place, is_there in enumerate(places):
                part = share[card, place] = z3.Real(f"share_{card}_{place}")
                self.solver.add(part >= 0, ite(is_there, part >= 1, part <= 0))
            copies = int(card not in self.evidence.face_up)
            limit([(card, place) for place in range(len(places))], copies, copies)
        for place, cards, least, most in self.evidence.quotas:
            limit([(card, place) for card in cards], least, most)

    def _formula(self, note: Note) -> Bool:
        return fits(note, lambda seat, c: self.at[c][seat], lambda c: self.at[c][self.centre])

    def switch(self, position: int) -> Bool:
        """An assumption that makes the clues of the event at ``position`` count."""
        notes = [clue.note for clue in self.clues_at[position]]
        key = frozenset(notes)
        if key not in self._switches:
            self._switches[key] = z3.Bool(f"clues_{len(self._switches)}")
            self.solver.add(implies(self._switches[key], all_of(map(self.formula, notes))))
        return self._switches[key]

    def news(self) -> list[int]:
        """The positions of the events that give a note not given before."""
        known: set[Note] = set()
        positions = []
        for position, clues in self.clues_at.items():
            notes = {clue.note for clue in clues}
            if not notes <= known:
                positions.append(position)
                known |= notes
        return positions

    def is_possible(self, positions: Iterable[int], *also: Bool) -> bool:
        return self.solver.is_possible(*map(self.switch, positions), *also)

    def example(self, positions: Iterable[int], *also: Bool) -> list[int] | None:
        """The place of each card in one such deal."""
        value = self.solver.example(*map(self.switch, positions), *also)
        return [list(map(value, places)).index(True) for places in self.at] if value else None

    def minimal(self, positions: Sequence[int], *also: Bool) -> list[int]:
        """Of events that are impossible together with ``also``, some of which none can be left out.

        Later events are dropped first, so the reason is the earliest one.
        """
        kept = list(positions)
        for position in reversed(positions):
            rest = [other for other in kept if other != position]
            if position in kept and not self.is_possible(rest, *also):
                core = {switch.get_id() for switch in self.solver.z3.unsat_core()}
                kept = [other for other in rest if self.switch(other).get_id() in core]
        return kept


@dataclass(frozen=True)
class Conflict:
    """The first clue that no deal fits, and earlier events that it cannot be true with."""

    clue: Clue
    earlier: tuple[int, ...]


def first_conflict(deals: DealSolver) -> Conflict | None:
    news = deals.news()
    if deals.is_possible(news):
        return None
    first = bisect_left(range(len(news)), True, key=lambda n: not deals.is_possible(news[: n + 1]))
    before, clues = news[:first], deals.clues_at[news[first]]
    # An event may imply passes as well; the rule to blame is that of the first note that fails.
    for count, clue in enumerate(clues, start=1):
        so_far = [deals.formula(earlier.note) for earlier in clues[:count]]
        if not deals.is_possible(before, *so_far):
            return Conflict(clue, tuple(deals.minimal(before, *so_far)))
    raise AssertionError("an impossible event has an impossible note")
