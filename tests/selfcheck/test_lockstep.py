from dataclasses import replace

import pytest

from khfs_ref import Game
from khfs_verify.selfcheck.lockstep import run_lockstep


def test_engine_and_model_stay_in_step_over_longer_games():
    assert run_lockstep(games=15, actions=60).startswith("15 games")


def test_a_fault_outside_the_traced_code_is_noticed(monkeypatch):
    view = Game.view
    monkeypatch.setattr(Game, "view", lambda game, seat=None: replace(view(game, seat), winner=0))
    with pytest.raises(AssertionError, match="the view of"):
        run_lockstep(games=2, actions=2)
