"""Checking a case against the model, which shares no code with the engine that gave its replies.

The model must give the same replies, and find that a refused action breaks its one rule and no
other. So a program that lacks that rule cannot pass by refusing for another reason.
"""

from collections.abc import Iterable
from functools import cache

from khfs_ref import Action, Game
from khfs_verify.bridge import ModelGame
from khfs_verify.conformance.scripts import JsonObject, Look, Script
from tests.fakes import fake
from tests.fakes.overriding import Overrides, always
from tests.fakes.plain import Plain
from tools.suite.cases.deals import kinds_of
from tools.suite.cases.sketch import BadSketch

_WITHOUT: dict[str, Overrides] = {
    "OPTION-1": {Plain.knows_options: always, Plain.knows_values: always},
    "DECK-2": {
        Plain.is_deck: always,
        Plain.read_kinds: lambda g, _: kinds_of(g.rules),
        Plain.pack: lambda g, pack: list(set(pack)),
    },
    "TABLE-1": {Plain.is_table: always},
    "DEAL-1": {Plain.is_centre: always},
    "DEAL-2": {Plain.is_pack: always},
    "DEAL-3": {Plain.sizes_fit: always},
    "DEAL-4": {Plain.sizes_fit: always},
    "DEAL-7": {Plain.few_lie_face_up: always},
    "DEAL-8": {Plain.few_lie_face_down: always},
    "DEAL-9": {Plain.has_the_hand_size: always},
}


def in_the_model(start: Game, played: Iterable[Action] = ()) -> ModelGame:
    game = ModelGame(
        start.rules, start.solution, start.hands, face_up=start.face_up, face_down=start.face_down
    )
    for action in played:
        game.play(action)
    return game


def certify(script: Script, replies: list[JsonObject]) -> None:
    if not replies[0]["ok"]:
        _certify_refused_deal(next(script.requests()), replies[0]["rule"])
        return
    _certify_legal_deal(script.start())
    game = in_the_model(script.start())
    for step, reply in zip(script.steps, replies[1:], strict=True):
        assert isinstance(step, Action | Look)
        if isinstance(step, Look):
            if game.view(step.viewer).to_json() != reply:
                raise BadSketch(f"the model has another view for {step.viewer}")
        elif (broken := game.broken_rules(step)) != ([] if reply["ok"] else [reply["rule"]]):
            raise BadSketch(f"in the model, {step} breaks {broken}")
        elif reply["ok"]:
            game.play(step)


@cache  # most cases share a few deals
def _certify_legal_deal(start: Game) -> None:
    game = in_the_model(start)
    if any(game.model.deal_breaks(game.state.deal).values()):
        raise BadSketch("the model refuses the deal")


def _certify_refused_deal(request: JsonObject, rule: str) -> None:
    """The model cannot express a stray card or an unknown option, so the plain fake judges."""
    if Plain().reply(request)["ok"]:
        raise BadSketch("the plain fake accepts the deal")
    if not (reply := fake(_WITHOUT[rule])().reply(request))["ok"]:
        raise BadSketch(f"without {rule} the deal is still refused: {reply['reason']}")
