"""Testing a program's own ``deal``: legal deals, refusals, a fair shuffle and a fresh seed.

The reference engine judges each deal. ``fairness`` has the statistics, and their false-alarm rate
allows for the three samples that :func:`check_fair` may judge.
"""

import json
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

from khfs_ref import BadInput, Deck, Refused, Rules, new_game
from khfs_ref.core.dealing import usual_hand_sizes
from khfs_ref.records.jsontext import field, strings
from khfs_ref.records.wire import leftovers_from_json
from khfs_verify.conformance.checks.check import CheckContext, Unsupported, Violation
from khfs_verify.conformance.checks.fairness import Dealt, bias, is_suspicious
from khfs_verify.conformance.generation.case_adaptation import defining_rule
from khfs_verify.conformance.generation.random_games import random_start
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.protocol.connection import ReplyError
from khfs_verify.conformance.protocol.program import Program
from khfs_verify.conformance.scripts import JsonObject

_FIRST_SAMPLE = 300  # deals, after which a gross bias is reported without waiting for the rest
_LARGE_SAMPLE = 5  # times the usual number of deals, if those are suspicious
_OPENING = 16  # deals, which even on the smallest deck do not come again by chance
_CLOCK_TICK = 1.1  # seconds, after which a seed that is taken from the clock has changed
_CUSTOM = Deck.custom({"a": ["a0", "a1", "a2", "a3"], "b": ["b0", "b1", "b2"], "c": [*"cdefghij"]})


def check_legal(context: CheckContext) -> None:
    """Every supported deck and table gets legal deals, or is refused if it has none."""
    capabilities = context.capabilities
    if not capabilities.deals:
        raise Unsupported
    for request in _every_request(capabilities):
        if not request.refusal:
            request.send_to(context.program, times=5)
        elif "deal_checks" not in capabilities.lacks:
            request.send_to(context.program, times=1)


def check_fair(rules: JsonObject, tables: Sequence[int], deals: int, context: CheckContext) -> None:
    """The shuffle is fair at the first of the tables that the program supports."""
    capabilities = context.capabilities
    players = next((players for players in tables if players in capabilities.players), None)
    if not (capabilities.deals and capabilities.has_options(rules) and players):
        raise Unsupported
    request = _DealRequest(rules, players)
    sample: list[Dealt] = []
    for size in (_FIRST_SAMPLE, deals, deals * _LARGE_SAMPLE):
        if size > deals and not is_suspicious(request.rules.deck, sample):
            return
        sample += request.send_to(context.program, size - len(sample))
        if sign := bias(request.rules.deck, sample):
            raise Violation.of("DEAL-5", f"the shuffle is not fair {request}: {sign}")


def check_new_seed(context: CheckContext) -> None:
    """New processes do not all begin with the same deals."""
    if not context.capabilities.deals:
        raise Unsupported
    game = random_start(context.capabilities, context.random, plain=True)
    request = _DealRequest(game.rules.to_json(), game.players)

    def opening() -> list[Dealt]:
        context.program.start()
        return request.send_to(context.program, _OPENING)

    first = opening()
    if first == opening():
        time.sleep(_CLOCK_TICK)
        if first == opening():
            problem = f"three new processes gave the same first {_OPENING} deals {request}"
            raise Violation.of("DEAL-5", f"its shuffle always starts from one seed: {problem}")


def _every_request(capabilities: Capabilities) -> Iterator["_DealRequest"]:
    """Every supported deck and table, with or without a deal, and some that are illegal."""
    values = capabilities.values
    for deck, leftovers in product(values["deck"], values["leftovers"]):
        rules = capabilities.rules or Rules(_CUSTOM if deck == "custom" else deck, leftovers)
        yield from (_DealRequest(rules.to_json(), players) for players in capabilities.players)
    if capabilities.rules:
        yield from (_DealRequest(capabilities.rules.to_json(), players) for players in (0, 1, 20))
        return
    for rules in capabilities.one_of_each_hand_size:
        tables = capabilities.tables(rules)
        too_large = [players for players in capabilities.players if players > tables[-1]]
        yield from (_DealRequest(rules.to_json(), n) for n in (tables[-1], *too_large[:1]))
    yield from (_DealRequest({}, players) for players in (0, 1, 3, 20))
    yield _DealRequest({"turns": "random"}, 4)
    if "custom" in values["deck"]:
        yield _DealRequest({"deck": {"a": [*"abc"], "b": [*"dea"]}}, 4)


class _DealRequest:
    def __init__(self, rules: JsonObject, players: int) -> None:
        self._players = players
        self._request: JsonObject = {"op": "deal", "rules": rules, "players": players}

    def __str__(self) -> str:
        return f"for {self._players} players and the rules {json.dumps(self._request['rules'])}"

    @cached_property
    def rules(self) -> Rules:
        return Rules.from_json(self._request["rules"])

    @cached_property
    def refusal(self) -> Refused | None:
        """The reference's refusal of this request, if there is no such deal."""
        try:
            usual_hand_sizes(self.rules, self._players)
        except Refused as refusal:
            return refusal
        return None

    def send_to(self, program: Program, times: int) -> list[Dealt]:
        """The deals, if there are any. Raises :class:`Violation` if a reply breaks a rule."""
        deals = []
        reply = program.send(self._request)
        for _ in range(times - 1):
            program.post(self._request)  # it shuffles again while we check the last deal
            deals.append(self._checked(reply))
            reply = program.receive()
        deals.append(self._checked(reply))
        return [dealt for dealt in deals if dealt]

    def _checked(self, reply: JsonObject) -> Dealt | None:
        is_refused = reply.get("ok") is False
        if self.refusal and not is_refused:
            problem = f"deal is not refused {self}: {self.refusal.reason}"
            raise Violation.of(self.refusal.rule, problem)
        if is_refused and not self.refusal:
            raise Violation.of(
                self._rule_of_the_deal(), f"deal is refused {self}, though there is a deal"
            )
        try:
            return None if is_refused else self._read(reply)
        except BadInput as error:
            raise ReplyError("protocol error", f"in the reply to deal, {error}") from None
        except Refused as refusal:
            problem = f"its deal {self} is illegal: {refusal.reason}: {json.dumps(reply)[:400]}"
            raise Violation.of(refusal.rule, problem) from None

    def _rule_of_the_deal(self) -> str:
        rules = self.rules
        if rules.hand_size:
            return defining_rule("hand_size", rules.hand_size)
        return (
            "TABLE-1" if rules.leftovers == "none" else defining_rule("leftovers", rules.leftovers)
        )

    def _read(self, reply: JsonObject) -> Dealt:
        solution = strings(field(reply, "solution", list), '"solution"')
        hands = [strings(hand, "a hand") for hand in field(reply, "hands", list)]
        leftovers = leftovers_from_json(reply, self.rules)
        if len(hands) != self._players:
            raise Refused("TABLE-1", f"it has {len(hands)} hands")
        return Dealt.of(new_game(solution, hands, self.rules, *leftovers))
