"""Differential testing of the engine against the model, in lockstep.

Both are given the same random actions, legal and illegal, and must give the same verdicts and
views. This tests what the bisimulation proof leaves out: the protocol's JSON, the history, the list
of legal actions, records, and tables and decks beyond the usual ones. It proves nothing, but the
two sides share no logic, so a fault in one of them shows as a difference.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from random import Random
from typing import Any

from khfs_ref import (
    Accuse,
    Action,
    Ask,
    Game,
    Server,
    Show,
    deal,
    parse_record,
    record_to_json,
    record_to_text,
    replay,
)
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS
from khfs_ref.core.deck import DECKS
from khfs_ref.core.moves import addressees
from khfs_ref.core.rules import OPTIONS, PRESETS, UNDEALT
from khfs_ref.records.wire import event_to_json
from khfs_verify.bridge import UNKNOWN_CARD, ModelGame
from khfs_verify.deduction.legality import check
from khfs_verify.games.generate import QuickEnding
from khfs_verify.runtime.solver_thread import stop_if_cancelled
from khfs_verify.selfcheck.samples import (
    Coverage,
    covering_array,
    expect,
    first_deal,
    numbered_deck,
)

_PROBES_PER_ACTION = 2  # arbitrary actions that are judged, but not taken
_MOST_TRIED = 3_000  # actions in one game, before it counts as endless


def run_lockstep(seed: int = 1) -> str:
    """Raises AssertionError at the first difference, and otherwise says what was compared.

    Each deal is played until wrong guesses end the game, and once more to a right guess.
    """
    random = Random(seed)
    coverage = Coverage()
    games = sized = tried = 0
    for start in _deals(random):
        for ends_in_a_win in (False, True):
            table = Lockstep(start, random)
            table.play_to_the_end(ends_in_a_win)
            games += 1
            sized += start.rules.hand_size is not None
            tried += table.tried
        coverage.add(start.rules, start.players)
    played = f"{games} games to their end, {sized} of them with a hand size"
    return f"{played}, {tried:,} actions tried, {coverage}"


def _deals(random: Random) -> Iterator[Game]:
    """Every table meets every value of every option, and last comes the game for two.

    Every other deal that may have a hand size has one.
    """
    has_a_size = {leftovers: cycle((True, False)) for leftovers in UNDEALT}
    for options in covering_array({"seats": range(MIN_PLAYERS, MAX_PLAYERS + 1), **OPTIONS}):
        seats = options.pop("seats")
        decks = [random.choice(list(DECKS.values())), numbered_deck([2, 3, 2])]
        decks = [*random.sample(decks, 2), numbered_deck([seats + 1, seats + 1])]
        if options["leftovers"] in UNDEALT and next(has_a_size[options["leftovers"]]):
            options["hand_size"] = random.randint(1, 2)  # for which the last deck always reaches
        yield first_deal(options, [(deck, seats) for deck in decks], random)
    yield deal(2, PRESETS["cluedo-duel"], seed=random)


class Lockstep:
    """One game, played three times over: on a ``Game``, through the protocol, and in the model."""

    def __init__(self, game: Game, random: Random) -> None:
        self.game = game
        self.tried = 0
        self._random = random
        self._server = Server()
        leftovers = {"face_up": game.face_up, "face_down": game.face_down}
        self._model = ModelGame(game.rules, game.solution, game.hands, **leftovers)
        dealt = {"solution": game.solution, "hands": game.hands, **leftovers}
        expect(self._send(op="new", rules=game.rules.to_json(), **dealt), {"ok": True}, "new")

    def play_to_the_end(self, ends_in_a_win: bool) -> None:
        viewers = [None, *range(self.game.players)]
        policy = QuickEnding(self._random, guesses_right=ends_in_a_win)
        while self.game.phase != "over":
            stop_if_cancelled()
            expect(self.tried < _MOST_TRIED, True, f"an end to the game under {self.game.rules}")
            for _ in range(_PROBES_PER_ACTION):
                self._act(self._any_action(), may_take_it=False)
            self._act(policy.action(self.game))
            self._compare_view(self._random.choice(viewers))
        self._act(self._any_action())
        for viewer in viewers:
            self._compare_view(viewer)
        self._compare_records(self._random.choice(viewers))

    def _any_action(self) -> Action:
        """Mostly illegal: any seat or none, any cards or unknown ones."""
        random = self._random
        deck = self.game.rules.deck
        seats = range(-1, self.game.players + 1)
        seat = random.choice(seats)
        pack = [*deck.cards, UNKNOWN_CARD]
        cards = random.choice(deck.combinations)
        if random.random() < 0.2:
            cards = tuple(random.choices(pack, k=random.randrange(len(deck.kinds) + 2)))
        asked = [event.cards for event in self.game.events if isinstance(event, Ask)]
        shower = random.choice((seat, self.game.to_act or 0))
        show = Show(shower, random.choice(random.choice([pack, *asked[-1:]])))
        return random.choice(
            (Ask(seat, cards, random.choice([None, *seats])), Accuse(seat, cards), show)
        )

    def _act(self, action: Action, *, may_take_it: bool = True) -> None:
        """Compare the verdicts on an action and, if it is legal and ``may_take_it``, take it."""
        broken = self._model.broken_rules(action)
        self.tried = self.tried + 1
        what = f"{action} in {self.game}, under {self.game.rules}"
        expect(self._is_listed(action), not broken, f"being listed as legal: {what}")
        if broken or may_take_it:
            reply = self._send(op="act", action=event_to_json(action))
            expect(reply.get("rule", reply), broken[0] if broken else {"ok": True}, what)
        if may_take_it and not broken:
            self.game = self.game.apply(action)
            self._model.play(action)

    def _is_listed(self, action: Action) -> bool:
        """Whether ``legal_actions`` has it. That list sorts cards, and omits a needless ``to``."""
        game = self.game
        if isinstance(action, Ask) and None in addressees(game.rules, game.players, action.player):
            action = replace(action, to=None)
        if not isinstance(action, Show):
            in_order = game.rules.deck.sorted(action.cards)
            action = replace(action, cards=in_order if len(in_order) == len(action.cards) else ())
        return action in (each for each in game.legal_actions() if each.player == action.player)

    def _compare_view(self, seat: int | None) -> None:
        expected = self._model.view(seat).to_json()
        what = f"under {self.game.rules}"
        expect(self._send(op="view", player=seat), expected, f"the view of {seat} {what}")

    def _compare_records(self, viewer: int | None) -> None:
        expect(replay(self.game.record()), self.game, "the replayed record")
        for record in (self.game.record(), self.game.record_for(viewer)):
            expect(parse_record(record_to_text(record)), record, "the record, through text")
            expect(parse_record(json.dumps(record_to_json(record))), record, "through JSON")
            expect(check(record).ok, True, f"the verdict on\n{record_to_text(record)}")

    def _send(self, **request: object) -> Any:
        return json.loads(json.dumps(self._server.reply(json.loads(json.dumps(request)))))
