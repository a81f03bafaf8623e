"""Each method of the model checker, on random small systems whose states can all be listed.

A system is drawn as expression trees. One interpreter turns those into Z3 terms for the checker,
and another evaluates them in plain Python for the explicit search.
"""

import operator
from collections import Counter
from functools import cache, cached_property
from itertools import combinations, islice, product
from random import Random

import pytest
import z3

from khfs_verify.mc import bdd_reachability
from khfs_verify.mc.bdd_reachability import BackwardSearch, BddSystem
from khfs_verify.mc.bitblast import BitBlaster, Circuit
from khfs_verify.mc.bmc import Unrolling
from khfs_verify.mc.certificate import Runs, certificate, no_step, of_parameters
from khfs_verify.mc.houdini import houdini
from khfs_verify.mc.ic3 import ic3
from khfs_verify.mc.system import Cardinality, Constraints, System, Transition, Variable
from khfs_verify.runtime.background import finished
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.solvers import terms
from khfs_verify.solvers.abc import abc_program
from khfs_verify.solvers.bdd import BddManager
from khfs_verify.solvers.obligations import Obligation, discharge
from khfs_verify.solvers.smt import Solver

SEEDS = range(60)
TRUTHS = (False, True)
OPERATORS = {  # as a term, and in Python
    "not": (terms.not_, operator.not_),
    "and": (terms.and_, lambda a, b: a and b),
    "or": (terms.or_, lambda a, b: a or b),
    "iff": (terms.iff, operator.eq),
    "eq": (terms.eq, operator.eq),
    "lt": (terms.lt, operator.lt),
    "plus": (terms.plus, operator.add),
    "minus": (terms.minus, operator.sub),
    "ite": (terms.ite, lambda condition, a, b: a if condition else b),
}


def as_term(tree):
    if isinstance(tree, tuple):
        return OPERATORS[tree[0]][0](*map(as_term, tree[1:]))
    return tree.term if isinstance(tree, Variable) else tree


def evaluate(tree, values):
    if isinstance(tree, tuple):
        return OPERATORS[tree[0]][1](*(evaluate(part, values) for part in tree[1:]))
    return values[tree] if isinstance(tree, Variable) else tree


def assignments(variables):
    return [
        dict(zip(variables, each, strict=True)) for each in product(*(v.values for v in variables))
    ]


