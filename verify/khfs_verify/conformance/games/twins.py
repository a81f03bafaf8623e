"""Pairs of games that differ only in what one viewer cannot know."""

from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from khfs_ref import Ask, Game, new_game
from khfs_verify.conformance.games.twin_moves import illegal_probes, next_pair, others_slip
from khfs_verify.conformance.scripts import Look, Script, ScriptStep

_BOLDNESS = [0.25] * 8 + [0.9] * 5  # for each action; the last ones make for the game's end
_LONG = 250  # questions


@dataclass(frozen=True)
class Twins:
    viewer: int | None
    one: Script
    other: Script

    def reaches_viewer(self, index: int) -> bool:
        """Whether the reply to step ``index`` is sent to the viewer."""
        step = self.one.steps[index]
        return (step.viewer if isinstance(step, Look) else step.player) == self.viewer

    def keeping(self, indices: list[int]) -> "Twins":
        one, other = (s.with_steps(s.steps[i] for i in indices) for s in (self.one, self.other))
        return replace(self, one=one, other=other)

    def turned(self, first: int) -> "Twins":
        viewer = None if self.viewer is None else (self.viewer - first) % len(self.one.hands)
        return Twins(viewer, self.one.turned(first), self.other.turned(first))

    def look_alike(self) -> bool:
        """Whether the same steps are legal in both, and the viewer sees the same of them."""
        seen = [
            (
                [(new is old, new.phase, new.to_act) for old, new in pairwise(games)],
                games[-1].view(self.viewer),
            )
            for games in (self.one.games(), self.other.games())
        ]
        return seen[0] == seen[1]


def random_twins(
    start: Game, viewer: int | None, random: Random, *, same_centre: bool, swaps: int
) -> Twins:
    """With the same centre the viewer can guess and the game can be won, which reveals more.

    Few ``swaps`` between hands let the games stay alike for long; many leave no secret the same.
    """
    games = start, _redealt(start, viewer, random, same_centre, swaps)
    first = games
    pairs: list[tuple[ScriptStep, ScriptStep]] = [(Look(viewer), Look(viewer))]
    for boldness in _BOLDNESS:
        if viewer is not None:
            pairs += [(probe, probe) for probe in illegal_probes(games, viewer, random)]
        pairs += others_slip(games, viewer, random)
        pair = None if games[0].phase == "over" else next_pair(games, viewer, random, boldness)
        if pair is None:
            break
        games = games[0].apply(pair[0]), games[1].apply(pair[1])
        pairs += [pair, (Look(viewer), Look(viewer))]
    return _twins(viewer, first, pairs)


def long_twins(start: Game, viewer: int | None, random: Random) -> Twins:
    """One round of questions, over and over, for what leaks only late in a game."""
    first = games = start, _redealt(start, viewer, random, same_centre=False, swaps=3)
    pairs: list[tuple[ScriptStep, ScriptStep]] = []
    asked = 0
    while asked < start.players or games[0].phase == "show":
        if not (pair := next_pair(games, viewer, random, boldness=0)):
            return long_twins(start, viewer, random)
        games = games[0].apply(pair[0]), games[1].apply(pair[1])
        pairs.append(pair)
        asked += isinstance(pair[0], Ask)
    pairs = [*pairs * (_LONG // 5 // asked), (Look(viewer), Look(viewer))] * 5
    return _twins(viewer, first, pairs)


def _twins(
    viewer: int | None, starts: tuple[Game, Game], pairs: list[tuple[ScriptStep, ScriptStep]]
) -> Twins:
    one, other = (Script.of(game, [pair[i] for pair in pairs]) for i, game in enumerate(starts))
    return Twins(viewer, one, other)


def _redealt(game: Game, viewer: int | None, random: Random, same_centre: bool, swaps: int) -> Game:
    own = () if viewer is None else game.hands[viewer]
    taken = {*own, *game.solution}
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
    return new_game(solution, hands, game.rules)
