"""The failures that are neither a yes nor a no."""


class Undecided(Exception):
    """A solver gave up, or a budget of time or memory ran out. Nothing is known either way."""


class OutOfTime(Undecided):
    """It was the time that ran out, so a longer budget might decide."""
