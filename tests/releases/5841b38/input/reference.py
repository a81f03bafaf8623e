"""The reference engine, offering only the standard rules."""

import json
import sys

from khfs_ref import Server

server = Server()
for line in sys.stdin:
    request = json.loads(line)
    reply = server.reply(request)
    if request["op"] == "hello":
        reply = {"protocol": 1, "name": "reference"}
    print(json.dumps(reply), flush=True)
