"""Finding anything that a viewer is sent which tells twin games apart.

A part of a reply is a leak only if it is the same on every run of one game, the same on every run
of the other, and differs between them. So a clock or an ID is ignored, and nothing else is.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Any

from khfs_verify.conformance.scripts import Json
from khfs_verify.conformance.shrinking import without_chunks
from khfs_verify.conformance.subject import Difference, Subject
from khfs_verify.conformance.twins import Twins

Place = tuple[Any, ...]
# The Thue-Morse order has no period, so no counter keeps step with it. A part that is a coin toss
# on every run passes for a leak once in 2**32 times.
_CONFIRMING_ORDER = [index.bit_count() % 2 for index in range(32)]
_DEEPEST = 30


@dataclass(frozen=True)
class Leak:
    """The twins stop at the step whose reply tells them apart."""

    twins: Twins
    key: str
    replies: tuple[Any, Any]


def find_leak(subject: Subject, twins: Twins) -> Leak | Difference | None:
    """A game that is simply played wrongly comes back as a :class:`Difference`."""
    scripts = twins.one, twins.other
    first: list[Sequence[Json]] = []
    for script in scripts:
        difference, replies = subject.play_and_listen(script)
        if difference:
            return difference
        first.append(replies)
    parts = [_parts(twins, replies) for replies in first]
    suspects = [p for p in {**parts[0], **parts[1]} if parts[0].get(p) != parts[1].get(p)]
    for which in _CONFIRMING_ORDER:
        if not suspects:
            return None
        difference, replies = subject.play_and_listen(scripts[which])
        if difference:
            return difference
        again = _parts(twins, replies)
        suspects = [place for place in suspects if again.get(place) == parts[which].get(place)]
    if not suspects:
        return None
    step = min(place[0] for place in suspects)
    key = next((place[1] for place in suspects if place[0] == step and place[1] is not None), None)
    shown = [replies[step + 1] if key is None else replies[step + 1].get(key) for replies in first]
    name = "the order of the keys" if key is None else json.dumps(key)
    return Leak(twins.keeping(list(range(step + 1))), name, (shown[0], shown[1]))


def shrink_leak(subject: Subject, leak: Leak, deadline: float) -> Leak:
    while True:
        last = len(leak.twins.one.steps) - 1
        for kept in without_chunks(range(last)):
            twins = leak.twins.keeping([*kept, last])
            if monotonic() > deadline:
                return leak
            if twins.look_alike() and isinstance(found := find_leak(subject, twins), Leak):
                leak = found
                break
        else:
            return leak


def _parts(twins: Twins, replies: Sequence[Json]) -> dict[Place, object]:
    return {
        place: value
        for index, reply in enumerate(replies[1:])
        if twins.reaches_viewer(index)
        for place, value in _leaves(reply, (index,))
    }


def _leaves(value: Any, place: Place) -> Iterator[tuple[Place, object]]:
    """Small parts, so that noise in one does not hide a leak in its neighbour."""
    if len(place) > _DEEPEST:
        return
    if isinstance(value, dict):
        yield (*place, None), list(value)
        for key, item in value.items():
            yield from _leaves(item, (*place, key))
    elif isinstance(value, list):
        if not any(isinstance(item, dict) for item in value):
            yield (*place, "in any order"), _unordered(value, 0)
        yield (*place, "length"), len(value)
        for index, item in enumerate(value):
            yield from _leaves(item, (*place, index))
    elif isinstance(value, str) and not value.isalnum():
        for index, word in enumerate(re.findall(r"\w+|\W+", value)):
            yield (*place, index), word
    else:
        yield place, repr(value)


def _unordered(value: Any, depth: int) -> str:
    if isinstance(value, list) and depth < _DEEPEST:
        return repr(sorted(_unordered(item, depth + 1) for item in value))
    return repr(value) if isinstance(value, str | int | float) else ""
