"""Random playouts of the engine, beside OpenSpiel's Kuhn poker in Python."""

from collections.abc import Callable, Iterator
from random import Random
from time import perf_counter

from khfs_ref import deal
from tools.benchmarks.measuring import Row

ROUNDS = 7
ROUND_SECONDS = 0.5


def khfs_playout(random: Random) -> int:
    """The deal is timed but is not counted as a step."""
    game, steps = deal(4, seed=random), 0
    while actions := game.legal_actions():
        game = game.apply(random.choice(actions))
        steps += 1
    return steps


def kuhn_playouts() -> Callable[[Random], int]:
    import open_spiel.python.games.kuhn_poker  # noqa: F401  (registers the game)
    import pyspiel

    game = pyspiel.load_game("python_kuhn_poker")

    def playout(random: Random) -> int:
        """Each card dealt counts as a step, as in OpenSpiel's own benchmark."""
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(random.choice(state.chance_outcomes())[0])
            else:
                state.apply_action(random.choice(state.legal_actions()))
            steps += 1
        return steps

    return playout


def _steps_per_second(playout: Callable[[Random], int]) -> float:
    random, steps, began = Random(1), 0, perf_counter()
    while (elapsed := perf_counter() - began) < ROUND_SECONDS:
        steps += playout(random)
    return steps / elapsed


def rows() -> Iterator[Row]:
    kuhn = kuhn_playouts()
    # Taking turns exposes both to the same noise.
    rounds = [(_steps_per_second(khfs_playout), _steps_per_second(kuhn)) for _ in range(ROUNDS)]
    ours, theirs = map(max, zip(*rounds, strict=True))
    yield Row(
        "Random playouts, 4 seats",
        f"{ours:,.0f} steps/s",
        f"at least OpenSpiel's `python_kuhn_poker`: {theirs:,.0f} steps/s",
        ours >= theirs,
    )
