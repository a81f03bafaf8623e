import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from support import ROOT

KHFS = [sys.executable, "-m", "khfs_verify"]
LESSON = str(ROOT / "examples" / "games" / "lesson.txt")
# Each stands in for a command, and says when it is at work.
JOBS = """
import signal, threading, time
from khfs_verify.runtime.signals import winding_up
from khfs_verify.runtime.workers import Workers

def native():
    '''Like cvc5, it never lets Python run.'''
    open("ready", "w").close()
    sum(range(10**15))

def in_a_worker():
    with Workers(2) as workers:
        workers.start("native", native)()

def in_z3():
    import z3
    from khfs_verify.solvers.smt import Solver
    pigeons = [z3.BitVec(str(number), 5) for number in range(30)]
    solver = Solver(z3.Distinct(pigeons), *(z3.ULT(p, 29) for p in pigeons), seconds=float("inf"))
    open("ready", "w").close()
    solver.is_possible()

def with_last_words():
    try:
        with winding_up():
            open("ready", "w").close()
            time.sleep(200)
    except KeyboardInterrupt:
        signal.raise_signal(signal.SIGINT)
        print("the report")
        return 130

def with_threads():
    from khfs_verify.runtime.solver_thread import on_solver_thread
    threading.Thread(target=time.sleep, args=[200]).start()
    print(on_solver_thread(int)(7), end="")
    return 1

def crashing():
    signal.raise_signal(signal.SIGKILL)

def faulty():
    return {}[0]
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "jobs.py").write_text(JOBS)
    family = []

    def started(job, *, wait=True):
        script = (
            "import sys, signal, jobs; from khfs_verify.cli import main;"
            "signal.signal(signal.SIGINT, signal.default_int_handler);"
            "signal.signal(signal.SIGHUP, signal.SIG_DFL);"
            f"main._print_version = lambda _: jobs.{job}(); sys.exit(main.main())"
        )
        process = psutil.Popen(
            [sys.executable, "-c", script, "--version"],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        while wait and not (tmp_path / "ready").exists():
            assert process.poll() is None, process.communicate()
            time.sleep(0.02)
        family.extend([process, *process.children(recursive=True)])
        return process

    yield started
    for member in family:
        with suppress(psutil.Error):
            member.kill()


def ending(process):
    """Every descendant holds standard error open, so this returns only when all have ended."""
    said = process.communicate(timeout=60)
    return (process.returncode, *said)


@pytest.mark.parametrize(
    ("job", "send", "number"),
    [
        ("native", os.kill, signal.SIGHUP),
        ("in_z3", os.killpg, signal.SIGINT),
        ("in_a_worker", os.kill, signal.SIGTERM),
        ("in_a_worker", os.killpg, signal.SIGINT),
    ],
)
def test_a_signal_ends_any_work_and_leaves_nothing(start, job, send, number):
    process = start(job)
    send(process.pid, number)
    assert ending(process) == (130, "", "khfs: interrupted\n")


def test_a_command_may_wind_itself_up_and_is_not_interrupted_twice(start):
    process = start("with_last_words")
    process.terminate()
    assert ending(process) == (130, "the report\n", "")


def test_the_work_does_not_outlive_a_parent_that_is_killed(start):
    process = start("in_z3")
    process.kill()
    assert ending(process) == (-signal.SIGKILL, "", "")


def test_a_command_ends_with_its_status_and_output_whatever_threads_are_left(start):
    assert ending(start("with_threads", wait=False)) == (1, "7", "")


@pytest.mark.parametrize(
    ("job", "status", "said"), [("crashing", 3, "undecided"), ("faulty", 70, "a fault in khfs")]
)
def test_a_crash_never_reads_as_a_verdict(start, job, status, said):
    found = ending(start(job, wait=False))
    assert (found[0], said in found[2]) == (status, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no full device")
@pytest.mark.parametrize(
    ("words", "redirection", "said"),
    [
        (["check", LESSON], ">/dev/full", "No space left"),
        (["check", LESSON], ">&-", "closed"),
        (["--help"], ">/dev/full", "No space left"),
        (["check", LESSON], ">/dev/full 2>/dev/full", ""),
        (["check", "no such file"], "2>&-", ""),
    ],
)
def test_output_that_cannot_be_written_is_no_verdict(words, redirection, said):
    command = ["sh", "-c", f'"$@" {redirection}', "sh", *KHFS, *words]
    result = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr
    assert len(result.stderr.splitlines()) <= 1


@pytest.mark.parametrize("words", [["convert", LESSON, "--json"], ["prove", "--help"]])
def test_a_short_write_is_no_success_even_unbuffered(tmp_path, words):
    command = ["sh", "-c", 'ulimit -f 1; "$@" >out', "sh", *KHFS, *words]
    environment = {**os.environ, "PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, "cannot write the output" in result.stderr) == (2, True)


def test_a_reader_that_has_gone_is_not_complained_of():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*KHFS, "check", LESSON], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
