"""The program under test, and the test driver that plays a script on it.

In goes a script, and out come the program's replies up to the first that the oracle rejects. The
program is started on first use, and again after a crash, a timeout or a malformed reply. One
process serves many games, so that state which it wrongly keeps between them shows. A script is
first rewritten to avoid any part of the protocol that the program lacks.
"""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from khfs_ref import Show
from khfs_ref.errors import quote
from khfs_verify.conformance.protocol.capabilities import HELLO, Capabilities
from khfs_verify.conformance.protocol.connection import CaseOutcome, Connection, ReplyError, to_line
from khfs_verify.conformance.protocol.oracle import Mismatch, Oracle, compare
from khfs_verify.conformance.scripts import (
    JsonObject,
    Look,
    Script,
    ScriptBuilder,
    ScriptStep,
    request_for,
    untimely_actions,
)

START_SECONDS = 3.0  # on top of the time allowed for any reply
# The budget for shrinking is a count and not a time, so that every machine gets the same result.
MAX_REQUESTS = 150_000
_REQUESTS_PER_START = 2_000

Replies = Sequence[JsonObject | None]  # to the deal and each step; None for a show not sent
Trace = Callable[[str], None]
# The last action's cards or addressee, the names of the cards, or the choice of deck.
Factor = Literal["cards", "to", "names", "deck"]


@dataclass(frozen=True)
class Counterexample:
    """A script that ends with the first request to which the program replied wrongly.

    That reply has either a ``mismatch`` with the ``expected`` one, or an ``error``.
    """

    script: Script
    expected: JsonObject
    replies: Replies
    mismatch: Mismatch | None = None
    error: ReplyError | None = None
    games_before: int = 0  # in the same process
    depends_on: frozenset[Factor] = frozenset()  # as far as experiments have shown

    @property
    def outcome(self) -> CaseOutcome:
        return self.error.outcome if self.error else "fail"

    @property
    def is_at_a_view(self) -> bool:
        return "ok" not in self.expected

    @property
    def expected_refusal(self) -> str | None:
        """The rule by which the last request must be refused, if it must."""
        return self.expected.get("rule")

    @property
    def wrong_verdict(self) -> Literal["refused", "accepted"] | None:
        """What the program wrongly did with the last request, or None for any other failure."""
        if self.mismatch is None or self.mismatch.path != ("ok",):
            return None
        return "refused" if self.expected["ok"] else "accepted"

    @property
    def kind(self) -> tuple[CaseOutcome, str | None]:
        """A coarser class of failure than the symptom."""
        return self.outcome, self.wrong_verdict

    @property
    def symptom(self) -> tuple[object, ...]:
        """What must stay the same while a game is shrunk, so that it shows the same fault."""
        if self.mismatch is None:
            return (self.outcome,)
        keys = [key for key in self.mismatch.path if isinstance(key, str)]
        return self.outcome, bool(self.script.steps), self.expected_refusal, *keys


class Execution(NamedTuple):
    """A script as it was really played, with the program's replies."""

    script: Script
    replies: Replies
    counterexample: Counterexample | None


class PlayedGame(NamedTuple):
    case: str
    script: Script


