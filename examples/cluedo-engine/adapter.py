"""Puts cluedo.py on the protocol: khfs conform -- python examples/cluedo-engine/adapter.py

It only translates. Every verdict is the engine's, so every fault that is found is the engine's too.
"""

import json
import sys

from cluedo import Cluedo, IllegalMove

HELLO = {
    "protocol": 1,
    "name": "plain Cluedo engine",
    "rules": {
        "deck": "cluedo",
        "leftovers": "dealt",
        "turns": "free",
        "accusers": "turn",
        "last_player": "wins",
    },
    "ends_turns": True,
    "players": [3, 4, 5, 6],
    "lacks": ["deal_checks", "events", "spectator", "show_action"],
}


def act(game, action):
    if action["type"] == "end_turn":
        game.end_turn(action["player"])
    elif action["type"] == "accuse":
        game.accuse(action["player"], action["cards"])
    else:
        found = game.suggest(action["player"], action["cards"])
        return {"ok": True, "shown": [{"player": found[0], "card": found[1]}] if found else []}
    return {"ok": True}


def view(game, seat):
    screen = game.screen(seat)
    return {
        "hand": screen["cards"],
        "hand_sizes": screen["card_counts"],
        "phase": "ask" if screen["winner"] is None else "over",
        "out": screen["eliminated"],
        "winner": screen["winner"],
        "screen": screen,  # all that the player is sent, so that a leak in any of it is found
    }


for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        reply = HELLO
    elif request["op"] == "new":
        game = Cluedo(request["solution"], request["hands"])
        reply = {"ok": True}
    elif request["op"] == "view":
        reply = view(game, request["player"])
    else:
        try:
            reply = act(game, request["action"])
        except IllegalMove as error:
            reply = {"ok": False, "reason": str(error)}
    print(json.dumps(reply), flush=True)
