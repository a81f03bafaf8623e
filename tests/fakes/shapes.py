"""Fakes that play one rule set, or speak only a part of the protocol.

Each crashes on a request that its ``hello`` has ruled out, so the suite cannot send one unnoticed.
"""

from itertools import product

from tests.fakes.overriding import Overrides
from tests.fakes.plain import OPTIONS, Message, Plain

CLUEDO = {"deck": "cluedo", "leftovers": "dealt", "wrong_guess": "announced"}
BOXED = CLUEDO | {"turns": "free", "accusers": "turn"}
_LACKS = ("deal_checks", "events", "spectator", "views", "show_action")
_RULE_SETS: dict[str, Message] = {
    "standard": {},
    "cluedo": BOXED | {"accusers": "asker"},
    "cluedo-box": BOXED,
    "master-detective": BOXED | {"deck": "master", "answers": "all"},
    "deck=orchid": {"deck": "orchid"},
    "a deck of its own": {"deck": {"who": [*"abcd"], "where": [*"efghij"], "why": [*"klmno"]}},
    "every last value": {name: values[-1] for name, values in OPTIONS.items()},
    **{
        f"{name}={str(value).lower()}": {name: value}
        for name, values in OPTIONS.items()
        for value in values[1:]
    },
}


def shape(rules: Message | None, *lacks: str) -> Overrides:
    """With ``rules`` None, it offers every option."""

    def hello(g: Plain, hello: Message) -> Message:
        if rules is not None:
            del hello["options"]
            hello |= {"rules": rules, "players": [2, 3, 4, 5, 6]}
        return hello | {"lacks": list(lacks)}

    def reply(g: Plain, reply: Message, request: Message) -> Message:
        op = request["op"]
        action = request.get("action", {}).get("type")
        ruled_out = {
            "deal_checks": op == "new" and not reply["ok"],
            "spectator": op == "view" and request["player"] is None,
            "views": op == "view",
            "show_action": action == "show",
        }
        is_other = rules is not None and request.get("rules", rules) != rules
        if is_other or any(ruled_out.get(lacked) for lacked in lacks):
            raise SystemExit("a request that hello ruled out")
        if "show_action" in lacks and action == "ask" and reply["ok"]:
            reply["shown"] = _show_at_once(g)
        return {key: value for key, value in reply.items() if key != "events" or key not in lacks}

    return {Plain.hello: hello, Plain.reply: reply}


def _show_at_once(g: Plain) -> list[Message]:
    shown: list[Message] = []
    while g.owing is not None:
        g.seat = g.owing
        g.card = g.card_to_show()
        shown.append({"player": g.seat, "card": g.card})
        g.log("show", g.seat, card=g.card, asker=g.asker)
        g.settle()
    return shown


def _correct_shapes() -> dict[str, Overrides]:
    """Each lack alone and all at once; then each distinct set of lacks, under a rule set each."""
    of_views = ((), ("events",), ("spectator",), ("events", "spectator"), ("views",))
    distinct = product(of_views, ((), ("show_action",)), ((), ("deal_checks",)))
    shapes = {f"lacks {lack}": shape(None, lack) for lack in _LACKS}
    shapes["lacks all five"] = shape(None, *_LACKS)
    for (name, rules), parts in zip(_RULE_SETS.items(), distinct, strict=True):
        lacks = [lack for part in parts for lack in part]
        shapes[f"plays {name}, lacks {' and '.join(lacks) or 'nothing'}"] = shape(rules, *lacks)
    return shapes


SHAPES = _correct_shapes()
