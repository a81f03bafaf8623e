"""Deducing bots that differ in which card they show, when they hold several."""

from khfs_ref import Show
from khfs_verify import deducing_bot


def preferring(turn, cards):
    preferred = [show for show in turn.shows if show.card in cards]
    return turn.random.choice(preferred or turn.shows) if turn.shows else deducing_bot(turn)


def shown(turn):
    return {event.card for event in turn.view.events if isinstance(event, Show)}


def old_card(turn):
    """One that it has shown before, to anyone."""
    return preferring(turn, shown(turn))


def fresh_card(turn):
    """One that it has never shown."""
    return preferring(turn, set(turn.view.hand) - shown(turn))


def largest_kind(turn):
    """The one of the kind that has most cards: a picture, or in Cluedo a room."""
    return preferring(turn, max(turn.rules.deck.kinds, key=len))
