"""Hypothesis strategies for rules, deals, actions and games, for testing your own code."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from hypothesis import strategies as st

from khfs_ref import Accuse, Action, Ask, Deck, Game, Rules, Show, new_game
from khfs_ref.core.dealing import (
    MAX_PLAYERS,
    MIN_PLAYERS,
    possible_hand_sizes,
    tables_with_a_deal,
    usual_hand_sizes,
)
from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS, UNDEALT
from khfs_ref.records.allowances import has_face_down

__all__ = ["any_actions", "decks", "games", "legal_actions", "new_games", "rule_sets"]


@st.composite
def decks(draw: st.DrawFn) -> Deck:
    """The named decks, and small custom ones."""
    sizes = draw(st.sampled_from(list(DECKS)) | st.lists(st.integers(2, 5), min_size=2, max_size=4))
    if isinstance(sizes, str):
        return DECKS[sizes]
    kinds = zip("abcd", sizes, strict=False)
    return Deck.custom({kind: [f"{kind}{i}" for i in range(size)] for kind, size in kinds})


def rule_sets(deck: st.SearchStrategy[Deck] | None = None) -> st.SearchStrategy[Rules]:
    """Every combination of options. They shrink towards the standard game."""
    options = {name: st.sampled_from(values) for name, values in OPTIONS.items()}
    return st.builds(Rules, deck=decks() if deck is None else deck, **options).flatmap(_hand_sizes)


def _hand_sizes(rules: Rules) -> st.SearchStrategy[Rules]:
    if rules.leftovers not in UNDEALT:
        return st.just(rules)
    most = usual_hand_sizes(rules, MIN_PLAYERS)[0]
    return (st.none() | st.integers(1, most)).map(lambda size: replace(rules, hand_size=size))


@st.composite
def new_games(
    draw: st.DrawFn,
    rules: st.SearchStrategy[Rules] | None = None,
    players: Sequence[int] = range(MIN_PLAYERS, MAX_PLAYERS + 1),
) -> Game:
    """A game before its first question, at one of those tables that has a deal."""

    def tables(chosen: Rules) -> list[int]:
        return [seats for seats in tables_with_a_deal(chosen) if seats in players]

    chosen = draw((rule_sets() if rules is None else rules).filter(tables))
    table = draw(st.sampled_from(tables(chosen)))
    sizes = draw(st.sampled_from(possible_hand_sizes(chosen, table)))
    solution = [draw(st.sampled_from(kind)) for kind in chosen.deck.kinds]
    pack = iter(draw(st.permutations([c for c in chosen.deck.cards if c not in solution])))
    hands = [list(islice(pack, size)) for size in sizes]
    face_up, face_down = ((), list(pack)) if has_face_down(chosen) else (list(pack), ())
    return new_game(draw(st.permutations(solution)), hands, chosen, face_up, face_down)


@st.composite
def legal_actions(draw: st.DrawFn, game: Game) -> Action:
    """A legal action in a game that is not over, with its cards in any order."""
    legal = game.legal_actions()
    # Most legal actions are wrong guesses; left to chance, games would be short and never won.
    asks = [action for action in legal if isinstance(action, Ask)]
    wins = [a for a in legal if isinstance(a, Accuse) and a.cards == game.solution]
    pool = draw(st.sampled_from([asks, asks, asks, legal, legal, legal, legal, wins]))
    action = draw(st.sampled_from(pool or legal))
    if isinstance(action, Show):
        return action
    return replace(action, cards=tuple(draw(st.permutations(action.cards))))


def any_actions(game: Game) -> st.SearchStrategy[Action]:
    """Well-formed actions that are mostly illegal: any seat or none, any cards or unknown ones."""
    deck = game.rules.deck
    seats = st.integers(-1, game.players)
    card = st.sampled_from([*deck.cards, "joker"])
    asked = [name for event in game.events if isinstance(event, Ask) for name in event.cards]
    cards = st.sampled_from(deck.combinations) | st.lists(card, max_size=5).map(tuple)
    shown = st.sampled_from(asked[-len(deck.kinds) :] or deck.cards) | card
    return (
        st.builds(Ask, seats, cards, st.none() | seats)
        | st.builds(Show, seats, shown)
        | st.builds(Accuse, seats, cards)
    )


@st.composite
def games(
    draw: st.DrawFn, start: st.SearchStrategy[Game] | None = None, max_actions: int = 20
) -> Game:
    """A game after some legal actions."""
    game = draw(new_games() if start is None else start)
    for _ in range(draw(st.integers(0, max_actions))):
        if game.phase != "over":
            game = game.apply(draw(legal_actions(game)))
    return game
