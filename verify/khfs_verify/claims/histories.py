"""Every public history of a given length, each judged in all its worlds at once.

Cards that neither the claim nor the game has named are interchangeable, so one stands for all.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations, product

from khfs_ref import Accuse, Action, Ask, Event, Game, Record, Refused, Rules, Show
from khfs_ref.core import engine
from khfs_ref.core.dealing import usual_hand_sizes
from khfs_ref.core.sight import SPECTATOR, event_seen
from khfs_ref.records.referee import transcribe
from khfs_verify.bridge import card_numbers
from khfs_verify.formulas import syntax
from khfs_verify.formulas.reading import Reading
from khfs_verify.formulas.syntax import Formula, Public, PublicStatus
from khfs_verify.knowledge.nested.evaluation import Evaluation
from khfs_verify.knowledge.nested.example_games import pick, played
from khfs_verify.knowledge.nested.space import DEFAULT_MEGABYTES, Space
from khfs_verify.knowledge.nested.worlds import PublicHistory, Worlds, legal_deals


@dataclass(frozen=True)
class _History:
    sizes: tuple[int, ...]
    state: engine.State
    events: tuple[Event, ...]
    named: frozenset[str]

    @property
    def asked(self) -> int:
        return sum(isinstance(event, Ask) for event in self.events)


class Histories:
    def __init__(self, claim: Reading, rules: Rules, players: int, seconds: float) -> None:
        self._claim, self._rules, self._players, deck = claim.formula, rules, players, rules.deck
        self._named = frozenset(deck.cards[card] for card in claim.named_cards)
        rank = {card: index for kind in deck.kinds for index, card in enumerate(kind)}
        order = sorted(deck.cards, key=lambda card: (card not in self._named, rank[card]))
        self._space = space = Space(card_numbers(deck, order), players, seconds, DEFAULT_MEGABYTES)
        self._deals = cache(partial(legal_deals, space, deck, within=space.everything))
        self._judged: set[object] = set()

    def counterexample(self, actions: int, hint: Game) -> Record | None:
        """A game of so many actions at whose end the claim is false. ``hint`` is tried first."""

        def search() -> Record | None:
            found = self._refutation(hint.record_for(None), PublicStatus.of(hint))
            return found or next(filter(None, map(self._judge, self._of_length(actions, 0))), None)

        return self._space.within_memory(search)

    def _judge(self, history: _History) -> Record | None:
        state = history.state
        now = Game(self._stand_in(), state)
        status = PublicStatus(now.phase, now.to_act, now.out, now.winner, history.asked)
        if _settled(self._claim, status.says):
            return None
        hands, owed = (None,) * self._players, state.phase == "show"
        record = Record(
            self._rules, self._players, None, hands, history.events, None, history.sizes, owed
        )
        return self._refutation(record, status)

    def _refutation(self, spectators: Record, status: PublicStatus) -> Record | None:
        public = PublicHistory(transcribe(spectators))
        shows = Counter((pair, cards) for pair, each in public.shows.items() for cards in each)
        sizes = public.evidence.hand_sizes
        essence = sizes, status, frozenset(public.notes), frozenset(shows.items())
        if essence in self._judged:
            return None
        self._judged.add(essence)
        worlds = Worlds(self._space, public, status.out, self._deals(sizes))
        failing = worlds.all & ~Evaluation(worlds, status).truth(self._claim, worlds.all)
        return played(pick(worlds, failing), spectators) if failing.satisfiable() else None

    def _of_length(self, actions: int, to_come: int) -> Iterator[_History]:
        """Those that might still lead to a refutation, ``to_come`` actions later."""
        if actions == 0:
            usual, seats = usual_hand_sizes(self._rules, self._players), range(self._players)
            for larger in combinations(seats, usual.count(usual[-1] + 1)):
                sizes = tuple(usual[-1] + (seat in larger) for seat in seats)
                yield _History(sizes, engine.State(), (), self._named)
            return
        for history in self._of_length(actions - 1, to_come + 1):
            self._space.check_time()
            if not _settled(self._claim, partial(_foreseen, history, to_come + 1)):
                yield from self._successors(history)

    def _successors(self, history: _History) -> Iterator[_History]:
        for deal, action in self._moves(history):
            with suppress(Refused):
                state, events = engine.step(deal, history.state, action)
                seen = tuple(event_seen(self._rules, state.asker, e, SPECTATOR) for e in events)
                named = history.named.union(getattr(seen[0], "cards", None) or ())
                yield replace(history, state=state, events=history.events + seen, named=named)

    def _moves(self, history: _History) -> Iterator[tuple[engine.Deal, Action]]:
        """Actions, each on a deal that gives one of its outcomes. Lapses tell most, and lead."""
        state, seats = history.state, range(self._players)
        if state.phase == "show":
            yield (
                self._stand_in(state.shower, state.question),
                Show(state.shower, state.question[0]),
            )
            return
        kinds = self._rules.deck.kinds
        fresh = [[card for card in kind if card not in history.named][:1] for kind in kinds]
        named = [[card for card in kind if card in history.named] for kind in kinds]
        choices = list(product(*map(list.__add__, fresh, named)))
        for seat, cards in product(seats, choices):
            yield self._stand_in(), Ask(seat, cards)
        for seat in seats:
            is_heard = self._rules.wrong_guess == "announced"
            yield from (
                (self._stand_in(), Accuse(seat, c)) for c in choices[: None if is_heard else 1]
            )
            yield from ((self._stand_in()._replace(solution=c), Accuse(seat, c)) for c in choices)
        for seat, cards, holder in product(seats, choices, seats):
            if holder != seat:
                yield self._stand_in(holder, cards), Ask(seat, cards)

    def _stand_in(self, holder: int | None = None, cards: tuple[str, ...] = ()) -> engine.Deal:
        hands = (frozenset(cards if seat == holder else ()) for seat in range(self._players))
        return engine.Deal(self._rules, (), tuple(hands))


def _foreseen(history: _History, to_come: int, atom: Public) -> bool | None:
    """The value of an atom after so many more actions, if that is already certain."""
    if atom.name == "asked":
        missing = int(atom.value) - history.asked
        return missing <= 0 if not 0 < missing <= to_come else None
    return (atom.name == "out" and atom.value in history.state.out) or None


def _settled(formula: Formula, says: Callable[[Public], bool | None]) -> bool | None:
    """The value of a formula, if the public atoms alone decide it."""
    match formula:
        case Public():
            return says(formula)
        case syntax.Not(part):
            value = _settled(part, says)
            return None if value is None else not value
        case syntax.And(parts) | syntax.Or(parts):
            decisive, values = isinstance(formula, syntax.Or), [_settled(p, says) for p in parts]
            return decisive if decisive in values else None if None in values else not decisive
        case syntax.Knows(part=part) | syntax.Common(part=part):
            return _settled(part, says)
    return None
