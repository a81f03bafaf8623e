"""Long games by play. Each public history is judged in all its worlds, and a find is shrunk."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from random import Random

from khfs_ref import Accuse, Action, Ask, Record, Show, deal
from khfs_ref.core.moves import addressees
from khfs_ref.records.excerpts import actions_of
from khfs_verify.claims.played import Played
from khfs_verify.mc.portfolio import TableState

Judge = Callable[[Record], Record | None]  # a game that is sought, with this one's public history
_MOST_QUESTIONS = 24
_GAMES_ONCE_BOUNDED = 60  # after that, the time is better spent on searching every game
_TRIES = 20  # for an action that keeps the house rules


def playing(standing: TableState[Record], table: Record, judge: Judge) -> Iterator[None]:
    """``table`` has the rules and the seats."""
    spare = _GAMES_ONCE_BOUNDED
    for seed in count():
        random, most = Random(seed), min(standing.length - 1, standing.most)
        if not (spare := spare - (most < math.inf)):
            return
        questions = random.randint(4, min(12 + seed // 16, _MOST_QUESTIONS))
        for game in _Player(table, random, questions).moments():
            if (actions := len(actions_of(game.events))) > most:
                break
            if actions > standing.cleared + 2 and (found := judge(game)):
                standing.offer(found, actions)
                yield from _shrinking(standing, found, judge)
                break
            yield
        yield


class _Player:
    """One game in a style of its own. Questions dwell on the hidden cards and the asker's own, as
    those of a seat do that is closing in."""

    def __init__(self, table: Record, random: Random, questions: int) -> None:
        self._random, kinds = random, table.rules.deck.kinds
        dealt = deal(table.players, table.rules.without_house(), seed=random).record()
        self._played = Played.start(dealt, table.rules)
        self._aims = [random.choice((0.1, 0.1, 0.3, 1)) for _ in kinds]
        self._bluffs, self._questions = random.choice((0, 0.3, 0.6)), questions
        self._named: set[str] = set()
        self._guessers = random.choice(
            (0, 0, 0, table.players - 1, random.randint(1, table.players))
        )

    def moments(self) -> Iterator[Record]:
        """Some of them; always the last."""
        questions = self._questions
        while self._played.game.phase in (("ask", "show") if questions else ("show",)):
            tries = (self._played.after(self._action()) for _ in range(_TRIES))
            if not (played := next((each for each in tries if not each.refusal), None)):
                return
            self._played, phase = played, played.game.phase
            questions -= isinstance(played.game.latest[0], Ask)
            chance = 0.03 if phase == "show" else 0.15
            if (
                (not questions and phase != "show")
                or phase == "over"
                or self._random.random() < chance
            ):
                yield played.record

    def _action(self) -> Action:
        game, random = self._played.game, self._random
        if game.phase == "show":
            return random.choice(game.legal_actions())
        if game.accusers and len(game.out) < self._guessers and random.random() < 0.5:
            return Accuse(random.choice(game.accusers), random.choice(game.rules.deck.combinations))
        seat, cards = random.choice(game.askers), []
        for kind, hidden, aim in zip(game.rules.deck.kinds, game.solution, self._aims, strict=True):
            own = [card for card in kind if card in game.hands[seat]]
            among = own if own and random.random() < self._bluffs else kind
            fresh = [card for card in among if card not in self._named] or among
            cards.append(hidden if random.random() < aim else random.choice(fresh))
        self._named.update(cards)
        return Ask(seat, tuple(cards), random.choice(addressees(game.rules, game.players, seat)))


def _shrinking(standing: TableState[Record], game: Record, judge: Judge) -> Iterator[None]:
    tried: set[Record] = set()
    while True:
        for script in _shorter(game):
            shorter = _replayed(game, script)
            if (
                shorter
                and shorter not in tried
                and len(actions_of(shorter.events)) < len(actions_of(game.events))
            ):
                tried.add(shorter)
                if found := judge(shorter):
                    standing.offer(game := found, len(actions_of(found.events)))
                    break
                yield
        else:
            return


def _shorter(game: Record) -> Iterator[list[Action]]:
    """Without a run of questions and guesses, whole rounds first; or with one more lapse."""
    script: list[Action] = [
        action for action in actions_of(game.events) if not isinstance(action, Show)
    ]
    for length in (2 * game.players, game.players, *range(1, game.players)):
        for first in range(len(script) - length, -1, -1):
            yield script[:first] + script[first + length :]
    for index, action in enumerate(script):
        if isinstance(action, Ask):
            yield [
                *script[:index],
                replace(action, cards=game.solution or ()),
                *script[index + 1 :],
            ]


def _replayed(like: Record, script: Sequence[Action]) -> Record | None:
    """On the same deal. A question falls to whoever may ask. Old shows are preferred."""
    played, shown = Played.start(like, like.rules), set(actions_of(like.events))
    for action in script:
        askers = played.game.askers
        if isinstance(action, Ask) and askers and action.player not in askers:
            action = replace(action, player=askers[0])
        played = played.after(action)
        while played.game.phase == "show" and not played.refusal:
            played = played.after(max(played.game.legal_actions(), key=shown.__contains__))
    return None if played.refusal else played.record
