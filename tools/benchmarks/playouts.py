"""Random playouts of the engine, beside the first release and OpenSpiel's Kuhn poker in Python."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from random import Random

from tools.benchmarks import playout_rate
from tools.benchmarks.baseline import release_environment
from tools.benchmarks.measuring import Row

ROUNDS = 5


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


def _rate(environment: dict[str, str] | None) -> float:
    return float(subprocess.check_output([sys.executable, playout_rate.__file__], env=environment))


def rows() -> Iterator[Row]:
    kuhn, released = kuhn_playouts(), release_environment()
    # Taking turns exposes all three to the same noise.
    rounds = [
        (_rate(None), _rate(released), playout_rate.steps_per_second(kuhn)) for _ in range(ROUNDS)
    ]
    ours, before, theirs = map(max, zip(*rounds, strict=True))
    yield Row(
        "Random playouts, 4 seats",
        f"{ours:,.0f} steps/s",
        f"the first release: {before:,.0f}; OpenSpiel's `python_kuhn_poker`: {theirs:,.0f}",
        ours >= max(before, theirs),
    )
