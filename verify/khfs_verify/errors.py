"""The one failure that is neither a yes nor a no."""


class Undecided(Exception):
    """A solver gave up, or a budget of time or memory ran out. Nothing is known either way."""
