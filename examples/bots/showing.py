"""Deducing bots that differ in which card they show, when they hold several."""

from khfs_ref import Show
from khfs_verify import deducing_bot


def any_card(turn):
    return turn.random.choice(turn.shows) if turn.shows else deducing_bot(turn)


def fresh_card(turn):
    """One that it has not shown yet, if it can."""
    shown = {event.card for event in turn.view.events if isinstance(event, Show)}
    fresh = [show for show in turn.shows if show.card not in shown]
    return turn.random.choice(fresh) if fresh else any_card(turn)


def largest_kind(turn):
    """The card of the kind that has most cards: a picture, or in Cluedo a room."""
    kind = max(turn.rules.deck.kinds, key=len)
    return next((show for show in turn.shows if show.card in kind), None) or any_card(turn)
