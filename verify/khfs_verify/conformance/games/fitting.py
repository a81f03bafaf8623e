"""What is sent of a script to a program that lacks a part of the protocol."""

from collections.abc import Collection, Iterator, Sequence

from khfs_ref import Accuse, Game, Show
from khfs_verify.conformance.games.drafts import Draft, refused_moves
from khfs_verify.conformance.scripts import Look, Script, ScriptStep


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
