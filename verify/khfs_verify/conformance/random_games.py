"""Generated games: sweeps that use every card and seat in every role, random games, long games."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from random import Random
from typing import Any

from khfs_ref import Accuse, Action, Ask, Deck, Game, Rules, Show, deal, new_game
from khfs_verify.conformance.scripts import Script, ScriptStep, attempt
from khfs_verify.conformance.support import Support

_NOT_CARDS = ("joker", "11H", "1H", "AS", "")


def random_start(support: Support, random: Random, *, plain: bool = False) -> Game | None:
    """A fair deal under random supported rules, or as near to the standard ones as has a table."""
    for tries in range(200):
        chosen: dict[str, Any] = {
            option: random.choice(values)
            for option, values in support.values.items()
            if not plain or (tries and option in ("deck", "leftovers"))
        }
        if chosen.get("deck") == "custom":
            kinds = "abcd"[: random.randint(2, 4)]
            sizes = {kind: random.randint(2, 7) for kind in kinds}
            chosen["deck"] = Deck.custom({k: [f"{k}{i}" for i in range(sizes[k])] for k in kinds})
        rules = Rules(**chosen)
        if tables := support.tables(rules):
            game = deal(random.choice(tables), rules, seed=random)
            return new_game(game.solution, random.sample(game.hands, game.players), rules)
    return None


def scrambled(script: Script, random: Random) -> Script:
    """The same game with the cards of the deal in any order."""
    hands = tuple(_shuffled(hand, random) for hand in script.hands)
    return replace(script, solution=_shuffled(script.solution, random), hands=hands)


def _shuffled(cards: tuple[str, ...], random: Random) -> tuple[str, ...]:
    return tuple(random.sample(cards, len(cards)))


def random_game(game: Game, random: Random) -> Script:
    """Play to the end or to a limit, with slips mixed in, and views in between."""
    script = Script.of(game)
    steps: list[ScriptStep] = []
    boldness = random.choice((0.1, 0.25, 0.5))
    for _ in range(30):
        is_slip = game.phase == "over" or random.random() < 0.35
        action = slip(game, random) if is_slip else legal_action(game, random, boldness)
        steps += [action, *random.sample(script.all_looks, random.choice((0, 1, 1, 2)))]
        if game.phase == "over" and random.random() < 0.3:
            break
        game = attempt(game, action)
    return scrambled(script.with_steps([*steps, *script.all_looks]), random)


def legal_action(game: Game, random: Random, boldness: float) -> Action:
    legal = game.legal_actions()
    if game.phase == "show":
        return random.choice(legal)
    by_seat = legal[:: len(game.rules.deck.combinations)]
    accusers = [action.player for action in by_seat if isinstance(action, Accuse)]
    if accusers and random.random() < boldness:
        return Accuse(random.choice(accusers), guess(game, random, is_right=random.random() < 0.15))
    asker = random.choice([action.player for action in by_seat if isinstance(action, Ask)])
    earlier = [event.cards for event in game.events if isinstance(event, Ask)]
    if earlier and random.random() < 0.15:
        return Ask(asker, random.choice(earlier))
    # Questions that go far round the table or lapse are the telling ones, and rare by chance.
    near = {*game.solution, *game.hands[asker], *game.hands[asker - 1]}
    kinds = game.rules.deck.kinds
    pools = [[c for c in kind if c in near] for kind in kinds] if random.random() < 0.4 else kinds
    return Ask(asker, _shuffled(tuple(map(random.choice, pools)), random))


def guess(game: Game, random: Random, *, is_right: bool) -> tuple[str, ...]:
    """The solution, or a guess that is often just one card away from it."""
    cards, kinds = list(game.solution), game.rules.deck.kinds
    for kind in [] if is_right else random.sample(range(len(kinds)), random.choice((1, 1, 2))):
        cards[kind] = random.choice([card for card in kinds[kind] if card != cards[kind]])
    return _shuffled(tuple(cards), random)


def slip(game: Game, random: Random) -> Action:
    """An illegal action that is only a little wrong, where one can be found."""
    deck = game.rules.deck
    question = next((e.cards for e in reversed(game.events) if isinstance(e, Ask)), deck.cards)
    for _ in range(50):
        seats = [*range(game.players), *game.out, game.to_act or 0, game.to_act or 0]
        seat = random.choice(seats if random.random() < 0.9 else (-1, game.players))
        cards = list(guess(game, random, is_right=random.random() < 0.4))
        if random.random() < 0.3:
            spare = random.choice([*deck.cards, *cards, *cards, *_NOT_CARDS])
            at = random.randrange(len(cards))
            cards[at : at + 1] = random.choice(([], [spare], [spare], [spare, cards[at]]))
        shown = random.choice([*question, *question, *game.hands[seat % game.players], "joker"])
        choices = Ask(seat, tuple(cards)), Accuse(seat, tuple(cards)), Show(seat, shown)
        action = random.choice(choices)
        if attempt(game, action) is game:
            return action
    return Ask(-1, game.solution)


def long_game(game: Game, random: Random, questions: int) -> Script:
    """Every possible question in turn, over and over; a wrong guess midway; a win at the end."""
    script, deck = Script.of(game), game.rules.deck
    steps: list[ScriptStep] = []
    combinations = cycle(random.sample(deck.combinations, min(len(deck.combinations), questions)))
    for asked in range(1, questions + 1):
        asker = game.legal_actions()[0].player
        game = _played(game, steps, Ask(asker, next(combinations)))
        if game.phase == "show":
            game = _played(game, steps, random.choice(game.legal_actions()))
        if asked == questions // 2 and game.players > 2:
            game = _played(game, steps, Accuse(asker, guess(game, random, is_right=False)))
        if asked % 100 == 0:
            steps.append(random.choice(script.all_looks))
    return script.with_steps([*steps, Accuse(asker, game.solution), *script.all_looks])


def sweep(rules: Rules, players: int) -> Iterator[Script]:
    """Games in which every seat holds and shows every card, asks, passes, is out and wins, and
    every card is asked for, guessed rightly and wrongly, and hidden."""
    deck = rules.deck
    unshown = {(card, seat) for card in deck.cards for seat in range(players)}
    rounds = max(players, *map(len, deck.kinds))
    for turn in range(rounds * players):
        if turn >= rounds and not unshown:
            return
        solution = [kind[turn % len(kind)] for kind in deck.kinds]
        pack = [card for card in deck.cards if card not in solution]
        Random(turn).shuffle(pack)
        game = new_game(solution, [pack[seat::players] for seat in range(players)], rules)
        script, steps = Script.of(game), list[ScriptStep]()
        for seat, hand in enumerate(game.hands):
            for card in hand:
                if (card, seat) in unshown:
                    unshown.remove((card, seat))
                    game = _ask_until_shown(game, steps, card)
        if not game.events:
            game = _played(game, steps, Ask(0, game.solution))
        wrong = tuple(kind[(turn + 1) % len(kind)] for kind in deck.kinds)
        steps += [Accuse((turn + 1) % players, wrong), Accuse(turn % players, game.solution)]
        yield script.with_steps([*steps, *script.all_looks])


def _ask_until_shown(game: Game, steps: list[ScriptStep], card: str) -> Game:
    kinds = zip(game.rules.deck.kinds, game.solution, strict=True)
    cards = tuple(card if card in kind else hidden for kind, hidden in kinds)
    while game.phase != "show":  # the holder's own question lapses; the next seat's does not
        game = _played(game, steps, Ask(game.legal_actions()[0].player, cards))
    return _played(game, steps, game.legal_actions()[0])


def _played(game: Game, steps: list[ScriptStep], action: Action) -> Game:
    steps.append(action)
    return game.apply(action)
