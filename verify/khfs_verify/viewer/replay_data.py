"""All that a replay page shows, as JSON for its scripts.

A record goes in. For each viewer, out come a scene, the odds and the new deductions at every step.

A page for one seat must keep the other seats' secrets. That holds by construction:
:func:`_restricted_page` is given only what the viewer saw of the events before the first illegal
one, and whether there is one. So two records that agree in that give the same page.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from typing import Any, NamedTuple

from khfs_ref import BadInput, Event, Record
from khfs_ref.core.dealing import face_down_count
from khfs_ref.core.deck import KHFS
from khfs_ref.errors import printable
from khfs_ref.records.allowances import has_face_down
from khfs_ref.records.excerpts import Viewer, seen_by, viewer_of
from khfs_ref.records.referee import Transcript, transcribe
from khfs_verify.deduction.counting.model_counting import MAX_CARDS, Odds
from khfs_verify.deduction.explain import Reason
from khfs_verify.deduction.legality import IllegalRecord, Verdict, judge
from khfs_verify.runtime.solver_thread import on_solver_thread, stop_if_cancelled
from khfs_verify.runtime.workers import Progress
from khfs_verify.viewer.frames import Frame, frames_of
from khfs_verify.viewer.narration import (
    DISCREET_NOTICE,
    Narrator,
    PageNames,
    fault_notice,
    subtitle,
)
from khfs_verify.viewer.odds import odds_by_frame

Json = dict[str, Any]

_SOLUTIONS_LISTED = 3
_VALUES = {True: "true", False: "false", None: "unknown"}


@dataclass(frozen=True)
class Replay:
    """A page's ``data``, and the ``verdict`` on the whole record.

    ``gaps`` are messages for the user: what the page has to do without, and why.
    """

    data: Json
    verdict: Verdict
    gaps: tuple[str, ...]


class _Options(NamedTuple):
    formulas: Sequence[str]
    with_odds: bool
    progress: Progress


@on_solver_thread
def tell(
    record: Record,
    seat: Viewer = None,
    *,
    formulas: Sequence[str] = (),
    with_odds: bool = True,
    progress: Progress | None = None,
) -> Replay:
    """The game up to its first illegal event. Raises :class:`IllegalRecord` for an illegal deal."""
    if formulas and not record.is_full:
        raise BadInput("a timeline needs a full record, with every hand and the solution")
    viewer = viewer_of(record, seat)
    transcript = transcribe(record)
    verdict = judge(transcript)
    if not verdict.ok and verdict.event is None:
        raise IllegalRecord(verdict)
    options = _Options(formulas, with_odds, progress or (lambda _: None))
    is_restricted = record.is_full and seat is not None
    if is_restricted:
        seen = _seen_before(transcript, viewer, verdict.event)
        page = _restricted_page(seen, options, is_cut=not verdict.ok)
    else:
        page = _whole_page(transcript, verdict, options)
    gaps = list(page.gaps())
    if is_restricted and record.comments:
        gaps.append(
            "the record's comments are left out, for they may tell what that viewer did not see"
        )
    return Replay(page.to_json(), verdict, tuple(gaps))


def _seen_before(transcript: Transcript, viewer: int | None, fault: int | None) -> Transcript:
    """What the viewer saw of the events before the one at ``fault``, or of all of them.

    A cut record is refereed again without the deal, which would tell how its last question ends.
    """
    seen = seen_by(transcript, viewer) if transcript.record.is_full else transcript
    record = replace(seen.record, lines=(), title=None, comments=(), warnings=())
    if fault is None:
        return replace(seen, record=record)
    return transcribe(replace(record, events=record.events[:fault], card_owed=False))


def _restricted_page(seen: Transcript, options: _Options, *, is_cut: bool) -> "_Page":
    """The page of one viewer of a full record."""
    page = _Page(seen, options, is_cut)
    page.timeline = _timeline(seen.spelt_out(), options)
    page.add_view(seen)
    page.fault = DISCREET_NOTICE if is_cut else None
    return page


def _whole_page(transcript: Transcript, verdict: Verdict, options: _Options) -> "_Page":
    """The page of all that a record tells: every seat's view of a full one, or else its owner's."""
    record = transcript.record
    page = _Page(transcript, options, is_cut=not verdict.ok)
    legal = record
    if verdict.event is not None:
        legal = replace(record, events=record.events[: verdict.event], card_owed=False)
    page.timeline = _timeline(legal, options)
    for viewer in range(record.players) if record.is_full else [record.owner]:
        # Every viewer's frames have the same events, with more or fewer of their cards.
        frames = page.add_view(_seen_before(transcript, viewer, verdict.event))
    if record.is_full:
        page.views.insert(0, _dealers_view(record, frames, page.views))
    page.comments = _comments_by_step(record, frames, verdict.event)
    page.fault = fault_notice(verdict, page.names)
    return page


def _timeline(legal: Record, options: _Options) -> list[list[str]]:
    """For each formula its value at the deal and after each action, as far as the record tells."""
    if not options.formulas:
        return []
    from khfs_verify.epistemic.timeline import timeline  # slow to load, and seldom needed

    moments = timeline(legal, options.formulas, progress=options.progress).moments
    return [
        ["undecided" if index in now.undecided else _VALUES[now.values[index]] for now in moments]
        for index in range(len(options.formulas))
    ]


def _dealers_view(record: Record, frames: Sequence[Frame], seats: Sequence[Json]) -> Json:
    """Each scene is borrowed from the seat that acts, who sees all of its own action."""
    scenes = []
    for step, frame in enumerate(frames):
        actor = frame.first.player if isinstance(frame.first, Event) else 0
        scenes.append(seats[actor]["scenes"][step])
    return {"name": "Dealer", "seat": None, "places": _cards_in_sight(record), "scenes": scenes}


def _cards_in_sight(record: Record) -> list[list[int]]:
    """The cards that are seen from the start: by seat, then in the centre, then face down."""
    number = record.rules.deck.cards.index
    piles = [*record.hands, record.solution]
    if has_face_down(record.rules):
        piles.append(record.face_down)
    return [sorted(map(number, cards or ())) for cards in piles]


def _comments_by_step(
    record: Record, frames: Sequence[Frame], fault: int | None
) -> dict[int, list[str]]:
    """A comment at the end of a line is about that line; one on its own line, about the next."""
    step_of_event = {
        entry.position: step
        for step, frame in enumerate(frames)
        for entry in frame.entries
        if not entry.implied
    }
    by_step = defaultdict(list)
    for comment in record.comments:
        event = comment.after if comment.own_line and comment.after else comment.after - 1
        if fault is None or event <= fault:
            step = 0 if event < 0 else step_of_event.get(event, len(frames) - 1)
            by_step[step].append(printable(comment.text))
    return dict(by_step)


@dataclass
class _Interned:
    """Values that are stored once and referred to by index, which keeps a long game small."""

    items: list[Json] = field(default_factory=list)
    _indexes: dict[str, int] = field(default_factory=dict)

    def index(self, item: Json) -> int:
        index = self._indexes.setdefault(json.dumps(item), len(self.items))
        if index == len(self.items):
            self.items.append(item)
        return index


class _Page:
    """The parts of a page as they are gathered. ``table`` has the rules, names and hand sizes."""

    def __init__(self, table: Transcript, options: _Options, is_cut: bool) -> None:
        self.names = PageNames(table.record)
        self.views: list[Json] = []
        self.timeline: list[list[str]] = []
        self.comments: dict[int, list[str]] = {}
        self.fault: Json | None = None
        self._table = table
        self._options = options
        self._is_cut = is_cut
        self._scenes = _Interned()
        self._odds = _Interned()
        self._reasons = _Interned()

    def add_view(self, seen: Transcript) -> list[Frame]:
        """Add the view of the transcript's owner, and return its frames."""
        seat = seen.record.owner
        name = _viewer(self.names, seat)
        frames = frames_of(seen, is_cut=self._is_cut)
        narrator = Narrator(self.names)
        self.views.append(
            {
                "name": name,
                "seat": seat,
                "places": _cards_in_sight(seen.record),
                "scenes": [self._scenes.index(narrator.scene(frame)) for frame in frames],
                **self._deductions(name, seen, frames),
            }
        )
        return frames

    def _deductions(self, name: str, seen: Transcript, frames: Sequence[Frame]) -> Json:
        """The index of the odds at each step, and of the reason for each card and place."""
        names = self.names
        places = len(names.seats) + 1 + has_face_down(seen.record.rules)
        odds_at: list[int | None] = []
        reasons: list[list[int | None]] = [[None] * places for _ in names.deck.cards]
        counted = odds_by_frame(seen, frames, names) if self._options.with_odds else ()
        previous = None
        index = None
        for step, (odds, settled) in enumerate(counted):
            stop_if_cancelled()
            if odds is not previous:
                previous = odds
                index = self._odds.index(_odds_to_json(odds)) if odds else None
                self._options.progress(f"counting deals: {name}, step {step + 1} of {len(frames)}")
            odds_at.append(index)
            for (card, place), reason in settled.items():
                told = {"step": step, **reason_to_json(reason, names)}
                reasons[card][place] = self._reasons.index(told)
        return {"odds": odds_at, "reasons": reasons}

    def gaps(self) -> Iterator[str]:
        if any(None in view.get("odds", ()) for view in self.views):
            is_large = len(self.names.deck.cards) > MAX_CARDS
            why = f"the deck has over {MAX_CARDS} cards" if is_large else "counting gave up"
            yield f"the page lacks some or all of the odds, and says so: {why}"
        for formula, row in zip(map(printable, self._options.formulas), self.timeline, strict=True):
            if row[-1] == "undecided":
                yield f"{formula} ran out of time or memory, and the page says from where"

    def to_json(self) -> Json:
        return {
            **_setting(self._table, self.names, is_cut=self._is_cut),
            "views": self.views,
            "withOdds": self._options.with_odds,
            "scenes": self._scenes.items,
            "odds": self._odds.items,
            "reasons": self._reasons.items,
            "comments": self.comments,
            "timeline": [
                {"formula": printable(formula), "changes": _changes(row)}
                for formula, row in zip(self._options.formulas, self.timeline, strict=True)
            ],
            "fault": self.fault,
        }


