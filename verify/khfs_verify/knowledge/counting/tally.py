"""What a way of counting gives."""

from typing import Any, NamedTuple

from numpy.typing import NDArray


class Tally(NamedTuple):
    """Deals by open card and place, and by solution. The rows of other cards are left at zero."""

    counts: NDArray[Any]
    solutions: dict[tuple[int, ...], int]
