"""House rules that speak of past knowledge, with that knowledge put in terms of the cards.

What a seat knows depends on which worlds keep the house rules, and that depends on what was known
a moment before. So the rules and the epistemic logic are defined together, moment by moment. This
module is the one place where a lower layer calls ``epistemic``.

Such rules are monitored as a spectator sees the game, because a seat's knowledge ranges over worlds
in which other cards were shown. What a viewer saw beyond that is filled in afterwards.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, cached_property, partial

from khfs_ref import Action, Game, Record
from khfs_ref.core.engine import NOBODY
from khfs_ref.core.sight import SPECTATOR, event_seen
from khfs_verify.formulas.moments import Moment
from khfs_verify.formulas.monitor import Formulas, Monitor, Places, places_in
from khfs_verify.formulas.syntax import (
    TRUE,
    At,
    Dated,
    Formula,
    Picked,
    constant,
    leaves,
    substitute,
)
from khfs_verify.runtime import preload

KNOWLEDGE_BUDGET = ContextVar("seconds and megabytes", default=(120.0, 900.0))


@contextmanager
def knowledge_budget(seconds: float, megabytes: float) -> Iterator[None]:
    """For a caller with limits of its own: judging a record within this block keeps to them."""
    token = KNOWLEDGE_BUDGET.set((seconds, megabytes))
    try:
        yield
    finally:
        KNOWLEDGE_BUDGET.reset(token)


def as_a_spectator_sees(moment: Moment, table: Record) -> Moment:
    if moment.action is None:
        return moment
    rules = table.rules
    return moment.seen_as(event_seen(rules, NOBODY, moment.action, SPECTATOR), rules.deck)


def without_knowledge(residuals: Formulas, public: Record) -> Formulas:
    """Equivalent formulas over ``At`` and ``Picked``.

    ``public`` is a spectator's record that reaches every moment at which they ask for knowledge.
    """
    knowledge = {
        part: None for each in residuals for part in leaves(each) if isinstance(part, Dated)
    }
    if not knowledge:
        return residuals
    preload("khfs_verify.epistemic.elimination")
    from khfs_verify.epistemic.elimination import eliminate

    meanings = eliminate(public, tuple(knowledge))

    def value(leaf: Formula) -> Formula:
        return meanings[leaf] if isinstance(leaf, Dated) else leaf

    return tuple(substitute(each, value) for each in residuals)


def with_what_was_seen(
    condition: Formula, moments: Sequence[Moment], places: Places | None = None
) -> Formula:
    """Fill in the cards that these moments have as shown or guessed, and any deal given."""

    def value(atom: Formula) -> Formula:
        if isinstance(atom, Picked) and atom.moment < len(moments):
            picked = moments[atom.moment].picked
            return atom if picked is None else constant(atom.card in picked)
        if isinstance(atom, At) and places is not None:
            return constant((atom.card, atom.seat) in places)
        return atom

    return substitute(condition, value)


class KnowingHouse:
    """As ``House``, for rules of which some speak of knowledge. It never changes.

    ``moments`` are the real ones so far, and ``monitor`` has followed them as a spectator.
    """

    def __init__(
        self,
        table: Record,
        game: Game,
        monitor: Monitor,
        moments: tuple[Moment, ...],
        before: "KnowingHouse | None" = None,
    ) -> None:
        self._table = table
        self._monitor = monitor
        self._moments = moments
        self._before = before or self  # at the deal no rule asks for knowledge
        # Most of the actions that are tried here leave the same residuals.
        self._eliminated = cache(partial(_eliminated, table, game))
        self._on_the_deal = cache(
            partial(with_what_was_seen, moments=moments, places=places_in(game))
        )

    @classmethod
    def start(cls, table: Record, game: Game, rules: Formulas) -> "KnowingHouse":
        moment = Moment.start(game)
        return cls(table, game, Monitor(rules, moment), (moment,))

    @property
    def moment(self) -> Moment:
        return self._moments[-1]

    @cached_property
    def conditions(self) -> Formulas:
        """What each rule demands now of the deal, and of the cards that a spectator did not see."""
        return self._before._eliminated(self._monitor.values)

    @property
    def broken(self) -> str | None:
        """The name of the first rule that is false now."""
        for (name, _), condition in zip(self._table.rules.house, self.conditions, strict=True):
            so_far = self._before._on_the_deal(condition)
            if with_what_was_seen(so_far, self._moments) is not TRUE:
                return name
        return None

    def after(self, game: Game) -> "KnowingHouse":
        real = self.moment.then(game)
        monitor = self._monitor.at(as_a_spectator_sees(real, self._table))
        return KnowingHouse(self._table, game, monitor, (*self._moments, real), self)

    def allows(self, game: Game, action: Action) -> bool:
        return self.after(game.apply(action)).broken is None

    def allowed(self, game: Game, actions: Iterator[Action]) -> Iterator[Action]:
        return filter(partial(self.allows, game), actions)


def _eliminated(table: Record, game: Game, residuals: Formulas) -> Formulas:
    public = replace(game.record_for(None), rules=table.rules, names=table.names)
    return without_knowledge(residuals, public)
