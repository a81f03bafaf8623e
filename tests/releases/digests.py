"""A digest of the requests that each generated conformance case sends.

A file of known failures names cases, so a case must play the same game in every release.
Run this file to pin them.
"""

import hashlib
import json
from unittest.mock import patch

from khfs_ref import Server, record_from_json
from khfs_verify import conform, deduce

FAMILIES = ["random.*", "leak.*", "notepad.*"]


def digest(cases: str) -> str:
    """The digest of all that a case, or a pattern of cases, sends to a correct implementation."""
    sent = []
    # The cases on hand sizes have since been given a second record, after the one that they had.
    with patch("khfs_verify.conformance.notepads.comparison.hand_to_be_filled", return_value=[]):
        assert set(conform(lambda: _recording(sent), cases=[cases]).outcomes.values()) == {"pass"}
    return hashlib.sha256(json.dumps(sent, sort_keys=True).encode()).hexdigest()[:16]


def _recording(sent):
    server = Server()

    def reply(request):
        sent.append(request)
        if request["op"] == "hello":
            hello = server.reply(request)
            # As a program that was written for the release, which had no cards face down.
            del hello["options"]["hand_size"]
            hello["options"]["leftovers"].remove("face_down")
            return {**hello, "deduces": True}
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
    listed = conform(lambda: _recording([]), cases=FAMILIES)
    for case in [*listed.outcomes, *FAMILIES]:
        print(case, digest(case))
