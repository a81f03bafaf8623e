"""What one seat can deduce as a game goes on, kept up to date incrementally.

A bot asks after every question whether its seat knows the solution, and an exact count each time
would be slow. Mostly the seat does not know, and the cheapest proof of that is a witness: a second
deal that fits the seat's clues and has another solution. So we keep the deals that are one swap
away from the real one, drop each when a clue rules it out, and count only when none is left.

Looking at the real deal saves time and leaks nothing: a witness that fits is one of the deals that
the count would find, so every answer is the one that the seat's exact notepad gives. The clues
themselves come only from what the seat saw.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from khfs_ref import Ask, Deck, Fact, Pass, Show
from khfs_ref.core.events import RecordEvent
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.constraints import AnyNote, HouseFormula, Quota, constraint_of
from khfs_verify.deduction.counting.model_counting import check_deck_size, count_residual
from khfs_verify.deduction.evidence import THE_DEAL, Clue, clues_in, gather
from khfs_verify.deduction.house_evidence import notes_of
from khfs_verify.deduction.propagation import propagate
from khfs_verify.deduction.residual import Residual
from khfs_verify.formulas.moments import Moment
from khfs_verify.formulas.monitor import Formulas, Monitor, are_about_the_deal_only
from khfs_verify.formulas.syntax import TRUE, At, Formula, Picked, Secret, subformulas, substitute
from khfs_verify.formulas.truth_tables import true_in_at_least, truth_table
from khfs_verify.games.house_knowledge import KnowingHouse, with_what_was_seen
from khfs_verify.games.house_rules import House
from khfs_verify.games.position import Position

_ROUNDS_OF_PATIENCE = 10


class Deductions:
    """One seat's clues in one game. Ask it only between questions, and never about the past.

    ``beliefs`` are extra facts, which are taken as true unless they contradict the clues.
    """

    def __init__(self, start: Position, seat: int) -> None:
        self._seat = seat
        self._deck = start.table.rules.deck
        self._record_at_start = start.game.record_for(seat)
        self._hand_sizes = start.game.hand_sizes
        self._evidence_at_start = gather(self._transcript_of(()))
        self._position = start
        self._clues: tuple[Clue, ...] = ()
        self._clues_before: list[int] = []  # how many there were before each question
        self._deals = _NearbyDeals(start, seat)
        self._fitting = self._deals.all
        self._known_solution: tuple[str, ...] | None = None
        self._house: _HouseWatch | None = None
        rules = (
            _about_secrets(start.house.monitor.formulas) if isinstance(start.house, House) else ()
        )
        if rules or isinstance(start.house, KnowingHouse):
            self._house = _HouseWatch(rules)
            self._learn(tuple(self._house.clues_at(start, _moment_of(start), THE_DEAL)))

    def solution(self, position: Position, beliefs: Sequence[Fact] = ()) -> tuple[str, ...] | None:
        """The solution, if only one is possible."""
        if self._known_solution:
            return self._known_solution
        self._catch_up(position)
        believed = self._clues_of(beliefs)
        if self._deals_that_fit(believed).bit_count() > 1:  # no two of them have the same solution
            return None
        residual = self._residual(believed)
        solutions = count_residual(residual).solutions if residual else {}
        if not solutions:
            assert beliefs, "the real deal fits a real view"
            return self.solution(position)
        if len(solutions) > 1:
            return None
        cards = tuple(self._deck.cards[card] for card in min(solutions))
        if not beliefs:
            self._known_solution = cards
        return cards

    def is_stuck(self, position: Position, beliefs: Sequence[Fact] = ()) -> bool:
        """Whether several solutions are possible, and the seat can learn nothing more of them."""
        self._catch_up(position)
        return self._has_asked_all(position, beliefs) or self._has_stalled()

    def _has_asked_all(self, position: Position, beliefs: Sequence[Fact]) -> bool:
        """Whether each card that may be hidden is known to be in no hand.

        Answers tell only of the hands, so none can then change the odds of a solution. That fails
        if a house rule ties the hands to the centre.
        """
        if not self._evidence_at_start.face_down:
            return False
        if self._deals_that_fit(self._clues_of(beliefs)) & self._deals.with_a_hidden_card_held:
            return False
        residual = self.residual(position, beliefs)
        if residual.conditions:
            return False
        odds = count_residual(residual)
        centre = residual.centre
        may_be_held = any(any(counts[:centre]) for counts in odds.counts if counts[centre])
        return len(odds.solutions) > 1 and not may_be_held

    def _has_stalled(self) -> bool:
        """Whether the last rounds of questions have taught the seat nothing.

        House rules may bar the questions that would tell, or allow them again later. What will be
        legal is too hard to foresee, so the seat goes by what has happened.
        """
        questions = _ROUNDS_OF_PATIENCE * len(self._hand_sizes)
        if len(self._clues_before) < questions:
            return False
        old_clues = self._clues[: self._clues_before[-questions]]
        then = propagate(replace(self._evidence_at_start, clues=old_clues))
        assert then, "the real deal fits a real view"
        now = self.residual(self._position)
        if then.places != now.places:
            return False
        odds = count_residual(now)
        return len(odds.solutions) > 1 and odds.deals == count_residual(then).deals

    def residual(self, position: Position, beliefs: Sequence[Fact] = ()) -> Residual:
        """All that the seat knows, as a residual problem that some deal fits."""
        self._catch_up(position)
        believed = self._clues_of(beliefs)
        residual = self._residual(believed)
        if residual and (self._deals_that_fit(believed) or count_residual(residual).deals):
            return residual
        assert beliefs, "the real deal fits a real view"
        return self.residual(position)

    def _residual(self, believed: tuple[Clue, ...]) -> Residual | None:
        check_deck_size(self._deck)
        return propagate(replace(self._evidence_at_start, clues=self._clues + believed))

    def _deals_that_fit(self, clues: tuple[Clue, ...]) -> int:
        """Those of the nearby deals that are known to fit these clues too."""
        fitting = self._fitting
        for clue in clues:
            fitting &= self._deals.fitting(clue.note)
        return fitting

    def _catch_up(self, position: Position) -> None:
        if position is self._position:
            return
        events = position.seen_since(self._position, self._seat)
        transcript = self._transcript_of(events)
        house_clues = {}
        if self._house:
            actions = (index for index, event in enumerate(events) if not isinstance(event, Pass))
            for later, index in zip(position.since(self._position), actions, strict=True):
                real = _moment_of(later)
                self._deals.moments.append(real)
                seen = real.seen_as(events[index], self._deck)
                house_clues[index] = self._house.clues_at(later, seen, transcript.entries[index])
        clues = tuple(clues_in(transcript, house_clues))
        self._clues_before += [
            len(self._clues) + bisect_left(clues, index, key=lambda clue: clue.entry.position)
            for index, event in enumerate(events)
            if isinstance(event, Ask)
        ]
        self._learn(clues)
        self._position = position

    def _learn(self, clues: tuple[Clue, ...]) -> None:
        self._clues += clues
        self._fitting = self._deals_that_fit(clues)

    def _clues_of(self, events: Sequence[RecordEvent]) -> tuple[Clue, ...]:
        return tuple(clues_in(self._transcript_of(events), {})) if events else ()

    def _transcript_of(self, events: Sequence[RecordEvent]) -> Transcript:
        """The events of a view are legal and include every pass, so they need no referee."""
        entries = tuple(Entry(index, event) for index, event in enumerate(events))
        return Transcript(self._record_at_start, self._hand_sizes, entries, None, None)


class _HouseWatch:
    """What ``house_evidence`` finds in a seat's record, by a monitor that follows the game."""

    def __init__(self, rules: Formulas) -> None:
        self._rules = rules
        self._monitor: Monitor | None = None
        self._moments: list[Moment] = []
        self._known: set[Formula] = {TRUE}

    def clues_at(self, position: Position, seen: Moment, entry: Entry) -> list[Clue]:
        """The new clues of the next position. ``seen`` is its moment, as the seat saw it."""
        self._moments.append(seen)
        if isinstance(position.house, KnowingHouse):  # its conditions are a spectator's
            conditions = tuple(
                with_what_was_seen(c, self._moments) for c in position.house.conditions
            )
        else:
            self._monitor = self._monitor.at(seen) if self._monitor else Monitor(self._rules, seen)
            conditions = self._monitor.values
        clues = []
        for condition in conditions:
            if condition not in self._known:
                self._known.add(condition)
                notes = notes_of(condition, position.table, self._moments)
                clues += [Clue(note, entry, "HOUSE-1") for note in notes]
        return clues


