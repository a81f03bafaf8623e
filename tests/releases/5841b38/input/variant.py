"""The reference engine playing turns=after_shower, while its hello claims the standard rules."""

import json
import sys

from khfs_ref import Server

server = Server()
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "new" and isinstance(request.get("rules"), dict):
        request["rules"] = {**request["rules"], "turns": "after_shower"}
    reply = server.reply(request)
    if request["op"] == "hello":
        reply = {"protocol": 1, "name": "variant", "players": [4]}
    print(json.dumps(reply), flush=True)
