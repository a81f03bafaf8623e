"""Lets khfs test the notepad: khfs conform -- python examples/notepad/adapter.py"""

import json
import sys

from notepad import ENVELOPE, Notepad

HELLO = {
    "protocol": 1,
    "name": "example notepad",
    "rules": {"deck": "cluedo", "leftovers": "dealt", "wrong_guess": "announced"},
    "players": [3, 4, 5, 6],
    "plays": False,
    "deduces": True,
}


def places(record, make_notepad=Notepad):
    notepad, asked = make_notepad(record["hand_sizes"]), []
    for seat, hand in enumerate(record["hands"]):
        if hand is not None:
            notepad.has(seat, hand)
    for event in record["events"]:
        if event["type"] == "ask":
            asked = event["cards"]
        elif event["type"] == "pass":
            notepad.has_none(event["player"], asked)
        elif event["type"] == "show" and event["card"]:
            notepad.has(event["player"], [event["card"]])
        elif event["type"] == "show":
            notepad.has_one_of(event["player"], asked)
        elif event["solution"]:
            notepad.has(ENVELOPE, event["solution"])
        else:
            notepad.wrong_accusation(event["cards"])
    return {
        card: [None if owner == ENVELOPE else owner for owner in owners]
        for card, owners in notepad.possible_owners().items()
    }


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        reply = HELLO if request["op"] == "hello" else {"places": places(request["record"])}
        print(json.dumps(reply), flush=True)
