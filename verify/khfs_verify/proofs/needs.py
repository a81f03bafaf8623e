"""Which rules a theorem needs, by mutation of the model: drop each rule in turn, and prove again.

Where the proof no longer goes through, bounded model checking looks for a game that breaks the
theorem. Only such a game shows that the rule is needed. Rules are dropped one at a time, so one
that is not listed may still matter together with another.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from khfs_ref import rule_book
from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs.bmc import Depths, Exhibit, is_refutation, refutations
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.scopes import SEATS_WITH_LEFTOVERS, Scope
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import Theorem

SEATS = 4
DEPTHS = Depths(one_game=4, twins=2)  # a longer search that finds nothing takes minutes


@dataclass(frozen=True)
class Need:
    """A theorem whose proof does not go through without a rule.

    With a ``counterexample``, the theorem is false without the rule. With none, only the proof is
    lost: no short game breaks the theorem, and it may still be true.
    """

    theorem: str
    rule: str
    counterexample: Exhibit | None


def droppable_rules() -> list[str]:
    """The rules that the model can do without, in the order of the book."""
    return [rule for rule in rule_book() if rule in FAULTS]


def needs_of_rule(rule: str, theorems: Sequence[str]) -> list[Need]:
    """Those of ``theorems`` that are not proved without ``rule``, under every option."""
    scope = Scope(None, SEATS, (rule,))
    prover = cache(lambda without: Prover(scope.model(*without)))

    def is_proved(theorem: Theorem) -> bool:
        return bool(prover(theorem.without).lemmas([theorem]))

    unproved = [name for name in theorems if not is_proved(THEOREMS[name])]
    scopes = [scope, replace(scope, players=SEATS_WITH_LEFTOVERS)]
    games = refutations(scopes, unproved, DEPTHS)
    return [Need(name, rule, game) for name, game in games.items()]


def refutes(name: str, rule: str, exhibit: Exhibit) -> bool:
    """Whether this very game breaks the theorem once the rule is dropped."""
    theorem, game = THEOREMS[name], exhibit.game
    model = Scope(game.rules, game.players, (rule,)).model(*theorem.without)
    return is_refutation(model, theorem, exhibit)
