"""All that a page of the viewer holds, as data for its script.

A seat's part is made from ``seen_by`` alone, so a page for one seat has nothing else to leak.
"""

import json
from dataclasses import dataclass, replace
from heapq import nlargest
from typing import Any

from khfs_ref import Record, rule_book
from khfs_ref.core.deck import KHFS
from khfs_ref.errors import printable
from khfs_ref.records.excerpts import Viewer, seen_by, viewer_of
from khfs_ref.records.referee import Transcript, transcribe
from khfs_verify.knowledge.checking import IllegalRecord, Verdict, judge
from khfs_verify.knowledge.counting.odds import Odds
from khfs_verify.viewer.counting import odds_by_step
from khfs_verify.viewer.frames import frames_of
from khfs_verify.viewer.narration import Narrator, card_label
from khfs_verify.workers import Progress

_LIKELIEST = 3  # solutions that are listed


@dataclass(frozen=True)
class Story:
    """``verdict`` is on the whole record. ``has_all_odds`` is false if some were past counting."""

    data: dict[str, Any]
    verdict: Verdict
    has_all_odds: bool


def tell(record: Record, seat: Viewer = None, progress: Progress | None = None) -> Story:
    """The game up to its first fault. Raises :class:`IllegalRecord` if that is the deal."""
    is_open = record.is_full and seat is None
    viewers = range(record.players) if is_open else [viewer_of(record, seat)]
    transcript = transcribe(record)
    verdict = judge(transcript)
    if not verdict.ok and verdict.event is None:
        raise IllegalRecord(verdict)
    transcript = _before(transcript, verdict.event)
    teller = _Teller(record, progress)
    views = [teller.dealer(transcript)] if is_open else []
    views += [
        teller.view(seen_by(transcript, viewer) if record.is_full else transcript)
        for viewer in viewers
    ]
    deck, options = record.rules.deck, record.rules.to_json()
    if deck.name == "custom":
        options["deck"] = deck.name
    data = {
        "names": teller.narrator.names,
        "handSizes": transcript.hand_sizes,
        "options": [f"{option}={str(value).lower()}" for option, value in options.items()],
        "kinds": [
            {"name": printable(name), "cards": [card_label(deck, card) for card in cards]}
            for name, cards in zip(deck.kind_names, deck.kinds, strict=True)
        ],
        "isPack": deck == KHFS,
        "views": views,
        "scenes": teller.scenes.items,
        "odds": teller.odds.items,
        "fault": _fault(record, verdict, is_secret=record.is_full and seat is not None),
    }
    return Story(data, verdict, all(None not in view.get("odds", ()) for view in views))


def _before(transcript: Transcript, fault: int | None) -> Transcript:
    if fault is None:
        return transcript
    entries = tuple(entry for entry in transcript.entries if entry.position < fault)
    return replace(transcript, entries=entries, owing=None, breach=None)


def _fault(record: Record, verdict: Verdict, *, is_secret: bool) -> str | None:
    if verdict.rule is None or verdict.event is None:
        return None
    if is_secret:  # the reason, and even the rule, may tell of another seat's hand
        return "The replay stops here: what comes next in the record breaks a rule."
    rule = rule_book()[verdict.rule]
    return printable(
        f"The replay stops here: {record.place_of(verdict.event)} breaks {rule.id}, because "
        f"{verdict.reason}. The rule: {rule.statement.replace('`', '')}"
    )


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
    def __init__(self, record: Record, progress: Progress | None) -> None:
        self.narrator, self.scenes, self.odds = Narrator(record), _Shelf(), _Shelf()
        self._cards, self._progress = record.rules.deck.cards, progress

    def dealer(self, transcript: Transcript) -> dict[str, Any]:
        record = transcript.record
        return {
            "name": "Dealer",
            "seat": None,
            "places": self._places([*record.hands, record.solution]),
            "scenes": [self.scenes.number(self.narrator.scene(s)) for s in frames_of(transcript)],
        }

    def view(self, seen: Transcript) -> dict[str, Any]:
        seat, steps = seen.record.owner, frames_of(seen)
        name = "Spectator" if seat is None else self.narrator.names[seat]
        numbers: list[int | None] = []
        last = None
        for odds in odds_by_step(seen, steps):
            if numbers and odds is last:
                numbers.append(numbers[-1])
                continue
            numbers.append(self.odds.number(_odds_to_json(odds)) if odds else None)
            last = odds
            if self._progress:
                self._progress(f"counting deals: {name}, step {len(numbers)} of {len(steps)}")
        return {
            "name": name,
            "seat": seat,
            "places": self._places([*seen.record.hands, None]),
            "scenes": [self.scenes.number(self.narrator.scene(step)) for step in steps],
            "odds": numbers,
        }

    def _places(self, places: list[tuple[str, ...] | None]) -> list[list[int]]:
        """The cards that are seen from the start: for each seat, and then for the centre."""
        return [sorted(map(self._cards.index, cards or ())) for cards in places]


def _odds_to_json(odds: Odds) -> dict[str, Any]:
    """Counts are strings, because JavaScript's numbers lose digits past 2**53."""
    likeliest = nlargest(_LIKELIEST, sorted(odds.solutions.items()), key=lambda item: item[1])
    return {
        "deals": str(odds.deals),
        "counts": [list(map(str, places)) for places in odds.counts],
        "solutions": len(odds.solutions),
        "likeliest": [{"cards": cards, "deals": str(deals)} for cards, deals in likeliest],
    }
