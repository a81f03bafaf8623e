"""The reference engine on the line protocol of ``spec/protocol.md``."""

import json
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, BinaryIO

from khfs_ref.core.dealing import MAX_HAND_SIZE, MAX_PLAYERS, MIN_PLAYERS
from khfs_ref.core.deck import DECKS, KHFS
from khfs_ref.core.events import Place
from khfs_ref.core.rules import OPTIONS, Rules
from khfs_ref.errors import BadInput, Refused, quote
from khfs_ref.game import Game, deal, new_game
from khfs_ref.records.jsontext import field, field_or_null, parse_json, strings, typed
from khfs_ref.records.record import Record
from khfs_ref.records.record_json import record_from_json
from khfs_ref.records.wire import action_from_json, leftovers_from_json, leftovers_to_json

PROTOCOL = 1
MAX_LINE_BYTES = 1_000_000

Json = dict[str, Any]
Deduce = Callable[[Record], Mapping[str, Sequence[Place]]]


class Server:
    """One conversation. It holds the current game, which only an accepted request replaces.

    The engine deduces nothing itself. Given ``deduce``, a function from a seat's record to the
    places of each card, the server answers that request too.
    """

    def __init__(self, seed: int | None = None, *, deduce: Deduce | None = None) -> None:
        self._deduce = deduce
        self._game: Game | None = None
        self._random = Random(seed)

    def reply(self, request: object) -> Json:
        """The reply to one request, whatever the request is."""
        try:
            return self._answer(typed(request, dict, "a request"))
        except Refused as refusal:
            return {"ok": False, "rule": refusal.rule, "reason": refusal.reason}
        except BadInput as error:
            return {"error": str(error)}

    def _answer(self, request: Json) -> Json:
        match field(request, "op", str):
            case "hello":
                deduces = {"deduces": True} if self._deduce else {}
                return _hello(field(request, "protocol", int)) | deduces
            case "new":
                solution = strings(field(request, "solution", list), '"solution"')
                hands = [strings(hand, "a hand") for hand in field(request, "hands", list)]
                rules = _rules(request)
                self._game = new_game(solution, hands, rules, *leftovers_from_json(request, rules))
                return {"ok": True}
            case "act":
                action = action_from_json(field(request, "action", dict), self._current().rules)
                self._game = self._current().apply(action)
                return {"ok": True}
            case "view":
                return self._current().view(field_or_null(request, "player", int)).to_json()
            case "deal":
                game = deal(field(request, "players", int), _rules(request), seed=self._random)
                dealt = {"solution": list(game.solution), "hands": list(map(list, game.hands))}
                return dealt | leftovers_to_json(game.rules, game.face_up, game.face_down)
            case "deduce" if self._deduce:
                places = self._deduce(record_from_json(field(request, "record", dict)))
                return {"places": {card: list(seats) for card, seats in places.items()}}
            case unknown:
                raise BadInput(f"unknown op {quote(unknown)}")

    def _current(self) -> Game:
        if self._game is None:
            raise BadInput('there is no game; send "new" first')
        return self._game


def _rules(request: Json) -> Rules:
    options = field(request, "rules", dict)
    for key in ("define", "wording"):
        if key in options:
            raise Refused("OPTION-1", f"{key} is for files, and is no option of the protocol")
    if options.get("hand_size", 1) is None:
        raise Refused("OPTION-1", "hand_size is a whole number from 1, not null")
    return Rules.from_json(options)


def _hello(protocol: int) -> Json:
    if protocol != PROTOCOL:
        raise BadInput(f"unknown protocol {quote(protocol)}; this server speaks {PROTOCOL}")
    options = {option: list(values[1:]) for option, values in OPTIONS.items()}
    decks = [name for name in DECKS if name != KHFS.name]
    sizes = list(range(1, MAX_HAND_SIZE + 1))
    return {
        "protocol": PROTOCOL,
        "name": "khfs reference",
        "options": {**options, "hand_size": sizes, "deck": [*decks, "custom"]},
        "players": list(range(MIN_PLAYERS, MAX_PLAYERS + 1)),
        "deals": True,
    }


def serve(requests: BinaryIO, replies: BinaryIO, deduce: Deduce | None = None) -> None:
    """Answer each line of ``requests`` with one line, until the input ends."""
    server = Server(deduce=deduce)
    while line := requests.readline(MAX_LINE_BYTES + 1):
        try:
            reply = server.reply(_request(line, requests))
        except BadInput as error:
            reply = {"error": str(error)}
        replies.write(json.dumps(reply, separators=(",", ":")).encode() + b"\n")
        replies.flush()


def _request(line: bytes, rest: BinaryIO) -> object:
    if len(line) > MAX_LINE_BYTES:
        while line and not line.endswith(b"\n"):
            line = rest.readline(MAX_LINE_BYTES)
        raise BadInput(f"a line has at most {MAX_LINE_BYTES:,} bytes")
    try:
        return parse_json(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadInput("the line is not UTF-8") from None
