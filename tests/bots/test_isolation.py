"""A bot in a file cannot touch our process, and one that is a function plays in it."""

import _thread
import json
import os
import runpy
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from khfs_verify import BotFault, check, deducing_bot, simulate
from support import khfs

# A few games call the bot in a process of its own, and more are played in the bot's process.
FEW_AND_MANY = pytest.mark.parametrize("games", [2, 21])
QUICK = """
import os, time
def act(turn):
    {}
    return turn.random.choice(turn.shows or turn.accusations or turn.questions)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bot_file(statement="pass"):
    Path("bot.py").write_text(QUICK.format(statement))
    return "bot.py"


@FEW_AND_MANY
def test_a_bot_that_exits_is_at_fault_and_leaves_no_process(games):
    before = psutil.Process().children()
    bot = bot_file("turn.seat == 1 and os._exit(0)")
    with pytest.raises(BotFault, match="in seat 1 ended its process with status 0") as fault:
        simulate(games, bots=bot)
    assert fault.value.record.events
    assert check(fault.value.record).ok
    assert psutil.Process().children() == before


@pytest.mark.parametrize(
    ("statement", "place"),
    [("time.sleep(1000)", r"\n.*bot.py.*in act"), ("sum(range(9**19))", "$")],
)
def test_a_bot_that_hangs_is_stopped_even_in_native_code(statement, place):
    with pytest.raises(BotFault, match=rf"no answer within 0.2 s{place}"):
        simulate(2, bots=bot_file(statement), seconds=0.2)


@FEW_AND_MANY
def test_a_file_plays_as_its_function_does_and_touches_nothing_of_ours(games):
    Path("elsewhere").mkdir()
    bot = bot_file(f"os.write(1, b'noise'); os.chdir({os.path.abspath('elsewhere')!r})")
    result = khfs(
        "simulate", "--games", games, "--bots", bot, "--json", "--log", "log", "--jobs", 2
    )
    assert "noise" in result.stderr
    assert (len(Path("log").read_text().splitlines()), os.listdir("elsewhere")) == (games, [])
    expected = simulate(games, bots=runpy.run_path(bot_file())["act"])
    assert json.loads(result.stdout)["over_by_question"] == list(expected.over_by_question)
    assert json.loads(result.stdout)["wins"] == [vars(share) for share in expected.wins]


@FEW_AND_MANY
def test_a_bot_gets_time_to_save_at_exit(games, monkeypatch):
    monkeypatch.setattr("khfs_verify.runtime.workers._GRACE_SECONDS", 0.01)
    saving = "import atexit; atexit.register(lambda: (time.sleep(0.2), os.mkdir('saved')))"
    Path("bot.py").write_text(QUICK.format("pass") + saving)
    simulate(games, bots="bot.py", jobs=1, seconds=60)
    assert Path("saved").exists()


@FEW_AND_MANY
def test_two_bots_each_import_their_own_neighbour_of_one_name(games):
    for name in ("old", "new"):
        Path(name).mkdir()
        Path(name, "settings.py").write_text(f"NAME = {name!r}")
        checking = QUICK.format(f"assert settings.NAME == {name!r}")
        Path(name, "bot.py").write_text(f"import settings{checking}")
    assert simulate(games, 2, bots=["old/bot.py", "new/bot.py"], jobs=1).games == games


def test_in_play_a_bot_neither_moves_the_saved_game_nor_ends_the_command():
    Path("elsewhere").mkdir()
    Path("bot.py").write_text("import os\nos.chdir('elsewhere')\ndef act(turn): os._exit(0)")
    result = khfs("play", "--bots", "bot.py", "--seat", 1)
    assert (result.returncode, "bot.py in seat 0 ended its process" in result.stderr) == (1, True)
    assert (Path("khfs-game.txt").exists(), os.listdir("elsewhere")) == (True, [])


@FEW_AND_MANY
def test_a_bot_stuck_in_native_code_does_not_outlive_a_killed_parent(games):
    bot = bot_file("os.write(2, b'stuck\\n'); sum(range(9**19))")
    words = ["simulate", "--games", str(games), "--bots", bot, "--timeout", "1000"]
    parent = psutil.Popen([sys.executable, "-m", "khfs_verify", *words], stderr=subprocess.PIPE)
    assert parent.stderr.readline() == b"stuck\n"
    descendants = parent.children(recursive=True)
    parent.kill()
    try:
        parent.communicate(timeout=60)  # each descendant holds standard error open until it ends
    except subprocess.TimeoutExpired:
        for process in filter(psutil.Process.is_running, descendants):
            process.kill()
        raise


def test_beside_a_file_a_function_still_plays_in_our_process():
    pids = set()

    def local(turn):
        pids.add(os.getpid())
        return deducing_bot(turn)

    simulate(2, 2, bots=[local, bot_file(f"assert os.getpid() != {os.getpid()}")])
    assert pids == {os.getpid()}


def test_simulations_on_several_threads_give_what_each_gives_alone():
    def run(seed):
        return simulate(2, seed=seed, bots=deducing_bot, watch=["solved(0)"])

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(run, range(3))) == list(map(run, range(3)))


def test_an_interrupt_ends_the_wait_for_a_function_and_the_function_too():
    ended = threading.Event()

    def interrupting(turn):
        try:
            _thread.interrupt_main()
            while True:
                time.sleep(0.01)
        finally:
            ended.set()

    with pytest.raises(KeyboardInterrupt):
        simulate(2, bots=interrupting, seconds=1000)
    assert ended.wait(60)
