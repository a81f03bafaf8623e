"""Unit propagation on cardinality constraints, with a trail that keeps the reason for each step.

In goes a viewer's evidence. Out comes the residual problem (:func:`propagate`) or, for an
explanation, the trail. As in a SAT solver, that is an implication graph, from which
``derivation.py`` takes the part that leads to one cell.

Propagation is sound: a cell is set only if every deal that fits agrees, and a constraint is dropped
only if the cells that are set satisfy it or another implies it. So the residual problem has exactly
the deals of the evidence. It is not complete: a cell that stays open may still be the same in every
deal, and only the count tells. The formulas of house rules are not propagated.

The fixed point does not depend on the order in which rules are tried, but the derivations do. A
rule is tried only when the simpler ones give nothing, so that they read as a player would argue.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from enum import Enum, auto
from functools import lru_cache, reduce
from itertools import combinations, product
from operator import or_
from typing import NamedTuple

from khfs_verify.deduction.constraints import GapClause, HouseFormula, Quota, constraint_of
from khfs_verify.deduction.evidence import Evidence
from khfs_verify.deduction.residual import Residual, SignedClause

CardSet = int  # one bit for each card
_MOST_CLAUSES_COMBINED = 4  # by the pigeonhole rule, which tries every combination


def propagate(evidence: Evidence) -> Residual | None:
    """The residual problem, or None on a conflict. A residual problem too may have no deal."""
    propagator = Propagator(evidence)
    propagator.run()
    return None if propagator.conflict else propagator.residual()


@lru_cache(maxsize=4096)
def card_set(cards: tuple[int, ...]) -> CardSet:
    return sum(1 << card for card in set(cards))


@lru_cache(maxsize=4096)
def members(cards: CardSet) -> tuple[int, ...]:
    return tuple(card for card in range(cards.bit_length()) if cards >> card & 1)


class Literals(NamedTuple):
    """That all these cards are in this place, or that none of them is."""

    place: int
    cards: CardSet
    are_there: bool


class Inference(Enum):
    """Why a step holds. The first four are assumptions, and the others rules of inference."""

    FACE_UP = auto()
    OWN_HAND = auto()
    CLUE = auto()
    SUPPOSITION = auto()
    AT_LEAST = auto()  # a quota needs every card that is left for it
    AT_MOST = auto()  # a quota is full
    LAST_PLACE = auto()  # a card is ruled out of every other place
    PIGEONHOLE = auto()  # clauses with no card in common take up all the room in a hand
    HALL = auto()  # more cards are confined to some places than those have room for
    CLASH = auto()  # an assumption contradicts an earlier step
    GAP = auto()  # one card is left that the seats of a gap can have shown
    SKIPPED = auto()  # the seats before it had nothing to show, so a skipped seat had nothing
    REFUTED = auto()  # the latest open supposition led to the conflict just before this step
    ALL_DEALS = auto()  # no argument was found, but the solver has shown it


class TrailStep(NamedTuple):
    """An entry of the trail: what a rule ``implies`` from its ``antecedents``; None is a conflict.

    ``clues`` has the indices in the evidence of the clues that the step uses directly.
    """

    rule: Inference
    implies: Literals | None
    antecedents: tuple[Literals, ...] = ()
    clues: tuple[int, ...] = ()
    quota: Quota | None = None

    def decides(self, place: int, are_there: bool) -> CardSet:
        """The cards that this step puts in that place, or rules out of it."""
        if self.implies is None:
            return 0
        if self.implies.place == place:
            return self.implies.cards if self.implies.are_there == are_there else 0
        return self.implies.cards if self.implies.are_there and not are_there else 0


class _Pending(NamedTuple):
    """A quota that may still imply something, and the index of its clue if it has one."""

    quota: Quota
    cards: CardSet
    clues: tuple[int, ...]


class Propagator:
    """A partial assignment to the cells, and its trail. ``conflict`` is the first one met.

    ``deal_quotas`` replaces the evidence's own. ``pigeonhole`` adds a rule that shortens
    explanations, but is too slow for counting.
    """

    def __init__(
        self,
        evidence: Evidence,
        *,
        deal_quotas: Iterable[Quota] | None = None,
        pigeonhole: bool = False,
    ) -> None:
        self.evidence = evidence
        self.trail: list[TrailStep] = []
        self.conflict: TrailStep | None = None
        self._places = evidence.all_places
        self._present: list[CardSet] = [0 for _ in self._places]
        self._absent: list[CardSet] = [0 for _ in self._places]
        self._deck: CardSet = (1 << len(evidence.deck.cards)) - 1
        self._unplaced = self._deck & ~card_set(evidence.face_up)
        self._uses_pigeonhole = pigeonhole
        if deal_quotas is None:
            deal_quotas = evidence.deal_quotas
        self._deal_quotas = [_Pending(quota, card_set(quota.cards), ()) for quota in deal_quotas]
        self._clue_quotas: list[_Pending] = []
        self._gaps: list[tuple[GapClause, int]] = []  # each with the index of its clue
        self._house_formulas: list[HouseFormula] = []
        self._assume_cards_in_sight()
        self._add_clues()

    def _assume_cards_in_sight(self) -> None:
        evidence = self.evidence
        for card in evidence.face_up:
            for place in self._places:
                self.assume(Quota.none_of(place, (card,)), Inference.FACE_UP)
        if evidence.owner is not None:
            others = members(self._deck & ~card_set(evidence.hand))
            self.assume(Quota.all_of(evidence.owner, evidence.hand), Inference.OWN_HAND)
            self.assume(Quota.none_of(evidence.owner, others), Inference.OWN_HAND)

    def _add_clues(self) -> None:
        centre = self.evidence.centre
        for index, clue in enumerate(self.evidence.clues):
            constraint = constraint_of(clue.note, centre)
            if not isinstance(constraint, Quota):
                if isinstance(constraint, GapClause):
                    self._gaps.append((constraint, index))
                else:
                    self._house_formulas.append(constraint)
            elif constraint.most == 0 or constraint.least == len(constraint.cards):
                self.assume(constraint, Inference.CLUE, (index,))
            else:
                self._clue_quotas.append(_Pending(constraint, card_set(constraint.cards), (index,)))

    def branch(self) -> "Propagator":
        """A copy that can go on without changing this one."""
        other = copy(self)
        other.trail = self.trail.copy()
        other._present = self._present.copy()
        other._absent = self._absent.copy()
        return other

    def assume(self, quota: Quota, rule: Inference, clues: tuple[int, ...] = ()) -> None:
        """Take as true a quota that wants all of its cards, or none."""
        place = quota.place
        cards = card_set(quota.cards)
        are_there = quota.most > 0
        known = self._present[place] if are_there else self._absent[place]
        if not cards & ~known:
            return
        opposite = self._absent[place] if are_there else self._present[place]
        self.take(TrailStep(rule, Literals(place, cards, are_there), (), clues, quota))
        if opposite & cards:
            card = next(1 << card for card in quota.cards if opposite >> card & 1)
            both = Literals(place, card, True), Literals(place, card, False)
            self.take(TrailStep(Inference.CLASH, None, both))

    def run(self, goal: Literals | None = None) -> None:
        """Propagate to the fixed point or a conflict, or until the ``goal`` is known."""
        while not self.conflict and not (goal and self.knows(goal)):
            length = len(self.trail)
            self._clue_quotas = self._propagate_quotas(self._clue_quotas)
            if len(self.trail) == length:
                self._gaps = [each for each in self._gaps if self._propagate_gap(*each)]
            if len(self.trail) == length:
                self._place_cards_with_one_place_left()
            if len(self.trail) == length:
                self._deal_quotas = self._propagate_quotas(self._deal_quotas)
            if len(self.trail) == length and self._uses_pigeonhole:
                for hand in self.evidence.hand_quotas:
                    self._fill_by_pigeonhole(hand)
            if len(self.trail) == length:
                return

    def knows(self, literals: Literals) -> bool:
        known = self._present if literals.are_there else self._absent
        return not literals.cards & ~known[literals.place]

    def places(self) -> tuple[frozenset[int], ...]:
        """For each card, the places that are not ruled out."""
        by_card: list[list[int]] = [[] for _ in self.evidence.deck.cards]
        for place, absent in enumerate(self._absent):
            for card in members(self._deck & ~absent):
                by_card[card].append(place)
        return tuple(map(frozenset, by_card))

    def _open_in(self, place: int) -> CardSet:
        return self._deck & ~self._present[place] & ~self._absent[place]

    def take(self, step: TrailStep) -> None:
        """Add a step to the trail. A card that is put in one place is ruled out of the others."""
        self.trail.append(step)
        if step.implies is None:
            self.conflict = self.conflict or step
            return
        place, cards, are_there = step.implies
        if not are_there:
            self._absent[place] |= cards
            return
        self._present[place] |= cards
        self._unplaced &= ~cards
        for other in self._places:
            if other != place:
                self._absent[other] |= cards

    def _propagate_quotas(self, pending: list[_Pending]) -> list[_Pending]:
        """Try each quota once. Returns those that are still neither satisfied nor broken."""
        still_pending = []
        for each in pending:
            quota, cards, clues = each
            place, _, least, most = quota
            present = cards & self._present[place]
            absent = cards & self._absent[place]
            undecided = cards & ~present & ~absent
            certain = present.bit_count()
            possible = certain + undecided.bit_count()
            if least <= certain and possible <= most:
                continue
            if certain >= most and possible > most:
                implied = Literals(place, undecided, False) if certain == most else None
                antecedent = Literals(place, present, True)
                self.take(TrailStep(Inference.AT_MOST, implied, (antecedent,), clues, quota))
            elif possible <= least:
                implied = Literals(place, undecided, True) if possible == least else None
                antecedent = Literals(place, absent, False)
                self.take(TrailStep(Inference.AT_LEAST, implied, (antecedent,), clues, quota))
            else:
                still_pending.append(each)
        return still_pending

    def _propagate_gap(self, gap: GapClause, clue: int) -> bool:
        """Try the clause of a gap. Returns whether it may still imply something."""
        cards = card_set(gap.cards)
        if any(cards & self._present[seat] for seat in gap.seats):
            return False
        ruled_out = tuple(Literals(seat, cards & self._absent[seat], False) for seat in gap.seats)
        left = {each.place: cards & ~each.cards for each in ruled_out if each.cards != cards}
        antecedents = ruled_out
        if gap.skipped:
            holder = next((seat for seat in gap.skipped if cards & self._present[seat]), None)
            if holder is None:
                for seat in () if left else gap.skipped:
                    if cards & ~self._absent[seat]:
                        implied = Literals(seat, cards, False)
                        self.take(TrailStep(Inference.SKIPPED, implied, ruled_out, (clue,)))
                return bool(left)
            held = 1 << members(cards & self._present[holder])[0]
            antecedents += (Literals(holder, held, True),)
        card = reduce(or_, left.values(), 0)
        if card.bit_count() > 1:
            return True
        if len(left) > 1:  # the one card that is left is with one of them, and so nowhere else
            others = (at for at in self._places if at not in left and card & ~self._absent[at])
            steps: list[Literals | None] = [Literals(place, card, False) for place in others]
        else:
            steps = [Literals(min(left), card, True) if left else None]
        for each in steps:
            self.take(TrailStep(Inference.GAP, each, antecedents, (clue,)))
        return len(left) > 1

    def _place_cards_with_one_place_left(self) -> None:
        in_one_or_more = in_two_or_more = 0
        for absent in self._absent:
            in_two_or_more |= in_one_or_more & ~absent
            in_one_or_more |= ~absent
        for card in members(self._unplaced & ~in_two_or_more):
            implied = None
            ruled_out = []
            for place in self._places:
                if self._absent[place] >> card & 1:
                    ruled_out.append(Literals(place, 1 << card, False))
                else:
                    implied = Literals(place, 1 << card, True)
            self.take(TrailStep(Inference.LAST_PLACE, implied, tuple(ruled_out)))

    def _fill_by_pigeonhole(self, hand: Quota) -> None:
        """If n disjoint clauses share a hand's room for n more cards, no other card is in it."""
        seat = hand.place
        held = self._present[seat]
        room = hand.most - held.bit_count()
        if not 0 < room <= _MOST_CLAUSES_COMBINED:
            return
        clauses = [each for each in self._clue_quotas if each.quota.place == seat]
        clauses = [each for each in clauses if each.quota.least and not each.cards & held]
        for some in combinations(clauses, room):
            undecided = self._open_in(seat)
            named = 0
            for clause in some:
                named |= clause.cards
            sizes = sum((clause.cards & undecided).bit_count() for clause in some)
            are_disjoint = sizes == (named & undecided).bit_count()
            if are_disjoint and undecided & ~named:
                implied = Literals(seat, undecided & ~named, False)
                antecedents = Literals(seat, held, True), Literals(seat, named & ~undecided, False)
                clues = tuple(index for clause in some for index in clause.clues)
                self.take(TrailStep(Inference.PIGEONHOLE, implied, antecedents, clues))
                return  # what the simpler rules now give is a step of its own, and comes next

    def cases(self) -> Iterator[list[Quota]]:
        """For each clause of a clue that is still open, the ways in which it can come true."""
        for (place, _, least, _), cards, _ in self._clue_quotas:
            way = Quota.all_of if least else Quota.none_of
            yield [way(place, (card,)) for card in members(cards & self._open_in(place))]
        for gap, _ in self._gaps:
            cells = product(gap.seats, gap.cards)
            yield [Quota.all_of(at, (card,)) for at, card in cells if self._open_in(at) >> card & 1]

    def check_room(self) -> None:
        """Look for a conflict with Hall's marriage condition, among as few hands as will do.

        Each card needs a place of its own. So no deal fits if more cards can only lie in some
        hands and the centre than those have room for.
        """
        seats = [quota.place for quota in self.evidence.hand_quotas if self._open_in(quota.place)]
        for count in range(len(seats) + 1):
            for some in combinations(seats, count):
                if step := self._overcrowding(some):
                    self.take(step)
                    return

    def _overcrowding(self, seats: Sequence[int]) -> TrailStep | None:
        """The first antecedents are the cards that are already in each place that is counted."""
        evidence = self.evidence
        centre = evidence.centre
        sizes = {quota.place: quota.most for quota in evidence.hand_quotas}
        others = [seat for seat in sizes if seat not in seats]
        confined = self._unplaced
        for seat in others:
            confined &= self._absent[seat]
        held = [Literals(seat, self._present[seat], True) for seat in seats]
        room = sum(sizes[h.place] - h.cards.bit_count() for h in held)
        may_be_hidden = confined & ~self._absent[centre]
        room += sum(bool(may_be_hidden & card_set(q.cards)) for q in evidence.centre_quotas)
        if confined.bit_count() <= room:
            return None
        held += [Literals(centre, 0, True)] if may_be_hidden else []
        ruled_out = [Literals(seat, confined, False) for seat in others]
        ruled_out.append(Literals(centre, confined & ~may_be_hidden, False))
        too_many = Quota(centre, members(confined), 0, room)
        return TrailStep(Inference.HALL, None, (*held, *ruled_out), quota=too_many)

    def residual(self) -> Residual:
        """What is left to decide. Call it at a fixed point without a conflict."""
        room = {}
        one_more = set()
        for seat, _, least, most in self.evidence.hand_quotas:
            held = self._present[seat].bit_count()
            room[seat] = max(0, least - held)
            if held + room[seat] < most:
                one_more.add(seat)
        # A clue's quota that is still pending wants some of its cards, or forbids them all.
        clauses: dict[tuple[int, CardSet], None] = {}
        not_hidden: dict[CardSet, None] = {}
        for quota, cards, _ in self._clue_quotas:
            if quota.least:
                clauses[quota.place, cards & self._open_in(quota.place)] = None
            else:
                not_hidden[cards & self._open_in(quota.place)] = None
        places = self.places()
        gaps: dict[SignedClause, None] = {}
        for clause in (each for gap, _ in self._gaps for each in _signed_clauses(gap, places)):
            place, *others = frozenset().union(*(some for _, some in clause))
            if others or place >= self.evidence.centre:
                gaps[clause] = None
            else:  # it is down to one seat, as after a show
                clauses[place, card_set(tuple(card for card, _ in clause))] = None
        not_subsumed = [
            (place, frozenset(members(cards)))
            for place, cards in clauses
            if not any(at == place and some != cards and not some & ~cards for at, some in clauses)
        ]
        return Residual(
            kinds=self.evidence.kinds,
            places=places,
            room=tuple(room[seat] for seat in range(self.evidence.centre)),
            clauses=tuple(not_subsumed),
            not_hidden=tuple(frozenset(members(cards)) for cards in not_hidden),
            one_more=frozenset(one_more),
            conditions=tuple(dict.fromkeys(self._house_formulas)),
            room_face_down=room.get(self.evidence.centre + 1),
            gaps=tuple(gaps),
        )


def _signed_clauses(gap: GapClause, places: Sequence[frozenset[int]]) -> Iterator[SignedClause]:
    """What a gap's clause still demands of the cards, given the ``places`` left for each."""
    held = {card: places[card].intersection(gap.seats) for card in gap.cards}
    clauses = [held]
    if gap.skipped:  # for each card: no skipped seat has it, or else the clause is in force
        possible = (card for card in gap.cards if not places[card].isdisjoint(gap.skipped))
        clauses = [held | {card: places[card].difference(gap.skipped)} for card in possible]
    for clause in clauses:
        if not any(some and some == places[card] for card, some in clause.items()):
            yield frozenset((card, some) for card, some in clause.items() if some)
