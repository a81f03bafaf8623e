"""The live page without a browser, the taps that enter a game, and the real server."""

import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from khfs_ref import Accusation, Ask, Show, load_record
from khfs_ref.records.allowances import goes_on_after_a_show
from khfs_ref.records.referee import transcribe
from khfs_verify.runtime.files import OutputFile
from khfs_verify.viewer.narration import PageNames
from khfs_verify.web.entries import entries_of
from khfs_verify.web.notes import Notes
from khfs_verify.web.server import application

CLUEDO = """\
Friday's game
rules: cluedo-box   # as on the box
players: Ann, Bo, Cy, Di, Ed, Flo
hand Ann: plum rope hall
"""
_IDS = count()


class Tab:
    """Keeps the state and the step as the page's script does, and every reply in ``heard``."""

    def __init__(self, desk):
        self.client = application(desk, "key").test_client()
        self.heard = []
        self.reload()

    def get(self, path):
        self.heard.append(self.client.get(f"/key/{path}"))
        return self.heard[-1]

    def part(self, name):
        return self.get(f"{self.state['version']}/{name}").json

    def reload(self):
        self.state = self.get("state").json["state"]
        self.step = self.state.get("step")
        return self

    def request(self, command):
        return {"version": self.state["version"], "id": str(next(_IDS)), "command": command}

    def post(self, request, status=200):
        reply = self.client.post("/key/command", json=request)
        self.heard.append(reply)
        assert reply.status_code == status, reply.text
        if "state" in reply.json:
            self.state = reply.json["state"]
        self.step = reply.json.get("step") or (
            self.state.get("step") if status < 422 else self.step
        )
        return reply.json

    def send(self, command, status=200):
        return self.post(self.request(command), status)

    def buttons(self, *parts):
        rows = [row for part in parts for row in self.step[part]]
        return buttons_of(rows)

    def tap(self, *labels, among=("rows", "picked", "links"), status=200):
        for label in labels:
            command = next(c for p in among for n, c in self.buttons(p).items() if n == label)
            reply = self.send(command, status if label is labels[-1] else 200)
        return reply

    def tap_anyway(self, label):
        self.tap(label, among=["unlikely"])

    def open(self, entry):
        self.send(self.state["entries"][entry]["command"])
        return self

    @property
    def entries(self):
        return [entry["text"] for entry in self.state["entries"]]


def buttons_of(rows):
    """Each button's command, by its heading and label."""
    return {
        f"{row.get('heading', '')} {each['label']}".lstrip(): each["command"]
        for row in rows
        for each in row.get("buttons", [row])
    }


def notes_tab(path, text=None):
    if text is not None:
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return Tab(Notes(OutputFile(path, force=True)))


def taps_for(record):
    """For each entry of a seat's record: the form, who acts, and the labels to tap after that."""
    names = PageNames(record)
    deck = record.rules.deck

    def cards(some):
        return [names.card(card) for card in deck.sorted(some or ())]

    for first, *answers in entries_of(record):
        who = names.seat(first.player)
        if isinstance(first, Accusation):
            centre = None if first.correct else first.solution
            hand = cards(first.hand if first.player != record.owner else ())
            hand += ["No more"] if hand and len(hand) < _largest_hand(record, first.player) else []
            verdict = "Right" if first.correct else "Wrong"
            yield "Guess", who, [verdict, *cards(first.cards), *cards(centre), *hand]
            continue
        assert isinstance(first, Ask)
        shows = [each for each in answers if isinstance(each, Show)]
        labels = cards(first.cards)
        labels += [names.seat(first.to)] if first.to is not None and record.players > 2 else []
        labels += [" ".join([names.seat(s.player), "shows", *cards([s.card])]) for s in shows][::-1]
        if not shows:
            labels.append("Nobody shows" if first.to is None else f"{names.seat(first.to)} passes")
        elif goes_on_after_a_show(record.rules) and len(shows) < len(deck.kinds):
            labels += ["Nobody else"] if len(shows) < record.players - 1 else []
        yield "Question", who, labels


def _largest_hand(record, seat):
    return max(sizes[seat] for sizes in transcribe(record).possible_hand_sizes)


def as_entered(path):
    """The file's record, less what only tells how it was written."""
    return replace(load_record(path), hand_sizes=None)


@contextmanager
def running(folder, *arguments, browser=False):
    """The real command, with the address that it prints."""
    command = [sys.executable, "-m", "khfs_verify", *map(str, arguments)]
    command += [] if browser else ["--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, encoding="utf-8", **pipes) as process:
        try:
            process.address = process.stdout.readline().removesuffix("\n")
            yield process
        finally:
            process.terminate()
            process.out, process.errors = process.stdout.read(), process.stderr.read()
    assert "Traceback" not in process.errors, process.errors