class RandomSystem:
    """A clock that counts up, and two more state variables, with parameters and inputs."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.parameters = [self.variable(f"p{n}", is_truth=True) for n in range(3)]
        self.parameters += [self.variable("p3", is_truth=False)][: random.randint(0, 1)]
        self.inputs = [self.variable("i0", is_truth=False), self.variable("i1", is_truth=True)]
        clock = Variable(z3.Int("clock"), (0, 1, 2, 3))
        self.state = [clock, self.variable("s1"), self.variable("s2")]
        self.numbers = random.choice([(1,), (2,), (1, 2), (0, 1)])
        chooser = self.inputs[0]
        self.cases = [{chooser: value} for value in random.sample(chooser.values, 2)]
        self.cases[0][self.inputs[1]] = random.choice(TRUTHS)

        at_start = self.parameters + self.inputs
        anywhere = at_start + self.state
        self.start_guard = ("or", self.truth(at_start), self.truth(at_start))
        self.start = {v: self.value(v, at_start) for v in self.state} | {clock: 0}
        self.guard = ("or", self.truth(anywhere), self.truth(anywhere))
        self.updates = {v: self.value(v, anywhere) for v in self.state}
        ticks = ("lt", clock, 3)
        if random.random() < 0.4:  # then every run is short
            self.guard = ("and", self.guard, ticks)
        else:
            ticks = ("and", ticks, self.truth(anywhere, 1))
        self.updates[clock] = ("ite", ticks, ("plus", clock, 1), clock)
        seen = anywhere if random.random() < 0.3 else self.parameters + self.state
        self.goal = ("and", ("eq", clock, random.randint(0, 3)), self.truth(seen))

    def variable(self, name, is_truth=None):
        random = self.random
        rank = random.randint(-1, 1)
        if is_truth or (is_truth is None and random.random() < 0.4):
            return Variable(z3.Bool(f"{name}_truth"), TRUTHS, rank)
        values = tuple(range(-1, random.randint(1, 2)))
        return Variable(z3.Int(f"{name}_number"), values, rank, is_one_hot=random.random() < 0.5)

    def truth(self, variables, depth=2):
        random = self.random
        if not depth:
            variable = random.choice(variables)
            if variable.values is TRUTHS:
                return variable
            return ("eq", variable, random.choice(variable.values))
        name = random.choice(["not", "and", "or", "iff", "eq", "lt", "ite"])
        operand = self.number if name in ("eq", "lt") else self.truth
        arity = {"not": 1, "ite": 3}.get(name, 2)
        return (name, *(operand(variables, depth - 1) for _ in range(arity)))

    def number(self, variables, depth):
        random = self.random
        if not depth or random.random() < 0.4:
            return random.choice([v for v in variables if v.values is not TRUTHS] + [1])
        operands = self.number(variables, depth - 1), self.number(variables, depth - 1)
        name = random.choice(["plus", "minus", "ite"])
        return (name, self.truth(variables, 0), *operands) if name == "ite" else (name, *operands)

    def value(self, variable, variables):
        """A tree whose value is always one of the variable's."""
        if variable.values is TRUTHS:
            return self.truth(variables, 1)
        number = self.number(variables, 1)
        low, high = variable.values[0], variable.values[-1]
        return ("ite", ("or", ("lt", number, low), ("lt", high, number)), low, number)

    @cached_property
    def system(self):
        counted = tuple(variable.term for variable in self.parameters[:3])
        is_met = terms.among(terms.count(counted), self.numbers)

        def transition(guard, updates):
            return Transition(as_term(guard), {v: as_term(tree) for v, tree in updates.items()})

        return System(
            self.parameters,
            self.inputs,
            transition(self.start_guard, self.start),
            transition(self.guard, self.updates),
            as_term(self.goal),
            self.cases,
            [Cardinality(counted, self.numbers, "count")],
            lambda: (
                Constraints(is_met, True) if self.numbers == (1,) else Constraints(True, is_met)
            ),
        )

    def circuit(self):
        return Circuit(self.system, BitBlaster())

    # The explicit search. A state is a tuple of the parameters' values and the state variables'.

    def values(self, state):
        return dict(zip(self.parameters + self.state, state, strict=True))

    def take(self, guard, updates, values):
        if not evaluate(guard, values):
            return set()
        kept = (values[parameter] for parameter in self.parameters)
        return {(*kept, *(evaluate(updates[variable], values) for variable in self.state))}

    def starts(self, parameters):
        if sum(parameters[each] for each in self.parameters[:3]) not in self.numbers:
            return set()
        choices = (parameters | inputs for inputs in assignments(self.inputs))
        return {
            state for each in choices for state in self.take(self.start_guard, self.start, each)
        }

    @cached_property
    def step_inputs(self):
        every = assignments(self.inputs)
        return [each for each in every if any(case.items() <= each.items() for case in self.cases)]

    def successors(self, state):
        choices = (self.values(state) | inputs for inputs in self.step_inputs)
        return {later for each in choices for later in self.take(self.guard, self.updates, each)}

    def is_goal(self, state):
        return any(evaluate(self.goal, self.values(state) | each) for each in self.step_inputs)

    @cached_property
    def lengths(self):
        """The lengths of the runs into the goal, up to twice the number of states of a run."""
        successors = cache(self.successors)
        is_goal = cache(self.is_goal)
        states = {state for each in assignments(self.parameters) for state in self.starts(each)}
        lengths = []
        for length in range(2 * len(assignments(self.state))):
            if any(map(is_goal, states)):
                lengths.append(length)
            states = {later for state in states for later in successors(state)}
        return lengths

    def is_run_into_goal(self, trace):
        states = self.starts(trace.parameters)
        for inputs in trace.steps:
            assert inputs in self.step_inputs
            choices = [self.values(state) | inputs for state in states]
            states = {s for each in choices for s in self.take(self.guard, self.updates, each)}
        return any(evaluate(self.goal, self.values(state) | trace.last) for state in states)


