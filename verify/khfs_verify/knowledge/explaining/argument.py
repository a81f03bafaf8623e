"""From the clues that force a conclusion to the steps by which a player would reach it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from khfs_verify.knowledge.evidence import Clue, Evidence
from khfs_verify.knowledge.explaining.wording import Wording
from khfs_verify.model.notepad import HoldsOneOf, Lacks, SolutionIs, SolutionIsNot

Cell = tuple[int, int]  # card, place
_MOST_SHOWS_COMBINED = 4
_NO_WAY = "No way to fill the hands agrees with all this."


@dataclass(frozen=True, eq=False)
class _Step:
    sentence: str
    grounds: tuple["_Step", ...] = ()


def argue(
    evidence: Evidence, clues: Sequence[Clue], words: Wording, cell: Cell, holds: bool
) -> list[str]:
    """Sentences that lead from ``clues`` to the card being in that place, or not being there."""
    said, denied = words.is_at(*cell), words.is_not_at(*cell)
    conclusion, opposite = (said, denied) if holds else (denied, said)
    facts = [words.clue(clue) for clue in clues]
    sheet = _Sheet(evidence, clues, words)
    if last := sheet.work_until(cell, holds):
        return [*facts, *sheet.sentences(last)]
    sheet.mark([cell], not holds, _Step(f"Suppose that {opposite}."))
    sheet.work_until(cell, holds)
    if sheet.absurdity:
        steps = sheet.sentences(sheet.absurdity)
        return [*facts, *steps, f"The supposition was wrong: {conclusion}."]
    return [*facts, f"In every way to fill the hands that agrees with all this, {conclusion}."]


def refute(evidence: Evidence, clues: Sequence[Clue], words: Wording) -> list[str]:
    """Sentences that lead from ``clues``, which cannot all be true, to something impossible."""
    sheet = _Sheet(evidence, clues, words)
    sheet.work_until(None, True)
    steps = sheet.sentences(sheet.absurdity) if sheet.absurdity else [_NO_WAY]
    return [*map(words.clue, clues), *steps]


class _Sheet:
    """A paper notepad on which each tick and each cross remembers its reason."""

    def __init__(self, evidence: Evidence, clues: Sequence[Clue], words: Wording) -> None:
        self._words, self._centre = words, words.centre
        self._notes = [clue.note for clue in clues]
        self._sizes, self._cards = evidence.hand_sizes, range(len(evidence.deck.cards))
        self._kinds = evidence.kinds
        self._ticks: dict[Cell, _Step] = {}
        self._crosses: dict[Cell, _Step] = {}
        self._steps: list[_Step] = []
        self.absurdity: _Step | None = None
        if (owner := evidence.owner) is not None:
            hand = words.cards(evidence.hand) if evidence.hand else "no card"
            own = _Step(f"The hand of {words.seat(owner)} is {hand}.")
            self.mark([(card, owner) for card in evidence.hand], True, own)
            self.mark([(c, owner) for c in self._cards if c not in evidence.hand], False, own)
        given = _Step("")  # the clue's own sentence has said it
        for note in self._notes:
            if isinstance(note, SolutionIs):
                self.mark([(card, self._centre) for card in note.cards], True, given)
            elif isinstance(note, Lacks) or (isinstance(note, HoldsOneOf) and len(note.cards) == 1):
                self.mark([(c, note.seat) for c in note.cards], isinstance(note, HoldsOneOf), given)

    def mark(self, cells: Iterable[Cell], holds: bool, step: _Step) -> None:
        self._steps.append(step)
        for card, place in cells:
            marks, others = (self._ticks, self._crosses) if holds else (self._crosses, self._ticks)
            if against := others.get((card, place)):
                said = self._words.is_at(card, place)
                self._give_up(f"it is both true and false that {said}", [step, against])
            marks.setdefault((card, place), step)
            for other in range(self._centre + 1):
                if holds and other != place:
                    self._crosses.setdefault((card, other), step)

    def work_until(self, cell: Cell | None, holds: bool) -> _Step | None:
        marks, before = self._ticks if holds else self._crosses, -1
        while cell not in marks and not self.absurdity and before < len(self._steps):
            before = len(self._steps)
            for rule in (self._answers, self._last_places, self._full_places, self._busy_hands):
                if before == len(self._steps):  # the plainest rule that helps
                    rule()
        return cell and marks.get(cell)

    def sentences(self, last: _Step) -> list[str]:
        needed = {last}
        for step in reversed(self._steps):
            if step in needed:
                needed.update(step.grounds)
        return [s.sentence for s in dict.fromkeys(self._steps) if s in needed and s.sentence]

    def _open(self, cells: Iterable[Cell]) -> list[Cell]:
        return [cell for cell in cells if cell not in self._ticks and cell not in self._crosses]

    def _give_up(self, why: str, grounds: Iterable[_Step]) -> None:
        if not self.absurdity:
            self.absurdity = _Step(f"Then {why}.", tuple(grounds))
            self._steps.append(self.absurdity)

    def _at_least(self, number: int, cells: list[Cell], because: str, or_else: str) -> None:
        grounds = tuple(self._crosses[cell] for cell in cells if cell in self._crosses)
        if len(cells) - len(grounds) < number:
            self._give_up(or_else, grounds)
        elif len(cells) - len(grounds) == number and (left := self._open(cells)):
            found = self._words.is_at(*left[0])
            if len(left) > 1:
                found = f"that hand has {self._words.cards(card for card, _ in left)}"
            self.mark(left, True, _Step(f"{because}, so {found}.", grounds))

    def _at_most(self, number: int, cells: list[Cell], so: str, or_else: str) -> None:
        grounds = tuple(self._ticks[cell] for cell in cells if cell in self._ticks)
        if len(grounds) > number:
            self._give_up(or_else, grounds)
        elif len(grounds) == number and (left := self._open(cells)):
            held = [card for card, place in cells if (card, place) in self._ticks]
            said = self._words.cards(held) if held else "no card"
            self.mark(left, False, _Step(f"With {said} {so}.", grounds))

    def _answers(self) -> None:
        words = self._words
        for note in self._notes:
            if isinstance(note, HoldsOneOf):
                who, cards = words.seat(note.seat), words.cards(note.cards)
                because = f"Of {cards}, all but one are ruled out for {who}"
                cells = [(card, note.seat) for card in note.cards]
                self._at_least(1, cells, because, f"{who} had no card to show of {cards}")
            elif isinstance(note, SolutionIsNot):
                cards, cells = words.cards(note.cards), [(c, self._centre) for c in note.cards]
                sentence = f"in the centre, the rest of the wrong guess {cards} is in a hand"
                self._at_most(len(cells) - 1, cells, sentence, f"the guess {cards} was right")

    def _last_places(self) -> None:
        for card in self._cards:
            name = self._words.cards([card])
            cells = [(card, place) for place in range(self._centre + 1)]
            because = f"Every other place is ruled out for {name}"
            self._at_least(1, cells, because, f"no place is left for {name}")

    def _full_places(self) -> None:
        for seat, size in enumerate(self._sizes):
            who, cells = self._words.seat(seat), [(card, seat) for card in self._cards]
            sentence = f"the hand of {who} is full, so it has nothing else"
            self._at_most(size, cells, sentence, f"{who} holds more than {size} cards")
            because = f"Only {size} cards are left that {who} could hold"
            self._at_least(size, cells, because, f"too few cards are left for {who}")
        for index, cards in enumerate(self._kinds):
            kind, cells = self._words.kind(index), [(card, self._centre) for card in cards]
            sentence = f"in the centre, every other {kind} is in a hand"
            self._at_most(1, cells, sentence, f"more than one {kind} is in the centre")
            because = f"Every other {kind} is in a hand"
            self._at_least(1, cells, because, f"no {kind} is left for the centre")

    def _busy_hands(self) -> None:
        """Shows that have no card in common each take up a place in the hand."""
        for seat, size in enumerate(self._sizes):
            held = [(card, seat) for card in self._cards if (card, seat) in self._ticks]
            shows = [
                cells
                for note in self._notes
                if isinstance(note, HoldsOneOf) and note.seat == seat
                if set(cells := [(card, seat) for card in note.cards]).isdisjoint(held)
            ]
            room = size - len(held)
            for some in combinations(shows, room) if 0 < room <= _MOST_SHOWS_COMBINED else ():
                named = [cell for show in some for cell in self._open(show)]
                rest = [c for c in self._open((c, seat) for c in self._cards) if c not in named]
                if rest and len(set(named)) == len(named):
                    parts = [self._words.cards([card]) for card, _ in held]
                    parts += [self._words.cards((c for c, _ in self._open(s)), "or") for s in some]
                    crossed = [self._crosses[c] for s in some for c in s if c in self._crosses]
                    who, grounds = self._words.seat(seat), (*map(self._ticks.__getitem__, held),)
                    sentence = f"The hand of {who} is full with these: {'; '.join(parts)}."
                    self.mark(rest, False, _Step(sentence, (*grounds, *crossed)))
