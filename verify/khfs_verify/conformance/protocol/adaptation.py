"""A script, rewritten for the parts of the protocol that a program does without or adds."""

from collections.abc import Iterator

from khfs_ref import Show
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.protocol.turns import with_turns
from khfs_verify.conformance.scripts import (
    Look,
    Script,
    ScriptBuilder,
    ScriptStep,
    untimely_actions,
)


def adapted(script: Script, capabilities: Capabilities) -> Script:
    """The script with only the looks that the program has, and with any turns that it ends."""
    if script.rule_broken_by_deal:
        return script
    if "views" in capabilities.lacks:
        script = script.with_steps(_without_looks(script))
    elif "spectator" in capabilities.lacks:
        # Seat 0 begins and seat 1 answers first, so the last seat is most often a bystander.
        bystander = Look(len(script.hands) - 1)
        script = script.with_steps(bystander if s == Look(None) else s for s in script.steps)
    return with_turns(script) if capabilities.ends_turns else script


def steps_not_sent(script: Script, capabilities: Capabilities) -> set[int]:
    """If the program answers a question at once, no move can come while a card is owed."""
    if "show_action" not in capabilities.lacks or script.rule_broken_by_deal:
        return set()
    return {
        index
        for index, (step, game) in enumerate(zip(script.steps, script.games(), strict=False))
        if not isinstance(step, Look) and (isinstance(step, Show) or game.phase == "show")
    }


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
