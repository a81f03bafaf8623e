"""Differential testing of ``prove_claim`` against :mod:`.brute_force`.

On a deck of five cards, the engine lists every game of up to two actions. A claim must be refuted
just if one of those refutes it, and then by a game as short. Some claims are fixed, so that each
kind of action, the symmetry of the cards, a card face down and each way to a proof has its turn.
The others are random. This is a test, not a proof.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import product
from random import Random

from khfs_ref import Refused, Rules, new_game
from khfs_ref.records.allowances import has_face_down
from khfs_ref.records.excerpts import actions_of
from khfs_verify.claims.check import check
from khfs_verify.claims.formula_problem import FormulaProblem
from khfs_verify.claims.instance import Instance
from khfs_verify.claims.problem import Budget
from khfs_verify.claims.verdicts import ClaimResult, prove_claim
from khfs_verify.formulas.elaborate import read_formula
from khfs_verify.formulas.syntax import negation
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.selfcheck.brute_force import Kripke
from khfs_verify.selfcheck.samples import expect, numbered_deck, random_formula

_SEATS, _ACTIONS = 3, 2
_SECONDS = 120.0
_RANDOM_CLAIMS = 4
_TRIES_PER_CLAIM = 30
_FIXED_CLAIMS = (
    "not lapsed",
    "not (out(0) and guessed(a2))",
    "not (named(a2) and solved(0))",
    "C({0, 1}, holds(1, a2)) and asked(1) -> K(2, holds(1, a2))",
    "shows(1, a0) -> C({0, 2}, holds(1, a0))",
    "forall c in a: once(passes(1) and named(c)) -> C(not holds(1, c))",
    "count(c in cards: once(shows(1, c))) <= 1",
    "not asked(1) -> not K(0, holds(1, b0) and hidden(a0))",
)
_CLAIMS_WITH_A_CARD_FACE_DOWN = (
    "lapsed and asker(0) and named(a0) -> K(0, holds(0, a0) or hidden(a0))",
    "out(0) -> not K(0, face_down(a0))",
    "passes(1) and named(a0) -> K(0, holds(0, a0) or hidden(a0) or face_down(a0))",
)


def check_small_claims(seed: int = 1) -> str:
    """Raises AssertionError at the first difference, and otherwise says what was compared."""
    rules = Rules(numbered_deck([3, 2]), accusers="asker")
    plain, face_down = (rules, _SEATS), (replace(rules, leftovers="face_down"), 2)
    fixed = [(claim, *plain) for claim in _FIXED_CLAIMS]
    fixed += [(claim, *face_down) for claim in _CLAIMS_WITH_A_CARD_FACE_DOWN]
    drawn = random_claims(*plain, _ACTIONS, Random(seed), _RANDOM_CLAIMS)
    cases = [*fixed, *((claim, *plain) for claim in drawn)]
    verdicts = Counter(check_claim(*case, _ACTIONS).status for case in cases)
    for case in fixed:
        _check_without_play(*case)
    levels = (level for table in (plain, face_down) for level in every_game(*table, _ACTIONS))
    games = sum(len(level.worlds) for level in levels)
    found = f"{verdicts['proved']} proved, {verdicts['refuted']} refuted"
    return f"{len(cases)} claims ({found}) in all {games:,} games of up to {_ACTIONS} actions"


def check_claim(claim: str, rules: Rules, seats: int, depth: int) -> ClaimResult:
    """The verdict, which must be that of listing the games of up to ``depth`` actions."""
    result = prove_claim(claim, rules, seats, depth=depth, seconds=_SECONDS)
    if result.status == "unknown" and result.depth < depth:
        raise Undecided(f"{claim}: {result.note}")
    game = result.counterexample
    found = len(actions_of(game.events)) if game else None
    fewest = _fewest_actions(claim, rules, seats, depth)
    expect(found, fewest, f"the actions that refute {claim} under {rules}")
    if game:
        expect(
            (result.depth, result.shortest), (found, True), f"what is said of a game for {claim}"
        )
    return result


@on_solver_thread
def _check_without_play(claim: str, rules: Rules, seats: int) -> None:
    """Play finds most short games first, and so would hide a fault in the exact methods."""
    fewest = _fewest_actions(claim, rules, seats, _ACTIONS)
    if fewest is None:
        return
    instance, budget = Instance(rules, seats), Budget(Deadline(_SECONDS), depth=_ACTIONS)
    reading = read_formula(claim, instance.table)
    refutation = FormulaProblem(instance, negation(reading.formula), reading.named_cards, budget)
    found = check([replace(refutation.problem(), play=None)], budget).found
    budget.deadline.check()
    expect(found and found.length, fewest, f"the actions that refute {claim}, without play")


@lru_cache(maxsize=16)
def _fewest_actions(claim: str, rules: Rules, seats: int, depth: int) -> int | None:
    levels = enumerate(every_game(rules, seats, depth))
    return next((n for n, level in levels if len(level.where(claim)) < len(level.worlds)), None)


@lru_cache(maxsize=4)
def every_game(rules: Rules, seats: int, depth: int) -> list[Kripke]:
    """One Kripke model for each length, of the games that keep the house rules."""
    games = []
    for places in product(range(seats + 2), repeat=len(rules.deck.cards)):
        placed = list(zip(rules.deck.cards, places, strict=True))
        centre, rest, *hands = ([c for c, at in placed if at == p] for p in range(seats + 2))
        face_up, face_down = ([], rest) if has_face_down(rules) else (rest, [])
        with suppress(Refused):
            games.append(new_game(centre, hands, rules.without_house(), face_up, face_down))
    levels = [Kripke(games, rules.house).keeping_the_house_rules()]
    for _ in range(depth):
        worlds = enumerate(levels[-1].worlds)
        moves = [(n, game.apply(action)) for n, game in worlds for action in game.legal_actions()]
        games, parents = [game for _, game in moves], [number for number, _ in moves]
        levels.append(Kripke(games, rules.house, levels[-1], parents).keeping_the_house_rules())
    return levels


def random_claims(
    rules: Rules, seats: int, depth: int, random: Random, number: int
) -> Iterator[str]:
    """With knowledge and without, in turn. Most random formulas fail at the deal, so those that
    hold there are preferred."""
    start = every_game(rules, seats, depth)[0]
    for index in range(number):
        for _ in range(_TRIES_PER_CLAIM):
            claim = random_formula(start.worlds[0], random, random.randint(1, 3), index % 2 == 0)
            if len(start.where(claim)) == len(start.worlds):
                break
        yield claim
