"""Testing an implementation's own ``deal``: legal deals, refusals, and a fair shuffle."""

import json
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

from khfs_ref import BadInput, Deck, Refused, Rules, new_game
from khfs_ref.core.dealing import usual_hand_sizes
from khfs_ref.records.jsontext import field, optional_field, strings
from khfs_verify.conformance.checks.check import CheckContext, Complaint, Unsupported
from khfs_verify.conformance.checks.fairness import Dealt, bias, is_suspicious
from khfs_verify.conformance.generation.random_games import random_start
from khfs_verify.conformance.protocol.capabilities import Offer
from khfs_verify.conformance.protocol.connection import Breakdown
from khfs_verify.conformance.protocol.program import Program
from khfs_verify.conformance.scripts import JsonObject, lays_face_up

_FIRST_LOOK = 300  # deals, after which a gross bias is reported without waiting for the rest
_CLOSER_LOOK = 5  # times as many deals, if the usual number is suspicious
_OPENING = 16  # deals, which even on the smallest deck do not come again by chance
_CLOCK_TICK = 1.1  # seconds, after which a seed that is taken from the clock is another one
_CUSTOM = Deck.custom({"a": ["a0", "a1", "a2", "a3"], "b": ["b0", "b1", "b2"], "c": [*"cdefghij"]})


class DealRequest:
    def __init__(self, rules: JsonObject, players: int) -> None:
        self.players = players
        self._request: JsonObject = {"op": "deal", "rules": rules, "players": players}

    def __str__(self) -> str:
        return f"for {self.players} players and the rules {json.dumps(self._request['rules'])}"

    @cached_property
    def rules(self) -> Rules:
        return Rules.from_json(self._request["rules"])

    @cached_property
    def refusal(self) -> Refused | None:
        try:
            usual_hand_sizes(self.rules, self.players)
        except Refused as refusal:
            return refusal
        return None

    def send_to(self, program: Program, times: int) -> list[Dealt]:
        """The deals, if there are any. Raises :class:`Complaint` if a reply breaks a rule."""
        deals, reply = [], program.send(self._request)
        for _ in range(times - 1):
            program.post(self._request)
            deals.append(self._judged(reply))
            reply = program.receive()
        return list(filter(None, [*deals, self._judged(reply)]))

    def _judged(self, reply: JsonObject) -> Dealt | None:
        is_refused = reply.get("ok") is False
        if self.refusal and not is_refused:
            problem = f"deal is not refused {self}: {self.refusal.reason}"
            raise Complaint.of(self.refusal.rule, problem)
        if is_refused and not self.refusal:
            rule = {"dealt": "DEAL-4", "face_up": "DEAL-7"}.get(self.rules.leftovers, "TABLE-1")
            raise Complaint.of(rule, f"deal is refused {self}, though there is a deal")
        try:
            return None if is_refused else self._dealt(reply)
        except BadInput as error:
            raise Breakdown("protocol error", f"in the reply to deal, {error}") from None
        except Refused as refusal:
            problem = f"its deal {self} is illegal: {refusal.reason}: {json.dumps(reply)[:400]}"
            raise Complaint.of(refusal.rule, problem) from None

    def _dealt(self, reply: JsonObject) -> Dealt:
        solution = strings(field(reply, "solution", list), '"solution"')
        hands = [strings(hand, "a hand") for hand in field(reply, "hands", list)]
        is_read = lays_face_up(self._request["rules"])
        face_up = optional_field(reply, "face_up", list) if is_read else None
        if len(hands) != self.players:
            raise Refused("TABLE-1", f"it has {len(hands)} hands")
        return Dealt.of(new_game(solution, hands, self.rules, strings(face_up or [], '"face_up"')))


def check_legal(context: CheckContext) -> None:
    if not context.offer.deals:
        raise Unsupported
    for request in _every_request(context.offer):
        if not (request.refusal and "deal_checks" in context.offer.lacks):
            request.send_to(context.program, 1 if request.refusal else 5)


def _every_request(offer: Offer) -> Iterator[DealRequest]:
    """Every supported deck and table, with or without a deal, and some that are illegal."""
    for deck, leftovers in product(offer.values["deck"], offer.values["leftovers"]):
        rules = offer.rules or Rules(_CUSTOM if deck == "custom" else deck, leftovers)
        yield from (DealRequest(rules.to_json(), players) for players in offer.players)
    if offer.rules:
        yield from (DealRequest(offer.rules.to_json(), players) for players in (0, 1, 20))
        return
    yield from (DealRequest({}, players) for players in (0, 1, 3, 20))
    yield DealRequest({"turns": "random"}, 4)
    if "custom" in offer.values["deck"]:
        yield DealRequest({"deck": {"a": [*"abc"], "b": [*"dea"]}}, 4)


def check_fair(rules: JsonObject, tables: Sequence[int], deals: int, context: CheckContext) -> None:
    """At the first of the tables that the implementation supports."""
    offer = context.offer
    players = next((players for players in tables if players in offer.players), None)
    if not (offer.deals and offer.has_options(rules) and players):
        raise Unsupported
    request, seen = DealRequest(rules, players), list[Dealt]()
    for wanted in (_FIRST_LOOK, deals, deals * _CLOSER_LOOK):
        if wanted > deals and not is_suspicious(request.rules.deck, seen):
            return
        seen += request.send_to(context.program, wanted - len(seen))
        if sign := bias(request.rules.deck, seen):
            raise Complaint.of("DEAL-5", f"the shuffle is not fair {request}: {sign}")


def check_new_seed(context: CheckContext) -> None:
    if not context.offer.deals:
        raise Unsupported
    game = random_start(context.offer, context.random, plain=True)
    request = DealRequest(game.rules.to_json(), game.players)

    def opening() -> list[Dealt]:
        context.program.start()
        return request.send_to(context.program, _OPENING)

    if (first := opening()) == opening():
        time.sleep(_CLOCK_TICK)
        if first == opening():
            problem = f"three new processes gave the same first {_OPENING} deals {request}"
            raise Complaint.of("DEAL-5", f"its shuffle always starts from one seed: {problem}")
