"""The reference engine with one fault: it tells every viewer which card was shown."""

import json
import sys

from khfs_ref import Server

server = Server()
shown = []
for line in sys.stdin:
    request = json.loads(line)
    reply = server.reply(request)
    if request["op"] == "hello":
        reply = {"protocol": 1, "name": "faulty"}
    elif request["op"] == "new" and reply["ok"]:
        shown = []
    elif request["op"] == "act" and reply["ok"] and request["action"]["type"] == "show":
        shown.append(request["action"]["card"])
    elif request["op"] == "view":
        shows = [event for event in reply.get("events", []) if event["type"] == "show"]
        for event, card in zip(shows, shown, strict=False):
            event["card"] = card
    print(json.dumps(reply), flush=True)
