"""Which rules a theorem needs: drop each rule in turn, and prove every theorem again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from khfs_ref import deal, rule_book
from khfs_verify.bridge import model_deal
from khfs_verify.errors import Undecided
from khfs_verify.model.faults import FAULTS
from khfs_verify.model.runs import deal_is_legal
from khfs_verify.proofs.attempts import SEARCH_DEPTH, refutation
from khfs_verify.proofs.induction import TWINS, Induction
from khfs_verify.proofs.scopes import Scope
from khfs_verify.proofs.search import Exhibit, GameSearch
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import Theorem
from khfs_verify.workers import Workers

SEATS = 4
DEALING = ("DEAL-1", "DEAL-2", "DEAL-3", "DEAL-4")
_MISDEAL_SECONDS = 5.0  # after which the next misdeal is the better hope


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


def start_needs(workers: Workers, theorems: Sequence[str]) -> Callable[[], list[Need]]:
    jobs = [
        workers.start(f"theorems without {rule}", needs_of_rule, rule, theorems)
        for rule in droppable_rules()
    ]
    return lambda: [need for job in jobs for need in job()]


def needs_of_rule(rule: str, theorems: Sequence[str]) -> list[Need]:
    """Those of ``theorems`` that are not proved without ``rule``, under every option."""
    scope = Scope(None, SEATS, (rule,))
    induction = cache(lambda without: Induction(scope.model(*without)))
    find = _misdealt_refutation if rule in DEALING else refutation
    return [
        Need(theorem.id, rule, find(theorem, scope))
        for theorem in map(THEOREMS.__getitem__, theorems)
        if not _is_proved(theorem, induction(theorem.without))
    ]


def _is_proved(theorem: Theorem, induction: Induction) -> bool:
    with suppress(Undecided):
        return induction.proves(theorem)
    return False


def _misdealt_refutation(theorem: Theorem, scope: Scope) -> Exhibit | None:
    """Search the games of a few misdeals. To search those of every deal takes minutes."""
    model, twins = scope.model(*theorem.without), theorem.about in TWINS
    for solution, hands in _misdeals():
        misdeal = model_deal(scope.deck, solution, hands)
        if deal_is_legal(model, misdeal) is not False:
            search = GameSearch(
                model, scope.deck, twins=twins, deal=misdeal, seconds=_MISDEAL_SECONDS
            )
            with suppress(Undecided):
                if found := search.refutation(theorem, SEARCH_DEPTH):
                    return found
    return None


def _misdeals() -> Iterator[tuple[Sequence[str], Sequence[Sequence[str]]]]:
    """A fair deal, spoilt in each of the ways that one card can be out of place."""
    game = deal(SEATS, seed=5)
    (picture, number), (first, second, *others) = game.solution, game.hands
    held_picture, *rest = second
    yield (picture, picture), (first, (*second, number), *others)  # a lone card in the centre
    yield (picture, held_picture), (first, (*rest, number), *others)  # two of a kind in the centre
    yield game.solution, (first, (*rest, first[0]), *others)  # a card in two hands
    yield game.solution, (first, (*rest, picture), *others)  # a card in a hand and in the centre
    yield game.solution, ((*first, held_picture), rest, *others)  # a card in the wrong hand
