"""What is sent of a script to a program that lacks a part of the protocol.

The implementation under test: started when needed, and again after it breaks down.
"""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from khfs_ref import Accuse, Game, Show
from khfs_ref.errors import quote
from khfs_verify.conformance.generation.script_builder import Draft, refused_moves
from khfs_verify.conformance.protocol.capabilities import HELLO, Offer
from khfs_verify.conformance.protocol.connection import Breakdown, CaseOutcome, Connection, to_line
from khfs_verify.conformance.protocol.oracle import Judge, Mismatch, compare
from khfs_verify.conformance.scripts import JsonObject, Look, Script, ScriptStep, request_for


def steps_to_send(script: Script, lacks: Collection[str]) -> Sequence[ScriptStep]:
    if "views" in lacks:
        script = script.with_steps(_probed(script))
    elif "spectator" in lacks:
        # Seat 0 begins and seat 1 answers first, so the last seat is most often a bystander.
        bystander = Look(len(script.hands) - 1)
        script = script.with_steps(bystander if s == Look(None) else s for s in script.steps)
    if "show_action" not in lacks:
        return script.steps
    moments = zip(script.steps, script.games(), strict=False)
    return [step for step, game in moments if isinstance(step, Look) or _is_sent(step, game)]


def _is_sent(step: ScriptStep, game: Game) -> bool:
    """With no ``show``, no moment passes in which a card is owed."""
    return game.phase != "show" and not isinstance(step, Show)


def _probed(script: Script) -> Iterator[ScriptStep]:
    """With no views, the state of a game shows in which moves are refused and which are not."""
    games, probed = script.games(), None
    for step, game in zip(script.steps, games, strict=False):
        if not isinstance(step, Look):
            yield step
        elif game is not probed:
            probed = game
            yield from refused_moves(game)
    if probed is games[-1] and probed.phase != "over":
        ending = Draft(probed)
        ending.settle()
        ending.lapse()
        winner = next(seat for seat in range(probed.players) if seat not in probed.out)
        ending.bring_about(Accuse(winner, probed.solution))
        yield from ending.steps


START_SECONDS = 3.0  # on top of the time allowed for any reply
# Following a failure up is limited by a count and not by the clock, so that it always ends alike.
MAX_REQUESTS = 150_000
_REQUESTS_PER_START = 2_000

Replies = Sequence[JsonObject | None]  # to the deal and each step; None for a show not sent
Trace = Callable[[str], None]


@dataclass(frozen=True)
class Difference:
    """Where an implementation first went wrong. ``script`` stops at that very request.

    ``matters`` has what the failure has been seen to depend on: the last action's ``"cards"`` or
    ``"to"``, the ``"names"`` of the cards, or the ``"deck"``.
    """

    script: Script
    expected: JsonObject
    replies: Replies
    mismatch: Mismatch | None = None
    breakdown: Breakdown | None = None
    games_before: int = 0  # in the same process
    matters: frozenset[str] = frozenset()

    @property
    def outcome(self) -> CaseOutcome:
        return self.breakdown.outcome if self.breakdown else "fail"

    @property
    def aspect(self) -> object:
        """True for a wrong refusal, False for a wrong acceptance, None for anything else."""
        return self.expected["ok"] if self.mismatch and self.mismatch.path == ("ok",) else None

    @property
    def symptom(self) -> tuple[object, ...]:
        """What stays the same while a game is shrunk, so that it still shows the same fault."""
        if self.mismatch is None:
            return (self.outcome,)
        keys = [key for key in self.mismatch.path if isinstance(key, str)]
        return self.outcome, bool(self.script.steps), self.expected.get("rule"), *keys


class Heard(NamedTuple):
    """A script as it was really played, with the replies."""

    script: Script
    replies: Replies
    difference: Difference | None


