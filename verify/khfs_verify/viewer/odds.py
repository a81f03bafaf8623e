"""One viewer's exact odds after every frame, and the reason for each cell as it is settled.

The viewer's clues are put in the order of the frames, and the deals that fit each prefix of them
are counted. A cell (a card in a place) is settled once all of those deals agree on it. Its reason
is sought among the clues of that prefix alone, so no step draws on what happens later.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import NamedTuple

from khfs_ref import Ask, Fact
from khfs_ref.core.engine import NOBODY
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.deduction.counting.model_counting import Odds, odds_so_far
from khfs_verify.deduction.evidence import THE_DEAL, Clue, gather
from khfs_verify.deduction.explain import Explainer, Reason
from khfs_verify.deduction.wording import Wording
from khfs_verify.runtime.errors import Undecided
from khfs_verify.viewer.frames import Frame
from khfs_verify.viewer.narration import PageNames, PageWording


class FrameOdds(NamedTuple):
    """The odds after one frame, or None if the deals are too many to count, and the reasons for
    the cells that are first settled in it, by card and place."""

    odds: Odds | None
    reasons: dict[tuple[int, int], Reason]


def odds_by_frame(
    seen: Transcript, frames: Sequence[Frame], names: PageNames
) -> Iterator[FrameOdds]:
    words = PageWording(seen.record, names)
    evidence = gather(seen)
    by_frame = list(_clues_by_frame(seen, frames, evidence.clues))
    evidence = replace(evidence, clues=tuple(chain.from_iterable(by_frame)))
    cuts = list(accumulate(map(len, by_frame)))
    cards = [card for card in range(len(names.deck.cards)) if card not in evidence.face_up]
    open_cells = [(card, place) for card in cards for place in evidence.all_places]
    previous = None
    for cut, odds in zip(cuts, odds_so_far(evidence, cuts), strict=True):
        reasons = {}
        if odds and odds is not previous:
            explainer = Explainer(replace(evidence, clues=evidence.clues[:cut]), words)
            for card, place in open_cells:
                count = odds.counts[card][place]
                if count in (0, odds.deals):
                    reasons[card, place] = cell_reason(explainer, words, card, place, count > 0)
            open_cells = [cell for cell in open_cells if cell not in reasons]
        previous = odds
        yield FrameOdds(odds, reasons)


def cell_reason(
    explainer: Explainer, words: Wording, card: int, place: int, is_there: bool
) -> Reason:
    try:
        return explainer.cell(card, place, is_there)
    except Undecided:
        conclusion = words.cell(card, place, is_there)
        sentences = ("Every deal that fits agrees; no short reason was found.",)
        return Reason("", conclusion, (), sentences, ())


def _clues_by_frame(
    seen: Transcript, frames: Sequence[Frame], clues: Iterable[Clue]
) -> Iterator[list[Clue]]:
    """The new clues of each frame. That a seat owes a card is one, a frame before it shows."""
    by_entry = defaultdict(list)
    for clue in clues:
        by_entry[clue.entry].append(clue)
    asked: tuple[Entry, ...] = ()
    for frame in frames:
        if isinstance(frame.first, Ask):
            asked = frame.entries[:1]
        found = [clue for entry in frame.entries or [THE_DEAL] for clue in by_entry[entry]]
        is_card_owed = frame.to_act != NOBODY and frame.to_act == frame.state.shower
        if is_card_owed and not isinstance(frame.first, Fact):
            found += gather(replace(seen, entries=asked, owing=frame.to_act), house=False).clues
        yield found
