"""What a notepad must deduce: the exact answer, and the kinds of reasoning that lead to it."""

from khfs_ref import BadInput, Record, Refused
from khfs_verify.runtime import preload

Places = dict[str, list[int | None]]

# Each kind, the plainest first, with its words for a report. ``needs`` defines them.
REASONING = {
    "start": "marking one's own hand, and any cards that lie face up",
    "seen-cards": "marking a card that was shown",
    "passes": "crossing out the cards named, for a seat that passes",
    "own-look": "marking the centre, seen after one's own wrong guess",
    "revealed-hands": "marking a hand that was revealed",
    "centre": "knowing that the centre has exactly one card of each kind",
    "unseen-shows": "knowing that a seat that shows holds one of the cards named",
    "hand-sizes": "counting the cards of a hand",
    "old-shows": "going back to an earlier show when more is known",
    "wrong-guesses": "knowing that the cards of a wrong guess are not all in the centre",
    "shows-together": 'reading several "one of these" notes together',
    "hands-together": "fitting the cards that are left into several hands at once",
}


def places(record: Record) -> Places:
    """The right reply to ``deduce``: the seats that may hold each card, and None for the centre."""
    # NumPy and Z3 are slow to load, and a server may never be asked to deduce.
    preload("khfs_verify.deduction.notepad")
    from khfs_verify.deduction.legality import IllegalRecord
    from khfs_verify.deduction.notepad import deduce
    from khfs_verify.runtime.errors import Undecided

    if record.is_full:
        raise BadInput("deduce takes a seat's record, not a full one")
    try:
        counts = deduce(record).counts
    except IllegalRecord as illegal:
        raise Refused(illegal.verdict.rule or "", illegal.verdict.reason or "") from None
    except Undecided as error:
        raise BadInput(str(error)) from None
    everywhere = [*range(record.players), None]
    return {
        card: [place for place, deals in zip(everywhere, row, strict=True) if deals]
        for card, row in counts.items()
    }
