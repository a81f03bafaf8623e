"""Testing an implementation's own ``deal``: legal deals, refusals, and a fair shuffle."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from khfs_ref import BadInput, Deck, Refused, Rules, new_game
from khfs_ref.core.dealing import usual_hand_sizes
from khfs_ref.records.jsontext import field, strings
from khfs_verify.conformance.checks.fairness import Dealt, bias, is_suspicious
from khfs_verify.conformance.scripts import JsonObject
from khfs_verify.conformance.transport.connection import Breakdown
from khfs_verify.conformance.transport.offer import Offer
from khfs_verify.conformance.transport.program import Complaint, Program

_FIRST_LOOK = 300  # deals, after which a gross bias is reported without waiting for the rest
_CLOSER_LOOK = 5  # times as many deals, if the usual number is suspicious


class DealRequest(NamedTuple):
    rules: JsonObject
    players: int

    def __str__(self) -> str:
        return f"for {self.players} players and the rules {json.dumps(self.rules)}"


def orders(offer: Offer) -> Iterator[DealRequest]:
    """Every supported deck and table, with or without a deal, and some that are illegal."""
    custom = {"a": ["a0", "a1", "a2", "a3"], "b": ["b0", "b1", "b2"], "c": [*"cdefghij"]}
    for deck in offer.values["deck"]:
        for leftovers in offer.values["leftovers"]:
            rules = Rules(Deck.custom(custom) if deck == "custom" else deck, leftovers).to_json()
            yield from (DealRequest(rules, players) for players in offer.players)
    yield from (DealRequest({}, players) for players in (0, 1, 3, 20))
    yield DealRequest({"turns": "random"}, 4)
    if "custom" in offer.values["deck"]:
        yield DealRequest({"deck": {"a": [*"abc"], "b": [*"dea"]}}, 4)


def check_legal(program: Program, offer: Offer) -> None:
    for order in orders(offer):
        for _ in range(5):
            _dealt(program, order)


def check_fair(program: Program, order: DealRequest, deals: int) -> None:
    deck, seen = Rules.from_json(order.rules).deck, list[Dealt]()
    for wanted in (_FIRST_LOOK, deals, deals * _CLOSER_LOOK):
        if wanted > deals and not is_suspicious(deck, seen):
            return
        while len(seen) < wanted and (dealt := _dealt(program, order)):
            seen.append(dealt)
        if sign := bias(deck, seen):
            raise Complaint("DEAL-5", f"the shuffle is not fair {order}: {sign}")


def _dealt(program: Program, order: DealRequest) -> Dealt | None:
    reply = program.send({"op": "deal", **order._asdict()})
    is_refused = reply.get("ok") is False
    try:
        rules = Rules.from_json(order.rules)
        usual_hand_sizes(rules, order.players)
    except Refused as refusal:
        if is_refused:
            return None
        raise Complaint(refusal.rule, f"deal is not refused {order}: {refusal.reason}") from None
    if is_refused:
        rule = "DEAL-4" if "leftovers" in order.rules else "TABLE-1"
        raise Complaint(rule, f"deal is refused {order}, though there is a deal")
    try:
        solution = strings(field(reply, "solution", list), '"solution"')
        hands = [strings(hand, "a hand") for hand in field(reply, "hands", list)]
        if len(hands) != order.players:
            raise Refused("TABLE-1", f"it has {len(hands)} hands")
        return Dealt.of(new_game(solution, hands, rules))
    except BadInput as error:
        raise Breakdown("protocol error", f"in the reply to deal, {error}") from None
    except Refused as refusal:
        problem = f"its deal {order} is illegal: {refusal.reason}: {json.dumps(reply)[:400]}"
        raise Complaint(refusal.rule, problem) from None
