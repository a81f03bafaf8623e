"""Engine and model driven side by side, over what the proof of equality leaves out.

That is the protocol's JSON, the history, the list of legal actions, records, and all tables.
"""

import json
from tempfile import TemporaryDirectory
from typing import Any

from hypothesis import HealthCheck, Verbosity, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from khfs_ref import (
    Action,
    Game,
    Server,
    Show,
    parse_record,
    record_to_json,
    record_to_text,
    replay,
)
from khfs_ref.records.wire import event_to_json
from khfs_verify import strategies
from khfs_verify.bridge import ModelGame
from khfs_verify.knowledge.checking import check
from khfs_verify.selfcheck.samples import expect


class Lockstep(RuleBasedStateMachine):
    game: Game

    @initialize(game=strategies.new_games())
    def start(self, game: Game) -> None:
        self.game, self.server = game, Server()
        self.model = ModelGame(game.rules, game.solution, game.hands)
        deal = {"solution": game.solution, "hands": game.hands}
        expect(self._send(op="new", rules=game.rules.to_json(), **deal), {"ok": True}, "new")

    @precondition(lambda self: self.game.phase != "over")
    @rule(data=st.data())
    def take_a_legal_action(self, data: st.DataObject) -> None:
        self._act(data.draw(strategies.legal_actions(self.game)))

    @rule(data=st.data())
    def try_any_action(self, data: st.DataObject) -> None:
        self._act(data.draw(strategies.any_actions(self.game)))

    @invariant()
    def views_agree(self) -> None:
        for seat in (None, *range(self.game.players)):
            expected = self.model.view(seat).to_json()
            expect(self._send(op="view", player=seat), expected, f"the view of {seat}")

    def teardown(self) -> None:
        if not hasattr(self, "game"):
            return
        expect(replay(self.game.record()), self.game, "the replayed record")
        for record in (self.game.record(), self.game.record_for(0), self.game.record_for(None)):
            expect(parse_record(record_to_text(record)), record, "the record, through text")
            expect(parse_record(json.dumps(record_to_json(record))), record, "through JSON")
            expect(check(record).ok, True, "the verdict on a legal record")

    def _act(self, action: Action) -> None:
        broken = self.model.broken_rules(action)
        reply = self._send(op="act", action=event_to_json(action))
        expect((reply["ok"], reply.get("rule")), (not broken, next(iter(broken), None)), "verdict")
        listed = action
        if not isinstance(action, Show) and not broken:
            listed = type(action)(action.player, self.game.rules.deck.sorted(action.cards))
        expect(listed in self.game.legal_actions(), not broken, "being listed as legal")
        if not broken:
            self.game = self.game.apply(action)
            self.model.play(action)

    def _send(self, **request: object) -> Any:
        return json.loads(json.dumps(self.server.reply(json.loads(json.dumps(request)))))


def run_lockstep(games: int = 40, actions: int = 25) -> str:
    """Raises AssertionError at the first difference. The games are the same on every run."""
    seeded = settings(
        max_examples=games,
        stateful_step_count=actions,
        derandomize=True,
        database=None,
        deadline=None,
        verbosity=Verbosity.normal,
        suppress_health_check=list(HealthCheck),
    )
    with TemporaryDirectory() as scratch:  # or Hypothesis leaves a cache in the user's folder
        set_hypothesis_home_dir(scratch)
        try:
            run_state_machine_as_test(Lockstep, settings=seeded)
        finally:
            set_hypothesis_home_dir(None)
    return f"{games} games of up to {actions} actions, 2 to 10 seats"
