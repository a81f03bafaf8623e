"""Systematic games, for faults that random ones are unlikely to meet.

A sweep puts every card and seat in every role. Long games and streaks find a limit or a counter
that the rules do not have. Decks with similar names find a careless comparison of strings.
"""

from collections.abc import Iterator
from itertools import cycle, permutations
from random import Random

from khfs_ref import Accuse, Game, Rules, Show
from khfs_ref.core.dealing import usual_hand_sizes
from khfs_verify.conformance.generation.random_games import illegal_action
from khfs_verify.conformance.scripts import (
    Look,
    Script,
    ScriptBuilder,
    answered_by,
    dealt_with,
    solution_with,
)
from khfs_verify.games.generate import question, random_guess

# Pairs that are equal by substring, by case, as numbers, or in one of Unicode's normal forms.
_SIMILAR_NAMES = {
    "animal": [("cat", "bobcat"), ("owl", "owls"), ("dog", "Dog"), ("caf\u00e9", "cafe\u0301")],
    "place": [("1", "10"), ("7", "07"), ("\ufb01eld", "field"), ("\u212b", "\u00c5")],
}
_SEPARATORS = ("", " ", ",", "-", "|", "/", ":", "_")
_STREAK = 120


def sweep(rules: Rules, players: int) -> Iterator[Script]:
    """Games that between them have every card and every seat in every role.

    Every seat shows every card, asks, passes, is out and wins. Every card is asked for, hidden,
    and named in a right and a wrong guess. Each card that lies face down is asked for.
    """
    deck = rules.deck
    unshown = {(card, seat) for card in deck.cards for seat in range(players)}
    fewest_games = max(players, *map(len, deck.kinds))
    for number in range(fewest_games * players):
        if number >= fewest_games and not unshown:
            return
        solution = [kind[number % len(kind)] for kind in deck.kinds]
        game = _deal_unshown(rules, players, solution, unshown, Random(number))
        builder = ScriptBuilder(game)
        for seat, hand in enumerate(game.hands):
            for card in hand:
                if (card, seat) in unshown:
                    unshown.remove((card, seat))
                    _have_shown(builder, card, seat)
        for card in game.face_down:
            builder.add(question(game, builder.game.askers[0], solution_with(game, card)))
        winner = number % players
        loser = (number + 1) % players
        wrong = tuple(kind[(number + 1) % len(kind)] for kind in deck.kinds)
        builder.add_when_legal(Accuse(loser, wrong))
        builder.add_when_legal(Accuse(winner, game.solution))
        builder.add(Look(winner), Look(loser), Look(None))
        yield builder.script()


def _deal_unshown(
    rules: Rules, players: int, solution: list[str], unshown: set[tuple[str, int]], random: Random
) -> Game:
    """A deal that gives each seat, as far as it has room, cards that it has not yet shown."""
    room = list(usual_hand_sizes(rules, players))
    places: dict[str, int] = {}
    for card, seat in random.sample(sorted(unshown), len(unshown)):
        if room[seat] and card not in places and card not in solution:
            room[seat] -= 1
            places[card] = seat
    game = dealt_with(rules, players, solution, places, random)
    assert game
    return game


def _have_shown(builder: ScriptBuilder, card: str, holder: int) -> None:
    while builder.game.askers == (holder,):
        builder.lapse()
    askers = [seat for seat in builder.game.askers if seat != holder]
    asker = askers[len(builder.steps) // 2 % len(askers)]
    builder.add(question(builder.game, asker, solution_with(builder.game, card), holder))
    builder.show_owed_cards()


def long_game(game: Game, random: Random, questions: int) -> Script:
    """A game that cycles through the possible questions, with a wrong guess midway and a win."""
    builder = ScriptBuilder(game)
    looks = Script.of(game).all_looks
    possible = game.rules.deck.combinations
    combinations = cycle(random.sample(possible, min(len(possible), questions)))
    for asked in range(1, questions + 1):
        asker = builder.game.askers[0]
        builder.add(question(game, asker, next(combinations), random.randrange(game.players)))
        builder.show_owed_cards(random)
        if asked == questions // 2 and game.players > 2:
            builder.add(Accuse(asker, random_guess(game, random, is_right=False)))
        if asked % 200 == 0:
            builder.add(random.choice(looks))
    builder.win()
    builder.add(Look(asker), Look(None))
    return builder.script()


def streaks(game: Game, random: Random) -> Iterator[Script]:
    """Three games that each repeat one thing: a lapse, the show of one card, and a refusal."""
    lapses, shows, refusals = (ScriptBuilder(game) for _ in range(3))
    for _ in range(_STREAK):
        lapses.lapse()
        shows.add(question(game, shows.game.askers[0], answered_by(game, 1), 1))
        shows.show_owed_cards()
        refusals.add(illegal_action(game, random))
    for builder in (lapses, shows, refusals):
        builder.win()
        builder.add(Look(0))
        yield builder.script()


def similar_name_games(players: int, random: Random) -> Iterator[Script]:
    """Games in which a card is asked for, shown and guessed in place of one with a similar name."""
    rules = _rules_with_similar_names(players)
    for index, pairs in enumerate(_SIMILAR_NAMES.values()):
        for one, other in (order for pair in pairs for order in permutations(pair)):
            neither = [next(c for c in kind if c not in (one, other)) for kind in rules.deck.kinds]
            with_one = [one if at == index else card for at, card in enumerate(neither)]
            if game := dealt_with(rules, players, with_one, {other: 1}, random):
                builder = ScriptBuilder(game)
                builder.lapse()
                builder.add(Accuse(0, solution_with(game, other)), Look(0))
                yield builder.script()
            for holder in (0, 1):
                if game := dealt_with(rules, players, neither, {one: 1, other: holder}, random):
                    asked = question(game, 0, with_one)
                    yield Script.of(game, [asked, Show(1, other), Show(1, one), Look(0)])
    yield from _joined_name_games(players, random)


def _joined_name_games(players: int, random: Random) -> Iterator[Script]:
    """Games with a wrong guess whose names, when they are joined, spell those of the solution."""
    for separator in _SEPARATORS:
        solution, guess = ("1", f"1{separator}b"), (f"1{separator}1", "b")
        kinds = [[hidden, wrong] for hidden, wrong in zip(solution, guess, strict=True)]
        kinds[0] += (f"card {number}" for number in range(2 * players - 2))
        for order in (kinds, kinds[::-1]):  # a program may join them in either
            rules = Rules.from_json({"deck": dict(zip(("first", "second"), order, strict=True))})
            game = dealt_with(rules, players, solution, dict.fromkeys(guess, 1), random)
            assert game
            builder = ScriptBuilder(game)
            builder.lapse()
            builder.add(Accuse(0, rules.deck.sorted(guess)), Look(0))
            yield builder.script()


def _rules_with_similar_names(players: int) -> Rules:
    kinds = {
        kind: [card for pair in pairs for card in pair] for kind, pairs in _SIMILAR_NAMES.items()
    }
    size = sum(map(len, kinds.values()))
    # "cat flap" holds a name of the other kind; the rooms make even hands of at least two.
    dealt = next(n for n in range(max(size, 2 * players), 64) if n % players == 0)
    kinds["place"] += ["cat flap", *(f"room {n}" for n in range(dealt - size + 1))]
    return Rules.from_json({"deck": kinds})
