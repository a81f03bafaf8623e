"""Finding anything that a viewer is sent which tells twin games apart.

A part of a reply is a leak only if it is the same on every run of one game, the same on every run
of the other, and differs between them. So a clock or an ID is ignored, and nothing else is.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from khfs_ref.errors import quote
from khfs_verify.conformance.games.twins import Twins
from khfs_verify.conformance.scripts import JsonObject, seat_of
from khfs_verify.conformance.transport.program import Difference, Heard, Program

ReplyPart = tuple[Any, ...]  # the number of a step, and the keys that lead into its reply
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
    scripts, viewer, first = (twins.one, twins.other), twins.viewer, list[Heard]()
    for script in scripts:
        first.append(program.listen(script))
        if first[-1].difference:
            return first[-1].difference
    one, other = (_told(heard, viewer) for heard in first)
    if repr(one) == repr(other):  # the usual case, and far quicker than taking the replies apart
        return None
    parts = _parts(one), _parts(other)
    suspects = [p for p in parts[0] | parts[1] if parts[0].get(p) != parts[1].get(p)]
    for reruns, which in enumerate(_CONFIRMING_ORDER):
        if not suspects or (reruns == 2 and _leak(viewer, first, suspects).key in proven):
            break
        heard = program.listen(scripts[which])
        if heard.difference:
            return heard.difference
        again = _parts(_told(heard, viewer))
        suspects = [part for part in suspects if again.get(part) == parts[which].get(part)]
    return _leak(viewer, first, suspects) if suspects else None


def _leak(viewer: int | None, first: list[Heard], suspects: list[ReplyPart]) -> Leak:
    step = min(part[0] for part in suspects)
    key = next((part[1] for part in suspects if part[0] == step and part[1] is not None), None)
    replies = [_told(heard, viewer)[step] for heard in first]
    shown = [reply if key is None else reply.get(key) for reply in replies]
    name = "the order of the keys" if key is None else f"the key {quote(key)}"
    one, other = (heard.script.with_steps(heard.script.steps[: step + 1]) for heard in first)
    return Leak(Twins(viewer, one, other), name, (shown[0], shown[1]))


def _told(heard: Heard, viewer: int | None) -> dict[int, JsonObject]:
    """The replies that reach the viewer, by the number of their step."""
    pairs = enumerate(zip(heard.script.steps, heard.replies[1:], strict=True))
    return {index: reply for index, (step, reply) in pairs if reply and seat_of(step) == viewer}


def _parts(told: dict[int, JsonObject]) -> dict[ReplyPart, object]:
    parts: dict[ReplyPart, object] = {}
    for step, reply in told.items():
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
