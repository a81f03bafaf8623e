"""Puts cluedo.py on the protocol: khfs conform -- python examples/cluedo-engine/adapter.py"""

import json
import sys
from copy import copy

from cluedo import ROOMS, WEAPONS, Cluedo, IllegalMove

HELLO = {
    "protocol": 1,
    "name": "plain Cluedo engine",
    "rules": {"deck": "cluedo", "leftovers": "dealt", "accusers": "turn", "last_player": "wins"},
    "players": [3, 4, 5, 6],
    "lacks": ["deal_checks", "events", "spectator", "show_action"],
}


def theirs(cards):
    """The engine's names, with the suspect first and the room last."""
    return sorted(map(str.title, cards), key=lambda card: (card in ROOMS, card in WEAPONS))


def act(game, action):
    """The game after the action, and the reply. The protocol has no action to end a turn."""
    player, cards = action["player"], theirs(action["cards"])
    if len(cards) != 3 or not all(map(str.islower, action["cards"])):
        raise IllegalMove("name three cards")
    game = copy(game)  # so that a refused action does not end the turn
    if game.winner is None and game.has_suggested and player == game.next_player():
        game.end_turn()
    if action["type"] == "accuse":
        game.accuse(player, *cards)
        return game, {"ok": True}
    found = game.suggest(player, *cards)
    shown = [{"player": found[0], "card": found[1].lower()}] if found else []
    return game, {"ok": True, "shown": shown}


def view(game, seat):
    is_over = game.winner is not None
    return {
        "hand": [card.lower() for card in game.players[seat].cards],
        "hand_sizes": [len(player.cards) for player in game.players],
        "phase": "over" if is_over else "ask",
        "to_act": None if is_over else game.next_player() if game.has_suggested else game.turn,
        "out": [seat for seat, player in enumerate(game.players) if player.eliminated],
        "winner": game.winner,
    }


for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        reply = HELLO
    elif request["op"] == "new":
        game = Cluedo(theirs(request["solution"]), [theirs(hand) for hand in request["hands"]])
        reply = {"ok": True}
    elif request["op"] == "view":
        reply = view(game, request["player"])
    else:
        try:
            game, reply = act(game, request["action"])
        except IllegalMove as error:
            reply = {"ok": False, "reason": str(error)}
    print(json.dumps(reply), flush=True)
