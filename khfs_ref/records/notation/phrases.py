"""The grammar of events: the table ``PHRASES``.

In a pattern, ``a|b`` is either word, a word in capitals is any of its ``SYNONYMS``, and ``[...]``
may be left out. A slot such as ``{seat}`` is read by the method of that name in ``slots``. The
meaning is a method of :class:`Events`, called with the slots as its arguments; ``{cards=question}``
is read as a question and passed as ``cards``, and ``{=everyone}`` is read and not passed.

The first phrase that fits wins. Add new ones at the end of their group, so that a word that stored
records have as the name of a player or a card is still read as that.
"""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from khfs_ref.core.events import FACE_DOWN
from khfs_ref.errors import BadInput
from khfs_ref.records.notation.meanings import Events
from khfs_ref.records.notation.slots import DOUBT
from khfs_ref.records.notation.words import NOT_NOTED, VERDICTS

SYNONYMS = {
    "ASKS": "asks ask asked suggests suggest suggested",
    "PASSES": "passes pass passed",
    "SHOWS": "shows show showed shown disproves disprove disproved refutes refute refuted "
    "answers answer answered",
    "ACCUSES": "accuses accuse accused guesses guess guessed",
    "HOLDS": "holds hold held has have had contains",
    "LACKS": "lacks lack lacked",
    "CANNOT": "cannot can't cant couldn't",
    "DOESN'T": "doesn't don't didn't doesnt dont didnt",
    "DOES": "does do did can could",
    "SEES": "sees saw",
    "REVEALS": "reveals revealed",
    "{verdict}": " ".join(VERDICTS),
}
_EITHER_HOLDS = 'for an answer write "Cy or Di shows"; else say who lacks it: "Ann and Bo lack ..."'


def _refused(reason: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise BadInput(reason)

    return refuse


PHRASES: list[tuple[str, Callable[..., None]]] = [
    # Questions
    ("{seat} ASKS {cards=question}", Events.asks),
    ("{seat} ASKS {asked=first_named} {cards=question}", Events.asks),
    ("{seat} ASKS {cards}", Events.asks),
    ("{seat} ASKS for {cards=question}", Events.asks),
    ("{seat} ASKS for {cards}", Events.asks),
    ("{seat} ASKS {asked=seat} for {cards=question}", Events.asks),
    ("{seat} ASKS {asked=first_named} {cards}", Events.asks),
    ("{seat} ASKS [for] {cards=question} to|of|from {asked=seat}", Events.asks),
    ("{seat} ASKS [if|whether] anyone|anybody|someone HOLDS {cards=question}", Events.asks),
    ("{seat} ASKS if|whether {asked=seat} HOLDS {cards=question}", Events.asks),
    # Shows
    ("{seat} SHOWS {shown}", Events.shows),
    ("{seat} SHOWS {shown} to {asker=seat}", Events.shows),
    ("{seat} SHOWS {asker=first_named} {shown}", Events.shows),
    ("{shown} [was] SHOWS by {seat}", Events.shows),
    ("{seat} SHOWS {shown} to {=everyone}", Events.shows_everyone),
    ("{seats} SHOWS {=any_card}", Events.several_show),
    # Accusations
    ("{seat} ACCUSES {guess} {verdict}", Events.accuses),
    ("{seat} ACCUSES {guess} {verdict} SEES {seen}", Events.accuses_and_sees),
    ("{seat} ACCUSES {guess}", Events.accuses),
    ("{seat} ACCUSES {guess} is|was {verdict}", Events.accuses),
    ("{seat} ACCUSES {guess} wins|won", partial(Events.accuses, verdict=True)),
    ("{seat} ACCUSES {guess} loses|lost", partial(Events.accuses, verdict=False)),
    ("{seat} ACCUSES {guess} {verdict} REVEALS {hand=seen} sees {seen}", Events.accuses_and_sees),
    ("{seat} ACCUSES {guess} {verdict} [and] REVEALS {hand=seen}", Events.accuses),
    ("{seat} ACCUSES {guess} {verdict} SEES {seen} REVEALS {hand=seen}", Events.accuses_and_sees),
    # Facts
    ("{seat} has|had {had}", Events.has),
    ("{place} HOLDS {slashed}", Events.holds_all_or_one),
    ("{place} HOLDS {held}", Events.holds),
    ("{place} lacks {cards=held}", Events.lacks),
    ("{places} LACKS {cards=held}", Events.several_lack),
    ("{places} HOLDS {cards=choices}", Events.holds_one_of),
    ("{places} HOLDS [at least] one|any of {cards=listed}", Events.holds_one_of),
    ("{places} HOLDS none|neither [of] {cards=listed}", Events.holds_none_of),
    ("{places} HOLDS no|not {cards=listed}", Events.several_lack),
    ("{places} DOESN'T HOLDS|contain {cards=listed}", Events.several_lack),
    ("{places} DOES not HOLDS|contain {cards=listed}", Events.several_lack),
    ("{nobody} HOLDS {cards=listed}", Events.nobody_holds),
    ("{places=neither} HOLDS {cards=listed}", Events.several_lack),
    ("{held} is|are in {place}", Events.holds),
    ("{cards=held} is|are not in {place}", Events.lacks),
    ("{held} is|are face down", partial(Events.holds, place=FACE_DOWN)),
    ("{cards=held} is|are not face down", partial(Events.lacks, place=FACE_DOWN)),
    # For a deck whose cards are called "or", "one", "of" or "none"
    ("{places} holds-one-of {cards=held}", Events.holds_one_of),
    ("{places} holds-none-of {cards=held}", Events.holds_none_of),
    # Passes
    ("{seat} passes", Events.passes),
    ("{seats} [all|both] PASSES", Events.several_pass),
    ("{seats} SHOWS|HOLDS {=no_card}", Events.several_pass),
    ("{seat} SHOWS {=no_card} to {asker=seat}", Events.passes),
    ("{seats} CANNOT", Events.several_pass),
    ("{seats} CANNOT|DOESN'T SHOWS|HOLDS|help {=any_card}", Events.several_pass),
    ("{seats} DOES not SHOWS|HOLDS|help {=any_card}", Events.several_pass),
    ("{=everyone} PASSES", Events.the_rest_pass),
    ("{nobody} [can|could] SHOWS|HOLDS|help {=any_card}", Events.nobody_shows),
    ("{=no_card} [was] shown", Events.the_rest_pass),
    ("{=that_question} lapses|lapsed", Events.the_rest_pass),
    # Gaps
    (NOT_NOTED, Events.gap),
    ("{showers} SHOWS {shown} [to {asker=seat}]", Events.gap),
    ("{showers} SHOWS {asker=first_named} {shown}", Events.gap),
    # The question as it is spoken, after all that may also follow a colon
    ("{seat} : {cards=spoken}", Events.asks),
    ("{seats} : no|nothing|none", Events.several_pass),
    # What looks like a fact, and is refused
    ("{places} may|might|maybe|probably|perhaps|possibly {=anything}", _refused(DOUBT)),
    ("{places} LACKS {=choices}", _refused('for neither card write "lacks A B", without "or"')),
    (
        "{=several} HOLDS {=anything}",
        _refused('a card is in one hand; write a "holds" for each player'),
    ),
    ("{seat} or {=seats} HOLDS {=held}", _refused(_EITHER_HOLDS)),
    ("{=seat} HOLDS {=some_card}", _refused('for an answer write "Bo shows"; else name the card')),
]
