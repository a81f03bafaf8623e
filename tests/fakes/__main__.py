"""Speak the protocol as the fakes that are named on the command line, all in one."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[2])
    from tests.fakes import fake

    reply = fake(*sys.argv[1:])().reply
    for line in sys.stdin.buffer:
        print(json.dumps(reply(json.loads(line))), flush=True)
