"""Faults in programs that play one rule set and show little, as most public ones do."""

from tests.fakes import wrong_play, wrong_setup
from tests.fakes.overriding import Faults, Overrides
from tests.fakes.plain import Plain
from tests.fakes.shapes import CLUEDO, shape

_RULES = CLUEDO | {"accusers": "turn", "last_player": "wins"}
NO_VIEWS = shape(_RULES, "deal_checks", "views")
PICKS = shape(_RULES, "deal_checks", "events", "spectator", "show_action")


def _again(title: str, program: Overrides, *names: str) -> Faults:
    return {
        rule: {f"{title}: {name}": program | faults[name] for name in names if name in faults}
        for rule, faults in (wrong_setup.FAULTS | wrong_play.FAULTS).items()
    }


WITH_NO_VIEWS = _again(
    "Cluedo with no views",
    NO_VIEWS,
    "a question may be asked while a card is owed",
    "a guess may come while a card is owed",
    "any card in the hand may be shown",
    "any holder may show",
    "play goes on after the end",
    "the turn follows the shower",
    "the question goes right",
    "players who are out are skipped",
    "a wrong guess costs nothing",
    "a refused show settles the question",
    "cards are dealt kind by kind",
)
WITH_NO_SHOWS = _again(
    "Cluedo that picks the card",
    PICKS,
    "only the first named card counts",
    "the asker answers too",
    "players who are out always pass",
    "play sticks after a wrong guess",
    "a guess is right only in order",
    "the option last_player is ignored",
    "the asker may guess after another seat has",
)
FAULTS: Faults = {
    "SHOW-2": {
        "Cluedo that picks the card: it picks one that was not named": PICKS
        | {Plain.card_to_show: lambda g, _: g.hands[g.seat][0]}
    },
    "SHOW-3": {
        "Cluedo that picks the card: it picks one that is not held": PICKS
        | {Plain.card_to_show: lambda g, _: g.named[0]}
    },
}
