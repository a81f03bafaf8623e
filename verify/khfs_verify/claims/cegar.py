"""Bounded search for a game of one length: BMC with symmetry breaking, refined by CEGAR.

In: the circuit of a system, and a number of actions. Out: candidate games of that length, one after
another, or the answer that none is left. Every clause that is added to the plain unrolling keeps at
least one of the games sought, if there is any. So "none is left" means that there is none, and that
is all that a shortest game or a bounded proof rests on. The caller confirms each candidate.

Symmetry breaking
-----------------
Renaming interchangeable cards changes no answer (see ``symmetry``). Any game can be renamed so
that, among the interchangeable cards of each kind:

1. Questions and guesses first name them in ascending order (value precedence). An action names one
   card of a kind, so action n, counted from 0, uses only the first n + 1. That holds of a legal
   show too, since its card is one of the question's.
2. The cards that are never named, which come last, lie in ascending order of place.

The first fixes the names of the cards that are named and the second those of the rest, so they do
not conflict. Twins are left unconstrained.

Refinement
----------
That a seat knows f means that f holds in *all* the worlds that it cannot rule out, so the search is
an exists-forall problem. It is solved by counterexample-guided abstraction refinement (CEGAR):

1. The solver proposes a game, and may assume that anything is known.
2. Each assumption is tested on every deal that differs from the real one by a cycle of two or three
   cards. If one refutes it, that cycle is generalised, and a copy of the game on the permuted deal
   is added to the formula. What is really known holds up on any deal, so no game sought is lost.
3. A candidate that survives goes to the caller, who evaluates the formula exactly, in every world
   with its public history. If it is true in none, that public history is blocked.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain, combinations, pairwise
from typing import TypeAlias

from khfs_verify.claims.encoding import SymbolicGame
from khfs_verify.claims.shadows import Permutation, Role
from khfs_verify.claims.symmetry import Classes
from khfs_verify.mc.aig import FALSE, TRUE, Aig, Lit, is_negated, negated, node_of, signed
from khfs_verify.mc.bitblast import Circuit
from khfs_verify.mc.bmc import Frame, Unrolling
from khfs_verify.mc.system import Trace
from khfs_verify.runtime.background import Turns
from khfs_verify.solvers.terms import eq, le

_MOST_CARDS_FOR_THREE_CYCLES = 32

# How unlikely a role is to be of use against later candidates. The cheapest cycle is learnt.
_COST_BY_PLACE, _COST_OF_A_NAMED_CARD, _COST_OF_AN_UNNAMED_CARD = 2, 3, 7

Cycle: TypeAlias = tuple[int, ...]  # each card takes the place of the next
Selector: TypeAlias = list[Lit]  # for each card, whether it is the one; at most one is


class BoundedSearch:
    """The games of just so many ``actions``.

    ``refinements`` may come from the search of a shorter length, and this one adds to them.
    """

    def __init__(
        self,
        game: SymbolicGame,
        circuit: Circuit,
        interchangeable: Classes,
        actions: int,
        refinements: list[Permutation],
    ) -> None:
        self.actions = actions
        self._game = game
        self._circuit = circuit
        self._refinements = refinements
        self._places = game.real.variables.places
        self._interchangeable = interchangeable
        self._is_refined = False
        self._unroll([{}] * (actions + 1))

    def has_candidate(self) -> Turns[bool | None]:
        """None means: ask again."""
        has_candidate = yield from self._run.solve()
        if self._is_refined or not has_candidate:
            return has_candidate
        if self._circuit.assumptions:
            # Each refinement copies the game, mostly for actions that no candidate takes. So unroll
            # again, with the kinds and actors that all candidates share as constants.
            action = self._game.action
            self._unroll((yield from self._run.backbone([action.kind, action.player])))
        self._start_refining()
        return None if self._circuit.assumptions else True

    def candidate(self) -> Trace:
        return self._run.trace()

    def refine(self) -> bool:
        """Learn from a cycle of cards that refutes what the candidate assumes, if there is one."""
        refuting = self._refuting_cycles()
        if not refuting:
            return False
        parameters = self.candidate().parameters
        places = [parameters[place] for place in self._places]
        roles, costs = zip(*(self._role(card, places) for card in range(len(places))), strict=True)
        cheapest = min(refuting, key=lambda cycle: sum(costs[card] for card in cycle))
        self._refinements.append(tuple(roles[card] for card in cheapest))
        self._instantiate(self._refinements[-1])
        return True

    def block_public_history(self) -> None:
        """Exclude every game that looks like the candidate to a spectator."""
        run, game, blaster = self._run, self._game, self._circuit.blaster
        of_a_step = [lit for part in game.public_parts for lit in blaster.cases(part).values()]
        seen = [lit for time in range(self.actions) for lit in run.copies(of_a_step, time)]
        seen += [run.literal(game.real.deal.face_up(card)) for card in game.table.cards]
        seen += run.slack  # which gives the hand sizes
        run.require(negated(run.aig.all_of(run.as_in_solution(seen))))

    # Unrolling, with symmetry breaking

    def _unroll(self, fixed_inputs: list[Frame]) -> None:
        self._run = run = Unrolling(self._circuit)
        self._was_named = dict.fromkeys(self._game.table.cards, FALSE)
        for time, inputs in enumerate(fixed_inputs):
            if time:
                run.extend()
            run.fix_inputs(inputs)
            if time < self.actions or self._circuit.goal_has_inputs:
                self._name_cards_in_order()
        (self._goal,) = run.copies([self._circuit.goal])
        run.require_input_case()
        run.require(self._goal)
        self._place_unnamed_cards_in_order()

    def _name_cards_in_order(self) -> None:
        """Constraint 1, on the action of the last frame."""
        run, action, was_named = self._run, self._game.action, self._was_named
        for cards, of_kind in zip(self._interchangeable, action.cards, strict=False):
            for variable in (of_kind, action.card):
                bits = dict(zip(variable.values[1:], self._circuit.bits[variable], strict=True))
                run.fix_inputs({bits[card]: FALSE for card in cards[run.steps + 1 :]})
            is_named = dict(zip(of_kind.values[1:], run.bits(of_kind), strict=True))
            for earlier, card in pairwise(cards):
                run.require(run.aig.implies(is_named[card], was_named[earlier]))
            for card in cards:
                was_named[card] = run.aig.any_of((was_named[card], is_named[card]))

    def _place_unnamed_cards_in_order(self) -> None:
        """Constraint 2. If a card is never named, then by constraint 1 nor is the next."""
        run = self._run
        for card, later in chain(*map(pairwise, self._interchangeable)):
            in_order = run.literal(le(self._places[card].number, self._places[later].number))
            run.require(run.aig.any_of((self._was_named[card], in_order)))

    # Refinement

    def _start_refining(self) -> None:
        run, circuit = self._run, self._circuit
        self._is_refined = True
        cases = (circuit.blaster.cases(place.number).values() for place in self._places)
        self._real_deal = list(map(run.copies, cases))
        self._universal_deal = list(map(run.bits, circuit.system.universals))
        self._assumptions_hold = self._encode_assumptions()
        self._universal_nodes = self._nodes_reading_universal_deal()
        for refinement in self._refinements:
            self._instantiate(refinement)

    def _encode_assumptions(self) -> Lit:
        """That whatever the goal assumes to be known holds up on the universal twin's deal."""
        run = self._run
        read_by_goal = set(run.aig.cone([self._goal]))
        implications = []
        for time in range(self.actions + 1):
            for flag, claim in self._circuit.assumptions:
                (is_assumed,) = run.copies([flag], time)
                if node_of(is_assumed) in read_by_goal:
                    implications.append(run.aig.implies(is_assumed, *run.copies([claim], time)))
        return run.aig.all_of(implications)

    def _nodes_reading_universal_deal(self) -> dict[Lit, None]:
        """Of the assumptions, and in topological order. Only these need a copy for each deal."""
        aig = self._run.aig
        nodes = dict.fromkeys(chain(*self._universal_deal))
        for node in aig.cone([self._assumptions_hold]):
            if any(node_of(fanin) in nodes for fanin in aig.fanins.get(node, ())):
                nodes[node] = None
        return nodes

    def _refuting_cycles(self) -> list[Cycle]:
        """All cycles are tried in one bit-parallel simulation, with a bit for each."""
        if self._assumptions_hold == TRUE:
            return []
        aig, solution = self._run.aig, self._run.solution
        cycles, sources = _cycles(len(self._real_deal))
        real_deal = [aig.simulate(bits, solution) for bits in self._real_deal]
        values = {node: solution[node] for node in solution if node not in self._universal_nodes}
        for bits, masks in zip(self._universal_deal, sources, strict=True):
            for index, bit in enumerate(bits):
                values[bit] = sum(mask for card, mask in masks.items() if real_deal[card][index])
        (hold,) = aig.simulate([self._assumptions_hold], values)
        return [cycle for number, cycle in enumerate(cycles) if not hold >> number & 1]

    def _role(self, card: int, places: list[int]) -> tuple[Role, int]:
        """A description of the card that should also fit other deals, and its cost.

        By the symmetry breaking, the cards that are never named come last in their kind. So "the
        last card of this kind in that hand" tends to be one of those in every candidate.
        """
        kind = next(kind for kind in self._game.table.kinds if card in kind)
        (was_named,) = self._run.aig.simulate([self._was_named[card]], self._run.solution)
        is_named = bool(was_named) or card not in chain(*self._interchangeable)
        is_last_there = places[card] not in places[card + 1 : kind.stop]
        is_in_centre = places[card] == self._game.seats
        if is_last_there and (is_in_centre or not is_named):
            return Role(kind, places[card]), _COST_BY_PLACE
        itself = Role.of(card)
        return itself, _COST_OF_A_NAMED_CARD if is_named else _COST_OF_AN_UNNAMED_CARD

    def _instantiate(self, refinement: Permutation) -> None:
        """Require the assumptions on the deal so permuted, wherever the roles can be filled."""
        aig = self._run.aig
        selectors = list(map(self._selector, refinement))
        are_filled = _select_different_cards(aig, selectors)
        permuted = _rotated(aig, self._real_deal, selectors, refinement)
        copies = dict(zip(chain(*self._universal_deal), chain(*permuted), strict=True))

        def copy_of(literal: Lit) -> Lit:
            node = node_of(literal)
            return signed(copies.get(node, node), not is_negated(literal))

        for node in self._universal_nodes:
            if node not in copies:
                copies[node] = aig.all_of(map(copy_of, aig.fanins[node]))
        self._run.require(aig.implies(are_filled, copy_of(self._assumptions_hold)))

    def _selector(self, role: Role) -> Selector:
        fits = [FALSE] * len(self._places)
        for card in role.cards:
            is_there = role.place is None or eq(self._places[card].number, role.place)
            fits[card] = self._run.literal(is_there)
        aig = self._run.aig
        return [aig.all_of((fit, *map(negated, fits[card + 1 :]))) for card, fit in enumerate(fits)]


