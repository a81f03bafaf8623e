"""Pairs of games that differ only in what one viewer cannot know."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from khfs_ref import Accuse, Action, Ask, Game, Show, new_game
from khfs_verify.conformance.random_games import guess, legal_action, slip
from khfs_verify.conformance.scripts import Look, Script, ScriptStep, attempt

_BOLDNESS = [0.25] * 8 + [0.9] * 5  # for each action; the last ones make for the game's end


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
        pairs = zip(self.one.games(), self.other.games(), strict=True)
        return all(one.view(self.viewer) == other.view(self.viewer) for one, other in pairs)


def random_twins(start: Game, viewer: int | None, random: Random, *, same_centre: bool) -> Twins:
    """With the same centre the viewer can guess and the game can be won, which reveals more."""
    games = start, _redealt(start, viewer, random, same_centre)
    first = games
    pairs: list[tuple[ScriptStep, ScriptStep]] = [(Look(viewer), Look(viewer))]
    for boldness in _BOLDNESS:
        if viewer is not None:
            pairs += [(probe, probe) for probe in _probes(games, viewer, random)]
        pairs += _others_slip(games, viewer, random)
        pair = None if games[0].phase == "over" else _next_pair(games, viewer, random, boldness)
        if pair is None:
            break
        games = games[0].apply(pair[0]), games[1].apply(pair[1])
        pairs += [pair, (Look(viewer), Look(viewer))]
    one, other = (Script.of(game, [pair[i] for pair in pairs]) for i, game in enumerate(first))
    return Twins(viewer, one, other)


def _redealt(game: Game, viewer: int | None, random: Random, same_centre: bool) -> Game:
    own = () if viewer is None else game.hands[viewer]
    kinds = [[card for card in kind if card not in own] for kind in game.rules.deck.kinds]
    solution = game.solution if same_centre else tuple(map(random.choice, kinds))
    swapped = dict(zip(solution, game.solution, strict=True))
    hands = [[swapped.get(card, card) for card in hand] for hand in game.hands]
    others = [hand for seat, hand in enumerate(hands) if seat != viewer]
    # Few swaps let long games stay alike; many leave no secret the same.
    for _ in range(random.choice((1, 3, 20)) if len(others) > 1 else 0):
        left, right = random.sample(others, 2)
        i, j = random.randrange(len(left)), random.randrange(len(right))
        left[i], right[j] = right[j], left[i]
    return new_game(solution, hands, game.rules)


def _next_pair(
    games: tuple[Game, Game], viewer: int | None, random: Random, boldness: float
) -> tuple[Action, Action] | None:
    one, other = games
    for _ in range(40):
        action = legal_action(one, random, boldness)
        if isinstance(action, Ask) and random.random() < 0.5:
            action = _telling_question(games, action, random)
        choices = [action]
        if isinstance(action, Show):
            choices = sorted(other.legal_actions(), key=lambda choice: choice == action)
        elif isinstance(action, Accuse):
            choices = [replace(action, cards=guess(other, random, is_right=False)), action]
        seen = one.apply(action).view(viewer)
        for choice in choices:
            after = attempt(other, choice)
            if after is not other and after.view(viewer) == seen:
                return action, choice
    return None


def _telling_question(games: tuple[Game, Game], ask: Ask, random: Random) -> Ask:
    """Ask for what one seat holds, so that it may have a choice in only one of the games."""
    hand = random.choice(random.choice(games).hands)
    pools = [[card for card in kind if card in hand] or kind for kind in games[0].rules.deck.kinds]
    return replace(ask, cards=tuple(random.choice(pool) for pool in pools))


def _others_slip(
    games: tuple[Game, Game], viewer: int | None, random: Random
) -> list[tuple[Action, Action]]:
    """Another seat tries to show a card of its own, which only that seat may hear about."""
    seat = random.choice([seat for seat in range(games[0].players) if seat != viewer])
    one, other = (Show(seat, random.choice(game.hands[seat])) for game in games)
    is_refused = attempt(games[0], one) is games[0] and attempt(games[1], other) is games[1]
    return [(one, other)] if is_refused else []


def _probes(games: tuple[Game, Game], viewer: int, random: Random) -> Iterator[Action]:
    """Illegal actions by the viewer, whose refusals might say too much."""
    one, other = games
    question = next((e.cards for e in reversed(one.events) if isinstance(e, Ask)), ())
    probes: list[Action] = [Show(viewer, card) for card in (*question, one.solution[0])]
    probes += [Accuse(viewer, one.solution), Ask(viewer, one.solution)]
    probes += [Accuse(viewer, one.solution[:1]), replace(slip(one, random), player=viewer)]
    return (
        probe for probe in probes if attempt(one, probe) is one and attempt(other, probe) is other
    )
