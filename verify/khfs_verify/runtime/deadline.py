"""A budget of wall-clock time."""

import math
import threading
from time import monotonic

from khfs_verify.runtime.errors import OutOfTime


class Deadline:
    """The point ``seconds`` from now. A time too long for the system to wait for is infinite."""

    def __init__(self, seconds: float = math.inf) -> None:
        self.seconds = seconds if seconds < threading.TIMEOUT_MAX else math.inf
        self._end = monotonic() + self.seconds

    @property
    def left(self) -> float:
        """The seconds that remain, and 0 once the deadline has passed."""
        return max(0.0, self._end - monotonic())

    def share(self, fraction: float) -> "Deadline":
        """An earlier deadline, with this fraction of the time that is left."""
        return Deadline(self.left * fraction)

    def within(self, seconds: float) -> "Deadline":
        """This deadline, or the point ``seconds`` from now if that is earlier."""
        return self if self.left <= seconds else Deadline(seconds)

    def check(self) -> None:
        """Raise :class:`OutOfTime` if the deadline has passed."""
        if not self.left:
            raise self.error()

    def error(self) -> OutOfTime:
        return OutOfTime(f"the time budget of {self.seconds:g} s ran out")
