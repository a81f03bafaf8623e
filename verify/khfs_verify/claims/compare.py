"""Whether two rule sets differ: equivalence checking.

The engine first looks for a deal that only one set allows. At the other tables, ``check`` decides
whether the two can part in their ``miter``. A difference that it finds is played on the engine
under both, which confirms it. "The same" has a certificate, and seeded games are played under
both.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from khfs_ref import Action, Deck, Record, Refused, Rules, deal, record_to_json
from khfs_ref.core.dealing import tables_with_a_deal
from khfs_ref.errors import quote
from khfs_ref.records.excerpts import actions_of
from khfs_verify.claims.check import check
from khfs_verify.claims.cosimulation import cosimulate, sample_games
from khfs_verify.claims.findings import (
    checks_of_a_proof,
    scripts_of,
    why_uncertified,
    why_undecided,
)
from khfs_verify.claims.formula_problem import validate_house_rules
from khfs_verify.claims.instance import Instance, last_action_as_seen, situation, with_named_seats
from khfs_verify.claims.miter import Aspect, Cause, Miter
from khfs_verify.claims.problem import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Budget, Problem
from khfs_verify.claims.side_conditions import prove_cards_alike
from khfs_verify.claims.symmetry import unnamed
from khfs_verify.claims.verdicts import find_game
from khfs_verify.formulas.elaborate import table_of
from khfs_verify.games.names import viewer_by_number
from khfs_verify.games.position import HouseRuleBroken, Position
from khfs_verify.mc.portfolio import Outcome
from khfs_verify.mc.system import System, Trace
from khfs_verify.proofs.run import Check
from khfs_verify.proofs.scopes import tables_for
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import CheckFailed, Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread


@dataclass(frozen=True)
class Difference:
    """A ``rule`` on which two sets part. ``game`` and ``outcomes`` are as in :class:`Comparison`.

    If the rule is HOUSE-1, ``house`` is the house rule's name.
    """

    rule: str
    house: str | None
    game: Record
    outcomes: tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    """Whether two rule sets are the ``same`` at the tables in ``players``.

    If not, ``game`` is a shortest one that shows it, under rules that allow it, and ``outcomes``
    says what each rule set makes of its deal or of its last action. If they were asked for,
    ``differences`` has such a game for each rule, the shortest first. ``checked``, ``note`` and
    ``scripts`` are as in :class:`ClaimResult`.
    """

    same: bool
    players: tuple[int, ...]
    game: Record | None = None
    outcomes: tuple[str, ...] = ()
    differences: tuple[Difference, ...] | None = None
    checked: tuple[Check, ...] = ()
    note: str = ""
    scripts: dict[str, str] = field(default_factory=dict, repr=False)

    def to_json(self) -> dict[str, Any]:
        """The result as ``khfs compare --json`` prints it."""
        as_json = {**vars(self), "game": record_to_json(self.game) if self.game else None}
        del as_json["scripts"], as_json["differences"]
        if self.differences is not None:
            each = ({**vars(d), "game": record_to_json(d.game)} for d in self.differences)
            as_json["differences"] = list(each)
        return as_json


class _Script(NamedTuple):
    """A deal and some actions, which a rule set may refuse."""

    dealt: Record
    actions: list[Action]


@on_solver_thread
def compare(
    one: Rules,
    other: Rules,
    players: int | None = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    progress: Callable[[str], None] = lambda _: None,
    every_rule: bool = False,
    export: bool = False,
    megabytes: float = DEFAULT_MEGABYTES,
) -> Comparison:
    """Two rule sets differ where only one allows a deal or an action, or where somebody's view is
    another. Raises :class:`Undecided` past the ``seconds`` or the ``megabytes``.

    With no ``players``, the tables are those that :func:`prove_claim` takes for either. With
    ``every_rule``, the result lists its ``differences``. ``export`` is as in that function.
    """
    tables = _tables(one, other, players)
    comparer = _Comparer(
        one, other, tables, Budget(Deadline(seconds), progress, megabytes=megabytes)
    )
    comparison = comparer.first_difference(export)
    if not every_rule:
        return comparison
    return comparer.with_differences(comparison)


class _Comparer:
    def __init__(self, one: Rules, other: Rules, tables: list[int], budget: Budget) -> None:
        self._both = one, other
        self._tables = tables
        self._budget = budget
        self._some_deal = cache(self._find_a_deal)

    def first_difference(self, export: bool) -> Comparison:
        scope = tuple(sorted(self._tables))
        script = next((each for seats in self._tables for each in self._refused_deals(seats)), None)
        if script is None:
            pairs = list(map(self._instances, filter(self._has_a_deal, self._tables)))
            if not pairs:
                return Comparison(True, scope, note="neither allows any deal")
            systems = [Miter(*pair).any_parting() for pair in pairs]
            outcome = self._decided(list(map(_problem, pairs, systems)))
            if outcome.found is None:
                self._try_on_games(pairs, systems)
                return self._the_same(outcome, export)
            script = outcome.found.witness
        game, outcomes = self._told(script)
        return Comparison(False, scope, game, outcomes, checked=("replay",))

    def with_differences(self, first: Comparison) -> Comparison:
        """A table at which the two have other deals has no game under both."""
        if first.same:
            return replace(first, differences=())
        found: list[tuple[Cause, _Script]] = []
        problems: dict[Cause, list[Problem[_Script]]] = {}
        apart = []
        for seats in self._tables:
            if scripts := list(self._refused_deals(seats)):
                found += [(self._cause_of_refusal(script), script) for script in scripts]
                apart.append(seats)
            elif self._has_a_deal(seats):
                pair = self._instances(seats)
                for cause, system in Miter(*pair).partings():
                    problems.setdefault(cause, []).append(_problem(pair, system))
        for cause, at_each_table in problems.items():
            if parting := self._decided(at_each_table).found:
                found.append((cause, parting.witness))
        differences: dict[tuple[str, str | None], Difference] = {}
        for (rule, aspect, house), script in sorted(found, key=lambda pair: len(pair[1].actions)):
            differences.setdefault(
                (rule, house), Difference(rule, house, *self._told(script, aspect))
            )
        note = "their deals differ, so play was not compared" if apart == self._tables else ""
        return replace(first, differences=tuple(differences.values()), note=note)

    def _refused_deals(self, seats: int) -> Iterator[_Script]:
        for rules, rival in (self._both, self._both[::-1]):
            allowed = self._some_deal(rules, seats)
            if allowed and (dealt := _deal_refused_by(rival, allowed)):
                yield _Script(dealt, [])

    def _has_a_deal(self, seats: int) -> bool:
        """With none on either side, nothing shows that the two rule books deal alike."""
        return any(self._some_deal(rules, seats) for rules in self._both)

    def _find_a_deal(self, rules: Rules, seats: int) -> Record | None:
        return some_deal(rules, seats, self._budget.deadline.left, self._budget.megabytes)

    def _cause_of_refusal(self, script: _Script) -> Cause:
        ends = (_play(script, rules.without_house()) for rules in self._both)
        return Cause(next(end.rule for end in ends if isinstance(end, Refused)), "verdict")

    def _instances(self, seats: int) -> tuple[Instance, Instance]:
        first, second = sorted(self._both, key=lambda rules: rules.answers != "chosen")
        return Instance(first, seats), Instance(_with_cards_in_order(first.deck, second), seats)

    def _decided(self, problems: list[Problem[_Script]]) -> Outcome[_Script]:
        budget = self._budget
        outcome = check(problems, budget)
        if not (outcome.is_unreachable or outcome.is_shortest):
            raise Undecided(why_undecided(outcome, budget, budget.deadline.seconds))
        return outcome

    def _try_on_games(self, pairs: list[tuple[Instance, Instance]], systems: list[System]) -> None:
        """Seeded games of each set must be runs of the miter, and look the same under the other."""
        for pair, system in zip(pairs, systems, strict=True):
            for instance in pair:
                validate_house_rules(instance)
                ends = sample_games(instance.table)
                cosimulate(pair[0].game, system, ends, {})
                for game in (end.record() for end in ends):
                    actions = actions_of(game.events)
                    for script in (_Script(game, actions[:n]) for n in range(len(actions) + 1)):
                        one, other = (_account(script, each.table.rules) for each in pair)
                        if one != other:
                            raise CheckFailed(f"rules that were proved the same part at {script}")

    def _the_same(self, outcome: Outcome[_Script], export: bool) -> Comparison:
        tables = (table_of(rules, seats) for rules in self._both for seats in self._tables)
        return Comparison(
            True,
            tuple(sorted(self._tables)),
            checked=checks_of_a_proof(outcome, on_games=any(map(sample_games, tables))),
            note=why_uncertified(outcome, self._budget, self._budget.deadline.seconds),
            scripts=scripts_of(outcome, {}) if export else {},
        )

    def _told(
        self, script: _Script, aspect: Aspect | None = None
    ) -> tuple[Record, tuple[str, ...]]:
        """The game, and the first thing that the engine says differently of it under the two."""
        one, other = (_account(script, rules) for rules in self._both)
        aspects = sorted((each for each in one if each in other), key=lambda each: each != aspect)
        pairs = (pair for each in aspects for pair in zip(one[each], other[each], strict=True))
        outcomes = next((pair for pair in pairs if pair[0] != pair[1]), None)
        if outcomes is None:
            raise Undecided(
                "the two rule sets come to keep different states, but nothing shows it yet"
            )
        ends = (_play(script, rules) for rules in self._both)
        return next(end for end in ends if isinstance(end, Position)).record(), outcomes


def some_deal(rules: Rules, seats: int, seconds: float, megabytes: float) -> Record | None:
    """A deal that keeps the house rules, or None if there is none. Raises :class:`Undecided`."""
    try:
        usual = replace(deal(seats, rules.without_house(), seed=1).record(), rules=rules)
    except Refused:
        return None
    if not rules.house:
        return usual
    found = find_game(
        "true", rules, seats, depth=0, seconds=seconds, megabytes=megabytes, any_game=True
    )
    if found.status == "unknown" and found.depth < 0:
        raise Undecided(f"in the search for a deal that keeps the house rules, {found.note}")
    return found.example


def _tables(one: Rules, other: Rules, players: int | None) -> list[int]:
    """Those at which both have a deal come first, since a difference there says more."""
    tables = []
    for rules in (one, other):
        with suppress(Refused):
            tables += tables_for(rules, players)
    if not tables:
        tables = tables_for(one, players)  # which raises, with the reason
    shared = set(tables_with_a_deal(one)).intersection(tables_with_a_deal(other))
    tables = sorted(dict.fromkeys(tables), key=lambda seats: seats not in shared)
    return with_named_seats(tables, one, other)


def _deal_refused_by(rival: Rules, allowed: Record) -> Record | None:
    """A deal under the rules of ``allowed`` that the rival's rule book forbids.

    With the same kinds of cards, the sizes of the piles decide that, and one deal shows those.
    """
    for dealt in _sample_deals(allowed):
        try:
            Position.on_deal(dealt, rival.without_house())
        except Refused:
            return dealt
        if set(allowed.rules.deck.kind_sets) == set(rival.deck.kind_sets):
            break
    return None


def _sample_deals(usual: Record) -> Iterator[Record]:
    """One for each solution: if two decks give a card different kinds, that shows in the centre."""
    rules = usual.rules
    if rules.house:
        yield usual
    for solution in rules.deck.combinations:
        pack = iter(card for card in rules.deck.cards if card not in solution)
        piles = (*usual.hands, usual.face_up, usual.face_down)
        *hands, up, down = (tuple(next(pack) for _ in pile or ()) for pile in piles)
        dealt = replace(usual, solution=solution, hands=tuple(hands), face_up=up, face_down=down)
        try:
            Position.on_deal(dealt)
        except HouseRuleBroken:
            continue
        yield dealt


def _problem(pair: tuple[Instance, Instance], system: System) -> Problem[_Script]:
    first, second = pair
    prove_cards_alike(second.game)  # ``check`` does so for the first

    def script(trace: Trace) -> _Script:
        dealt = first.game.real.variables.decode(trace.parameters).record()
        return _Script(dealt, list(map(first.game.decode_action, trace.steps)))

    interchangeable = unnamed(first.game.table, first.named_cards | second.named_cards)
    return Problem(first, lambda: system, script, (first.house, second.house), interchangeable)


def _with_cards_in_order(deck: Deck, rules: Rules) -> Rules:
    """The same rules, with the cards numbered as in ``deck``."""
    names = dict(zip(rules.deck.kind_sets, rules.deck.kind_names, strict=True))
    if names.keys() != set(deck.kind_sets):
        raise Undecided("the decks differ, but in no deal that was tried and keeps the house rules")
    kind_names = tuple(names[kind] for kind in deck.kind_sets)
    return replace(rules, deck=replace(rules.deck, kind_names=kind_names, kinds=deck.kinds))


def _play(script: _Script, rules: Rules) -> Position | Refused:
    try:
        return Position.on_deal(script.dealt, rules).after_all(script.actions)
    except Refused as refusal:
        return refusal


def _account(script: _Script, rules: Rules) -> dict[Aspect, list[str]]:
    """In words: the verdict, what each viewer saw of the last action, and how play stands."""
    end = _play(script, rules)
    subject = "the last action" if script.actions else "the deal"
    if isinstance(end, HouseRuleBroken):
        return {"verdict": [f"{subject} is refused: it breaks {quote(end.name)} (rule {end.rule})"]}
    if isinstance(end, Refused):
        return {"verdict": [f"{subject} is refused: {end}"]}
    game, views = end.game, []
    for viewer in (None, *range(game.players)) if script.actions else ():
        seen = last_action_as_seen(game, viewer)
        views.append(f'{viewer_by_number(viewer)} sees "{seen}"')
    return {"verdict": [f"{subject} is legal"], "views": views, "situation": [situation(game)]}
