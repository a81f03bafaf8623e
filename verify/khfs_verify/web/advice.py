"""The best questions of all, and for each room, as buttons that fill the question in."""

from itertools import groupby, islice

from khfs_ref import BadInput
from khfs_verify.deduction.advice import Advice
from khfs_verify.runtime.errors import Undecided
from khfs_verify.web.analysis import Analysis
from khfs_verify.web.commands import Json, Tap, button, in_one_line
from khfs_verify.web.forms import by_kind

_LISTED = 3


def advice_by_room(analysis: Analysis) -> Json:
    """The rooms are the cards of the kind that is called "room", if the deck has one."""
    try:
        ranked = analysis.advice
    except (BadInput, Undecided) as error:
        return {"trouble": f"No advice: {in_one_line(error)}.", "rooms": []}
    deck = analysis.names.deck
    kinds = dict(zip(map(str.casefold, deck.kind_names), deck.kinds, strict=True))
    rooms = [("anywhere", ranked)]
    for room in kinds.get("room", ()):
        rooms.append((analysis.names.card(room), [each for each in ranked if room in each.cards]))
    return {"rooms": [{"name": name, "questions": _best(some, analysis)} for name, some in rooms]}


def _best(ranked: list[Advice], analysis: Analysis) -> list[Json]:
    """Questions that are worth the same, as for interchangeable cards, are listed once."""
    names = analysis.names
    telling = (each for each in ranked if each.bits)
    by_worth = groupby(telling, key=lambda each: (round(each.bits, 3), round(each.solves, 3)))
    best = []
    for _, (first, *alike) in islice(by_worth, _LISTED):
        to = "" if first.to is None else f" to {names.seat(first.to)}"
        label = names.isolated(", ".join(map(names.card, first.cards)) + to)
        picks = {"seat": str(analysis.record.owner), "to": str(first.to)}
        tap = Tap("question", picks | by_kind("card", first.cards, names.deck))
        best.append(button(label, tap, bits=first.bits, solves=first.solves, alike=len(alike)))
    return best
