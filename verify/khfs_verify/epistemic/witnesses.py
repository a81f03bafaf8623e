"""Between one world and a game that could be played: a deal, the cards shown, the guesses.

Moments, seats and other worlds in words.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, product
from typing import NamedTuple

from khfs_ref import Accusation, Accuse, Ask, Record, Show, new_game
from khfs_ref.errors import listed, printable
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.records.referee import Transcript
from khfs_verify.bridge import card_numbers, deal_record
from khfs_verify.epistemic.history import PublicHistory
from khfs_verify.epistemic.structure import Choices, Worlds
from khfs_verify.formulas.syntax import At, Formula, Picked
from khfs_verify.solvers.bdd import Set

FACE_UP = -1
_MOST_MOVED = 6  # cards; past that, finding the very nearest world is not worth its time


class World(NamedTuple):
    """The place of each card (a seat, after them the centre, or FACE_UP), and for each moment the
    cards that its action showed or guessed."""

    places: tuple[int, ...]
    picks: tuple[tuple[int, ...], ...]
    centre: int

    @classmethod
    def of(cls, full: Transcript) -> "World":
        record, deck, picks = full.record, full.record.rules.deck, [tuple[int, ...]()]
        piles = [*record.hands, record.solution]
        place = {card: at for at, pile in enumerate(piles) for card in pile or ()}
        for entry in full.entries:
            match entry.event:
                case Ask():
                    picks.append(())
                case Show(card=str(card)):
                    picks.append(card_numbers(deck, (card,)))
                case Accusation(cards=tuple(cards)):
                    picks.append(card_numbers(deck, deck.sorted(cards)))
        return cls(
            tuple(place.get(card, FACE_UP) for card in deck.cards), tuple(picks), record.players
        )

    @property
    def solution(self) -> tuple[int, ...]:
        return tuple(card for card, place in enumerate(self.places) if place == self.centre)

    def says(self, atom: Formula) -> bool:
        if isinstance(atom, Picked):
            return atom.card in self.picks[atom.moment]
        assert isinstance(atom, At)
        return self.places[atom.card] == (self.centre if atom.seat is None else atom.seat)

    def cards_of(self, moments: Sequence[int]) -> set[int]:
        return set(chain.from_iterable(self.picks[moment] for moment in moments))

    def choice_literals(self, worlds: Worlds, index: int) -> Iterator[Set]:
        picked = self.cards_of(worlds.choices[index].moments)
        for card in worlds.choices[index].cards:
            yield worlds.chosen[index][card] if card in picked else ~worlds.chosen[index][card]

    def literals(self, worlds: Worlds, choices: Choices) -> Iterator[Set]:
        for variables, at in zip(worlds.at, self.places, strict=True):
            yield from (v if place == at else ~v for place, v in enumerate(variables))
        for index in sorted(choices):
            yield from self.choice_literals(worlds, index)

    def as_set(self, worlds: Worlds, choices: Choices) -> Set:
        return worlds.diagrams.cube(self.literals(worlds, choices))


def pick(
    worlds: Worlds, among: Set, moment: int, choices: Choices, near: World | None = None
) -> World:
    """One of these worlds, which keeps as much of ``near`` as it can."""
    values = (_nearest(worlds, among, choices, near) if near else among).pick_cube() or []

    def is_true(variable: Set) -> bool:
        number = variable.node_var()
        return variable.valid() if number is None else bool(values[number])

    rows = [list(map(is_true, card)) for card in worlds.at]
    deal = World(tuple(row.index(True) if any(row) else FACE_UP for row in rows), (), worlds.centre)
    picks = [_fitting(worlds.history, deal, number, near) for number in range(moment + 1)]
    for index in choices:
        choice = worlds.choices[index]
        cards = {card for card in choice.cards if is_true(worlds.chosen[index][card])}
        if choice.is_guess:
            guesses = chain([picks[choice.moments[0]]], _wrong_guesses(worlds.history, deal))
            picks[choice.moments[0]] = next(g for g in guesses if choice.cards & set(g) == cards)
        elif not near or near.cards_of(choice.moments) != cards:
            for number, card in zip(choice.moments, _one_each(cards, choice.options), strict=True):
                picks[number] = (card,)
    return deal._replace(picks=tuple(picks))


def _nearest(worlds: Worlds, among: Set, choices: Choices, near: World) -> Set:
    stays = [worlds.at[card][place] for card, place in enumerate(near.places) if place != FACE_UP]
    for moved in range(_MOST_MOVED + 1):
        if (close := among & worlds.diagrams.at_least(len(stays) - moved, stays)).satisfiable():
            among = close
            break
    for literal in near.literals(worlds, choices):
        if (narrower := among & literal).satisfiable():
            among = narrower
    return among


def _fitting(
    history: PublicHistory, deal: World, moment: int, near: World | None
) -> tuple[int, ...]:
    """Cards that the action can have shown or guessed on this deal; if possible, those of near."""
    now, before = history.moments[moment], [near.picks[moment]] if near else []
    if now.picked is not None:
        return tuple(sorted(now.picked))
    if isinstance(now.action, Show):
        shows = chain(before, zip(now.named))
        return next(show for show in shows if deal.places[show[0]] == now.action.player)
    return next(g for g in chain(before, _wrong_guesses(history, deal)) if g != deal.solution)


def _wrong_guesses(history: PublicHistory, deal: World) -> Iterator[tuple[int, ...]]:
    return filter(deal.solution.__ne__, product(*history.evidence.kinds))


def _one_each(cards: Collection[int], shows: Sequence[frozenset[int]]) -> list[int]:
    """A card for each show, such that every one of ``cards`` is used: a bipartite matching."""
    used: dict[int, int] = {}

    def place(card: int, tried: set[int]) -> bool:
        for index, options in enumerate(shows):
            if card in options and index not in tried:
                tried.add(index)
                if index not in used or place(used[index], tried):
                    used[index] = card
                    return True
        return False

    for card in cards:
        place(card, set())
    return [used.get(i, min(options.intersection(cards))) for i, options in enumerate(shows)]


def played(world: World, history: PublicHistory) -> Record:
    """The full record of the world, as the engine plays it."""
    table, cards = history.record, history.record.rules.deck.cards
    dealt = deal_record(table, world.places)
    hands = [hand or () for hand in dealt.hands]
    game = new_game(dealt.solution or (), hands, table.rules.without_house(), table.face_up)
    for now, picked in zip(history.moments, world.picks, strict=False):
        match now.action:
            case Ask():
                game = game.apply(now.action)
            case Show(player):
                game = game.show(player, cards[picked[0]])
            case Accusation(player, heard):
                game = game.apply(Accuse(player, heard or tuple(cards[card] for card in picked)))
    return replace(game.record(), rules=table.rules, names=table.names, face_up=table.face_up)


class WorldWords:
    def __init__(self, history: PublicHistory) -> None:
        self._history, self._record = history, history.record

    def cards(self, cards: Sequence[int]) -> str:
        return printable(" ".join(self._record.rules.deck.cards[card] for card in cards))

    def seats(self, seats: Sequence[int]) -> str:
        return listed(map(self._record.name_of, seats)) if seats else "a spectator"

    def knowers(self, seats: Sequence[int]) -> str:
        return self.seats(seats) + " together" * (len(seats) > 1)

    def place(self, moment: int) -> str:
        return self._record.place_of(self._history.entries[moment][0].position)

    def when(self, moment: int) -> str:
        return f"after {self.place(moment)}" if moment else "at the deal"

    def point(self, moment: int) -> str:
        passes = " and the passes after it" * (len(self._history.entries[moment]) > 1)
        return self.place(moment) + passes if moment else "the deal"

    def where(self, card: int, world: World) -> str:
        place = world.places[card]
        if place in (FACE_UP, world.centre):
            return "face up" if place == FACE_UP else "in the centre"
        return f"with {self._record.name_of(place)}"

    def events(self, moment: int, world: World, viewers: Sequence[int] | None = None) -> str:
        """An action and its passes, as these seats saw them; with None, in full."""
        action, *passes = (entry.event for entry in self._history.entries[moment])
        cards = tuple(self._record.rules.deck.cards[card] for card in world.picks[moment])
        if cards and (viewers is None or self._history.viewers(moment).intersection(viewers)):
            if isinstance(action, Show):
                action = replace(action, card=cards[0])
            elif isinstance(action, Accusation):
                action = replace(action, cards=cards)
        return printable("; ".join(event_to_text(each, self._record) for each in (action, *passes)))

    def differences(self, world: World, real: World) -> Iterator[str]:
        for card, (place, really) in enumerate(zip(world.places, real.places, strict=True)):
            if place != really:
                here, there = self.where(card, world), self.where(card, real)
                yield f"{self.cards([card])} is {here}, not {there}"
        for moment, (picked, truly) in enumerate(zip(world.picks, real.picks, strict=False)):
            if picked != truly and (action := self._history.moments[moment].action):
                deed = "shows" if isinstance(action, Show) else "guesses"
                yield (
                    f"{self.seats([action.player])} {deed} {self.cards(picked)}, "
                    f"not {self.cards(truly)}, at {self.place(moment)}"
                )
