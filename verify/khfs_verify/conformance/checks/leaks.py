"""Finding anything that a viewer is sent which tells twin games apart.

A part of a reply is a leak only if it is the same on every run of one game, the same on every run
of the other, and differs between them. So a clock or an ID is ignored, and nothing else is.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Any

from khfs_ref import Ask
from khfs_ref.errors import quote
from khfs_verify.conformance.diagnosis.shrinking import without_chunks
from khfs_verify.conformance.games.twins import Twins
from khfs_verify.conformance.scripts import JsonObject
from khfs_verify.conformance.transport.program import Difference, Program

ReplyPart = tuple[Any, ...]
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


def find_leak(
    program: Program, twins: Twins, proven: Collection[str] = ()
) -> Leak | Difference | None:
    """A game that is simply played wrongly comes back as a :class:`Difference`.

    The keys in ``proven`` have leaked before, and so need little confirming.
    """
    scripts = twins.one, twins.other
    first: list[Sequence[JsonObject]] = []
    for script in scripts:
        difference, replies = program.play_and_listen(script)
        if difference:
            return difference
        first.append(replies)
    if _is_same_text(twins, *first):
        return None
    parts = [_parts(twins, replies) for replies in first]
    suspects = [p for p in {**parts[0], **parts[1]} if parts[0].get(p) != parts[1].get(p)]
    for reruns, which in enumerate(_CONFIRMING_ORDER):
        if not suspects or (reruns == 2 and _leak(twins, suspects, first).key in proven):
            break
        difference, replies = program.play_and_listen(scripts[which])
        if difference:
            return difference
        again = _parts(twins, replies)
        suspects = [place for place in suspects if again.get(place) == parts[which].get(place)]
    return _leak(twins, suspects, first) if suspects else None


def _leak(twins: Twins, suspects: list[ReplyPart], first: list[Sequence[JsonObject]]) -> Leak:
    step = min(place[0] for place in suspects)
    key = next((place[1] for place in suspects if place[0] == step and place[1] is not None), None)
    shown = [replies[step + 1] if key is None else replies[step + 1].get(key) for replies in first]
    name = "the order of the keys" if key is None else f"the key {quote(key)}"
    return Leak(twins.keeping(list(range(step + 1))), name, (shown[0], shown[1]))


def shrink_leak(program: Program, leak: Leak, deadline: float) -> Leak:
    while True:
        last = len(leak.twins.one.steps) - 1
        for kept in without_chunks(range(last)):
            if monotonic() > deadline:
                return leak
            twins = leak.twins.keeping([*kept, last])
            askers = (step.player for step in twins.one.steps if isinstance(step, Ask))
            tries = (twins.turned(first) for first in {0, next(askers, 0)})
            found = (find_leak(program, each) for each in tries if each.look_alike())
            if shorter := next((each for each in found if isinstance(each, Leak)), None):
                leak = shorter
                break
        else:
            return leak


def _is_same_text(twins: Twins, one: Sequence[JsonObject], other: Sequence[JsonObject]) -> bool:
    """The usual case, which is far quicker to see than by taking the replies apart."""
    pairs = enumerate(zip(one[1:], other[1:], strict=True))
    return all(repr(a) == repr(b) for step, (a, b) in pairs if twins.reaches_viewer(step))


def _parts(twins: Twins, replies: Sequence[JsonObject]) -> dict[ReplyPart, object]:
    parts: dict[ReplyPart, object] = {}
    for step, reply in enumerate(replies[1:]):
        if twins.reaches_viewer(step):
            # A list in a random order is noise at each position, but not in what it holds.
            bags: dict[ReplyPart, list[object]] = {}
            for place, bag, value in _leaves(reply, (step,), (step,)):
                parts[place] = value
                if bag != place:
                    bags.setdefault(bag, []).append(value)
            parts |= {bag: Counter(values) for bag, values in bags.items()}
    return parts


def _leaves(
    value: Any, place: ReplyPart, bag: ReplyPart
) -> Iterator[tuple[ReplyPart, ReplyPart, object]]:
    """Small parts, so that noise in one does not hide a leak in its neighbour. ``bag`` is the
    place without its positions in lists."""
    if len(place) > _DEEPEST:
        return
    if isinstance(value, dict):
        yield (*place, None), (*bag, None), tuple(value)
        for key, item in value.items():
            yield from _leaves(item, (*place, key), (*bag, key))
    elif isinstance(value, list):
        yield (*place, None), (*bag, None), len(value)
        for index, item in enumerate(value):
            yield from _leaves(item, (*place, index), (*bag, ...))
    elif isinstance(value, str) and not value.isalnum():
        for index, word in enumerate(re.findall(r"\w+|\W+", value)):
            yield (*place, index), (*bag, ...), word
    else:
        yield place, bag, repr(value)
