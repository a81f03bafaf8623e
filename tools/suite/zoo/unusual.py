"""Correct implementations that differ from the reference wherever the protocol lets them."""

from tools.suite.zoo.specimen import Edits, Specimen, before, in_view

_ANSWER = 'self.answer(request["op"], request)'
_SCRAMBLE = """def scrambled(value, key=""):
    if isinstance(value, dict):
        return {k: scrambled(value[k], k) for k in RANDOM.sample(list(value), len(value))}
    if isinstance(value, list) and key in ("hand", "out", "cards", "solution"):
        return RANDOM.sample(value, len(value))
    return [scrambled(item) for item in value] if isinstance(value, list) else value
"""


def _correct(name: str, edits: Edits) -> Specimen:
    return Specimen(None, name, edits)


# fmt: off
SPECIMENS = [
    _correct("as it is", {}),
    _correct("only the standard rules", {", **offer}": "}"}),
    _correct("only six seats", {"list(range(2, 11))": "[6]"}),
    _correct("a clock, a counter and a random ID in every reply", {
             "import sys": "import itertools, sys, time, uuid\nCOUNT = itertools.count()",
             _ANSWER: '§ | {"at": time.ctime(), "n": next(COUNT), "id": str(uuid.uuid4())}'}),
    _correct("sets and keys in a new order each time",
             {_ANSWER: "scrambled(§)", **before("class Session:", _SCRAMBLE, depth=0)}),
    _correct("extra keys with what the viewer knows",
             in_view("can_show", "[c for c in self.named if viewer == self.owing is not None"
                                 " and c in self.hands[viewer]]")),
    _correct("refusals that quote the request",
             {"str(refusal)": 'f"{refusal}: {request.get(\'action\')}"'}),
    _correct("any seats get the extra cards", {
             "[pack[seat::players] for seat in range(players)]": "RANDOM.sample(§, players)"}),
]
# fmt: on