drawn = cache(RandomSystem)


def backward_search(example):
    return BackwardSearch(BddSystem(example.circuit(), BddManager(600, megabytes=101)))


def is_accepted(system, invariant):
    return finished(discharge(certificate(system, invariant), Deadline(600))) is not None


def has_run(run, literal):
    run.require(literal)
    return finished(run.solve())


def test_the_systems_have_every_kind_of_answer():
    shortest = Counter(next(iter(drawn(seed).lengths), None) for seed in SEEDS)
    assert all(shortest[answer] >= 3 for answer in (None, 0, 1, 2, 3)), shortest


@pytest.mark.parametrize("is_narrowed", [False, True])
def test_bdds_give_a_shortest_run_or_an_invariant_that_z3_accepts(is_narrowed, monkeypatch):
    if is_narrowed:
        monkeypatch.setattr(bdd_reachability, "_NODES_WORTH_NARROWING", 0)
        monkeypatch.setattr(bdd_reachability, "_NODES_WORTH_RESTRICTING", 0)
    for example in map(drawn, SEEDS):
        search = backward_search(example)
        results = list(search.shortest_run(search.system.goal))
        if example.lengths:
            *cleared, trace = results
            assert len(cleared) == len(trace.steps) == example.lengths[0]
            assert example.is_run_into_goal(trace)
        else:
            assert not any(results)
            assert is_accepted(example.system, search.invariant())


def test_bdds_give_the_longest_run_only_if_there_is_one():
    answers = set()
    for example in map(drawn, SEEDS):
        search = backward_search(example)
        target = search.system.goal.exists(search.system.inputs)
        longest = search.longest_run(target)
        explicit = max(example.lengths, default=-1)
        is_unbounded = explicit >= len(assignments(example.state))  # then a state is repeated
        assert longest == (None if is_unbounded else explicit)
        answers.add(longest)
    assert answers >= {None, -1, 1, 2}


def test_bmc_finds_a_run_of_just_those_lengths_that_have_one():
    for example, length in product(map(drawn, SEEDS), range(5)):
        run = Unrolling(example.circuit())
        for _ in range(length):
            run.extend()
        run.require_input_case()
        is_found = has_run(run, *run.copies([run.circuit.goal]))
        assert is_found == (length in example.lengths)
        assert not is_found or example.is_run_into_goal(run.trace())


def test_the_unrolled_terms_have_runs_of_just_those_lengths_too():
    for example in map(drawn, SEEDS):
        system = example.system
        runs, parameters = Runs(system), (of_parameters(system), *system.parameter_constraints())
        in_range = (each.is_among(each.values) for each in system.inputs)
        goal = terms.and_(system.goal, system.is_in_some_case, *in_range)
        lengths = [
            n for n in range(5) if Solver(*parameters, runs.ending_in(goal, n)).is_possible()
        ]
        assert lengths == [n for n in example.lengths if n < 5]


def test_a_state_has_no_step_just_if_it_has_no_successor():
    answers = set()
    for example in map(drawn, SEEDS[:20]):
        solver, variables = (
            Solver(no_step(example.system, True)),
            example.parameters + example.state,
        )
        for values in Random(1).sample(assignments(variables), 8):
            is_stuck = solver.is_possible(*(v.is_among([value]) for v, value in values.items()))
            assert is_stuck == (not example.successors(tuple(values.values())))
            answers.add(is_stuck)
    assert answers == {True, False}


@pytest.mark.skipif(not abc_program(), reason="there is no wheel of ABC for this platform")
def test_ic3_gives_an_invariant_that_z3_accepts_just_if_there_is_no_run():
    for example in map(drawn, SEEDS):
        invariant = finished(ic3(example.circuit(), 600))
        assert (invariant is None) == bool(example.lengths)
        assert invariant is None or is_accepted(example.system, invariant)


