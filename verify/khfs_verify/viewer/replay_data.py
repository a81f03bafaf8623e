"""What a page says of the record as a whole: the rules in force, and why it stops early.

All that a replay page holds, as data for its script.

A seat's part is made from ``seen_by`` alone, so a page for one seat has nothing else to leak.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from typing import Any

from khfs_ref import Record, rule_book
from khfs_ref.core.deck import DECKS, KHFS
from khfs_ref.errors import listed, printable
from khfs_ref.records.excerpts import Viewer, seen_by, viewer_of
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.records.referee import Transcript, transcribe
from khfs_ref.rulebook import option_meanings
from khfs_verify.deduction.counting.model_counting import MAX_CARDS, Odds
from khfs_verify.deduction.legality import IllegalRecord, Verdict, judge
from khfs_verify.runtime.workers import Progress
from khfs_verify.viewer.frames import Frame, frames_of
from khfs_verify.viewer.names import PageNames, card_label
from khfs_verify.viewer.narration import Narrator
from khfs_verify.viewer.odds import reckonings

_LONGEST_EVENT = 300  # characters; an illegal event may be of any length


def subtitle(record: Record, verdict: Verdict) -> str:
    rules, deck = record.rules, record.rules.deck
    parts = [
        words for (name, value), words in option_meanings().items() if getattr(rules, name) == value
    ]
    parts += [f"house rule “{printable(name)}”" for name, _ in rules.house]
    if deck != KHFS:
        which = f"the {deck.name.title()} deck" if deck.name in DECKS else "a deck of their own"
        kinds = listed([printable(kind) for kind in deck.kind_names])
        parts.insert(0, f"{which} ({len(deck.cards)} cards: {kinds})")
    ending = [] if verdict.ok else ["stops at a fault in the record"]
    return " · ".join([f"{record.players} players", *(parts or ["standard rules"]), *ending])


def fault_notice(
    record: Record, verdict: Verdict, names: PageNames, *, is_secret: bool
) -> dict[str, Any] | None:
    """The event at fault, the earlier ones that it conflicts with, and the rule."""
    if verdict.rule is None or verdict.event is None:
        return None
    if is_secret:  # the event, and even the rule, may tell of another seat's hand
        lead = "The replay stops here: what comes next in the record breaks a rule."
        return {"lead": lead, "events": [], "rule": None}
    rule = rule_book()[verdict.rule]
    lead = f"The replay stops here. {record.place_of(verdict.event).capitalize()} breaks {rule.id}"
    lead += f": {printable(verdict.reason or '')}."
    if verdict.conflicts:
        lead += " These events cannot all be true, given the hand sizes and any hand given:"
    events = [
        {
            "place": record.place_of(index).capitalize(),
            "text": names.isolated(
                printable(event_to_text(record.events[index], record)[:_LONGEST_EVENT])
            ),
            "isAtFault": index == verdict.event,
        }
        for index in (*verdict.conflicts, verdict.event)
    ]
    statement = f"{rule.id} {rule.title}. {rule.statement.replace('`', '')}"
    return {"lead": names.isolated(lead), "events": events, "rule": statement}


_LIKELIEST = 3  # solutions that are listed
_TRUTHS = {True: "true", False: "false", None: "unknown"}


@dataclass(frozen=True)
class Story:
    """``verdict`` is on the whole record. ``gaps`` say what the page has to do without, and why."""

    data: dict[str, Any]
    verdict: Verdict
    gaps: tuple[str, ...]


def tell(
    record: Record,
    seat: Viewer = None,
    *,
    formulas: Sequence[str] = (),
    with_odds: bool = True,
    progress: Progress | None = None,
) -> Story:
    """The game up to its first fault. Raises :class:`IllegalRecord` if that is the deal."""
    shows_all = record.is_full and seat is None
    is_secret = record.is_full and not shows_all
    viewers = range(record.players) if shows_all else [viewer_of(record, seat)]
    transcript = transcribe(record)
    verdict = judge(transcript)
    if not verdict.ok and verdict.event is None:
        raise IllegalRecord(verdict)
    frames, names = frames_of(transcript, verdict.event), PageNames(record)
    timeline = list(_timeline(record, seat, formulas, frames, progress)) if formulas else []
    teller = _Teller(record, names, verdict.event, with_odds, progress)
    views = [
        teller.view(seen_by(transcript, viewer) if record.is_full else transcript)
        for viewer in viewers
    ]
    if shows_all:
        views.insert(0, _dealer(record, frames, views))
    data = {
        **_table(transcript, names),
        "subtitle": names.isolated(subtitle(record, verdict)),
        "views": views,
        "withOdds": with_odds,
        "scenes": teller.scenes.items,
        "odds": teller.odds.items,
        "reasons": teller.reasons.items,
        "comments": {} if is_secret else _comments(record, frames, verdict),
        "timeline": timeline,
        "fault": fault_notice(record, verdict, names, is_secret=is_secret),
    }
    return Story(data, verdict, tuple(_gaps(record, data, is_secret)))


def _table(transcript: Transcript, names: PageNames) -> dict[str, Any]:
    deck = names.deck
    return {
        "names": names.seats,
        "handSizes": [
            (min(sizes), max(sizes)) for sizes in zip(*transcript.possible_hand_sizes, strict=True)
        ],
        "faceUp": sorted(map(deck.cards.index, transcript.record.face_up)),
        "kinds": [
            {"name": printable(name), "cards": [card_label(deck, card) for card in cards]}
            for name, cards in zip(deck.kind_names, deck.kinds, strict=True)
        ],
        "isPack": deck == KHFS,
    }


def _dealer(record: Record, frames: Sequence[Frame], seats: list[dict[str, Any]]) -> dict[str, Any]:
    """Whoever acts sees all that there is to see of the action."""
    actors = [(frame.first and frame.first.player) or 0 for frame in frames]
    scenes = [seats[actor]["scenes"][step] for step, actor in enumerate(actors)]
    return {"name": "Dealer", "seat": None, "places": _places(record), "scenes": scenes}


def _places(record: Record) -> list[list[int]]:
    """The cards that are seen from the start: each seat's, and then the centre's."""
    number = record.rules.deck.cards.index
    return [sorted(map(number, cards or ())) for cards in (*record.hands, record.solution)]


def _gaps(record: Record, data: dict[str, Any], is_secret: bool) -> Iterator[str]:
    if any(None in view.get("odds", ()) for view in data["views"]):
        is_large = len(record.rules.deck.cards) > MAX_CARDS
        why = f"the deck has over {MAX_CARDS} cards" if is_large else "counting gave up"
        yield f"the page lacks some or all of the odds, and says so: {why}"
    for row in data["timeline"]:
        if row["changes"][-1][1] == "undecided":
            yield f"{row['formula']} ran out of time or memory, and the page says from where"
    if is_secret and record.comments:
        yield "the record's comments are left out, for they may tell what that viewer did not see"


def _steps(frames: Sequence[Frame]) -> dict[int, int]:
    """The number of the frame of each event that is written in the record."""
    return {
        entry.position: step
        for step, frame in enumerate(frames)
        for entry in frame.entries
        if not entry.implied
    }


def _comments(record: Record, frames: Sequence[Frame], verdict: Verdict) -> dict[int, list[str]]:
    """One at the end of a line is about that line. One on its own line is about the next."""
    steps, by_step = _steps(frames), defaultdict(list)
    for comment in record.comments:
        about = comment.after if comment.own_line and comment.after else comment.after - 1
        if verdict.event is None or about <= verdict.event:
            step = 0 if about < 0 else steps.get(about, len(frames) - 1)
            by_step[step].append(printable(comment.text))
    return dict(by_step)


def _timeline(
    record: Record,
    seat: Viewer,
    formulas: Sequence[str],
    frames: Sequence[Frame],
    progress: Progress | None,
) -> Iterator[dict[str, Any]]:
    """For each formula, each step at which its value changes, and that value in words."""
    from khfs_verify.epistemic.timeline import timeline  # slow to load, and seldom needed

    steps = _steps(frames)
    legal = replace(record, events=record.events[: len(steps)], card_owed=False)
    moments = timeline(legal, formulas, seat, progress=progress or (lambda _: None)).moments
    for column, formula in enumerate(formulas):
        changes: list[tuple[int, str]] = []
        for moment in moments:
            value = "undecided" if column in moment.undecided else _TRUTHS[moment.values[column]]
            if not changes or changes[-1][1] != value:
                changes.append((0 if moment.position is None else steps[moment.position], value))
        yield {"formula": printable(formula), "changes": changes}


class _Shelf:
    """Values that are stored once and named by their number, which keeps a long game small."""

    def __init__(self) -> None:
        self.items: list[dict[str, Any]] = []
        self._numbers: dict[str, int] = {}

    def number(self, item: dict[str, Any]) -> int:
        number = self._numbers.setdefault(json.dumps(item), len(self.items))
        if number == len(self.items):
            self.items.append(item)
        return number


class _Teller:
    def __init__(
        self,
        record: Record,
        names: PageNames,
        fault: int | None,
        with_odds: bool,
        progress: Progress | None,
    ) -> None:
        self.scenes, self.odds, self.reasons = _Shelf(), _Shelf(), _Shelf()
        self._names, self._narrator = names, Narrator(record, names)
        self._fault, self._with_odds, self._progress = fault, with_odds, progress

    def view(self, seen: Transcript) -> dict[str, Any]:
        seat, frames = seen.record.owner, frames_of(seen, self._fault)
        name = "Spectator" if seat is None else self._names.seats[seat]
        numbers: list[int | None] = []
        reasons: list[list[int | None]] = [
            [None] * (len(self._names.seats) + 1) for _ in self._names.deck.cards
        ]
        last, number, isolated = None, None, self._names.isolated
        for odds, settled in reckonings(seen, frames, self._names) if self._with_odds else ():
            step = len(numbers)
            if odds is not last:
                last, number = odds, self.odds.number(_odds_to_json(odds)) if odds else None
                if self._progress:
                    self._progress(f"counting deals: {name}, step {step + 1} of {len(frames)}")
            numbers.append(number)
            for (card, place), reason in settled.items():
                told = {"step": step, "conclusion": isolated(reason.conclusion)}
                sentences = list(map(isolated, reason.sentences))
                reasons[card][place] = self.reasons.number(told | {"sentences": sentences})
        return {
            "name": name,
            "seat": seat,
            "places": _places(seen.record),
            "scenes": [self.scenes.number(self._narrator.scene(frame)) for frame in frames],
            "odds": numbers,
            "reasons": reasons,
        }


def _odds_to_json(odds: Odds) -> dict[str, Any]:
    """Counts are strings, because JavaScript's numbers lose digits past 2**53."""
    likeliest = nlargest(_LIKELIEST, sorted(odds.solutions.items()), key=lambda item: item[1])
    return {
        "deals": str(odds.deals),
        "counts": [list(map(str, places)) for places in odds.counts],
        "solutions": len(odds.solutions),
        "likeliest": [{"cards": cards, "deals": str(deals)} for cards, deals in likeliest],
    }
