"""What a notepad must deduce: the exact answer, and the kinds of reasoning that lead to it."""

from khfs_ref import BadInput, Record, Refused
from khfs_ref.core.events import FACE_DOWN, Place
from khfs_ref.records.allowances import has_face_down
from khfs_verify.runtime import preload

Places = dict[str, list[Place]]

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
FACE_DOWN_GAME = "face-down"  # no kind of its own, but a game of lapses with cards face down


def all_places(record: Record) -> list[Place]:
    """The seats, the centre and, if the rules have that place, face down. An index numbers each."""
    usual: list[Place] = [*range(record.players), None]
    return [*usual, FACE_DOWN] if has_face_down(record.rules) else usual


def places(record: Record) -> Places:
    """The right reply to ``deduce``: the places in which each card may lie."""
    # NumPy and Z3 are slow to load, and a server may never be asked to deduce.
    preload("khfs_verify.deduction.notepad")
    from khfs_verify.deduction.legality import IllegalRecord
    from khfs_verify.deduction.notepad import deduce
    from khfs_verify.runtime.errors import Undecided

    if record.is_full:
        raise BadInput("deduce takes a seat's record, not a full one")
    try:
        notepad = deduce(record)
    except IllegalRecord as illegal:
        raise Refused(illegal.verdict.rule or "", illegal.verdict.reason or "") from None
    except Undecided as error:
        raise BadInput(str(error)) from None
    everywhere = all_places(record)
    return {
        card: [at for at, deals in zip(everywhere, notepad.row(card), strict=True) if deals]
        for card in notepad.counts
    }
