"""Which cells of a notepad need a given kind of reasoning, found by ablation.

The cells that are still possible are worked out twice: with all the evidence, and without the clues
or quotas that this kind of reasoning uses. Those that only the second leaves possible need it. Most
kinds are judged by unit propagation, which is what a player does by hand. The last two are those
that propagation cannot do, so they are judged by the exact count.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product

from khfs_ref import Accusation, Pass, Show
from khfs_verify.deduction.constraints import Quota
from khfs_verify.deduction.counting.model_counting import count_deals
from khfs_verify.deduction.evidence import Clue, Evidence
from khfs_verify.deduction.propagation import Propagator
from khfs_verify.model.notepad import SolutionIs, SolutionIsNot

Cells = set[tuple[int, int]]  # cards with places


def _is_seen_show(clue: Clue) -> bool:
    return isinstance(clue.entry.event, Show) and clue.entry.event.card is not None


def _is_unseen_show(clue: Clue) -> bool:
    return isinstance(clue.entry.event, Show) and clue.entry.event.card is None


def _is_pass(clue: Clue) -> bool:
    return isinstance(clue.entry.event, Pass)


def _is_look_at_the_centre(clue: Clue) -> bool:
    return isinstance(clue.entry.event, Accusation) and isinstance(clue.note, SolutionIs)


def _is_revealed_hand(clue: Clue) -> bool:
    return clue.rule == "VIEW-9"


def _is_anothers_wrong_guess(clue: Clue) -> bool:
    event = clue.entry.event
    is_anothers = isinstance(event, Accusation) and event.solution is None
    return is_anothers and isinstance(clue.note, SolutionIsNot)


# The clues without which a kind of reasoning has nothing to work on.
CLUES_FOR: dict[str, Callable[[Clue], bool]] = {
    "seen-cards": _is_seen_show,
    "passes": _is_pass,
    "own-look": _is_look_at_the_centre,
    "revealed-hands": _is_revealed_hand,
    "wrong-guesses": _is_anothers_wrong_guess,
    "unseen-shows": _is_unseen_show,
    "old-shows": _is_unseen_show,
    "shows-together": _is_unseen_show,
}


def cells_needing(reasoning: str, evidence: Evidence) -> Cells:
    """The cells that no deal allows, but that a notepad without this reasoning leaves possible."""
    possible = _by_propagation(evidence)
    match reasoning:
        case "start":
            every_cell = set(product(range(len(evidence.deck.cards)), evidence.all_places))
            return every_cell - _by_propagation(replace(evidence, clues=()), deal_quotas=())
        case "centre":
            return _by_propagation(evidence, evidence.hand_quotas) - possible
        case "hand-sizes":
            return _by_propagation(evidence, evidence.centre_quotas) - possible
        case "old-shows":
            return _by_propagation(without_old_shows(evidence)) - possible
        case "shows-together":
            missed = possible - _by_counting(evidence)
            return missed & _by_counting(_without(_is_unseen_show, evidence)) if missed else set()
        case "hands-together":
            return possible - _by_counting(_without(_is_unseen_show, evidence))
    return _by_propagation(_without(CLUES_FOR[reasoning], evidence)) - possible


def cells_needing_a_hand_filled(evidence: Evidence) -> Cells:
    """The half of ``hand-sizes`` in which a hand needs every card that is left to it."""
    at_most = [quota._replace(least=0) for quota in evidence.hand_quotas]
    return _by_propagation(evidence, at_most + evidence.centre_quotas) - _by_propagation(evidence)


def _by_propagation(evidence: Evidence, deal_quotas: Iterable[Quota] | None = None) -> Cells:
    propagator = Propagator(evidence, deal_quotas=deal_quotas)
    propagator.run()
    assert not propagator.conflict, "the real deal fits"
    return {(card, place) for card, places in enumerate(propagator.places()) for place in places}


def _by_counting(evidence: Evidence) -> Cells:
    rows = enumerate(count_deals(evidence).counts)
    return {(card, place) for card, row in rows for place, deals in enumerate(row) if deals}


def _without(is_dropped: Callable[[Clue], bool], evidence: Evidence) -> Evidence:
    return replace(evidence, clues=tuple(clue for clue in evidence.clues if not is_dropped(clue)))


def without_old_shows(evidence: Evidence) -> Evidence:
    """Keep an unseen show only if it gave a card away at the time."""
    kept: tuple[Clue, ...] = ()
    for clue in evidence.clues:
        if _is_unseen_show(clue):
            cells = _by_propagation(replace(evidence, clues=kept))
            seat = clue.entry.event.player
            if len([card for card in clue.note.cards if (card, seat) in cells]) > 1:
                continue
        kept += (clue,)
    return replace(evidence, clues=kept)
