"""Running the fixed cases, as they are written and with no ``hello``, on a Python handler."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from khfs_verify.conformance.cases import Case, fixed_cases
from khfs_verify.conformance.protocol.oracle import compare

Handler = Callable[[Any], object]


def failing_cases(start: Callable[[], Handler], suspect: str | None = None) -> Iterator[Case]:
    """``suspect`` is tried first. A crash fails its case, also while the handler is started."""
    handler = cache(start)
    for case in sorted(fixed_cases(), key=lambda case: case.id != suspect):
        try:
            replies = (_as_sent(handler()(request)) for request in case.script.requests())
            fails = any(map(compare, case.replies, replies))
        except (Exception, SystemExit):
            fails = True
        if fails:
            yield case


def _as_sent(reply: object) -> Any:
    return json.loads(json.dumps(reply))
