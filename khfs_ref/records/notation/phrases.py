"""The grammar of events: a table of phrases, each with its meaning.

In a pattern, ``a|b`` is either word, a word in capitals is any of its ``SYNONYMS``, and ``[...]``
may be left out. A blank such as ``{seat}`` is read by the method of that name in ``slots``. The
meaning, a method in ``meanings``, is called with the blanks as its arguments; ``{cards=question}``
is read as a question and passed as ``cards``, and ``{=everyone}`` is read and not passed.

The first phrase that fits wins. Add new ones at the end of their group, so that a word that stored
records have as the name of a player or a card is still read as that.
"""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from khfs_ref.errors import BadInput
from khfs_ref.records.notation.meanings import Scribe
from khfs_ref.records.notation.slots import DOUBT
from khfs_ref.records.notation.words import VERDICTS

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


def _refused(reason: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise BadInput(reason)

    return refuse


PHRASES: list[tuple[str, Callable[..., None]]] = [
    # Questions
    ("{seat} ASKS {cards=question}", Scribe.asks),
    ("{seat} ASKS {asked=first_named} {cards=question}", Scribe.asks),
    ("{seat} ASKS {cards}", Scribe.asks),
    ("{seat} ASKS for {cards=question}", Scribe.asks),
    ("{seat} ASKS for {cards}", Scribe.asks),
    ("{seat} ASKS {asked=seat} for {cards=question}", Scribe.asks),
    ("{seat} ASKS {asked=first_named} {cards}", Scribe.asks),
    ("{seat} ASKS [for] {cards=question} to|of|from {asked=seat}", Scribe.asks),
    ("{seat} ASKS [if|whether] anyone|anybody|someone HOLDS {cards=question}", Scribe.asks),
    ("{seat} ASKS if|whether {asked=seat} HOLDS {cards=question}", Scribe.asks),
    # Shows
    ("{seat} SHOWS {shown}", Scribe.shows),
    ("{seat} SHOWS {shown} to {asker=seat}", Scribe.shows),
    ("{seat} SHOWS {asker=first_named} {shown}", Scribe.shows),
    ("{shown} [was] SHOWS by {seat}", Scribe.shows),
    ("{seat} SHOWS {shown} to {=everyone}", Scribe.shows_everyone),
    ("{seats} SHOWS {=any_card}", Scribe.several_show),
    # Accusations
    ("{seat} ACCUSES {guess} {verdict}", Scribe.accuses),
    ("{seat} ACCUSES {guess} {verdict} SEES {seen}", Scribe.accuses_and_sees),
    ("{seat} ACCUSES {guess}", Scribe.accuses),
    ("{seat} ACCUSES {guess} is|was {verdict}", Scribe.accuses),
    ("{seat} ACCUSES {guess} wins|won", partial(Scribe.accuses, verdict=True)),
    ("{seat} ACCUSES {guess} loses|lost", partial(Scribe.accuses, verdict=False)),
    ("{seat} ACCUSES {guess} {verdict} REVEALS {hand=seen} sees {seen}", Scribe.accuses_and_sees),
    ("{seat} ACCUSES {guess} {verdict} [and] REVEALS {hand=seen}", Scribe.accuses),
    ("{seat} ACCUSES {guess} {verdict} SEES {seen} REVEALS {hand=seen}", Scribe.accuses_and_sees),
    # Facts
    ("{place} HOLDS {slashed}", Scribe.holds_all_or_one),
    ("{place} HOLDS {held}", Scribe.holds),
    ("{place} lacks {cards=held}", Scribe.lacks),
    ("{places} LACKS {cards=held}", Scribe.several_lack),
    ("{places} HOLDS {cards=choices}", Scribe.holds_one_of),
    ("{places} HOLDS [at least] one|any of {cards=listed}", Scribe.holds_one_of),
    ("{places} HOLDS none|neither [of] {cards=listed}", Scribe.holds_none_of),
    ("{places} HOLDS no|not {cards=listed}", Scribe.several_lack),
    ("{places} DOESN'T HOLDS|contain {cards=listed}", Scribe.several_lack),
    ("{places} DOES not HOLDS|contain {cards=listed}", Scribe.several_lack),
    ("{nobody} HOLDS {cards=listed}", Scribe.nobody_holds),
    ("{places=neither} HOLDS {cards=listed}", Scribe.several_lack),
    ("{held} is|are in {place}", Scribe.holds),
    ("{cards=held} is|are not in {place}", Scribe.lacks),
    # For a deck whose cards are called "or", "one", "of" or "none"
    ("{places} holds-one-of {cards=held}", Scribe.holds_one_of),
    ("{places} holds-none-of {cards=held}", Scribe.holds_none_of),
    # Passes
    ("{seat} passes", Scribe.passes),
    ("{seats} [all|both] PASSES", Scribe.several_pass),
    ("{seats} SHOWS|HOLDS {=no_card}", Scribe.several_pass),
    ("{seat} SHOWS {=no_card} to {asker=seat}", Scribe.passes),
    ("{seats} CANNOT", Scribe.several_pass),
    ("{seats} CANNOT|DOESN'T SHOWS|HOLDS|help {=any_card}", Scribe.several_pass),
    ("{seats} DOES not SHOWS|HOLDS|help {=any_card}", Scribe.several_pass),
    ("{=everyone} PASSES", Scribe.the_rest_pass),
    ("{nobody} [can|could] SHOWS|HOLDS|help {=any_card}", Scribe.nobody_shows),
    ("{=no_card} [was] shown", Scribe.the_rest_pass),
    ("{=that_question} lapses|lapsed", Scribe.the_rest_pass),
    # The question as it is spoken, after all that may also follow a colon
    ("{seat} : {cards=spoken}", Scribe.asks),
    ("{seats} : no|nothing|none", Scribe.several_pass),
    # What looks like a fact and is none
    ("{places} may|might|maybe|probably|perhaps|possibly {=anything}", _refused(DOUBT)),
    ("{places} LACKS {=choices}", _refused('for neither card write "lacks A B", without "or"')),
    (
        "{=several} HOLDS {=anything}",
        _refused('a card is in one hand; write a "holds" for each player'),
    ),
    ("{seat} or {=seats} HOLDS {=held}", _refused('write who does not hold it: "Cy and Di lack"')),
]