@cache
def _cycles(cards: int) -> tuple[list[Cycle], list[dict[int, int]]]:
    """The cycles of two or three cards, and the same as masks.

    Bit n of ``sources[card][other]`` is set if, under cycle n, ``card`` lies where ``other`` did.
    """
    cycles: list[Cycle] = list(combinations(range(cards), 2))
    if cards <= _MOST_CARDS_FOR_THREE_CYCLES:
        for a, b, c in combinations(range(cards), 3):
            cycles += [(a, b, c), (a, c, b)]
    sources = [{card: (1 << len(cycles)) - 1} for card in range(cards)]
    for number, cycle in enumerate(cycles):
        for card, other in pairwise((*cycle, cycle[0])):
            sources[card][card] ^= 1 << number
            sources[card][other] = sources[card].get(other, 0) | 1 << number
    return cycles, sources


def _select_different_cards(aig: Aig, selectors: Sequence[Selector]) -> Lit:
    """Each selects a card, and no two the same."""
    each_selects = [aig.any_of(selector) for selector in selectors]
    clashes = (
        aig.all_of(both)
        for one, other in combinations(selectors, 2)
        for both in zip(one, other, strict=True)
    )
    return aig.all_of([*each_selects, *map(negated, clashes)])


def _rotated(
    aig: Aig, lies: Sequence[Sequence[Lit]], selectors: Sequence[Selector], roles: Permutation
) -> list[list[Lit]]:
    """Whether each card lies at each place, once each selected card has the place of the next.

    A place that no role has keeps its very literals, so most of the game's copy is shared.
    """
    columns = []
    for place, column in enumerate(zip(*lies, strict=True)):
        were_there = [
            aig.any_of(map(aig.all_of, zip(selector, column, strict=True)))
            if role.place is None
            else signed(TRUE, role.place == place)
            for role, selector in zip(roles, selectors, strict=True)
        ]
        next_were_there = were_there[1:] + were_there[:1]
        moved = []
        for lay_there, *is_selected in zip(column, *selectors, strict=True):
            leaves = aig.any_of(map(aig.all_of, zip(is_selected, were_there, strict=True)))
            arrives = aig.any_of(map(aig.all_of, zip(is_selected, next_were_there, strict=True)))
            moved.append(aig.any_of((aig.all_of((lay_there, negated(leaves))), arrives)))
        columns.append(moved)
    return list(map(list, zip(*columns, strict=True)))
