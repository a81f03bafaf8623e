"""Games that leave nothing out: very long ones, and sweeps of every card, seat and role."""

from collections.abc import Iterator
from itertools import cycle, permutations
from random import Random

from khfs_ref import Accuse, Game, Rules, Show
from khfs_ref.core.dealing import usual_hand_sizes
from khfs_verify.conformance.generation.random_games import guess, slip
from khfs_verify.conformance.generation.script_builder import Draft, dealt_with, question, with_card
from khfs_verify.conformance.scripts import Look, Script

# Names that a careless comparison takes for one: by substring, by case, as numbers, or by
# Unicode's canonical and compatible forms.
_LOOK_ALIKES = {
    "animal": [("cat", "bobcat"), ("owl", "owls"), ("dog", "Dog"), ("caf\u00e9", "cafe\u0301")],
    "place": [("1", "10"), ("7", "07"), ("\ufb01eld", "field"), ("\u212b", "\u00c5")],
}
_STREAK = 120


def long_game(game: Game, random: Random, questions: int) -> Script:
    """Every possible question in turn, over and over; a wrong guess midway; a win at the end."""
    draft, looks, deck = Draft(game), Script.of(game).all_looks, game.rules.deck
    combinations = cycle(random.sample(deck.combinations, min(len(deck.combinations), questions)))
    for asked in range(1, questions + 1):
        asker = draft.game.askers[0]
        draft.add(question(game, asker, next(combinations), random.randrange(game.players)))
        draft.settle(random)
        if asked == questions // 2 and game.players > 2:
            draft.add(Accuse(asker, guess(game, random, is_right=False)))
        if asked % 200 == 0:
            draft.add(random.choice(looks))
    return _won(draft, Look(asker), Look(None))


def streaks(game: Game, random: Random) -> Iterator[Script]:
    """The same thing many times running: a lapse, one card shown, and a refusal."""
    lapses, shows, slips = Draft(game), Draft(game), Draft(game)
    for _ in range(_STREAK):
        lapses.lapse()
        shows.add(question(game, shows.game.askers[0], with_card(game, game.hands[1][0]), 1))
        shows.settle()
        slips.add(slip(game, random))
    return (_won(draft, Look(0)) for draft in (lapses, shows, slips))


def _won(draft: Draft, *looks: Look) -> Script:
    winner = next(seat for seat in range(draft.game.players) if seat not in draft.game.out)
    draft.bring_about(Accuse(winner, draft.game.solution))
    draft.add(*looks)
    return draft.script()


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
        game = _dealt_to_show(rules, players, solution, unshown, Random(turn))
        draft = Draft(game)
        for seat, hand in enumerate(game.hands):
            for card in hand:
                if (card, seat) in unshown:
                    unshown.remove((card, seat))
                    _ask_holder(draft, card, seat)
                    draft.settle()
        wrong = tuple(kind[(turn + 1) % len(kind)] for kind in deck.kinds)
        draft.bring_about(Accuse((turn + 1) % players, wrong))
        draft.bring_about(Accuse(turn % players, game.solution))
        draft.add(Look(turn % players), Look((turn + 1) % players), Look(None))
        yield draft.script()


def _dealt_to_show(
    rules: Rules, players: int, solution: list[str], unshown: set[tuple[str, int]], random: Random
) -> Game:
    """As far as they have room, seats are dealt cards that they have not yet shown."""
    room, places = list(usual_hand_sizes(rules, players)), dict[str, int]()
    for card, seat in random.sample(sorted(unshown), len(unshown)):
        if room[seat] and card not in places and card not in solution:
            room[seat] -= 1
            places[card] = seat
    game = dealt_with(rules, players, solution, places, random)
    assert game
    return game


def _ask_holder(draft: Draft, card: str, holder: int) -> None:
    while not (askers := [seat for seat in draft.game.askers if seat != holder]):
        draft.lapse()
    asker = askers[len(draft.steps) // 2 % len(askers)]
    draft.add(question(draft.game, asker, with_card(draft.game, card), holder))


def look_alike_games(players: int, random: Random) -> Iterator[Script]:
    """Each of two cards with like names is asked for, shown and guessed in place of the other."""
    kinds = {
        kind: [card for pair in pairs for card in pair] for kind, pairs in _LOOK_ALIKES.items()
    }
    size = sum(map(len, kinds.values()))
    # "cat flap" holds a name of the other kind; the rooms make even hands of at least two.
    dealt = next(n for n in range(max(size, 2 * players), 64) if n % players == 0)
    kinds["place"] += ["cat flap", *(f"room {n}" for n in range(dealt - size + 1))]
    rules = Rules.from_json({"deck": kinds})
    for index, pairs in enumerate(_LOOK_ALIKES.values()):
        for one, other in (order for pair in pairs for order in permutations(pair)):
            rest = [next(c for c in kind if c not in (one, other)) for kind in rules.deck.kinds]
            with_one = [one if at == index else card for at, card in enumerate(rest)]
            if game := dealt_with(rules, players, with_one, {other: 1}, random):
                draft = Draft(game)
                draft.lapse()
                draft.add(Accuse(0, with_card(game, other)), Look(0))
                yield draft.script()
            for holder in (0, 1):
                if game := dealt_with(rules, players, rest, {one: 1, other: holder}, random):
                    asked = question(game, 0, with_one)
                    yield Script.of(game, [asked, Show(1, other), Show(1, one), Look(0)])
