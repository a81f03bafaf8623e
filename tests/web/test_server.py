"""The two commands, and what their server refuses. Each test talks to a server of its own."""

import json
import os
import re
import signal
import socket
import sys
from http.client import HTTPConnection
from itertools import chain
from urllib.parse import urlsplit

import psutil
import pytest

from khfs_ref import load_record
from khfs_verify.web.server import MAX_REQUEST_BYTES
from support import FULL_HEADER, ROOT, khfs
from web.tapping import CLUEDO, notes_tab, running

GLIMPSE = {"type": "Tap", "form": "glimpse", "picks": {"place": "1", "card": "pipe"}}


def call(address, path, body=None, headers=()):
    """Always on loopback, whichever host the address names."""
    parts = urlsplit(address)
    connection = HTTPConnection("127.0.0.1", parts.port, timeout=120)
    headers = {"Content-Type": "application/json", **dict(headers)}
    connection.request("POST" if body else "GET", parts.path + path, body, headers)
    reply = connection.getresponse()
    text = reply.read().decode()
    connection.close()
    return reply.status, text


def command(address, what):
    version = json.loads(call(address, "state")[1])["state"]["version"]
    return call(address, "command", json.dumps({"version": version, "id": "1", "command": what}))


def listening(process):
    (child,) = psutil.Process(process.pid).children()
    return [each.laddr.ip for each in child.net_connections() if each.status == "LISTEN"]


def test_a_killed_server_has_lost_nothing_and_the_next_has_another_secret(tmp_path):
    (tmp_path / "khfs-notes.txt").write_text(CLUEDO)
    with running(tmp_path, "table", "--port", 0) as first:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{22}/", first.address)
        assert listening(first) == ["127.0.0.1"]
        assert command(first.address, GLIMPSE)[0] == 200
        psutil.Process(first.pid).children()[0].kill()
    with running(tmp_path, "table", "--port", urlsplit(first.address).port) as second:
        assert call(first.address, "state")[0] == 403
        assert "Bo holds pipe" in call(second.address, "state")[1]
        too_long = {"Content-Length": str(MAX_REQUEST_BYTES + 1)}
        assert call(second.address, "command", "{}", too_long)[0] == 413
    assert (second.returncode, second.errors) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a thread be signalled by ID")
@pytest.mark.parametrize(("words", "status"), [(["table"], 0), (["play", "--web"], 130)])
def test_ctrl_c_stops_the_server_whichever_thread_gets_it(tmp_path, words, status):
    with running(tmp_path, *words) as server:
        while "are playing" in call(server.address, "state")[1]:
            pass
        (child,) = psutil.Process(server.pid).children()
        os.kill(child.threads()[-1].id, signal.SIGINT)
        assert server.wait(120) == status


def test_on_the_lan_it_prints_a_qr_code_and_says_that_the_address_is_the_key(tmp_path):
    families = [a.family for a in chain(*psutil.net_if_addrs().values())]
    if families.count(socket.AF_INET) < 2:
        pytest.skip("this machine has no network but loopback")
    with running(tmp_path, "table", "--lan") as table:
        assert urlsplit(table.address).hostname != "127.0.0.1"
        assert listening(table) == ["0.0.0.0"]
        assert call(table.address, "", headers={"Host": urlsplit(table.address).netloc})[0] == 200
    said = " ".join(table.out.split())
    assert "The address is the key" in said
    assert "not encrypted" in said
    assert table.out.count("█") > 100
    assert list(tmp_path.iterdir()) == []


def test_the_browser_is_given_the_address_and_outlives_the_command(tmp_path, monkeypatch):
    browser = tmp_path / "browser"
    browser.write_text(f"#!{sys.executable}\n{BROWSER}")
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with socket.create_server(("127.0.0.1", 0)) as report:
        monkeypatch.setenv("REPORT_TO", str(report.getsockname()[1]))
        with running(tmp_path, "table", browser=True) as table:
            link, _ = report.accept()
        with link:
            link.sendall(b"?")
            assert link.recv(200).decode() == table.address


BROWSER = """\
import os, socket, sys
link = socket.create_connection(("127.0.0.1", int(os.environ["REPORT_TO"])))
link.recv(1)
link.sendall(sys.argv[1].encode())
"""