def last_step(seen: Transcript, odds: Odds | None) -> Json:
    """The data of a page with one view and one step: how things stand at the end of ``seen``."""
    record = seen.record
    names = PageNames(record)
    seat = record.owner
    view = {"name": _viewer(names, seat), "seat": seat, "places": _cards_in_sight(record)}
    return {
        **_setting(seen, names, is_cut=False),
        "views": [{**view, "scenes": [0], "odds": [0]}],
        "scenes": [Narrator(names).scene(frames_of(seen, is_cut=False)[-1])],
        "odds": [odds and _odds_to_json(odds)],
    }


def reason_to_json(reason: Reason, names: PageNames) -> Json:
    return {
        "conclusion": names.isolated(reason.conclusion),
        "sentences": list(map(names.isolated, reason.sentences)),
    }


def _viewer(names: PageNames, seat: int | None) -> str:
    return "Spectator" if seat is None else names.seat(seat)


def _setting(table: Transcript, names: PageNames, *, is_cut: bool) -> Json:
    deck = names.deck
    face_down = face_down_count(names.record.rules, len(names.seats))
    sizes_by_seat = zip(*table.possible_hand_sizes, strict=True)
    return {
        "names": names.seats,
        "handSizes": [(min(sizes), max(sizes)) for sizes in sizes_by_seat],
        "faceUp": sorted(map(deck.cards.index, names.record.face_up)),
        **({"faceDownCount": face_down} if face_down else {}),
        "kinds": [
            {"name": names.kind(kind), "cards": list(map(names.card, cards))}
            for kind, cards in enumerate(deck.kinds)
        ],
        "isPack": deck == KHFS,
        "subtitle": subtitle(names, is_cut=is_cut),
    }


def _changes(row: Sequence[str]) -> list[tuple[int, str]]:
    """Each step at which the value changes. A full record has no facts, so steps are moments."""
    return [(step, value) for step, value in enumerate(row) if not step or value != row[step - 1]]


def _odds_to_json(odds: Odds) -> Json:
    """Counts are strings, because JavaScript's numbers lose digits past 2**53."""
    solutions = sorted(odds.solutions.items())
    likeliest = nlargest(_SOLUTIONS_LISTED, solutions, key=lambda item: item[1])
    return {
        "deals": str(odds.deals),
        "counts": [list(map(str, places)) for places in odds.counts],
        "solutions": len(odds.solutions),
        "likeliest": [{"cards": cards, "deals": str(deals)} for cards, deals in likeliest],
    }
