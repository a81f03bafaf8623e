"""Random deals, actions and slips, and whole games of them."""

from dataclasses import replace
from random import Random
from typing import Any

from khfs_ref import Accuse, Action, Ask, Deck, Game, Rules, Show, deal, new_game
from khfs_verify.conformance.generation.script_builder import (
    Draft,
    last_question,
    question,
    refused_moves,
)
from khfs_verify.conformance.protocol.capabilities import Offer
from khfs_verify.conformance.scripts import Script, attempt

_NOT_CARDS = ("joker", "11H", "1H", "AS", "")


def random_rules(offer: Offer, random: Random, *, plain: bool) -> Rules:
    """Supported rules that have a table: any, or as near to the standard ones as can be."""
    if (plain or offer.rules) and (rule_sets := offer.plain_rule_sets):
        return rule_sets[0]
    while True:
        chosen: dict[str, Any] = {
            option: random.choice(values) for option, values in offer.values.items()
        }
        if chosen["deck"] == "custom":
            sizes = {kind: random.randint(2, 7) for kind in "abcd"[: random.randint(2, 4)]}
            chosen["deck"] = {kind: [f"{kind}{i}" for i in range(n)] for kind, n in sizes.items()}
        if offer.tables(rules := Rules(**chosen)):
            return rules


def random_start(offer: Offer, random: Random, *, plain: bool, seats: int = 0) -> Game:
    """A fair deal under :func:`random_rules`, for this many ``seats`` if that is possible."""
    tables = offer.tables(rules := random_rules(offer, random, plain=plain))
    game = deal(seats if seats in tables else random.choice(tables), rules, seed=random)
    return new_game(game.solution, random.sample(game.hands, game.players), rules, game.face_up)


def scrambled(script: Script, random: Random) -> Script:
    """The same game with the cards of the deal in any order."""
    solution, face_up, *hands = (
        _shuffled(pile, random) for pile in (script.solution, script.face_up, *script.hands)
    )
    return replace(script, solution=solution, hands=tuple(hands), face_up=face_up)


def _shuffled(cards: tuple[str, ...], random: Random) -> tuple[str, ...]:
    return tuple(random.sample(cards, len(cards)))


def random_game(game: Game, random: Random) -> Script:
    """Play to the end or to a limit, with slips mixed in, and views in between."""
    draft, looks = Draft(game), Script.of(game).all_looks
    boldness = random.choice((0.1, 0.25, 0.5))
    for _ in range(30):
        is_over = draft.game.phase == "over"
        is_slip = is_over or random.random() < 0.35
        draft.add(
            slip(draft.game, random) if is_slip else legal_action(draft.game, random, boldness)
        )
        draft.add(*random.sample(looks, random.choice((0, 1, 1, 2))))
        if is_over and random.random() < 0.3:
            break
    return scrambled(draft.script(then_look=True), random)


def probed_game(game: Game, random: Random) -> Script:
    """A game with many wrong guesses, in which every seat tries at every moment what it may not."""
    draft = Draft(game)
    for _ in range(5 * game.players):
        draft.add(*refused_moves(draft.game))
        if draft.game.phase == "over":
            break
        draft.add(legal_action(draft.game, random, boldness=0.4))
    return draft.script(then_look=True)


def legal_action(game: Game, random: Random, boldness: float) -> Action:
    if game.phase == "show":
        return random.choice(game.legal_actions())
    if random.random() < boldness and (accusers := game.accusers):
        return Accuse(random.choice(accusers), guess(game, random, is_right=random.random() < 0.15))
    asker, to = random.choice(game.askers), random.randrange(game.players)
    if random.random() < 0.15 and (earlier := [e for e in game.events if isinstance(e, Ask)]):
        return question(game, asker, random.choice(earlier).cards, to)
    pools: Any = game.rules.deck.kinds
    if random.random() < 0.4:
        # Questions that go far round the table or lapse are the telling ones, and rare by chance.
        hands = game.hands
        near = {*game.solution, *game.face_up, *hands[asker], *hands[asker - 1]}
        pools = [[card for card in kind if card in near] for kind in pools]
    return question(game, asker, _shuffled(tuple(map(random.choice, pools)), random), to)


def guess(game: Game, random: Random, *, is_right: bool) -> tuple[str, ...]:
    """The solution, or a guess that is often just one card away from it."""
    cards, kinds = list(game.solution), game.rules.deck.kinds
    for kind in [] if is_right else random.sample(range(len(kinds)), random.choice((1, 1, 2))):
        cards[kind] = random.choice([card for card in kinds[kind] if card != cards[kind]])
    return _shuffled(tuple(cards), random)


def not_a_card(deck: Deck, random: Random) -> str:
    """A name that is no card's, though it may be very like one."""
    card = random.choice(deck.cards)
    names = *_NOT_CARDS, card[1:], card[:-1], card.swapcase(), f"{card}s"
    return random.choice([name for name in names if name not in deck.cards])


def slip(game: Game, random: Random) -> Action:
    """An illegal action that is only a little wrong, where one can be found."""
    deck, players = game.rules.deck, game.players
    seats = [*range(players), *game.out, *[game.to_act or 0] * 2]
    for _ in range(50):
        seat = random.choice(seats if random.random() < 0.9 else (-1, players))
        action: Action
        if (kind := random.choice((Ask, Accuse, Show))) is Show:
            named = last_question(game) or deck.cards
            shown = [*named, *named, *game.hands[seat % players], not_a_card(deck, random)]
            action = Show(seat, random.choice(shown))
        else:
            cards = _spoilt(guess(game, random, is_right=random.random() < 0.4), deck, random)
            action = question(game, seat, cards) if kind is Ask else Accuse(seat, cards)
        if isinstance(action, Ask) and action.to is not None and random.random() < 0.3:
            action = replace(action, to=random.choice((None, seat, -1, players)))
        if attempt(game, action) is game:
            return action
    return Ask(-1, game.solution)


def _spoilt(cards: tuple[str, ...], deck: Deck, random: Random) -> tuple[str, ...]:
    """Now and then with a card left out, replaced or added."""
    if random.random() > 0.3:
        return cards
    spare = random.choice(
        (random.choice(deck.cards), random.choice(cards), not_a_card(deck, random))
    )
    at = random.randrange(len(cards))
    return (
        *cards[:at],
        *random.choice(((), (spare,), (spare,), (spare, cards[at]))),
        *cards[at + 1 :],
    )
