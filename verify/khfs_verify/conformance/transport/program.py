"""The implementation under test: started when needed, and again after it breaks down."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from khfs_ref.errors import quote
from khfs_verify.conformance.scripts import JsonObject, Script
from khfs_verify.conformance.transport.comparing import Mismatch, compare
from khfs_verify.conformance.transport.connection import Breakdown, CaseOutcome, Connection
from khfs_verify.conformance.transport.offer import HELLO, Offer

START_SECONDS = 3.0  # on top of the time allowed for any reply


@dataclass(frozen=True)
class Difference:
    """Where an implementation first went wrong. ``script`` stops at that very request.

    ``cards_matter`` is set once the same action with other cards has been seen to work.
    """

    script: Script
    expected: JsonObject
    replies: tuple[JsonObject, ...]
    mismatch: Mismatch | None = None
    breakdown: Breakdown | None = None
    cards_matter: bool = False

    @property
    def outcome(self) -> CaseOutcome:
        return self.breakdown.outcome if self.breakdown else "fail"

    @property
    def aspect(self) -> object:
        """True for a wrong refusal, False for a wrong acceptance, None for anything else."""
        return self.expected.get("ok") if self.mismatch else None

    @property
    def symptom(self) -> tuple[object, ...]:
        """What stays the same while a game is shrunk, so that it still shows the same fault."""
        if self.mismatch is None:
            return (self.outcome,)
        keys = [key for key in self.mismatch.path if isinstance(key, str)]
        return self.outcome, bool(self.script.steps), self.expected.get("rule"), *keys


class Complaint(Exception):
    """A fault that is not one wrong reply in a game. With no rule, it is against the protocol."""

    def __init__(self, rule: str | None, problem: str) -> None:
        super().__init__(problem)
        self.rules = (rule,) if rule else ()


class Program:
    def __init__(self, connect: Callable[[], Connection], seconds: float) -> None:
        self._connect = connect
        self._connection: Connection | None = None
        self._start_seconds = seconds + START_SECONDS
        self.seconds = seconds
        self.offer: Offer | None = None
        self.label = ""
        self.last_request: JsonObject = {}
        self.history: list[tuple[str, Script]] = []  # the games since the last start, by label

    def another(self) -> "Program":
        """The same implementation in a process of its own."""
        other = Program(self._connect, self.seconds)
        other.offer = self.offer
        return other

    def start(self) -> Offer:
        self.stop()
        self._connection = self._connect()
        self.history = self.history[-1:]  # the game that is about to be played
        self.offer = Offer.from_hello(self._exchange(HELLO, self._start_seconds))
        return self.offer

    def send(self, request: JsonObject) -> JsonObject:
        if self._connection is None:
            self.start()
        return self._exchange(request, self.seconds)

    def _exchange(self, request: JsonObject, seconds: float) -> JsonObject:
        assert self._connection
        self.last_request = request
        try:
            reply = self._connection.send(request, seconds)
            if not isinstance(reply, dict):
                raise Breakdown("protocol error", f"a reply is an object, not {quote(reply)}")
        except Breakdown:
            self.stop()
            raise
        return reply

    def play(self, script: Script, expected: Iterable[JsonObject] = ()) -> Difference | None:
        """Send a script, up to the first reply that is not as expected or as the reference's."""
        return self.play_and_listen(script, expected)[0]

    def play_and_listen(
        self, script: Script, expected: Iterable[JsonObject] = ()
    ) -> tuple[Difference | None, Sequence[JsonObject]]:
        self.history.append((self.label, script))
        replies: list[JsonObject] = []
        pairs = zip(script.requests(), expected or script.reference_replies(), strict=True)
        for sent, (request, wanted) in enumerate(pairs):
            mismatch = breakdown = None
            try:
                replies.append(self.send(request))
                mismatch = compare(wanted, replies[-1])
            except Breakdown as error:
                breakdown = error
                self.stop()  # replies may be out of step with requests
            if mismatch or breakdown:
                cut = script.with_steps(script.steps[:sent])
                return Difference(cut, wanted, tuple(replies), mismatch, breakdown), replies
        return None, replies

    def stop(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
