"""Who sees what. Proved equal to the model, as the engine is."""

from khfs_ref.core.engine import Deal
from khfs_ref.core.events import Accusation, Event, Show
from khfs_ref.core.rules import Rules

NO_CARDS: frozenset[str] = frozenset()
SPECTATOR = -2  # neither a seat nor NOBODY


def hand_seen(deal: Deal, viewer: int) -> frozenset[str]:
    return NO_CARDS if viewer == SPECTATOR else deal.hands[viewer]  # VIEW-1


def event_seen(rules: Rules, asker: int, event: Event, viewer: int) -> Event:
    """``event`` with None for all that ``viewer`` does not see (VIEW-7)."""
    match event:
        case Show():
            if rules.shown_to == "asker" and viewer not in (asker, event.player):  # VIEW-3, VIEW-8
                return Show(event.player, None)
        case Accusation():
            if not event.correct and viewer != event.player:  # else VIEW-5, VIEW-6
                heard = event.cards if rules.wrong_guess == "announced" else None  # VIEW-4
                return Accusation(event.player, heard, event.correct, None, event.hand)  # VIEW-9
    return event  # VIEW-2
