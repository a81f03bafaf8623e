"""Turning a failure seen in a long run into the least that shows it in a new process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import monotonic

from khfs_verify.conformance.diagnosis.shrinking import contrasted, shrink, without_chunks
from khfs_verify.conformance.scripts import Script
from khfs_verify.conformance.transport.program import Difference, Program

SHRINK_SECONDS = 5.0
_HANG_SECONDS = 0.3  # while shrinking a hang, waiting the full time again and again would be slow

Played = tuple[str, Script]  # a case, and one of its games


@dataclass(frozen=True)
class Reproduction:
    """``earlier`` games must be played first. If nothing repeats the failure, it is None."""

    difference: Difference
    earlier: Sequence[Played] | None


def reproduce(original: Program, found: Difference, history: Sequence[Played]) -> Reproduction:
    with original.another() as program:
        if found.outcome == "timeout":
            program.seconds = min(program.seconds, _HANG_SECONDS)
        deadline = monotonic() + (
            SHRINK_SECONDS / 2 if found.outcome == "timeout" else SHRINK_SECONDS
        )

        def afresh(script: Script, earlier: Sequence[Played] = ()) -> Difference | None:
            program.stop()
            for _, game in earlier:
                program.play(game)
            return program.play(script)

        if alone := afresh(found.script):
            # One process for all the tries is far quicker, but only a new one is conclusive.
            small = afresh(shrink(alone, program.play, deadline).script)
            small = small or shrink(alone, afresh, deadline)
            if small.outcome != "timeout":
                small = contrasted(small, program.play)
            return Reproduction(_as_first_seen(small, found), ())

        recent = (history[-size:] for size in (1, 8, len(history)))
        earlier = next((games for games in recent if afresh(found.script, games)), ())
        if not earlier:
            return Reproduction(found, None)
        while len(earlier) > 1 and monotonic() < deadline:
            for fewer in without_chunks(earlier):
                if monotonic() < deadline and fewer and afresh(found.script, fewer):
                    earlier = fewer
                    break
            else:
                break
        found = shrink(found, lambda script: afresh(script, earlier), deadline)
        while len(earlier) == 1 and monotonic() < deadline:
            case, game = earlier[0]
            shorter = ([(case, game.with_steps(steps))] for steps in without_chunks(game.steps))
            timely = (games for games in shorter if monotonic() < deadline)
            if not (better := next((g for g in timely if afresh(found.script, g)), None)):
                break
            earlier = better
        return Reproduction(found, earlier)


def _as_first_seen(small: Difference, found: Difference) -> Difference:
    """A timeout keeps its first diagnosis, which was made with the full time allowed."""
    is_hang = small.outcome == found.outcome == "timeout"
    return replace(small, breakdown=found.breakdown) if is_hang else small
