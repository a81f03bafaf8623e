"""Pairs of games that differ only in what one viewer cannot know."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from khfs_ref import Action, Ask, Game, new_game
from khfs_verify.conformance.games.twin_moves import (
    illegal_probes,
    look_alike,
    next_pair,
    others_slip,
)
from khfs_verify.conformance.scripts import Look, Script, ScriptStep

_BOLDNESS = [0.25] * 8 + [0.9] * 5  # for each action; the last ones make for the game's end
_LONG = 250  # questions
_Pairs = list[tuple[ScriptStep, ScriptStep]]


@dataclass(frozen=True)
class Twins:
    viewer: int | None
    one: Script
    other: Script

    def look_alike(self, lacks: Collection[str] = ()) -> bool:
        """Whether the same steps are legal in both, and the viewer sees the same of them."""
        ones, others = self.one.games(), self.other.games()
        if _course(ones) != _course(others):
            return False
        picks_cards = "show_action" in lacks
        moments = dict.fromkeys(zip(ones, others, strict=True)) if picks_cards else ()
        owing = [pair for pair in moments if pair[0].phase == "show"]
        pairs = (ones[-1], others[-1]), *owing
        return all(look_alike(*pair, self.viewer, picks_cards) for pair in pairs)


def _course(games: list[Game]) -> list[object]:
    return [(new is old, new.phase, new.to_act) for old, new in pairwise(games)]


def random_twins(
    start: Game,
    viewer: int | None,
    random: Random,
    lacks: Collection[str] = (),
    *,
    same_centre: bool,
    swaps: int,
) -> Twins:
    """With the same centre the viewer can guess and the game can be won, which reveals more.

    Few ``swaps`` between hands let the games stay alike for long; many leave no secret the same.
    """
    first = games = start, _redealt(start, viewer, random, same_centre, swaps)
    looks: _Pairs = [] if "views" in lacks else [(Look(viewer), Look(viewer))]
    pairs = [*looks]
    for moment, boldness in enumerate(_BOLDNESS):
        if viewer is not None:  # two in three of the probes, and other ones at the next moment
            probes = enumerate(illegal_probes(games, viewer, random), start=moment)
            pairs += [(probe, probe) for count, probe in probes if count % 3]
        pairs += others_slip(games, viewer, random)
        if games[0].phase == "over":
            break
        if not (pair := next_pair(games, viewer, random, boldness, "show_action" in lacks)):
            break
        games = games[0].apply(pair[0]), games[1].apply(pair[1])
        pairs += [pair, *looks]
    return _twins(viewer, first, pairs)


def looked_at_twins(start: Game, viewer: int, random: Random) -> Twins:
    """Two deals, and nothing but a look at each."""
    other = _redealt(start, viewer, random, same_centre=False, swaps=30)
    return _twins(viewer, (start, other), [(Look(viewer), Look(viewer))])


def long_twins(
    start: Game, viewer: int | None, random: Random, lacks: Collection[str] = ()
) -> Twins:
    """One round of questions, over and over, for what leaks only late in a game."""
    for _ in range(20):
        games = start, _redealt(start, viewer, random, same_centre=False, swaps=3)
        if pairs := _round(games, viewer, random, "show_action" in lacks):
            break
    asked = sum(isinstance(action, Ask) for action, _ in pairs)
    looks: _Pairs = [] if "views" in lacks else [(Look(viewer), Look(viewer))]
    return _twins(viewer, games, [*pairs * (_LONG // 5 // max(asked, 1)), *looks] * 5)


def _round(
    games: tuple[Game, Game], viewer: int | None, random: Random, picks_cards: bool
) -> list[tuple[Action, Action]]:
    """Questions and answers that bring the turn back to where it was; none if the games part."""
    start, pairs = games[0], list[tuple[Action, Action]]()
    while len(pairs) < 2 * start.players or games[0].askers != start.askers:
        pair = next_pair(games, viewer, random, 0, picks_cards)
        if pair is None or len(pairs) > _LONG // 5:
            return []
        games = games[0].apply(pair[0]), games[1].apply(pair[1])
        pairs.append(pair)
    return pairs


def _twins(viewer: int | None, starts: tuple[Game, Game], pairs: _Pairs) -> Twins:
    one, other = (Script.of(game, [pair[i] for pair in pairs]) for i, game in enumerate(starts))
    return Twins(viewer, one, other)


def _redealt(game: Game, viewer: int | None, random: Random, same_centre: bool, swaps: int) -> Game:
    own = () if viewer is None else game.hands[viewer]
    taken = {*own, *game.solution, *game.face_up}
    kinds = [[card for card in kind if card not in taken] for kind in game.rules.deck.kinds]
    changed = [] if same_centre else random.sample(kinds, random.choice((1, len(kinds))))
    solution = [
        random.choice(kind) if kind and kind in changed else hidden
        for kind, hidden in zip(kinds, game.solution, strict=True)
    ]
    swapped = dict(zip(solution, game.solution, strict=True))
    hands = [[swapped.get(card, card) for card in hand] for hand in game.hands]
    others = [hand for seat, hand in enumerate(hands) if seat != viewer]
    for _ in range(swaps if len(others) > 1 else 0):
        left, right = random.sample(others, 2)
        i, j = random.randrange(len(left)), random.randrange(len(right))
        left[i], right[j] = right[j], left[i]
    return new_game(solution, hands, game.rules, game.face_up)
