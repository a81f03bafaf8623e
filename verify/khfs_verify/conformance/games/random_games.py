"""Random deals, actions and slips, and whole games of them."""

from dataclasses import replace
from random import Random
from typing import Any

from khfs_ref import Accuse, Action, Ask, Deck, Game, Rules, Show, deal, new_game
from khfs_verify.conformance.scripts import Script, ScriptStep, attempt
from khfs_verify.conformance.transport.offer import Offer

_NOT_CARDS = ("joker", "11H", "1H", "AS", "")


def random_start(offer: Offer, random: Random, *, plain: bool, seats: int = 0) -> Game | None:
    """A fair deal under random supported rules, or as near to the standard ones as has a table.

    It is for this many ``seats``, if that is possible.
    """
    for tries in range(200):
        chosen: dict[str, Any] = {
            option: random.choice(values)
            for option, values in offer.values.items()
            if not plain or (tries and option in ("deck", "leftovers"))
        }
        if chosen.get("deck") == "custom":
            kinds = "abcd"[: random.randint(2, 4)]
            sizes = {kind: random.randint(2, 7) for kind in kinds}
            chosen["deck"] = Deck.custom({k: [f"{k}{i}" for i in range(sizes[k])] for k in kinds})
        rules = Rules(**chosen)
        if tables := offer.tables(rules):
            game = deal(seats if seats in tables else random.choice(tables), rules, seed=random)
            return new_game(game.solution, random.sample(game.hands, game.players), rules)
    return None


def scrambled(script: Script, random: Random) -> Script:
    """The same game with the cards of the deal in any order."""
    hands = tuple(_shuffled(hand, random) for hand in script.hands)
    return replace(script, solution=_shuffled(script.solution, random), hands=hands)


def spoilt_deal(game: Game, random: Random) -> Script:
    """A deal with one card swapped, moved, copied, lost or replaced. A swap may leave it legal."""
    places = [list(game.solution), *map(list, game.hands)]
    source, target = random.choice(places), random.choice(places)
    taken, given = random.randrange(len(source)), random.randrange(len(target))
    match random.randrange(5):
        case 0:
            source[taken], target[given] = target[given], source[taken]
        case 1:
            target.append(source.pop(taken))
        case 2:
            target[given : given + random.randrange(2)] = [source[taken]]
        case 3:
            del source[taken]
        case _:
            source[taken] = random.choice(_NOT_CARDS)
    solution, *hands = map(tuple, places)
    return Script(game.rules.to_json(), solution, tuple(hands))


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
