"""Replaying on the engine a game that bounded model checking found in the model.

In go a theorem and an exhibit. Out comes what the engine disputes, if anything. The engine shares
no logic with the model or the search, so a game that it confirms is a real one. It does not
evaluate the theorem: that the game meets the premise, or breaks the conclusion, is Z3's word.

A game of a model with a fault or a dropped rule need not be legal, and cannot be replayed.
"""

from khfs_ref import Action, Game, Record, Refused, new_game
from khfs_ref.records.excerpts import actions_of
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.theorems.statement import Theorem


class _Disputed(Exception):
    """The engine does not confirm a part of an exhibit."""


def engine_objection(theorem: Theorem, exhibit: Exhibit) -> str:
    """What the engine disputes of the exhibit, or an empty string if it confirms it all."""
    try:
        moments = _moments(exhibit.game, "the game")
        if exhibit.refused:
            _confirm_refusal(moments[-1], exhibit.refused)
        elif theorem.about.has_action:
            moments.pop()  # the theorem's own action may tell the game from its twin
        if theorem.about.has_twin:
            _confirm_twin(moments, exhibit)
    except _Disputed as objection:
        return str(objection)
    return ""


def _moments(record: Record, what: str) -> list[Game]:
    """The engine's game after the deal, and after each action."""
    hands = [hand or () for hand in record.hands]
    try:
        dealt = new_game(
            record.solution or (), hands, record.rules, record.face_up, face_down=record.face_down
        )
        moments = [dealt]
        for action in actions_of(record.events):
            moments.append(moments[-1].apply(action))
    except Refused as refusal:
        raise _Disputed(f"it refuses {what} by {refusal.rule}") from None
    if moments[-1].events != record.events:
        raise _Disputed(f"the actions of {what} have other outcomes")
    return moments


def _confirm_refusal(game: Game, action: Action) -> None:
    try:
        game.apply(action)
    except Refused:
        return
    raise _Disputed("it allows the action that is said to be refused")


def _confirm_twin(moments: list[Game], exhibit: Exhibit) -> None:
    """At each of these moments, the viewer has the same view of the twin."""
    if exhibit.twin is None or exhibit.twin.rules != exhibit.game.rules:
        raise _Disputed("there is no twin under the same rules")
    twins = _moments(exhibit.twin, "the twin")[: len(moments)]
    views, twin_views = ([game.view(exhibit.viewer) for game in each] for each in (moments, twins))
    if views != twin_views:
        raise _Disputed("the viewer can tell the game from its twin")
