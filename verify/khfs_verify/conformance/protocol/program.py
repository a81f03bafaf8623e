"""The program under test, and the test driver that plays a script on it.

In goes a script, and out come the program's replies up to the first that the oracle rejects. The
program is started on first use, and again after a crash, a timeout or a malformed reply. One
process serves many games, so that state which it wrongly keeps between them shows. A script is
first adapted to the program, and loses the steps that are known to make it hang or crash.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Literal, NamedTuple, Self

from khfs_ref.errors import quote
from khfs_verify.conformance.protocol.adaptation import adapted, steps_not_sent
from khfs_verify.conformance.protocol.capabilities import HELLO, Capabilities
from khfs_verify.conformance.protocol.connection import CaseOutcome, Connection, ReplyError, to_line
from khfs_verify.conformance.protocol.hazards import (
    OUTSIDE_GAMES,
    Hazard,
    Hazards,
    Situation,
    Trigger,
    last_situation,
    situation_of,
    situations,
)
from khfs_verify.conformance.protocol.oracle import Mismatch, Oracle, ViewPart, compare
from khfs_verify.conformance.scripts import JsonObject, Script, request_for

START_SECONDS = 3.0  # on top of the time allowed for any reply
# The budget for shrinking is a count and not a time, so that every machine gets the same result.
MAX_REQUESTS = 150_000
_REQUESTS_PER_START = 2_000
THE_DEAL = -1  # its index among the steps

Replies = Sequence[JsonObject | None]  # to the deal and each step; None for a show not sent
Trace = Callable[[str], None]
GameSoFar = Callable[[], Script]  # called only after a hang
# The last action's cards or addressee, the names of the cards, the deck, that a card face down is
# named, who has the turn, or (less surely) the turns that were ended before.
Factor = Literal["cards", "to", "names", "deck", "face down", "turn", "ended turns"]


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
    def turn_objection(self) -> str | None:
        """The part of TURN-6 by which the last request must be refused, if it must."""
        return self.expected.get("reason")

    @property
    def kind(self) -> tuple[CaseOutcome, str | None, str | None]:
        """A coarser class of failure than the symptom."""
        return self.outcome, self.wrong_verdict, self.turn_objection

    @property
    def symptom(self) -> tuple[object, ...]:
        """What must stay the same while a game is shrunk, so that it shows the same fault."""
        if self.mismatch is None:
            return (self.outcome,)
        return self.kind, bool(self.script.steps), self.expected_refusal, self.mismatch.keys


class Execution(NamedTuple):
    """A script as it was really played, with the program's replies."""

    script: Script
    replies: Replies
    counterexample: Counterexample | None


class PlayedGame(NamedTuple):
    case: str
    script: Script


class HeldBack(Exception):
    """A request outside any game was not sent, because it meets a hazard."""


