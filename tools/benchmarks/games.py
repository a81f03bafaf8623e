"""The seeded games that the benchmarks share."""

from random import Random

from khfs_ref import Ask, Game, Rules, deal


def random_questions(rules: Rules, players: int, seed: int, questions: int) -> list[Game]:
    """A game after 0, 1, 2, ... random questions, each with its answer."""
    random, games = Random(seed), [deal(players, rules, seed=seed)]
    for number in range(questions):
        game = games[-1].apply(Ask(number % players, random.choice(rules.deck.combinations)))
        if game.phase == "show":
            game = game.apply(random.choice(game.legal_actions()))
        games.append(game)
    return games
