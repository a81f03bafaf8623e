"""Proof obligations, and the two that make an induction.

Every proof in khfs that can be exported is a list of obligations. Z3 discharges them here, and
their SMT-LIB text lets another solver do so again.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import z3

from khfs_verify.runtime.background import NAP_SECONDS, Turns
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, Implication, all_of, not_, term

_AT_A_TIME = 2
_SECONDS_WORTH_WAITING = 0.02  # for a quick answer, rather than lose the turn

_idle_contexts: list[z3.Context] = []  # a new one costs more than most obligations


@dataclass(frozen=True)
class Obligation:
    """Formulas whose conjunction must be unsatisfiable, if the obligations it ``needs`` are.

    One that ``counts`` has sums to add up. In any other, numbers mostly just name things.
    """

    name: str
    formulas: tuple[Bool, ...]
    needs: tuple["Obligation", ...] = ()
    counts: bool = False

    def assuming(self, fact: Bool, *, by: "Obligation | None" = None) -> "Obligation":
        """With one more hypothesis, which the obligation ``by`` shows unless it is an axiom."""
        needs = (*self.needs, by) if by else self.needs
        return replace(self, formulas=(fact, *self.formulas), needs=needs)

    def holds(self) -> bool:
        """Raises :class:`Undecided` if the solver gives up."""
        formulas = Solver(*self.formulas)
        return all(each.holds() for each in self.needs) and not formulas.is_possible()

    @cached_property
    def has_quantifiers(self) -> bool:
        goal = z3.Goal()
        goal.add(*map(term, self.formulas))
        return bool(z3.Probe("has-quantifiers")(goal))

    @cached_property
    def smtlib(self) -> str:
        return self.script("ALL")

    @property
    def smtlib_in_narrow_logic(self) -> str:
        """Told that a script has no quantifier, cvc5 is far quicker."""
        return self.smtlib if self.has_quantifiers else self.script("QF_UFLIA")

    def script(self, logic: str) -> str:
        """An SMT-LIB script in that logic, to which the right answer is ``unsat``."""
        solver = z3.Solver()
        solver.add(*map(term, self.formulas))
        script = solver.to_smt2()
        body = script[script.index("(set-info :status unknown)") :].partition("\n")[2]
        return f"; {self.name}\n(set-logic {logic})\n(set-info :status unsat)\n{body}"


Alternatives: TypeAlias = Sequence[Obligation]  # any one of them will do; the quickest is first


def discharge(wanted: Iterable[Alternatives], deadline: Deadline) -> Turns[list[Obligation] | None]:
    """An obligation that holds for each of those ``wanted``, and all that they need; or None.

    Z3 works on two at a time, on other threads. Raises :class:`Undecided` if it gives up.
    """
    waiting: deque[Alternatives] = deque()
    later = iter(wanted)  # which may be slow to build, and not needed
    running: dict[Future[bool], tuple[Solver, Alternatives]] = {}
    accepted: list[Obligation] = []
    needed: dict[str, Obligation] = {}
    threads = ThreadPoolExecutor(_AT_A_TIME, "khfs Z3")
    try:
        while True:
            while len(running) < _AT_A_TIME:
                alternatives = waiting.popleft() if waiting else next(later, None)
                if alternatives is None:
                    break
                deadline.check()
                solver = _solver_apart(alternatives[0], deadline)
                running[threads.submit(solver.is_possible)] = solver, alternatives
            if not running:
                return sorted(accepted, key=lambda each: each.name)
            if not wait(running, _SECONDS_WORTH_WAITING, "FIRST_COMPLETED").done:
                yield lambda: any(future.done() for future in running)
            for future in [each for each in running if each.done()]:
                solver, (tried, *others) = running.pop(future)
                _idle_contexts.append(solver.z3.ctx)
                if not future.result():
                    accepted.append(tried)
                    waiting += [(each,) for each in tried.needs if _is_new(each, needed)]
                elif others:
                    waiting.appendleft(others)
                else:
                    return None
    finally:
        for future, (solver, _) in running.items():
            while not future.done():  # Z3 forgets an interrupt that comes before it starts
                solver.z3.interrupt()
                wait([future], NAP_SECONDS)
            _idle_contexts.append(solver.z3.ctx)
        threads.shutdown()


def _is_new(obligation: Obligation, seen: dict[str, Obligation]) -> bool:
    """Names stand for obligations, here and as files, so two that differ must not share one."""
    if obligation.name not in seen:
        seen[obligation.name] = obligation
        return True
    if not term(all_of(obligation.formulas)).eq(term(all_of(seen[obligation.name].formulas))):
        raise ValueError(f"two obligations are called {obligation.name}")
    return False


def _solver_apart(obligation: Obligation, deadline: Deadline) -> Solver:
    context = _idle_contexts.pop() if _idle_contexts else z3.Context()
    z3.Z3_enable_concurrent_dec_ref(context.ref())
    solver = Solver(seconds=deadline.left, context=context)
    if not (obligation.counts or obligation.has_quantifiers):
        solver.expect_little_arithmetic()
    solver.add(*obligation.formulas)
    return solver


@dataclass(frozen=True)
class Induction:
    """The base case (``start``) and the inductive ``step`` of an invariant.

    Each is a hypothesis and what must follow from it. ``given`` is assumed in both.
    """

    name: str
    given: Bool
    start: Implication
    step: Implication

    @property
    def obligations(self) -> list[Obligation]:
        return [
            Obligation(f"{self.name}.{part}", (self.given, hypothesis, not_(conclusion)))
            for part, (hypothesis, conclusion) in (("start", self.start), ("step", self.step))
        ]

    def is_empty(self) -> bool:
        """The vacuity check: whether the hypothesis of the start or of the step cannot be met."""
        solver = Solver(self.given)
        return not all(solver.is_possible(hypothesis) for hypothesis, _ in (self.start, self.step))
