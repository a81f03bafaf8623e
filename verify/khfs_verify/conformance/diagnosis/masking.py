"""Looking past a failure, so that one fault does not mask the next.

A case ends at its first wrong reply. Often the rest of it can be played without that request: a
refused action and a view change nothing, and a hazard can be held back. In goes a failure with its
cause, and the program is told what to leave out when the case is run again.
"""

from khfs_verify.conformance.checks.check import Finding
from khfs_verify.conformance.diagnosis.triage import Cause
from khfs_verify.conformance.protocol.connection import ReplyError
from khfs_verify.conformance.protocol.hazards import (
    OUTSIDE_GAMES,
    Feature,
    last_situation,
    situation_of,
)
from khfs_verify.conformance.protocol.program import Counterexample, Program
from khfs_verify.conformance.scripts import JsonObject

NO_LOOKS = frozenset({("op", "view")})


def look_past(found: Finding, cause: Cause, program: Program, request: JsonObject) -> bool:
    """Whether a new run of the case can get further. ``request`` is the one that failed."""
    if not cause.is_in_the_game:
        return False
    if isinstance(found, ReplyError) and request["op"] in OUTSIDE_GAMES:
        return program.hazards.learn(situation_of(request).features, found, cause)
    if not isinstance(found, Counterexample) or found.outcome != cause.failure.outcome:
        return False
    if found.error:
        trigger = cause.trigger or last_situation(found.script).features
        return program.hazards.learn(trigger, found.error, cause)
    assert found.mismatch
    if found.expected_refusal:
        refusal: set[Feature] = {("refusal", found.expected_refusal)}
        if found.turn_objection:
            refusal.add(("reason", found.turn_objection))
        program.left_out.add(frozenset(refusal))
        program.hazards.unguarded.add(frozenset(refusal))
    elif not found.is_at_a_view:
        return False
    elif cause.failure.rules[0].startswith("VIEW-"):  # the state is right, and only shown wrongly
        program.ignored.add(found.mismatch.keys)
    else:
        program.left_out.add(NO_LOOKS)
    return True