class Program:
    def __init__(
        self, connect: Callable[[], Connection], seconds: float, trace: Trace | None = None
    ) -> None:
        self._connect, self._trace = connect, trace
        self._connection: Connection | None = None
        self._start_seconds = seconds + START_SECONDS
        self._offer: Offer | None = None
        self._requests = 0
        self._is_waiting = False
        self._case = ""
        self.seconds = seconds
        self.last_request: JsonObject = {}
        self.history: list[tuple[str, Script]] = []  # the games since the last start, by case

    @property
    def offer(self) -> Offer:
        return self._offer or self.start()

    @property
    def is_spent(self) -> bool:
        return self._requests > MAX_REQUESTS

    def another(self) -> "Program":
        """The same implementation in a process of its own."""
        other = Program(self._connect, self.seconds, self._trace)
        other._offer, other._start_seconds = self._offer, self._start_seconds
        return other

    def begin_case(self, case: str) -> None:
        self._case = case
        self._note("#", f"case {case}")

    def start(self) -> Offer:
        self.stop()
        self._note("#", "a new process")
        self._connection = self._connect()
        self._requests += _REQUESTS_PER_START
        self.history = self.history[-1:]  # the game that is about to be played
        self.post(HELLO)
        self._offer = Offer.from_hello(self.receive(self._start_seconds))
        return self._offer

    def send(self, request: JsonObject) -> JsonObject:
        self.post(request)
        return self.receive()

    def post(self, request: JsonObject) -> None:
        """Send a request and go on, so that the program works on it while we do."""
        if self._connection is None or self._is_waiting:  # a reply left unread would be out of step
            self.start()
        assert self._connection
        if "rules" in request and self.offer.rules:  # spelt just as it spells them
            request = request | {"rules": self.offer.hello["rules"]}
        self.last_request, self._is_waiting = request, True
        self._requests += 1
        self._note(">", line := to_line(request))
        try:
            self._connection.post(line, self.seconds)
        except Breakdown as error:
            raise self._broken(error) from None

    def receive(self, seconds: float | None = None) -> JsonObject:
        assert self._connection
        self._is_waiting = False
        try:
            self._note("<", line := self._connection.receive(seconds or self.seconds))
            return _parsed(line, self._connection)
        except Breakdown as error:
            raise self._broken(error) from None

    def _broken(self, error: Breakdown) -> Breakdown:
        self._note("#", f"{error.outcome}: {error.diagnosis}")
        self.stop()
        return error

    def _note(self, mark: str, text: str) -> None:
        if self._trace:
            self._trace(f"{mark} {text}")

    def play(self, script: Script, stored: Sequence[JsonObject] = ()) -> Difference | None:
        return self.listen(script, stored).difference

    def listen(
        self,
        script: Script,
        stored: Sequence[JsonObject] = (),
        disturb: Callable[[JsonObject], JsonObject] = lambda request: request,
    ) -> Heard:
        """Send what the program can take of a script, up to its first wrong reply.

        The right replies are those ``stored`` or, if the script must be changed, the reference's.
        """
        self.history.append((self._case, script))
        lacks, rule = self.offer.lacks, script.rule_broken_by_deal
        stored = () if lacks else stored
        expected = stored[0] if stored else {"ok": False, "rule": rule} if rule else {"ok": True}
        judge = None if rule else Judge(script.start(), lacks)
        replies: list[JsonObject | None] = []
        mismatch = breakdown = None
        try:
            replies.append(reply := self.send(disturb({"op": "new", **script.deal_to_json()})))
            mismatch = compare(expected, reply)
            for step in steps_to_send(script, lacks) if judge and not mismatch else ():
                assert judge
                self.post(disturb(request_for(step)))
                expected = judge.expect(step)
                expected = stored[len(replies)] if stored else expected
                replies.append(reply := self.receive())
                if mismatch := judge.mismatch(expected, reply):
                    break
                replies += [None] * (len(judge.steps) + 1 - len(replies))
        except Breakdown as error:
            breakdown = error
            self.stop()  # replies may be out of step with requests
        played = script.with_steps(judge.steps if judge else ())
        difference = Difference(
            played, expected, replies, mismatch, breakdown, len(self.history) - 1
        )
        return Heard(played, replies, difference if mismatch or breakdown else None)

    def stop(self) -> None:
        connection, self._connection, self._is_waiting = self._connection, None, False
        if connection:
            connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def _parsed(line: str, connection: Connection) -> JsonObject:
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        problem = (
            f"it printed a line that is not JSON: {quote(line[:200])}; each reply takes one line, "
            "and banners and logs belong on standard error"
        )
        raise Breakdown("protocol error", problem, connection.log) from None
    if not isinstance(reply, dict):
        raise Breakdown("protocol error", f"a reply is an object, not {quote(reply)}")
    return reply