def test_no_invariant_is_accepted_for_a_goal_that_can_be_reached():
    for example in filter(lambda each: each.lengths, map(drawn, SEEDS)):
        _, at_that_time, _ = example.goal
        for invariant in (True, False, terms.not_(as_term(at_that_time))):
            assert not is_accepted(example.system, invariant)


def test_a_formula_that_indexes_the_state_is_no_invariant():
    """A step would leave it as it is, and so seem to keep it."""
    lamp = z3.Function("lamp", z3.IntSort(), z3.BoolSort())
    which, first = Variable(z3.Int("which"), (0, 1)), Variable(lamp(0))
    start, step = (Transition(True, {first: value}) for value in (False, True))
    system = System([which], [], start, step, first.term, [{}], [], lambda: Constraints(True, True))
    with pytest.raises(ValueError, match="only to numerals"):
        certificate(system, terms.not_(lamp(which.term)))


def test_a_lemma_is_not_skipped_for_having_the_name_of_another():
    fact = z3.Bool("fact")
    lemmas = Obligation("lemma", (fact, z3.Not(fact))), Obligation("lemma", (fact,))
    wanted = [(Obligation(f"use {n}", (False,), (each,)),) for n, each in enumerate(lemmas)]
    with pytest.raises(ValueError, match="two obligations are called lemma"):
        finished(discharge(wanted, Deadline()))


def test_a_formula_about_the_inputs_is_no_invariant():
    """Its induction would go through, with one input standing for those of all the steps."""
    button = Variable(z3.Bool("button"))
    nothing = Transition(terms.not_(button.term), {})
    system = System(
        [], [button], nothing, nothing, button.term, [{}], [], lambda: Constraints(True, True)
    )
    with pytest.raises(ValueError, match="only the state"):
        certificate(system, terms.not_(button.term))


def largest_inductive_subset(example, candidates):
    """By trying every subset on every state. As in Houdini, only an exactly-one is counted."""
    parameters = assignments(example.parameters)
    if example.numbers == (1,):
        parameters = [p for p in parameters if sum(islice(p.values(), 3)) == 1]
    choices = [p | inputs for p in parameters for inputs in assignments(example.inputs)]
    starts = {s for each in choices for s in example.take(example.start_guard, example.start, each)}
    states = [(*p.values(), *s.values()) for p in parameters for s in assignments(example.state)]

    @cache
    def true_in(state):
        return {n for n, tree in enumerate(candidates) if evaluate(tree, example.values(state))}

    steps = [(true_in(s), true_in(later)) for s in states for later in example.successors(s)]
    for size in reversed(range(len(candidates) + 1)):
        for subset in map(set, combinations(range(len(candidates)), size)):
            is_kept = all(subset <= after for before, after in steps if subset <= before)
            if is_kept and all(subset <= true_in(start) for start in starts):
                return sorted(subset)
    raise AssertionError("the empty set is inductive")


def test_houdini_keeps_the_largest_inductive_subset():
    sizes = set()
    for seed in SEEDS[:20]:
        example = RandomSystem(seed)
        clock = example.state[0]
        candidates = [
            ("or", ("lt", clock, 1 + n % 2), example.truth(example.state, 0)) for n in range(6)
        ]
        formulas = list(map(as_term, candidates))
        *_, survivors = houdini(example.system, True, formulas, Deadline())
        expected = largest_inductive_subset(example, candidates)
        assert list(map(str, survivors)) == [str(formulas[n]) for n in expected]
        sizes.add(len(expected))
    assert len(sizes) > 3


def test_bmc_keeps_counts_of_one_name_equal_and_bdds_refuse_them():
    one, other = Variable(z3.Bool("one")), Variable(z3.Bool("other"))
    nothing = Transition(True, {})
    counts = [Cardinality((each.term,), (0, 1), "count") for each in (one, other)]
    system = System(
        [one, other], [], nothing, nothing, True, [{}], counts, lambda: Constraints(True, True)
    )
    run = Unrolling(Circuit(system, BitBlaster()))
    assert has_run(run, run.literal(one.term))
    assert has_run(run, run.literal(terms.not_(other.term))) is False
    with pytest.raises(ValueError, match="equal"):
        BddSystem(run.circuit, BddManager(megabytes=101))