@pytest.mark.parametrize(
    ("prefix", "headers"),
    [
        ("/", {}),
        ("/kez/", {}),
        ("/ké/", {}),
        ("/key/", {"Origin": "http://elsewhere.example"}),
        ("/key/", {"Origin": "http://localhost:81"}),
        ("/key/", {"Origin": "null"}),
        ("/key/", {"Referer": "http://localhost.elsewhere.example/"}),
        ("/key/", {"Sec-Fetch-Site": "cross-site"}),
        ("/key/", {"Sec-Fetch-Site": "same-site"}),
        ("/key/", {"Host": "rebound.example", "Origin": "http://rebound.example"}),
    ],
)
def test_without_the_secret_or_from_another_site_nothing_is_read_or_changed(
    tmp_path, prefix, headers
):
    path = tmp_path / "notes.txt"
    tab = notes_tab(path, CLUEDO)
    version = tab.state["version"]
    for route in ("state", "replay", f"{version}/advice", f"{version}/reason/5/0"):
        assert tab.client.get(f"/key/{route}").status_code == 200
        assert tab.client.get(prefix + route, headers=headers).status_code == 403
    request = tab.request(GLIMPSE)
    assert tab.client.post(f"{prefix}command", json=request, headers=headers).status_code == 403
    assert tab.client.post("/key/command", data=json.dumps(request)).status_code == 415
    assert "Flo" not in tab.client.get(prefix, headers=headers).text
    assert path.read_text() == CLUEDO


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[" * 60_000,
        '{"x":' + "[" * 60_000,
        '{"type":"Remove","at":3}',
        '{"type":"Open","at":-1}',
        '{"type":"Tap","form":"question","at":0,"replaces":true}',
        '{"type":"Tap","form":"show"}',
        '{"type":"Redo"}',
        '{"type":"Undo"}',
        '{"type":"Wait"}',
    ],
    ids=lambda body: body[:30],
)
def test_a_request_that_makes_no_sense_is_refused_in_words(tmp_path, body):
    path = tmp_path / "notes.txt"
    tab = notes_tab(path, CLUEDO)
    text = f'{{"version":"{tab.state["version"]}","id":"1","command":{body}}}'
    reply = tab.client.post("/key/command", data=text, content_type="application/json")
    assert (reply.status_code, bool(reply.json["trouble"])) == (422, True)
    assert path.read_text() == CLUEDO


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "My shopping list\n", "does not say who plays"),
        ("a.txt", f"{CLUEDO}Bo asks spoon", "line 5"),
        ("a.txt", FULL_HEADER, "full record"),
        ("a.txt", '{"format": "khfs-record"}', "khfs convert"),
        ("a.txt", "players: 4\nasker,picture,number,shower\n0,QS,3H,1\n", "khfs convert"),
        ("a.csv", "players: 4\n", "khfs convert"),
        ("nowhere/a.txt", None, "no folder"),
        ("-", None, "ordinary file"),
    ],
)
def test_a_file_that_holds_no_notes_is_refused_and_left_alone(tmp_path, name, text, message):
    if text:
        (tmp_path / name).write_text(text)
    result = khfs("table", name, "--no-browser", cwd=tmp_path)
    assert (result.returncode, result.stdout, message in result.stderr) == (2, "", True)
    assert [path.read_text() for path in tmp_path.iterdir()] == [text][: bool(text)]


def test_a_port_that_is_taken_and_a_flag_of_the_page_without_web_are_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for words in (["table"], ["play", "--web"]):
            result = khfs(*words, "--port", taken.getsockname()[1], "--no-browser", cwd=tmp_path)
            assert (result.returncode, "--port 0" in result.stderr) == (2, True)
    assert "go with --web" in khfs("play", "--lan", cwd=tmp_path).stderr


def test_a_game_on_the_page_is_saved_as_play_saves_it_and_goes_on_in_a_terminal(tmp_path):
    bots = ROOT / "examples" / "bots" / "simple.py"
    ask = {
        "type": "Tap",
        "form": "question",
        "picks": {"card0": "QS", "card1": "3H", "sure": "yes"},
    }
    with running(tmp_path, "play", "--web", "--seed", 3, "--bots", bots) as game:
        while command(game.address, ask)[0] != 200:  # until play has reached the person
            pass
    assert "To go on: khfs play khfs-game.txt --web --bots" in game.out
    assert load_record(tmp_path / "khfs-game.txt").events[0].cards == ("QS", "3H")
    assert "Resuming" in khfs("play", "--bots", bots, cwd=tmp_path).stdout
