import atexit
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from khfs_verify import Undecided
from khfs_verify.runtime.solver_thread import ABANDONED_THREAD, on_solver_thread
from khfs_verify.runtime.workers import JobTimedOut, Worker, Workers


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


def test_a_worker_keeps_its_state_and_says_where_a_late_call_was(tmp_path):
    worker = Worker()
    pid = worker.call(os.getpid)
    worker.call(os.chdir, tmp_path)
    assert worker.call(os.getcwd) == str(tmp_path) != os.getcwd()
    with pytest.raises(JobTimedOut) as caught:
        worker.call(time.sleep, 1000, seconds=0.05)
    worker.close()
    assert caught.value.stack
    assert not psutil.pid_exists(pid)


def test_a_users_code_that_does_not_exit_is_killed_with_a_warning(monkeypatch):
    monkeypatch.setattr("khfs_verify.runtime.workers._GRACE_SECONDS", 0.01)
    worker = Worker()
    pid = worker.call(os.getpid)
    worker.call(atexit.register, time.sleep, 1000)
    with pytest.warns(UserWarning, match="it was killed"):
        worker.close(seconds_to_exit=0.01)
    assert not psutil.pid_exists(pid)


def test_a_wait_on_the_solver_thread_ends_when_its_caller_is_interrupted():
    @on_solver_thread
    def waiting(progress):
        with Workers(2, progress) as workers:
            workers.start("for ever", signal.pause)()

    def interrupt(_):
        raise KeyboardInterrupt

    before = psutil.Process().children()
    with pytest.raises(KeyboardInterrupt):
        waiting(progress=interrupt)
    assert on_solver_thread(psutil.Process().children)() == before  # it runs once that call ends


def test_windows_gets_at_most_61_workers(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with Workers(128) as workers:
        assert workers.jobs == 61


def test_a_worker_that_is_spent_is_replaced():
    abandon = "from threading import *; Timer(600, print).start(); enumerate()[-1].name = name"

    def processes(megabytes, code="pass"):
        with Workers(1, seconds_to_exit=0, megabytes_kept=megabytes) as workers:
            first = workers.start("a", os.getpid)()
            workers.start("b", exec, code, {"name": ABANDONED_THREAD})()
            return len({first, workers.start("c", os.getpid)()})

    assert (processes(10_000), processes(1), processes(10_000, abandon)) == (1, 2, 2)
