"""The seeded games that the benchmarks share."""

from random import Random

from khfs_ref import Ask, Game, Rules, deal
from khfs_ref.core.moves import addressees


def random_questions(
    rules: Rules, players: int, seed: int, questions: int, *, bluffs: bool = True
) -> list[Game]:
    """A game after 0, 1, 2, ... random questions, each with its answers."""
    # With a source of its own from the same seed, the first question would be the solution.
    random = Random(seed)
    games = [deal(players, rules, seed=random)]
    for number in range(questions):
        game = games[-1]
        asker = game.askers[number % len(game.askers)]
        shunned = () if bluffs else game.hands[asker]
        cards = (random.choice([c for c in kind if c not in shunned]) for kind in rules.deck.kinds)
        game = game.apply(
            Ask(asker, tuple(cards), random.choice(addressees(rules, players, asker)))
        )
        while game.phase == "show":
            game = game.apply(random.choice(game.legal_actions()))
        games.append(game)
    return games
