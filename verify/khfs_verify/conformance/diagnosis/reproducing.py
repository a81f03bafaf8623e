"""Turning a failure seen in a long run into the least that shows it in a new process."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from khfs_verify.conformance.diagnosis.contrasts import contrasted
from khfs_verify.conformance.diagnosis.shrink import shrink, without_chunks
from khfs_verify.conformance.protocol.program import Difference, Program
from khfs_verify.conformance.scripts import Script

_HANG_SECONDS = 0.3  # while shrinking a hang, waiting the full time again and again would be slow

Earlier = Sequence[tuple[str, Script]]  # games, each with its case


@dataclass(frozen=True)
class Reproduction:
    """``earlier`` games must be played first. If nothing repeats the failure, it is None."""

    difference: Difference
    earlier: Earlier | None


def reproduce(program: Program, found: Difference, history: Earlier) -> Reproduction:
    """``program`` is one that may be stopped and started at will."""
    seconds = program.seconds
    if found.outcome == "timeout":
        program.seconds = min(seconds, _HANG_SECONDS)
    afresh = partial(_afresh, program)
    if alone := afresh((), found.script):
        # One process for all the tries is far quicker, but only a new one is conclusive.
        script = shrink(alone, program, program.play).script
        program.seconds = seconds
        small = afresh((), script) or shrink(found, program, partial(afresh, ()))
        return Reproduction(small if small.outcome == "timeout" else contrasted(small, program), ())

    def least(earlier: Earlier, smaller: Callable[[Earlier], Iterable[Earlier]]) -> Earlier:
        while True:
            tries = takewhile(lambda _: not program.is_spent, smaller(earlier))
            if not (better := next((t for t in tries if t and afresh(t, found.script)), None)):
                return earlier
            earlier = better

    recent = (history[-size:] for size in (1, 8, len(history)))
    if not (earlier := next((games for games in recent if afresh(games, found.script)), ())):
        return Reproduction(found, None)
    earlier = least(earlier, without_chunks)
    found = shrink(found, program, partial(afresh, earlier))
    return Reproduction(found, least(earlier, _with_fewer_steps) if len(earlier) == 1 else earlier)


def _afresh(program: Program, earlier: Earlier, script: Script) -> Difference | None:
    program.stop()
    for _, game in earlier:
        program.play(game)
    return program.play(script)


def _with_fewer_steps(earlier: Earlier) -> Iterable[Earlier]:
    ((case, game),) = earlier
    return ([(case, game.with_steps(steps))] for steps in without_chunks(game.steps))