class Program:
    """``history`` has the games that the current process has been sent."""

    def __init__(
        self, connect: Callable[[], Connection], timeout: float, trace: Trace | None = None
    ) -> None:
        self._connect = connect
        self._trace = trace
        self._connection: Connection | None = None
        self._start_timeout = timeout + START_SECONDS
        self._capabilities: Capabilities | None = None
        self._requests = 0
        self._is_waiting = False
        self._case = ""
        self.timeout = timeout
        self.last_request: JsonObject = {}
        self.history: list[PlayedGame] = []

    @property
    def capabilities(self) -> Capabilities:
        return self._capabilities or self.start()

    def is_over_budget(self) -> bool:
        return self._requests > MAX_REQUESTS

    def another(self) -> "Program":
        """The same program in a process of its own, with a new budget."""
        other = Program(self._connect, self.timeout, self._trace)
        other._capabilities = self._capabilities
        other._start_timeout = self._start_timeout
        return other

    def begin_case(self, case: str) -> None:
        self._case = case
        self._log("#", f"case {case}")

    def play(self, script: Script, stored: Sequence[JsonObject] = ()) -> Counterexample | None:
        """None if every reply is right."""
        return self.observe(script, stored).counterexample

    def observe(
        self,
        script: Script,
        stored: Sequence[JsonObject] = (),
        transform: Callable[[JsonObject], JsonObject] = lambda request: request,
    ) -> Execution:
        """Send the script up to the first wrong reply. Each request goes through ``transform``.

        The right replies are those ``stored``, or else the oracle's. If the program lacks
        anything the script may be rewritten, so they are always the oracle's.
        """
        self.history.append(PlayedGame(self._case, script))
        lacks = self.capabilities.lacks
        if lacks:
            stored = ()
        expected: JsonObject = {"ok": True}
        oracle = None
        if script.rule_broken_by_deal:
            expected = {"ok": False, "rule": script.rule_broken_by_deal}
        else:
            oracle = Oracle(script.start(), lacks)
        if stored:
            expected = stored[0]
        replies: list[JsonObject | None] = []
        mismatch = None
        error = None
        try:
            reply = self.send(transform({"op": "new", **script.deal_to_json()}))
            replies.append(reply)
            mismatch = compare(expected, reply)
            if oracle and not mismatch:
                for step in _steps_to_send(script, lacks):
                    self.post(transform(request_for(step)))
                    expected = oracle.expect(step)
                    if stored:
                        expected = stored[len(replies)]
                    reply = self.receive()
                    replies.append(reply)
                    mismatch = oracle.mismatch(expected, reply)
                    if mismatch:
                        break
                    replies += [None] * (len(oracle.steps) + 1 - len(replies))
        except ReplyError as raised:
            error = raised
            self.stop()  # replies may be out of step with requests
        played = script.with_steps(oracle.steps if oracle else ())
        if not (mismatch or error):
            return Execution(played, replies, None)
        found = Counterexample(played, expected, replies, mismatch, error, len(self.history) - 1)
        return Execution(played, replies, found)

    def start(self) -> Capabilities:
        """Start a new process, and send it ``hello``."""
        self.stop()
        self._log("#", "a new process")
        self._connection = self._connect()
        self._requests += _REQUESTS_PER_START
        self.history = self.history[-1:]  # the game that is about to be played
        self.post(HELLO)
        self._capabilities = Capabilities.from_hello(self.receive(self._start_timeout))
        return self._capabilities

    def send(self, request: JsonObject) -> JsonObject:
        self.post(request)
        return self.receive()

    def post(self, request: JsonObject) -> None:
        """Send a request and return at once, so that the program works on it while we do."""
        if self._connection is None or self._is_waiting:  # a reply left unread would be out of step
            self.start()
        assert self._connection
        if "rules" in request and self.capabilities.rules:  # spelt just as its hello spells them
            request = request | {"rules": self.capabilities.hello["rules"]}
        self.last_request = request
        self._is_waiting = True
        self._requests += 1
        line = to_line(request)
        self._log(">", line)
        try:
            self._connection.post(line, self.timeout)
        except ReplyError as error:
            self._stop_after(error)
            raise

    def receive(self, timeout: float | None = None) -> JsonObject:
        assert self._connection
        self._is_waiting = False
        try:
            line = self._connection.receive(timeout or self.timeout)
            self._log("<", line)
            return _parsed(line, self._connection)
        except ReplyError as error:
            self._stop_after(error)
            raise

    def stop(self) -> None:
        connection = self._connection
        self._connection = None
        self._is_waiting = False
        if connection:
            connection.close()

    def _stop_after(self, error: ReplyError) -> None:
        self._log("#", f"{error.outcome}: {error.diagnosis}")
        self.stop()

    def _log(self, mark: str, text: str) -> None:
        if self._trace:
            self._trace(f"{mark} {text}")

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
        raise ReplyError("protocol error", problem, connection.log) from None
    if not isinstance(reply, dict):
        raise ReplyError("protocol error", f"a reply is an object, not {quote(reply)}")
    return reply


def _steps_to_send(script: Script, lacks: Collection[str]) -> Sequence[ScriptStep]:
    if "views" in lacks:
        script = script.with_steps(_without_looks(script))
    elif "spectator" in lacks:
        # Seat 0 begins and seat 1 answers first, so the last seat is most often a bystander.
        bystander = Look(len(script.hands) - 1)
        script = script.with_steps(bystander if s == Look(None) else s for s in script.steps)
    if "show_action" not in lacks:
        return script.steps
    # The program answers a question at once, so no action can come while a card is owed.
    return [
        step
        for step, game in zip(script.steps, script.games(), strict=False)
        if isinstance(step, Look) or not (isinstance(step, Show) or game.phase == "show")
    ]


def _without_looks(script: Script) -> Iterator[ScriptStep]:
    """The steps, with each look replaced by the actions that must be refused at that moment.

    With no views, only refusals show the state. A last look also has the game played to its end.
    """
    games = script.games()
    probed = None
    for step, game in zip(script.steps, games, strict=False):
        if not isinstance(step, Look):
            yield step
        elif game is not probed:
            probed = game
            yield from untimely_actions(game)
    if probed is games[-1] and probed.phase != "over":
        ending = ScriptBuilder(probed)
        ending.show_owed_cards()
        ending.lapse()
        ending.win()
        yield from ending.steps
