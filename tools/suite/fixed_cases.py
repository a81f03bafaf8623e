"""Running the fixed cases, and nothing else, on an implementation in this process."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from khfs_verify.conformance.cases import Case, fixed_cases
from khfs_verify.conformance.runner import DEFAULT_TIMEOUT, connect
from khfs_verify.conformance.transport.program import Program

Handler = Callable[[Any], object]


def failing_cases(start: Callable[[], Handler], suspect: str | None = None) -> Iterator[Case]:
    with Program(partial(connect, start), DEFAULT_TIMEOUT) as program:
        for case in sorted(fixed_cases(), key=lambda case: case.id != suspect):
            if program.play(case.script, case.replies):
                yield case
