"""Actions for both of two twin games, which the viewer cannot tell apart."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from random import Random

from khfs_ref import Accuse, Action, Ask, Game, Show
from khfs_verify.conformance.games.drafts import last_question, question
from khfs_verify.conformance.games.random_games import guess, legal_action, slip
from khfs_verify.conformance.scripts import attempt


def next_pair(
    games: tuple[Game, Game], viewer: int | None, random: Random, boldness: float, picks_cards: bool
) -> tuple[Action, Action] | None:
    one, other = games
    for _ in range(40):
        action = legal_action(one, random, boldness)
        if isinstance(action, Ask) and random.random() < 0.7:
            action = _telling_question(games, viewer, action, random)
        if isinstance(action, Accuse) and viewer is not None and random.random() < 0.3:
            own = Accuse(viewer, tuple(map(random.choice, one.rules.deck.kinds)))
            action = action if attempt(one, own) is one else own
        choices = [action]
        if isinstance(action, Show):
            choices = sorted(other.legal_actions(), key=lambda choice: choice == action)
        elif isinstance(action, Accuse):
            choices = [replace(action, cards=guess(other, random, is_right=False)), action]
        first = one.apply(action)
        for choice in choices:
            second = attempt(other, choice)
            if second is not other and look_alike(first, second, viewer, picks_cards):
                return action, choice
    return None


def look_alike(one: Game, other: Game, viewer: int | None, picks_cards: bool) -> bool:
    """A program that ``picks_cards`` answers a whole question at once, with any cards it likes."""
    if one.view(viewer) != other.view(viewer):
        return False
    if not picks_cards or one.phase != "show":
        return True
    pairs = product(one.legal_actions(), other.legal_actions())
    return all(look_alike(one.apply(a), other.apply(b), viewer, True) for a, b in pairs)


def _telling_question(
    games: tuple[Game, Game], viewer: int | None, ask: Ask, random: Random
) -> Ask:
    """Name cards that lie differently in the two games, in a way that the answer may not show."""
    game = random.choice(games)
    kinds, aim = game.rules.deck.kinds, random.randrange(3)
    wanted = set(game.solution)
    if aim == 0:  # a seat has a choice, perhaps in one game only
        wanted = set(random.choice(game.hands))
    elif aim == 1 and viewer is not None:  # the viewer owes a card, and the other one is hidden
        own = random.choice(game.hands[viewer])
        wanted = wanted.difference(*(kind for kind in kinds if own in kind)) | {own}
    # Otherwise the question lapses in one game, and in the other only if the asker is bluffing.
    pools = [[card for card in kind if card in wanted] or kind for kind in kinds]
    return replace(ask, cards=tuple(random.choice(pool) for pool in pools))


def others_slip(
    games: tuple[Game, Game], viewer: int | None, random: Random
) -> list[tuple[Action, Action]]:
    """Another seat tries to show a card of its own, which only that seat may hear about."""
    seat = random.choice([seat for seat in range(games[0].players) if seat != viewer])
    one, other = (Show(seat, random.choice(game.hands[seat])) for game in games)
    is_refused = attempt(games[0], one) is games[0] and attempt(games[1], other) is games[1]
    return [(one, other)] if is_refused else []


def illegal_probes(games: tuple[Game, Game], viewer: int, random: Random) -> Iterator[Action]:
    """Illegal actions by the viewer, whose refusals might say too much."""
    one, other = games
    probes: list[Action] = [Show(viewer, card) for card in (*last_question(one), one.solution[0])]
    probes += [Accuse(viewer, one.solution), question(one, viewer, one.solution)]
    probes += [Accuse(viewer, one.solution[:1]), replace(slip(one, random), player=viewer)]
    return (
        probe for probe in probes if attempt(one, probe) is one and attempt(other, probe) is other
    )
