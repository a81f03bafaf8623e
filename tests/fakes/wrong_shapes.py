"""Faults in programs that play one rule set and show little, as most public ones do."""

from tests.fakes import wrong_play, wrong_setup, wrong_views
from tests.fakes.overriding import Faults, Overrides, always, never, or_if, then
from tests.fakes.plain import Plain
from tests.fakes.shapes import BOXED, CLUEDO, DUEL, ending_turns, shape

_RULES = CLUEDO | {"accusers": "turn", "last_player": "wins"}
NO_VIEWS = shape(_RULES, "deal_checks", "views")
PICKS = shape(_RULES, "deal_checks", "events", "spectator", "show_action")
ENDS_TURNS = ending_turns(BOXED, "deal_checks")


def _again(title: str, program: Overrides, *names: str) -> Faults:
    return {
        rule: {f"{title}: {name}": program | faults[name] for name in names if name in faults}
        for rule, faults in (wrong_setup.FAULTS | wrong_play.FAULTS | wrong_views.FAULTS).items()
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
WITH_ENDED_TURNS = _again(
    "Cluedo that ends turns",
    ENDS_TURNS,
    "a guess may come while a card is owed",
    "players who are out are skipped",
    "a guess is right only in order",
    "a guess may not name own cards",
)
IN_A_DUEL = _again(
    "Cluedo for two",
    shape(DUEL),
    "the cards that lie face down are only counted",
    "the last seat answers for the cards that lie face down",
    "a guess is right if nobody holds its cards",
    "the hands are not held to the hand size",
    "a wrong guesser sees the cards face down with the centre",
    "a wrong guesser is told the cards that lie face down",
    "a lapse says whether a card named lies face down",
    "an extra key has the solution",
    "an extra key has a hash of the deal",
    "any card in the hand may be shown",
)
_OF_TURNS: dict[str, Overrides] = {
    "anyone may end the turn": {Plain.has_the_turn: or_if(lambda g: g.type == "end_turn")},
    "anyone may ask": {Plain.has_the_turn: or_if(lambda g: g.type == "ask")},
    "anyone may guess": {Plain.has_the_turn: or_if(lambda g: g.type == "accuse")},
    "a seat may ask twice in its turn": {Plain.is_first_question: always},
    "the turn may be ended while a card is owed": {Plain.is_time_to_end: always},
    "the winner may end the turn": {Plain.goes_on: or_if(lambda g: g.type == "end_turn")},
    "a wrong guess does not end the turn": {Plain.wrong_guess_ends_turn: never},
    "a seat that is out gets the turn": {Plain.next_to_have_it: lambda g, _: g.left_of(g.turn)[0]},
    "the turn goes right": {Plain.next_to_have_it: lambda g, _: g.left_of(g.turn)[-2]},
    "a turn cannot be ended unasked": {Plain.is_time_to_end: lambda g, ok: ok and g.has_asked},
    "a seat cannot ask after another's question and wrong guess": {
        Plain.pass_turn: then(
            lambda g: setattr(g, "has_asked", g.type == "accuse" and bool(g.named))
        )
    },
    "the end of a turn is an event": {Plain.end_turn: then(lambda g: g.log("pass", g.seat))},
}
FAULTS: Faults = {
    "TURN-6": {f"Cluedo that ends turns: {n}": ENDS_TURNS | each for n, each in _OF_TURNS.items()},
    "SHOW-2": {
        "Cluedo that picks the card: it picks one that was not named": PICKS
        | {Plain.card_to_show: lambda g, _: g.hands[g.seat][0]}
    },
    "SHOW-3": {
        "Cluedo that picks the card: it picks one that is not held": PICKS
        | {Plain.card_to_show: lambda g, _: g.named[0]}
    },
}
