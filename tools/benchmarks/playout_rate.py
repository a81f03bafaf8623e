"""Steps of random play in a second. As a script, it measures the khfs_ref that it finds."""

from collections.abc import Callable
from random import Random
from time import process_time

from khfs_ref import deal

ROUND_SECONDS = 0.5


def khfs_playout(random: Random) -> int:
    """The deal is timed but is not counted as a step."""
    game, steps = deal(4, seed=random), 0
    while actions := game.legal_actions():
        game = game.apply(random.choice(actions))
        steps += 1
    return steps


def steps_per_second(playout: Callable[[Random], int]) -> float:
    random, steps, began = Random(1), 0, process_time()
    while (elapsed := process_time() - began) < ROUND_SECONDS:
        steps += sum(playout(random) for _ in range(100))
    return steps / elapsed


if __name__ == "__main__":
    steps_per_second(khfs_playout)  # fills the caches
    print(steps_per_second(khfs_playout))
