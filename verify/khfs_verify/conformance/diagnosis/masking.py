"""Looking past a failure, so that one fault does not mask the next.

A case ends at its first wrong reply. Often the rest of it can be played without that request: a
refused action and a view change nothing, and a hazard can be held back. In goes a failure with its
cause, and the program is told what to leave out when the case is run again.

Once the program's state is known to be wrong, most later differences follow from that. Only a
missed refusal and a secret that is shown wrongly are then still taken for faults of their own.
"""

from khfs_verify.conformance.checks.check import Finding
from khfs_verify.conformance.diagnosis.triage import Cause
from khfs_verify.conformance.protocol.connection import ReplyError
from khfs_verify.conformance.protocol.hazards import (
    OUTSIDE_GAMES,
    Feature,
    Hazard,
    last_situation,
    situation_of,
)
from khfs_verify.conformance.protocol.oracle import ViewPart
from khfs_verify.conformance.protocol.program import Counterexample, Program
from khfs_verify.conformance.scripts import JsonObject

_LOOKS = frozenset({("op", "view")})
# These are compared before the events.
_OF_THE_DEAL = (("hand",), ("hand_sizes",), ("face_up",), ("face_down_count",))
_SECRETS = (("events", "card"), ("events", "cards"), ("events", "solution"))


class Unmasking:
    """What one case of ``program`` leaves out, from one run of it to the next."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._wrong_state: set[ViewPart] = set()  # parts that are ignored, though they are true

    def is_a_consequence(self, found: Finding) -> bool:
        """Whether the finding may well follow from a wrong state that has been reported."""
        game = found if isinstance(found, Counterexample) else None
        if _LOOKS in self._program.left_out:
            return not (game and game.expected_refusal)
        is_of_a_secret = game and game.mismatch and game.mismatch.keys in _SECRETS
        return bool(self._wrong_state) and not is_of_a_secret

    def look_past_consequence(self, found: Finding) -> bool:
        """Whether a new run of the case can get further."""
        if _LOOKS in self._program.left_out or not isinstance(found, Counterexample):
            return False
        if found.mismatch and found.mismatch.keys in _OF_THE_DEAL:
            self._ignore_wrong_state(found.mismatch.keys)
        else:
            self._leave_out_looks()
        return True

    def look_past(self, found: Finding, cause: Cause, request: JsonObject) -> bool:
        """The same after a failure with this cause. ``request`` is the one that failed."""
        program = self._program
        if not cause.is_in_the_game:
            return False
        if isinstance(found, ReplyError) and request["op"] in OUTSIDE_GAMES:
            return program.hazards.learn(situation_of(request).features, found, cause)
        if not isinstance(found, Counterexample) or found.outcome != cause.failure.outcome:
            return False
        if found.error:
            return self._hold_back(found, found.error, cause)
        assert found.mismatch
        if found.expected_refusal:
            refusal: set[Feature] = {("refusal", found.expected_refusal)}
            if found.turn_objection:
                refusal.add(("reason", found.turn_objection))
            program.left_out.add(frozenset(refusal))
            program.hazards.unguarded.add(frozenset(refusal))
        elif not found.is_at_a_view:
            return False
        elif cause.failure.rules[0].startswith("VIEW-"):  # a right state, which is shown wrongly
            program.ignored.add(found.mismatch.keys)
        else:
            return self.look_past_consequence(found)
        return True

    def _hold_back(self, found: Counterexample, error: ReplyError, cause: Cause) -> bool:
        hazards = self._program.hazards
        if cause.trigger is None:
            return hazards.learn(last_situation(found.script).features, error, cause)
        # Each refusal is still sent once, since the program may wrongly accept that one.
        is_of_refusals = ("is refused", True) in cause.trigger
        trigger = last_situation(found.script).outline if is_of_refusals else cause.trigger
        hazards.understood.append(Hazard(trigger, error, cause))
        return True

    def _ignore_wrong_state(self, part: ViewPart) -> None:
        self._wrong_state.add(part)
        self._program.ignored.add(part)

    def _leave_out_looks(self) -> None:
        self._program.ignored -= self._wrong_state  # so that a missed refusal can be traced to it
        self._program.left_out.add(_LOOKS)
