"""Random testing: seeded rule sets, deals and games, with illegal actions mixed in.

In go a program's capabilities and a ``Random``, and out comes a script that the program can be
sent. An illegal action is a legal one with a small change, since a check is most often wrong at its
boundary. The order of all draws must stay as it is: users' files name cases by their seeds.
"""

from dataclasses import replace
from random import Random
from typing import Any

from khfs_ref import Accuse, Action, Ask, Deck, Game, Rules, Show, deal, new_game
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.scripts import (
    Script,
    ScriptBuilder,
    last_question,
    rule_broken,
    untimely_actions,
)
from khfs_verify.games.generate import CornerCases, play, question, random_guess, shuffled

_MOST_ACTIONS = 30
_NOT_CARDS = ("joker", "11H", "1H", "AS", "")


def random_game(start: Game, random: Random) -> Script:
    """A game with illegal actions and looks mixed in, which may go on after its end."""
    builder = ScriptBuilder(start)
    looks = Script.of(start).all_looks
    legal_moves = play(start, CornerCases(random, boldness=random.choice((0.1, 0.25, 0.5))))
    for _ in range(_MOST_ACTIONS):
        is_over = builder.game.phase == "over"
        if is_over or random.random() < 0.35:
            action = illegal_action(builder.game, random)
        else:
            action, _game = next(legal_moves)
        builder.add(action, *random.sample(looks, random.choice((0, 1, 1, 2))))
        if is_over and random.random() < 0.3:
            break
    return with_piles_shuffled(builder.script(then_look=True), random)


def probed_game(start: Game, random: Random) -> Script:
    """A game with many wrong guesses, in which every seat tries at every moment what it may not."""
    builder = ScriptBuilder(start)
    legal_moves = play(start, CornerCases(random, boldness=0.4))
    for _ in range(5 * start.players):
        builder.add(*untimely_actions(builder.game))
        if builder.game.phase == "over":
            break
        action, _game = next(legal_moves)
        builder.add(action)
    return builder.script(then_look=True)


def random_start(
    capabilities: Capabilities, random: Random, *, plain: bool, seats: int | None = None
) -> Game:
    """A fair deal under :func:`random_rules`, for this many ``seats`` if that is possible."""
    rules = random_rules(capabilities, random, plain=plain)
    tables = capabilities.tables(rules)
    if seats is None or seats not in tables:
        seats = random.choice(tables)
    return random_deal(rules, seats, random)


def random_deal(rules: Rules, seats: int, random: Random) -> Game:
    game = deal(seats, rules, seed=random)
    hands = random.sample(game.hands, seats)  # so that any seats may have the larger hands
    return new_game(game.solution, hands, rules, game.face_up, game.face_down)


def random_rules(capabilities: Capabilities, random: Random, *, plain: bool) -> Rules:
    """Supported rules that have a deal: any, or if ``plain`` those nearest to the standard ones."""
    if (plain or capabilities.rules) and capabilities.plain_rule_sets:
        return capabilities.plain_rule_sets[0]
    while True:
        chosen: dict[str, Any] = {
            option: random.choice(values) for option, values in capabilities.values.items()
        }
        if chosen["deck"] == "custom":
            sizes = {kind: random.randint(2, 7) for kind in "abcd"[: random.randint(2, 4)]}
            chosen["deck"] = {kind: [f"{kind}{i}" for i in range(n)] for kind, n in sizes.items()}
        rules = Rules(**chosen)
        if capabilities.tables(rules):
            sized = capabilities.with_hand_sizes(rules)
            return random.choice(sized) if sized and random.random() < 0.5 else rules


def face_down_start(capabilities: Capabilities, random: Random, *, plain: bool) -> Game:
    """A fair deal with cards face down, at one of the program's ``face_down_tables``."""
    tables = capabilities.face_down_tables
    rules, seats = tables[0] if plain else random.choice(tables)
    others = random_rules(capabilities, random, plain=plain)
    rules = replace(others, deck=rules.deck, leftovers=rules.leftovers, hand_size=rules.hand_size)
    return random_deal(rules, seats, random)


def with_piles_shuffled(script: Script, random: Random) -> Script:
    """The same game, with the cards of each pile in a random order."""
    solution = shuffled(script.solution, random)
    face_up = shuffled(script.face_up, random)
    hands = tuple(shuffled(hand, random) for hand in script.hands)
    face_down = shuffled(script.face_down, random)
    return replace(script, solution=solution, hands=hands, face_up=face_up, face_down=face_down)


def illegal_action(game: Game, random: Random) -> Action:
    """An illegal action that is only a little wrong, where one can be found."""
    for _ in range(50):
        action = _plausible_action(game, random)
        if rule_broken(game, action):
            return action
    return Ask(-1, game.solution)


def _plausible_action(game: Game, random: Random) -> Action:
    deck = game.rules.deck
    no_seats = (-1, game.players)
    seats = [*range(game.players), *game.out, *[game.to_act or 0] * 2]
    seat = random.choice(seats if random.random() < 0.9 else no_seats)
    kind = random.choice((Ask, Accuse, Show))
    if kind is Show:
        named = last_question(game) or deck.cards
        pool = [*named, *named, *game.hands[seat % game.players], not_a_card(deck, random)]
        return Show(seat, random.choice(pool))
    cards = random_guess(game, random, is_right=random.random() < 0.4)
    if random.random() <= 0.3:
        cards = _mutated(cards, deck, random)
    if kind is Accuse:
        return Accuse(seat, cards)
    ask = question(game, seat, cards)
    if ask.to is not None and random.random() < 0.3:
        return replace(ask, to=random.choice((None, seat, *no_seats)))
    return ask


def _mutated(cards: tuple[str, ...], deck: Deck, random: Random) -> tuple[str, ...]:
    """The cards with one left out, replaced or added."""
    new = random.choice((random.choice(deck.cards), random.choice(cards), not_a_card(deck, random)))
    at = random.randrange(len(cards))
    instead = random.choice(((), (new,), (new,), (new, cards[at])))
    return *cards[:at], *instead, *cards[at + 1 :]


def not_a_card(deck: Deck, random: Random) -> str:
    """A name that is no card's, though it may be very like one."""
    card = random.choice(deck.cards)
    names = *_NOT_CARDS, card[1:], card[:-1], card.swapcase(), f"{card}s"
    return random.choice([name for name in names if name not in deck.cards])
