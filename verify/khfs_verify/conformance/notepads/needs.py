"""Which cells of a notepad need a kind of reasoning: those that stay open without it."""

from collections.abc import Callable
from dataclasses import replace

from khfs_ref import Accusation, Pass, Show
from khfs_verify.deduction.counting.model_counting import count_deals
from khfs_verify.deduction.evidence import Clue, Evidence, Quota
from khfs_verify.deduction.propagation import puzzle_of
from khfs_verify.model.notepad import HoldsOneOf, Lacks, SolutionIs, SolutionIsNot

Cells = set[tuple[int, int]]  # cards with places


def is_unseen_show(clue: Clue) -> bool:
    return isinstance(clue.entry.event, Show) and clue.entry.event.card is None


def _from_a_guess(*notes: type) -> Callable[[Clue], bool]:
    return lambda clue: isinstance(clue.entry.event, Accusation) and isinstance(clue.note, notes)


def _is_anothers_wrong_guess(clue: Clue) -> bool:
    return (
        isinstance(guess := clue.entry.event, Accusation)
        and guess.solution is None
        and isinstance(clue.note, SolutionIsNot)
    )


# The clues without which a kind of reasoning has nothing to work on.
CLUES_FOR: dict[str, Callable[[Clue], bool]] = {
    "seen-cards": lambda clue: isinstance(clue.entry.event, Show) and not is_unseen_show(clue),
    "passes": lambda clue: isinstance(clue.entry.event, Pass),
    "own-look": _from_a_guess(SolutionIs),
    "revealed-hands": _from_a_guess(HoldsOneOf, Lacks),
    "wrong-guesses": _is_anothers_wrong_guess,
    **dict.fromkeys(("unseen-shows", "old-shows", "shows-together"), is_unseen_show),
}


def cells_needing(reasoning: str, evidence: Evidence) -> Cells:
    """The cells that no deal allows, but that a notepad would leave open without it."""
    plain = _by_pencil(evidence)
    match reasoning:
        case "start":
            every = {
                (c, p) for c in range(len(evidence.deck.cards)) for p in range(evidence.centre + 1)
            }
            return every - _by_pencil(_Uncounted(**vars(replace(evidence, clues=()))))
        case "centre":
            return _by_pencil(_AnyCentre(**vars(evidence))) - plain
        case "hand-sizes":
            return _by_pencil(_AnyHands(**vars(evidence))) - plain
        case "old-shows":
            return _by_pencil(_forgetful(evidence)) - plain
        case "shows-together":
            missed = plain - _exactly(evidence)
            return missed and missed & _exactly(_without(is_unseen_show, evidence))
        case "hands-together":
            return plain - _exactly(_without(is_unseen_show, evidence))
    return _by_pencil(_without(CLUES_FOR[reasoning], evidence)) - plain


def _by_pencil(evidence: Evidence) -> Cells:
    puzzle = puzzle_of(evidence)
    assert puzzle, "the real deal fits"
    return {(card, place) for card, places in enumerate(puzzle.places) for place in places}


def _exactly(evidence: Evidence) -> Cells:
    counts = enumerate(count_deals(evidence).counts)
    return {(card, place) for card, row in counts for place, deals in enumerate(row) if deals}


def _without(is_dropped: Callable[[Clue], bool], evidence: Evidence) -> Evidence:
    return replace(evidence, clues=tuple(clue for clue in evidence.clues if not is_dropped(clue)))


def _forgetful(evidence: Evidence) -> Evidence:
    """With only the unseen shows that gave a card away on the spot."""
    kept: tuple[Clue, ...] = ()
    for clue in evidence.clues:
        if is_unseen_show(clue):
            cells = _by_pencil(replace(evidence, clues=kept))
            if sum((card, clue.entry.event.player) in cells for card in clue.note.cards) > 1:
                continue
        kept += (clue,)
    return replace(evidence, clues=kept)


class _AnyCentre(Evidence):
    @property
    def quotas(self) -> list[Quota]:
        return [_lifted(q) if q.place == self.centre else q for q in super().quotas]


class _AnyHands(Evidence):
    @property
    def quotas(self) -> list[Quota]:
        return [q if q.place in (self.centre, self.owner) else _lifted(q) for q in super().quotas]


class _Uncounted(_AnyCentre, _AnyHands):
    """Knows only the size of its own hand."""


def _lifted(quota: Quota) -> Quota:
    return quota._replace(least=0, most=len(quota.cards))