class Program:
    """``history`` has the games that the current process has been sent.

    A case may be run again to look past a failure. Then the ``ignored`` parts of a view are not
    compared, and steps that meet a trigger in ``left_out`` are not sent. ``avoided`` has the
    hazards for which steps of this case were held back.
    """

    def __init__(
        self, connect: Callable[[], Connection], timeout: float, trace: Trace | None = None
    ) -> None:
        self._connect = connect
        self._trace = trace
        self._connection: Connection | None = None
        self._capabilities: Capabilities | None = None
        self._rules_as_spelt: JsonObject | None = None
        self._requests = 0
        self._is_waiting = False
        self._case = ""
        self.timeout = timeout
        self.last_request: JsonObject = {}
        self.history: list[PlayedGame] = []
        self.hazards = Hazards()
        self.ignored: set[ViewPart] = set()
        self.left_out: set[Trigger] = set()
        self.avoided: list[Hazard] = []

    @property
    def capabilities(self) -> Capabilities:
        return self._capabilities or self.start()

    @property
    def holds_steps_back(self) -> bool:
        return bool(self.hazards.understood or self.left_out)

    def is_over_budget(self) -> bool:
        return self._requests > MAX_REQUESTS

    def another(self) -> "Program":
        """The same program in a process of its own, with a new budget."""
        other = Program(self._connect, self.timeout, self._trace)
        other._capabilities = self._capabilities
        other._rules_as_spelt = self._rules_as_spelt
        other.hazards = self.hazards
        other.ignored = set(self.ignored)
        return other

    def judged_as(self, hello: JsonObject, rules_to_send: JsonObject) -> "Program":
        """:meth:`another`, as if it had given this ``hello``."""
        other = self.another()
        other._capabilities = Capabilities.from_hello(hello)
        other._rules_as_spelt = self._rules_as_spelt if self.capabilities.rules else rules_to_send
        return other

    def begin_case(self, case: str) -> None:
        self._case = case
        self.ignored.clear()
        self.left_out.clear()
        self.avoided.clear()
        self._log("#", f"case {case}")

    def play(self, script: Script, stored: Sequence[JsonObject] = ()) -> Counterexample | None:
        """None if every reply is right."""
        return self.observe(script, stored).counterexample

    def play_until_failure(self, script: Script, tries: int) -> Counterexample | None:
        """For a failure that may depend on chance, or on the games before."""
        return next(filter(None, (self.play(script) for _ in range(tries))), None)

    def observe(
        self,
        script: Script,
        stored: Sequence[JsonObject] = (),
        transform: Callable[[JsonObject], JsonObject] = lambda request: request,
    ) -> Execution:
        """Send the script up to the first wrong reply. Each request goes through ``transform``.

        The right replies are those ``stored``, unless the script has to be rewritten for this
        program. Then, or if there are none, they are the oracle's.
        """
        capabilities = self.capabilities
        script = adapted(script, capabilities)
        held_back = self.held_back(script)
        if THE_DEAL in held_back:
            return Execution(script.with_steps(()), [None], None)
        if held_back or self.ignored or capabilities.lacks or capabilities.ends_turns:
            stored = ()
        script = script.without(held_back)
        self.history.append(PlayedGame(self._case, script))
        expected: JsonObject = {"ok": True}
        oracle = None
        if script.rule_broken_by_deal:
            expected = {"ok": False, "rule": script.rule_broken_by_deal}
        else:
            oracle = Oracle(script.start(), capabilities, self.ignored)
        if stored:
            expected = stored[0]

        def played() -> Script:
            return script.with_steps(oracle.steps if oracle else ())

        replies: list[JsonObject | None] = []
        mismatch = None
        error = None
        try:
            reply = self.send(transform({"op": "new", **script.deal_to_json()}), played)
            replies.append(reply)
            mismatch = compare(expected, reply)
            if oracle and not mismatch:
                for step in script.without(steps_not_sent(script, capabilities)).steps:
                    self.post(transform(request_for(step)))
                    expected = oracle.expect(step)
                    if stored:
                        expected = stored[len(replies)]
                    reply = self.receive(played)
                    replies.append(reply)
                    mismatch = oracle.mismatch(expected, reply)
                    if mismatch:
                        break
                    replies += [None] * (len(oracle.steps) + 1 - len(replies))
        except ReplyError as raised:
            error = raised
            self.stop()  # replies may be out of step with requests
        game = played()
        if not error or game.steps:
            self.hazards.note_answered(game.with_steps(game.steps[:-1]) if error else game)
        if not (mismatch or error):
            return Execution(game, replies, None)
        found = Counterexample(game, expected, replies, mismatch, error, len(self.history) - 1)
        return Execution(game, replies, found)

    def held_back(self, script: Script) -> set[int]:
        """The steps of an adapted script that are not to be sent, and perhaps ``THE_DEAL``.

        A look or a refusal changes nothing, so the game goes on without it. Without a legal move
        it is cut short.
        """
        held: set[int] = set()
        if not self.holds_steps_back:
            return held
        not_sent = steps_not_sent(script, self.capabilities)
        for index, situation in enumerate(situations(script), start=THE_DEAL):
            if index in not_sent:
                continue
            if hazard := self._hazard_in(situation):
                self._log("#", f"held back, to avoid a {hazard.error.outcome}: request {index + 2}")
            if hazard or any(map(situation.meets, self.left_out)):
                if index == THE_DEAL or situation.changes_the_game:
                    return held.union(range(index, len(script.steps)))
                held.add(index)
        return held

    def _hazard_in(self, situation: Situation) -> Hazard | None:
        hazard = self.hazards.met_by(situation)
        if hazard and hazard not in self.avoided:
            self.avoided.append(hazard)
        return hazard

    def start(self) -> Capabilities:
        """Start a new process, and send it ``hello``."""
        self.stop()
        self._log("#", "a new process")
        self._connection = self._connect()
        self._requests += _REQUESTS_PER_START
        self.history = self.history[-1:]  # the game that is about to be played
        capabilities = Capabilities.from_hello(self.send(HELLO))
        if self._capabilities is None:
            self._capabilities = capabilities
            self._rules_as_spelt = capabilities.hello.get("rules")
        return self._capabilities

    def send(self, request: JsonObject, game: GameSoFar | None = None) -> JsonObject:
        self.post(request)
        return self.receive(game)

    def post(self, request: JsonObject) -> None:
        """Send a request and return at once, so that the program works on it while we do."""
        if self._rules_as_spelt is not None and "rules" in request:
            request = request | {"rules": self._rules_as_spelt}
        is_alone = self.hazards.understood and request["op"] in OUTSIDE_GAMES
        if is_alone and self._hazard_in(situation_of(request)):
            raise HeldBack
        if self._connection is None or self._is_waiting:  # a reply left unread would be out of step
            self.start()
        assert self._connection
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

    def receive(self, game: GameSoFar | None = None) -> JsonObject:
        """The reply to the last request, which is the last step of the ``game`` if it has one."""
        assert self._connection
        self._is_waiting = False
        try:
            line = self._line(self._connection, game)
            self._log("<", line)
            reply = _parsed(line, self._connection)
        except ReplyError as error:
            self._stop_after(error)
            raise
        if self.last_request["op"] in OUTSIDE_GAMES:
            self.hazards.note_answered(self.last_request)
        return reply

    def _line(self, connection: Connection, game: GameSoFar | None) -> str:
        """In a game, a hang like one that was seen before is not given the whole timeout."""
        if self.last_request is HELLO:
            return connection.receive(self.timeout + START_SECONDS)
        hazards = self.hazards
        began = perf_counter()
        patience = hazards.patience
        is_late = patience and patience < self.timeout and not connection.has_reply(patience)
        if game and is_late and (hang := hazards.hang_like(last_situation(game()))):
            connection.close(at_once=True)
            self._connection = None
            raise ReplyError("timeout", hang.diagnosis, connection.log)
        try:
            line = connection.receive(self.timeout)
        except ReplyError as error:
            if error.outcome == "timeout":
                hazards.note_hang(game and last_situation(game()), error)
            raise
        if game:
            hazards.note_time(perf_counter() - began)
        return line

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
