"""The failures that are neither a yes nor a no."""


class Undecided(Exception):
    """A solver gave up, or a budget of time or memory ran out. Nothing is known either way."""


class OutOfTime(Undecided):
    """It was the time that ran out, so a longer budget might decide."""


class OutOfMemory(Undecided):
    """It was the memory that ran out, so a larger budget might decide."""


class CheckFailed(AssertionError):
    """A check contradicts a result. That is a fault in khfs, so there is no verdict."""
