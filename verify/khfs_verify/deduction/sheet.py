"""A paper notepad on which each tick and each cross remembers its reason."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

from khfs_ref import Show
from khfs_verify.deduction.evidence import Clue, Evidence
from khfs_verify.deduction.wording import Wording
from khfs_verify.model.notepad import HidesOneOf, HoldsOneOf, Lacks, SolutionIs, SolutionIsNot

Cell = tuple[int, int]  # card, place
Inference = Callable[[], None]
_MOST_SHOWS_COMBINED = 4


@dataclass(frozen=True, eq=False)
class Remark:
    """One step of an argument: a sentence and the steps that it rests on, or just a ``clue``."""

    sentence: str
    grounds: tuple["Remark", ...] = ()
    clue: Clue | None = None


class Sheet:
    """``absurdity`` is the step that showed something impossible, once one has."""

    def __init__(self, evidence: Evidence, clues: Sequence[Clue], words: Wording) -> None:
        self._evidence, self._words, self._centre = evidence, words, evidence.centre
        self._cards, self._places = range(len(evidence.deck.cards)), range(self._centre + 1)
        self._ticks: dict[Cell, Remark] = {}
        self._crosses: dict[Cell, Remark] = {}
        self._steps: list[Remark] = []
        self._waiting: list[tuple[Clue, Remark]] = []  # those that settle no cell by themselves
        self.absurdity: Remark | None = None
        for card in evidence.face_up:
            face_up = Remark(f"{words.cards([card])} lies face up.")
            self.mark([(card, place) for place in self._places], False, face_up)
        if (owner := evidence.owner) is not None:
            own = Remark(f"The hand of {words.seat(owner)} is {words.cards(evidence.hand)}.")
            self.mark([(card, owner) for card in evidence.hand], True, own)
            self.mark([(c, owner) for c in self._cards if c not in evidence.hand], False, own)
        for clue in clues:
            note, given = clue.note, Remark("", clue=clue)
            place = note.seat if isinstance(note, Lacks | HoldsOneOf) else self._centre
            is_single = len(note.cards) == 1 and isinstance(
                note, HoldsOneOf | HidesOneOf | SolutionIsNot
            )
            if is_single or isinstance(note, Lacks | SolutionIs):
                holds = not isinstance(note, Lacks | SolutionIsNot)
                self.mark([(card, place) for card in note.cards], holds, given)
            else:
                self._steps.append(given)
                self._waiting.append((clue, given))

    def mark(self, cells: Iterable[Cell], holds: bool, step: Remark) -> None:
        self._steps.append(step)
        marks, others = (self._ticks, self._crosses) if holds else (self._crosses, self._ticks)
        for card, place in cells:
            if against := others.get((card, place)):
                said = self._words.is_at(card, place)
                self._give_up(f"it is both true and false that {said}", [step, against])
            marks.setdefault((card, place), step)
            for other in self._places if holds else ():
                if other != place:
                    self._crosses.setdefault((card, other), step)

    def work_until(self, cell: Cell | None, holds: bool) -> Remark | None:
        """The step that marks the cell so, if plain deductions reach it."""
        marks, before = self._ticks if holds else self._crosses, -1
        while cell not in marks and not self.absurdity and before < len(self._steps):
            before = len(self._steps)
            for inferences in self._plainest_first:
                for infer in inferences if before == len(self._steps) else ():
                    infer()
        return cell and marks.get(cell)

    def leading_to(self, last: Remark) -> list[Remark]:
        needed = {last}
        for step in reversed(self._steps):
            if step in needed:
                needed.update(step.grounds)
        return [step for step in dict.fromkeys(self._steps) if step in needed]

    @cached_property
    def _plainest_first(self) -> list[list[Inference]]:
        return [
            [*self._notes()],
            [*self._last_places()],
            [*self._full_places()],
            [self._busy_hands],
        ]

    def _notes(self) -> Iterator[Inference]:
        for clue, given in self._waiting:
            note, cards = clue.note, self._words.cards(clue.note.cards)
            if isinstance(note, HoldsOneOf | HidesOneOf):
                place = note.seat if isinstance(note, HoldsOneOf) else self._centre
                who = "the centre" if place == self._centre else self._words.seat(place)
                is_show = isinstance(clue.entry.event, Show) and clue.house is None
                or_else = f"{who} {'had no card to show' if is_show else 'has none'} of {cards}"
                because = f"Of {cards}, all but one are ruled out for {who}"
                cells = [(card, place) for card in note.cards]
                yield partial(self._at_least, 1, cells, because, or_else, given)
            elif isinstance(note, SolutionIsNot):
                cells = [(card, self._centre) for card in note.cards]
                so, or_else = (
                    f"in the centre, the rest of {cards} is not",
                    f"{cards} are all hidden",
                )
                yield partial(self._at_most, len(cells) - 1, cells, so, or_else, given)

    def _last_places(self) -> Iterator[Inference]:
        for card in self._cards:
            if card not in self._evidence.face_up:
                name, cells = self._words.cards([card]), [(card, place) for place in self._places]
                because = f"Every other place is ruled out for {name}"
                yield partial(self._at_least, 1, cells, because, f"no place is left for {name}")

    def _full_places(self) -> Iterator[Inference]:
        elsewhere = "in a hand or face up" if self._evidence.face_up else "in a hand"
        for index, (place, cards, least, most) in enumerate(self._evidence.quotas):
            cells = [(card, place) for card in cards]
            if place == self._centre:
                kind = self._words.kind(index - self._centre)
                so = f"in the centre, every other {kind} is {elsewhere}"
                too_many = f"more than one {kind} is in the centre"
                because = f"Every other {kind} is {elsewhere}"
                too_few = f"no {kind} is left for the centre"
            else:
                who = self._words.seat(place)
                so = f"the hand of {who} is full, so it has nothing else"
                too_many = f"{who} holds more than {most} cards"
                because = f"Only {least} cards are left that {who} could hold"
                too_few = f"too few cards are left for {who}"
            yield partial(self._at_most, most, cells, so, too_many)
            yield partial(self._at_least, least, cells, because, too_few)

    def _busy_hands(self) -> None:
        """Shows that have no card in common each take up a place in the hand."""
        words = self._words
        for seat, _, _, size in self._evidence.quotas[: self._centre]:
            held = [(card, seat) for card in self._cards if (card, seat) in self._ticks]
            shows = [
                (cells, given)
                for clue, given in self._waiting
                if isinstance(clue.note, HoldsOneOf) and clue.note.seat == seat
                if set(cells := [(card, seat) for card in clue.note.cards]).isdisjoint(held)
            ]
            room = size - len(held)
            for some in combinations(shows, room) if 0 < room <= _MOST_SHOWS_COMBINED else ():
                choices = [self._open(cells) for cells, _ in some]
                named = {cell for cells in choices for cell in cells}
                if len(named) < sum(map(len, choices)):
                    continue
                if rest := [
                    c for c in self._open((c, seat) for c in self._cards) if c not in named
                ]:
                    parts = [words.cards([card]) for card, _ in held]
                    parts += [words.cards((card for card, _ in cells), "or") for cells in choices]
                    grounds = [*map(self._ticks.__getitem__, held), *(given for _, given in some)]
                    grounds += [self._crosses[c] for s, _ in some for c in s if c in self._crosses]
                    said = f"The hand of {words.seat(seat)} is full with these: {'; '.join(parts)}."
                    self.mark(rest, False, Remark(said, tuple(grounds)))

    def _at_least(
        self, number: int, cells: list[Cell], because: str, or_else: str, *given: Remark
    ) -> None:
        crossed = [self._crosses[cell] for cell in cells if cell in self._crosses]
        if len(cells) - len(crossed) < number:
            self._give_up(or_else, [*given, *crossed])
        elif len(cells) - len(crossed) == number and (left := self._open(cells)):
            found = self._words.is_at(*left[0])
            if len(left) > 1:
                found = f"that hand has {self._words.cards(card for card, _ in left)}"
            self.mark(left, True, Remark(f"{because}, so {found}.", (*given, *crossed)))

    def _at_most(
        self, number: int, cells: list[Cell], so: str, or_else: str, *given: Remark
    ) -> None:
        ticked = [self._ticks[cell] for cell in cells if cell in self._ticks]
        if len(ticked) > number:
            self._give_up(or_else, [*given, *ticked])
        elif len(ticked) == number and (left := self._open(cells)):
            held = self._words.cards(card for card, place in cells if (card, place) in self._ticks)
            self.mark(left, False, Remark(f"With {held} {so}.", (*given, *ticked)))

    def _open(self, cells: Iterable[Cell]) -> list[Cell]:
        return [cell for cell in cells if cell not in self._ticks and cell not in self._crosses]

    def _give_up(self, why: str, grounds: Iterable[Remark]) -> None:
        if not self.absurdity:
            self.absurdity = Remark(f"Then {why}.", tuple(grounds))
            self._steps.append(self.absurdity)
