"""Cells, clues and the steps of propagation, as sentences for a player."""

from collections.abc import Sequence

from khfs_ref import Accusation, Ask, Fact, Pass, Show
from khfs_ref.core.events import FACE_DOWN, Gap
from khfs_ref.errors import listed, printable
from khfs_ref.records.referee import Entry
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.constraints import (
    Constraint,
    GapClause,
    HouseFormula,
    Quota,
    constraint_of,
)
from khfs_verify.deduction.evidence import THE_DEAL, Clue, Evidence
from khfs_verify.deduction.propagation import Inference, Literals, TrailStep, members
from khfs_verify.formulas.syntax import FALSE
from khfs_verify.games.names import Names


class Wording(Names):
    """The sentences for one record. All that it returns is safe to print."""

    @property
    def centre(self) -> int:
        return self.record.players

    def place(self, entry: Entry) -> str:
        """Where a reader finds this entry in the record."""
        return self.record.place_of(entry.cited)

    def cell(self, card: int, place: int, is_there: bool) -> str:
        return self._lies(self.cards([card]), place, is_there)

    def _lies(self, cards: str, place: int, is_there: bool) -> str:
        if place == self.centre:
            return f"{cards} {'is' if is_there else 'is not'} in the centre"
        if place > self.centre:
            return f"{cards} {'is' if is_there else 'is not'} face down"
        return f"{self.seat(place)} {'holds' if is_there else 'does not hold'} {cards}"

    def solution(self, by_kind: Sequence[Sequence[int]]) -> str:
        """What is known of the centre, from the cards of each kind that may be there."""
        if all(len(cards) == 1 for cards in by_kind):
            return f"the solution is {self.spaced(card for (card,) in by_kind)}"
        kinds = (f"the {self.kind(n)} is {self.cards(c, 'or')}" for n, c in enumerate(by_kind))
        return f"the solution is still open: {'; '.join(kinds)}"

    # Clues

    def clue(self, clue: Clue) -> str:
        """When the clue's event happened, what it was, and what it means."""
        if clue.entry is THE_DEAL:
            when = "At the deal"
        elif _is_before_its_citation(clue.entry):
            when = f"By {self.place(clue.entry)}"
        else:
            when = f"At {self.place(clue.entry)}"
        return f"{when}, {self._event(clue, constraint_of(clue.note, self.centre))}."

    def _event(self, clue: Clue, constraint: Constraint) -> str:
        kept = f'the house rule "{printable(clue.house or "")}" was kept'
        if clue.rests_on_the_past:
            kept = f"after all that had happened, {kept}"
        if isinstance(constraint, HouseFormula):
            deals = "no deal allows" if constraint.formula is FALSE else "only some deals allow"
            return f"{kept}, which {deals}"
        event = clue.entry.event
        asked = clue.question.event if clue.question else None
        asker = self.seat(asked.player) if isinstance(asked, Ask) else "the asker"
        if isinstance(event, Gap):
            return self._gap(event, constraint, asker)
        assert isinstance(constraint, Quota)
        all_cards = self.cards(constraint.cards)
        any_card = self.cards(constraint.cards, "or")
        if clue.house is not None:
            return f"{kept}, so {self._lies(any_card, constraint.place, constraint.least > 0)}"
        if isinstance(event, Fact):
            found = "was found to" if event.holds else "was found not to"
            if event.player is None:
                return f"{any_card} {found} be in the centre"
            if event.player == FACE_DOWN:
                return f"{any_card} {found} be face down"
            return f"{self.seat(event.player)} {found} hold {any_card}"
        if isinstance(event, Accusation):
            return self._accusation(event, constraint)
        who = self.seat(event.player)
        if isinstance(event, Pass):
            passed = "had passed" if _is_before_its_citation(clue.entry) else "passed"
            none = "neither" if len(constraint.cards) == 2 else "none of them"
            return f"{who} {passed} when {asker} asked for {all_cards}, so holds {none}"
        if isinstance(event, Show) and event.card is None:
            showed = "owes" if clue.entry.implied else "showed"
            return f"{who} {showed} {asker} a card, so holds {any_card}"
        return f"{who} showed {all_cards}"

    def _gap(self, gap: Gap, clause: Quota | GapClause, asker: str) -> str:
        who = self.viewers(gap.showed or (), "or")
        any_card = self.cards(clause.cards, "or")
        if isinstance(clause, Quota):
            return f"{who} showed {asker} a card, so holds {any_card}"
        if not clause.skipped:
            return f"{who} showed {asker} a card, so one of them holds {any_card}"
        skipped, earlier = (self.viewers(seats, "or") for seats in (clause.skipped, clause.seats))
        return f"{who} was the next to show, so {skipped} holds {any_card} only if {earlier} does"

    def _accusation(self, event: Accusation, quota: Quota) -> str:
        who = self.seat(event.player)
        if quota.place != self.centre:
            hand = self.cards(card_numbers(self.deck, event.hand or ()))
            return f"{who} guessed wrongly and revealed a hand of {hand}"
        cards = self.cards(quota.cards)
        if not quota.least:
            return f"{who} wrongly guessed {cards}, so they are not all in the centre"
        if event.correct:
            return f"{who} rightly guessed {cards}"
        return f"{who} saw {cards} in the centre"

    # Steps of propagation

    def step(self, step: TrailStep, evidence: Evidence) -> str:
        """The sentence for any step but one that only assumes a clue."""
        if step.rule in (Inference.GAP, Inference.SKIPPED):
            return self._gap_step(step, evidence)
        if step.implies is None:
            if step.rule is Inference.ALL_DEALS:
                return "No way to fill the hands agrees with all this."
            return f"Then {self._conflict(step, evidence)}."
        place, cards, are_there = step.implies
        named = self._card_set(step.implies)
        match step.rule:
            case Inference.FACE_UP:
                return f"{named} lies face up."
            case Inference.OWN_HAND:
                return f"The hand of {self.seat(place)} is {self.cards(evidence.hand)}."
            case Inference.SUPPOSITION:
                return f"Suppose that {self._lies(named, place, are_there)}."
            case Inference.REFUTED:
                return f"The supposition was wrong: {self._lies(named, place, are_there)}."
            case Inference.ALL_DEALS:
                cell = self._lies(named, place, are_there)
                return f"In every way to fill the hands that agrees with all this, {cell}."
            case Inference.AT_MOST:
                if not step.antecedents[0].cards:
                    return "No card is left over to lie face down."
                held = self._card_set(step.antecedents[0])
                return f"With {held} {self._no_room_left(step, evidence)}."
            case Inference.PIGEONHOLE:
                contents = self._contents_of_a_full_hand(step, evidence)
                hand = self._hand(place).removeprefix("the ")
                return f"The {hand} is full with these: {contents}."
        is_one = cards.bit_count() == 1
        found = self._lies(named, place, True) if is_one else f"{self._holder(place)} has {named}"
        if step.rule is Inference.LAST_PLACE:
            return f"Every other place is ruled out for {named}, so {found}."
        return f"{self._no_choice_left(step, evidence)}, so {found}."

    def _gap_step(self, step: TrailStep, evidence: Evidence) -> str:
        gap = evidence.constraint(evidence.clues[step.clues[0]])
        assert isinstance(gap, GapClause)
        who, cards = self.viewers(gap.seats, "or"), self.cards(gap.cards)
        if step.rule is Inference.SKIPPED:
            skipped = self.viewers(gap.skipped)
            return f"All of {cards} are ruled out for {who}, so also for {skipped}."
        ruled_out = [each for each in step.antecedents if not each.are_there]
        held = [each for each in step.antecedents if each.are_there]
        given = "".join(f"{self._lies(self._card_set(a), a.place, True)}, and " for a in held)
        if step.implies is None:
            return f"Then {given}all of {cards} are ruled out for {who}, which cannot be."
        card = self._card_set(step.implies)
        holders = [each.place for each in ruled_out if not each.cards & step.implies.cards]
        left = f"nothing else of {cards} is left for {who}"
        return f"Now {given}{left}, so {self.viewers(holders, 'or')} holds {card}."

    def _no_room_left(self, step: TrailStep, evidence: Evidence) -> str:
        assert step.quota
        if step.clues:
            return f"in the centre, the rest of {self.cards(step.quota.cards)} is not"
        if step.quota.place == self.centre:
            return f"in the centre, every other {self._dealt_out(step.quota, evidence)}"
        return f"{self._hand(step.quota.place)} is full, so it has nothing else"

    def _no_choice_left(self, step: TrailStep, evidence: Evidence) -> str:
        assert step.quota
        who = self._holder(step.quota.place)
        if step.clues:
            return f"Of {self.cards(step.quota.cards)}, all but one are ruled out for {who}"
        if step.quota.place == self.centre:
            return f"Every other {self._dealt_out(step.quota, evidence)}"
        cards = "1 card is" if step.quota.least == 1 else f"{step.quota.least} cards are"
        return f"Only {cards} left that {who} could hold"

    def _contents_of_a_full_hand(self, step: TrailStep, evidence: Evidence) -> str:
        held, ruled_out = (members(each.cards) for each in step.antecedents)
        parts = [self.cards([card]) for card in held]
        for index in step.clues:
            cards = set(evidence.constraint(evidence.clues[index]).cards)
            part = self.cards(cards.difference(ruled_out), "or")
            if gone := cards.intersection(ruled_out):
                part += f" (with {self.cards(gone)} ruled out)"
            parts.append(part)
        return "; ".join(parts)

    def _conflict(self, step: TrailStep, evidence: Evidence) -> str:
        first = step.antecedents[0]
        if step.rule is Inference.CLASH:
            said = self._lies(self._card_set(first), first.place, True)
            return f"it is both true and false that {said}"
        if step.rule is Inference.LAST_PLACE:
            return f"no place is left for {self._card_set(first)}"
        quota = step.quota
        assert quota
        if step.rule is Inference.HALL:
            places = listed((self._holder(a.place) for a in step.antecedents if a.are_there), "or")
            cards = f"the {len(quota.cards)} cards {self.cards(quota.cards)}"
            return (
                f"{cards} can only be with {places}, where there is room for {quota.most} of them"
            )
        who = self._holder(quota.place)
        has_too_many = step.rule is Inference.AT_MOST
        if step.clues:
            if has_too_many:
                return f"{self.cards(quota.cards)} are all hidden"
            clue = evidence.clues[step.clues[0]]
            is_show = isinstance(clue.entry.event, Show) and clue.house is None
            lacks = "had no card to show" if is_show else "has none"
            return f"{who} {lacks} of {self.cards(quota.cards)}"
        if quota.place == self.centre:
            if has_too_many:
                return f"more than one {self._kind_of(quota)} is in the centre"
            return f"no {self._kind_of(quota)} is left for the centre"
        if has_too_many:
            return f"{who} holds more than {quota.most} card{'' if quota.most == 1 else 's'}"
        return f"too few cards are left for {who}"

    def _card_set(self, literals: Literals) -> str:
        return self.cards(members(literals.cards))

    def _holder(self, place: int) -> str:
        if place < self.centre:
            return self.seat(place)
        return "the centre" if place == self.centre else "the face-down pile"

    def _hand(self, place: int) -> str:
        return f"the hand of {self.seat(place)}" if place < self.centre else self._holder(place)

    def _kind_of(self, quota: Quota) -> str:
        """The name of the kind that a quota of the centre is about."""
        card = self.deck.cards[quota.cards[0]]
        return self.kind(next(n for n, cards in enumerate(self.deck.kinds) if card in cards))

    def _dealt_out(self, quota: Quota, evidence: Evidence) -> str:
        where = "in a hand or face up" if evidence.face_up else "in a hand"
        where += " or face down" if evidence.face_down else ""
        return f"{self._kind_of(quota)} is {where}"


def _is_before_its_citation(entry: Entry) -> bool:
    """Whether this is an unwritten pass, which came before the answer that is cited for it."""
    return entry.implied and entry.question is None