@lru_cache(maxsize=8)
def _about_secrets(rules: Formulas) -> Formulas:
    """The house rules that speak of unseen cards. The others tell a seat nothing new.

    A monitor folds the constants of all its rules, unless all are about the deal alone. So do we,
    for the clues to have the same form as those of a record.
    """
    if are_about_the_deal_only(rules):
        return rules
    return tuple(
        substitute(rule, lambda leaf: leaf)
        for rule in rules
        if any(isinstance(part, At | Secret) for part in subformulas(rule))
    )


def _moment_of(position: Position) -> Moment:
    assert position.house
    return position.house.moment


class _NearbyDeals:
    """The real deal, and each that swaps a hidden card with an unseen one of its kind.

    A set of them is a truth table. ``moments`` has the real ones, as far as house rules need them.
    """

    def __init__(self, start: Position, seat: int) -> None:
        game = start.game
        deck = start.table.rules.deck
        self.moments = [_moment_of(start)] if start.house else []
        self._centre = centre = game.players
        cards_by_place = (*game.hands, game.solution, game.face_down)
        piles = [card_numbers(deck, cards) for cards in cards_by_place]
        self._at = at = [[0] * len(deck.cards) for _ in piles]  # by place and card
        for place, pile in enumerate(piles):
            for card in pile:
                at[place][card] = -1
        deal = 1
        self.with_a_hidden_card_held = 0
        for holder, card, hidden in _swaps(deck, piles, centre, seat):
            deal <<= 1
            if holder < centre:
                self.with_a_hidden_card_held |= deal
            for place in holder, centre:
                at[place][card] ^= deal
                at[place][hidden] ^= deal
        self.all = 2 * deal - 1

    def fitting(self, note: AnyNote) -> int:
        """The deals that fit a note. For a formula it may miss some, which costs only time."""
        constraint = constraint_of(note, self._centre)
        if isinstance(constraint, HouseFormula):
            return truth_table(constraint.formula, self._where_true)
        assert isinstance(constraint, Quota), "a view has no gaps"
        place, cards, least, most = constraint
        cells = [self._at[place][card] for card in cards]
        return true_in_at_least(least, cells) & ~true_in_at_least(most + 1, cells)

    def _where_true(self, atom: Formula) -> int:
        """A deal needs just one choice of the unseen cards, and we try the nearest to the real."""
        if isinstance(atom, At):
            return self._at[self._centre if atom.seat is None else atom.seat][atom.card]
        assert isinstance(atom, Picked)
        moment = self.moments[atom.moment]
        picked = moment.picked or ()
        if not isinstance(moment.action, Show):
            return -1 if atom.card in picked else 0
        holds = self._at[moment.action.player]
        preferred = [*picked, *moment.named]
        table = holds[atom.card]
        for card in preferred[: preferred.index(atom.card)]:
            table &= ~holds[card]
        return table


def _swaps(
    deck: Deck, piles: list[tuple[int, ...]], centre: int, seat: int
) -> Iterator[tuple[int, int, int]]:
    """Each card of another seat or face down, after its place, and the hidden card of its kind."""
    for kind in deck.kinds:
        of_kind = frozenset(card_numbers(deck, kind))
        (hidden,) = of_kind.intersection(piles[centre])
        for holder, pile in enumerate(piles):
            if holder not in (seat, centre):
                yield from ((holder, card, hidden) for card in of_kind.intersection(pile))
