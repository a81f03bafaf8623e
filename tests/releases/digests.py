"""A digest of the requests that each generated conformance case sends.

A file of known failures names cases, so a case must play the same game in every release.
Run this file to pin them.
"""

import hashlib
import json

from khfs_ref import Server, record_from_json
from khfs_verify import conform, deduce


def digest(case: str) -> str:
    """The digest of all that ``case`` sends to a correct implementation with every option."""
    sent = []
    assert conform(lambda: _recording(sent), cases=[case]).outcomes == {case: "pass"}
    return hashlib.sha256(json.dumps(sent, sort_keys=True).encode()).hexdigest()[:16]


def _recording(sent):
    server = Server()

    def reply(request):
        sent.append(request)
        if request["op"] == "hello":
            return {**server.reply(request), "deduces": True}
        if request["op"] == "deduce":
            return {"places": _places(request["record"])}
        return server.reply(request)

    return reply


def _places(record):
    owners = [*range(record["players"]), None]
    return {
        card: [owner for owner, deals in zip(owners, counts, strict=False) if deals]
        for card, counts in deduce(record_from_json(record)).counts.items()
    }


if __name__ == "__main__":
    listed = conform(lambda: _recording([]), cases=["random.*", "leak.*", "notepad.*"])
    for case in listed.outcomes:
        print(case, digest(case))
