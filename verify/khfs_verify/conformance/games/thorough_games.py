"""Games that leave nothing out: very long ones, and sweeps of every card, seat and role."""

from collections.abc import Iterator
from itertools import cycle
from random import Random

from khfs_ref import Accuse, Action, Ask, Game, Rules, new_game
from khfs_verify.conformance.games.random_games import guess
from khfs_verify.conformance.scripts import Script, ScriptStep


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
