"""Fakes that play one rule set, or speak only a part of the protocol.

Each crashes on a request that its ``hello`` has ruled out, so the suite cannot send one unnoticed.
"""

from itertools import product

from tests.fakes.overriding import Overrides, always
from tests.fakes.plain import OPTIONS, Message, Plain

CLUEDO = {"deck": "cluedo", "leftovers": "dealt", "wrong_guess": "announced"}
BOXED = CLUEDO | {"turns": "free", "accusers": "turn"}
DUEL = BOXED | {"leftovers": "face_down", "hand_size": 7}
_LACKS = ("deal_checks", "events", "spectator", "views", "show_action")
_RULE_SETS: dict[str, Message] = {
    "standard": {},
    "cluedo": BOXED | {"accusers": "asker"},
    "cluedo-box": BOXED,
    "master-detective": BOXED | {"deck": "master", "answers": "all"},
    "deck=orchid": {"deck": "orchid"},
    "a deck of its own": {"deck": {"who": [*"abcd"], "where": [*"efghij"], "why": [*"klmno"]}},
    "every last value": {name: values[-1] for name, values in OPTIONS.items()}
    | {"leftovers": "face_up"},
    **{
        f"{name}={str(value).lower()}": {name: value}
        for name, values in OPTIONS.items()
        for value in values[1:]
        if value != "face_down"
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


def ending_turns(rules: Message, *lacks: str) -> Overrides:
    """It gives ``to_act`` as the seat with the turn, which is not what the plain rules say."""
    overrides = shape(rules, *lacks)

    def hello(g: Plain, hello: Message) -> Message:
        return dict(shape(rules, *lacks)[Plain.hello](g, hello), ends_turns=True)

    def read_seat(g: Plain, seat: int) -> int:
        is_unasked = g.type == "end_turn" and seat == g.turn and not g.has_asked
        if is_unasked and g.rules["turns"] == "in_order":
            raise SystemExit("with turns in order, a turn is not ended unasked")
        return seat

    def view(g: Plain, view: Message) -> Message:
        return view | {"to_act": g.turn} if g.owing is None else view

    added = {Plain.hello: hello, Plain.read_seat: read_seat, Plain.view: view}
    return overrides | added | {Plain.ends_turns: always}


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
    of_turns = ((), ("show_action", "events"), ("views",), ("spectator",))
    settings = product(("free", "in_order"), ("turn", "asker"))
    for (turns, accusers), lacked in zip(settings, of_turns, strict=True):
        name = f"ends turns, turns={turns}, accusers={accusers}"
        shapes[name] = ending_turns(CLUEDO | {"turns": turns, "accusers": accusers}, *lacked)
    shapes["plays cluedo-duel"] = shape(DUEL)
    shapes["plays cluedo-duel, lacks all five"] = shape(DUEL, *_LACKS)
    shapes["plays cluedo-duel, and ends turns"] = ending_turns(DUEL)
    shapes["plays leftovers=face_down"] = shape({"leftovers": "face_down"})
    shapes["plays hands of three, the rest face up"] = shape(
        {"leftovers": "face_up", "hand_size": 3}
    )
    return shapes


SHAPES = _correct_shapes()
