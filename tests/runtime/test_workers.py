import os
import subprocess
import sys

import pytest

from khfs_verify import Undecided
from khfs_verify.runtime.workers import Workers


def test_a_job_gives_its_value_or_its_error_and_a_dead_worker_is_no_answer():
    with Workers(2) as workers:
        jobs = [workers.start("a", print, "noise"), workers.start("b", int, "x")]
        assert (jobs[0](), workers.start("c", os.getppid)()) == (None, os.getpid())
        with pytest.raises(ValueError, match="invalid literal"):
            jobs[1]()
        with pytest.raises(Undecided, match="ended with status 7, on: d"):
            workers.start("d", os._exit, 7)()


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from khfs_verify import simulate\nprint(simulate(60, bots='random', jobs=2).games)"
    )
    assert subprocess.check_output([sys.executable, script], text=True, timeout=200) == "60\n"


def test_windows_gets_at_most_61_workers(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with Workers(128) as workers:
        assert workers.jobs == 61
