"""Is a formula true at the end of some game? That question as a problem for ``check``.

Also the two tests that a "no" must pass, beside its certificate: that the system is a true
translation, and that the formula is true in none of some seeded games of the engine.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial

from khfs_ref import Record, record_to_text
from khfs_ref.records.excerpts import actions_of
from khfs_verify.claims import shadows
from khfs_verify.claims.branch_distance import Point
from khfs_verify.claims.cosimulation import cosimulate, sample_games, truths_along
from khfs_verify.claims.counted_doubts import with_one_doubt_for_a_count
from khfs_verify.claims.guided_play import Guide
from khfs_verify.claims.instance import Instance
from khfs_verify.claims.judge import Judge
from khfs_verify.claims.problem import Budget, Conjecture, Problem
from khfs_verify.claims.random_search import RandomSearch
from khfs_verify.claims.self_composition import SelfComposition, has_knowledge, twins_needed
from khfs_verify.claims.shadows import Permutation, Shadows
from khfs_verify.claims.side_conditions import prove_cards_alike, prove_side_conditions
from khfs_verify.claims.symmetry import (
    check_interchangeable,
    set_apart,
    still_interchangeable,
    unnamed,
    up_to_symmetry,
)
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Formula, is_epistemic
from khfs_verify.games.position import Position, replayed
from khfs_verify.mc.system import System, Trace
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import CheckFailed, Undecided
from khfs_verify.solvers.obligations import Obligation

_FEW_TWINS = 4
_GUIDED_GAMES = {1001: 2, 1002: 4, 1003: 6, 1004: 8}  # their turns, by seed
_MOVES = 8  # that are tried for a turn of one of those
_MOST_SIGNALS = 150  # that are compared along the seeded games
_SECONDS_FOR_GAMES, _SECONDS_FOR_ONE_MOMENT = 0.15, 2.0
_ACTIONS_FOR_ALL_WORLDS = 6  # later, only the game's own world is judged


class FormulaProblem:
    """The exact methods get the ``goal``: the formula, up to the symmetry of the cards."""

    def __init__(
        self, instance: Instance, formula: Formula, named_cards: frozenset[int], budget: Budget
    ) -> None:
        self._instance = instance
        self._game = instance.game
        self._formula = formula
        self._budget = budget
        self._judge = Judge(formula, budget) if is_epistemic(formula) else None
        classes = unnamed(self._game.table, named_cards | instance.named_cards)
        check_interchangeable(classes, (formula, instance.house))
        self.goal = up_to_symmetry(formula, classes)
        self._interchangeable = still_interchangeable(classes, self.goal)
        self._named_cards = set_apart(self._game.table, self._interchangeable)
        self._guide = Guide(instance.table, instance.house, self.goal, self._named_cards)
        self._few_twins = min(twins_needed(self.goal, in_counts=False), _FEW_TWINS)

    def problem(self, *, shrinks: bool = True) -> Problem[Record]:
        """Without ``shrinks``, a game that play finds is left as long as it is."""
        self.lemmas()  # no method may start without them
        return Problem(
            self._instance,
            self._with_assumptions if self._judge else self._without_twins,
            self._witness,
            (self.goal, self._instance.house),
            self._interchangeable,
            list(self._conjectures()),
            list(self._long_shots()),
            has_twins=self._judge is not None,
            without_twins=self._without_twins,
            play=RandomSearch(self._guide, self._judge, self._budget, shrinks=shrinks).turns,
            goal=self.goal,
        )

    def lemmas(self) -> list[Obligation]:
        """Those about the model that a certificate of the goal rests on. Z3 has proved them."""
        of_twins = prove_side_conditions(self._game) if self._judge else []
        of_symmetry = [] if self.goal is self._formula else [prove_cards_alike(self._game)]
        return of_twins + of_symmetry

    def validate_translation(self) -> None:
        """Raises :class:`CheckFailed` if the system is wrong about a seeded game."""
        composition = self._plain
        monitor = composition.monitor(self._game.real)
        parts = [part for part in syntax.subformulas(self.goal) if not is_epistemic(part)]
        parts += syntax.subformulas(self._instance.house)
        watched = dict.fromkeys(parts[:: -(1 + len(parts) // _MOST_SIGNALS)])
        # Among many parts, the first of each sort is watched too, and so every sort of atom.
        sorts = {(type(part), getattr(part, "name", "")): part for part in reversed(parts)}
        signals = {part: monitor.signal(part).now for part in (*sorts.values(), *watched)}
        cosimulate(self._game, composition.system(), self._ends, signals)

    def try_on_games(self, *more: Record) -> bool:
        """Whether the formula was evaluated on any. Raises :class:`CheckFailed` if it was true.

        Without knowledge, that is done at every moment. With it, the openings and the ends of the
        games come first, and then, while there is time, the other moments at which it has a chance.
        """
        if self._judge is None:
            ends = [*self._ends, *map(replayed, more)]
            for end in ends:
                if any(is_true for (is_true,) in truths_along(end, (self._formula,))):
                    _expect_none(end.record())
            return bool(ends)
        chances = (point for game in self._guided for point in game[::-1] if point.distance == 0)
        positions = [*(point.position for point in chances), *self._ends]
        first = [*self._guide.openings(), *(game[-1].position for game in self._guided)]
        records = dict.fromkeys([*more, *(each.record() for each in (*first, *positions))])
        deadline, judged = Deadline(_SECONDS_FOR_GAMES), 0
        for tried, record in enumerate(records):
            if tried >= len(more) + len(first) and not deadline.left:
                break
            is_short = len(actions_of(record.events)) <= _ACTIONS_FOR_ALL_WORLDS
            judge = self._judge.like if is_short else self._judge.if_true
            with suppress(Undecided):
                _expect_none(judge(record, _SECONDS_FOR_ONE_MOMENT))
                judged += 1
        return judged > 0

    @cached_property
    def _plain(self) -> SelfComposition:
        return SelfComposition(self._game, self._instance.house, self.goal)

    @cached_property
    def _guided(self) -> list[list[Point]]:
        """Short games that make for the goal."""
        games = (self._guide.game(seed, turns, _MOVES) for seed, turns in _GUIDED_GAMES.items())
        return list(filter(None, map(list, games)))

    @property
    def _ends(self) -> list[Position]:
        return [*sample_games(self._instance.table), *(game[-1].position for game in self._guided)]

    def _conjectures(self) -> Iterator[Callable[[], Conjecture]]:
        """Few twins, and few shadows or none, since each world makes a proof slower."""
        yield cache(partial(self._conjecture, self._few_twins, []))
        if has_knowledge(self.goal) and self._named_cards:
            exchanges = shadows.among_named_cards(self._game, self._named_cards)
            yield cache(partial(self._conjecture, self._few_twins, exchanges))
        if has_knowledge(self.goal) and (exchanges := shadows.with_the_pile(self._game)):
            yield cache(partial(self._conjecture, self._few_twins, exchanges))

    def _long_shots(self) -> Iterator[Callable[[], Conjecture]]:
        """A twin for every doubt, or for a count of them. And many shadows, for what is not
        known of cards that are never named, or of a hand that never answers."""
        game, few = self._game, self._few_twins
        if few < twins_needed(self.goal):
            yield partial(self._conjecture, None, [], with_one_doubt_for_a_count(self.goal))
        if not has_knowledge(self.goal):
            return
        parts = syntax.subformulas(self.goal, self._instance.house)
        atoms = {part.name for part in parts if isinstance(part, syntax.Public)}
        if "named" in atoms:
            yield partial(self._conjecture, few, shadows.with_the_centre(game, game.table.cards))
            for card in self._named_cards[:2]:
                yield partial(self._conjecture, few, shadows.with_any_card(game, card))
        if atoms & {"addressee", "passes"}:
            yield partial(self._conjecture, few, shadows.with_each_hand(game, self._named_cards))

    def _conjecture(
        self, twins: int | None, permutations: list[Permutation], weaker: Formula | None = None
    ) -> Conjecture:
        game, house = self._game, self._instance.house
        cast = Shadows(permutations, partial(shadows.some_card, game), bool(permutations))
        composition = SelfComposition(game, house, weaker or self.goal, twins, shadows=cast)
        return Conjecture(composition, composition.system().goal)

    def _without_twins(self) -> System:
        return self._plain.system()

    def _with_assumptions(self) -> System:
        house = self._instance.house
        return SelfComposition(self._game, house, self.goal, None, assuming=True).system()

    def _witness(self, trace: Trace) -> Record | None:
        game = self._instance.record(trace)
        return self._judge.like(game, self._budget.deadline.left) if self._judge else game


def validate_house_rules(instance: Instance) -> None:
    """Raises :class:`CheckFailed` if they or the game are mistranslated, in a seeded game."""
    FormulaProblem(instance, syntax.TRUE, frozenset(), Budget(Deadline())).validate_translation()


def _expect_none(game: Record | None) -> None:
    if game is not None:
        raise CheckFailed(f"a proof has ruled out this game:\n{record_to_text(game)}")
