"""A proof that the model allows the deals that the engine allows, and no others.

The bisimulation starts from one deal on both sides, so it cannot notice a deal that one of them
refuses. Here, in go a deck and a number of seats. Out comes a proof, or a deal on which the two
differ. For each value of ``leftovers`` and each hand size, Z3 proves of every deal that the model's
first broken rule is:

1. DEAL-1, if the centre does not have one card of each kind;
2. or else DEAL-2, if some card does not have exactly one place;
3. or else what the engine's ``deal_table`` says of a deal of that shape, which may be none.

So the model's side is proved, and the engine's side is as good as the table. That the engine
follows 1 and 2 is tested, on seeded deals with a misplaced card. Of the hand sizes for which the
cards do not reach, the engine is asked about the least, and the model must treat all as that one.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import combinations, groupby, permutations
from random import Random
from time import perf_counter

import z3

from khfs_ref import Deck, Rules
from khfs_ref.core.rules import OPTIONS, UNDEALT, setting
from khfs_verify.bridge import (
    card_name,
    found_rules,
    model_at,
    model_deal,
    model_for,
    table_for,
)
from khfs_verify.model.play import NOTHING
from khfs_verify.model.runs import unknown_deal
from khfs_verify.model.table import Property
from khfs_verify.proofs.equivalence.correspondence import first_broken
from khfs_verify.proofs.equivalence.deal_table import (
    DealsDiffer,
    DealTable,
    Layout,
    Verdict,
    deal_table,
    engine_verdict,
    in_words,
    random_layout,
)
from khfs_verify.proofs.run import ProofStatus, TheoremResult
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.obligations import Obligation
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import (
    Bool,
    Int,
    all_of,
    among,
    and_,
    any_of,
    count,
    eq,
    iff,
    implies,
    ite,
    le,
    lt,
    not_,
    or_,
    plus,
    same,
    term,
    unknown_number,
)

SAME_DEALS = "engine-and-model-allow-the-same-deals"
CLAIM = (
    "Under each value of leftovers, with a hand size or none, the model allows exactly the deals "
    "with one card of each kind in the centre, one place for every card, and numbers of cards that "
    "the engine allows and lists. Of any other deal it names the first broken rule as the engine "
    "does where it was asked."
)


def prove_same_deals(rules: Rules | None, seats: int, export: bool = False) -> TheoremResult:
    """The proof under every value of ``leftovers``, for the deck and the hand size of these rules.

    With no rules, it is for the standard deck and every hand size. Both include no hand size.
    """
    began = perf_counter()
    proof = _Proof(rules, seats)
    status: ProofStatus
    try:
        status, note = "proved", proof.prove()
    except DealsDiffer as difference:
        status, note = "refuted", f"with {_rules_of_dealing(proof.rules)}, {difference}"
    except Undecided as error:
        status, note = "unknown", str(error)
    seconds = perf_counter() - began
    exported = proof.obligations if export else []
    scripts = {f"{seats}-seats/{each.name}.smt2": each.smtlib for each in exported}
    result = TheoremResult(
        SAME_DEALS, CLAIM, status, f"{seats} seats", seconds, note, scripts=scripts
    )
    return replace(result, checked=("invariant",)) if status == "proved" else result


def _rules_of_dealing(rules: Rules) -> str:
    size = f" and {setting('hand_size', rules.hand_size)}" if rules.hand_size else ""
    return setting("leftovers", rules.leftovers) + size


def least_size_too_large(deck: Deck, seats: int) -> int:
    return (len(deck.cards) - len(deck.kinds)) // seats + 1


def compare_on(rules: Rules, layout: Layout) -> None:
    """Raises :class:`DealsDiffer` unless both allow the deal, or name the same first rule."""
    *hands, face_up, face_down = layout.piles
    deal = model_deal(rules.deck, layout.solution, hands, face_up, face_down)
    broken = model_for(rules, len(hands)).deal_breaks(deal)
    model = next((rule for rule, is_broken in broken.items() if is_broken), None)
    engine = engine_verdict(rules, layout)
    if model != engine:
        raise DealsDiffer(f"the engine {in_words(engine)} and the model {in_words(model)} {layout}")


def misplaced_layouts(table: DealTable, random: Random) -> Iterator[Layout]:
    """Deals with a card lost, a card in two places, or two cards of a kind in the centre."""
    deck = table.rules.deck
    for shape in (random.choice(table.legal or table.level), random.choice(table.uneven)):
        solution, piles = random_layout(deck, shape, random)
        home, card = random.choice([(i, card) for i, pile in enumerate(piles) for card in pile])
        another_hand = random.choice([seat for seat in range(len(piles) - 2) if seat != home])
        lost = [[each for each in pile if each != card] for pile in piles]
        hidden = random.choice(solution)
        yield Layout(solution, lost)
        yield Layout(solution, _with(lost, home, hidden))
        yield Layout(solution, _with(piles, another_hand, card))
        for pile in (-2, -1):  # face up, face down
            yield Layout(solution, _with(piles, pile, hidden if card in piles[pile] else card))
        other_kind = solution[1] if card in deck.kinds[0] else solution[0]
        two_of_a_kind = [card if each == other_kind else each for each in solution]
        yield Layout(two_of_a_kind, _with(lost, home, other_kind))
        yield Layout(two_of_a_kind, piles)


def _with(piles: list[list[str]], pile: int, card: str) -> list[list[str]]:
    changed = [list(each) for each in piles]
    changed[pile].append(card)
    return changed


def _is_level(hands: list[Int]) -> Bool:
    return all_of(le(one, plus(other, 1)) for one, other in permutations(hands, 2))


def _solver(*formulas: Bool) -> Solver:
    solver = Solver(*formulas)
    solver.expect_little_arithmetic()  # these sums are small, and it is several times as quick
    return solver


class _Proof:
    """The proof at one table. ``obligations`` are those proved so far."""

    def __init__(self, rules: Rules | None, seats: int) -> None:
        self.obligations: list[Obligation] = []
        self.rules = rules or Rules()  # with the ``leftovers`` and ``hand_size`` at hand
        self._table = table = table_for(self.rules.deck, seats)
        self._model = model_at(table, None)
        self._hand_sizes = self._hand_sizes_to_ask(rules)
        self._deal = deal = unknown_deal(table, "game")
        self._piles: list[Property] = [partial(deal.holds, seat) for seat in range(seats)]
        self._piles += deal.face_up, deal.face_down
        self._sizes = [count(map(lies, table.cards)) for lies in self._piles]
        self._first_rules = first_broken(self._model.deal_breaks(deal))

    def _hand_sizes_to_ask(self, rules: Rules | None) -> dict[int | None, Bool]:
        """Each, with the model's hand sizes that it stands for."""
        size = self._model.size_dealt
        unset: dict[int | None, Bool] = {None: eq(size, NOTHING)}
        if rules is not None:
            return unset | ({rules.hand_size: eq(size, rules.hand_size)} if rules.hand_size else {})
        too_large = least_size_too_large(self.rules.deck, self._table.seats)
        return (
            unset | {n: eq(size, n) for n in range(1, too_large)} | {too_large: le(too_large, size)}
        )

    def prove(self) -> str:
        """Says what the engine was asked. Raises :class:`DealsDiffer` or :class:`Undecided`."""
        is_placed = self._prove_places()
        random = Random(self._table.seats)
        shapes = misplaced = 0
        for leftovers in OPTIONS["leftovers"]:
            tables = []
            for size in self._hand_sizes if leftovers in UNDEALT else [None]:
                self.rules = replace(self.rules, leftovers=leftovers, hand_size=size)
                tables.append(deal_table(self.rules, self._table.seats, random))
            self._prove_sizes(tables, is_placed)
            shapes += sum(len(engine.level) + len(engine.uneven) for engine in tables)
            engine = random.choice(tables)
            self.rules = engine.rules
            for layout in misplaced_layouts(engine, random):
                compare_on(self.rules, layout)
                misplaced += 1
        return f"the engine was asked about {shapes:,} shapes and {misplaced} misplaced deals"

    def _prove_places(self) -> Bool:
        """Parts 1 and 2. Returns what then holds of every deal that breaks neither rule."""
        table, deal = self._table, self._deal
        centre = all_of(map(among, deal.solution, table.kinds))
        one_each = all_of(
            eq(count([deal.hidden(card), *(lies(card) for lies in self._piles)]), 1)
            for card in table.cards
        )
        breaks_1, breaks_2 = self._is_first("DEAL-1"), self._is_first("DEAL-2")
        self._discharge("centre", not_(iff(breaks_1, not_(centre))))
        self._discharge("places", centre, not_(iff(breaks_2, not_(one_each))))

        # The total is reached in two steps, so that the second is linear and needs no case split.
        one_hidden = all_of(eq(count(map(deal.hidden, kind)), 1) for kind in table.kinds)
        in_range = and_(
            *(le(0, size) for size in self._sizes),
            iff(any_of(map(deal.face_up, table.cards)), lt(0, self._sizes[-2])),
            iff(any_of(map(deal.face_down, table.cards)), lt(0, self._sizes[-1])),
        )
        adds_up = eq(reduce(plus, self._sizes), len(table.cards) - len(table.kinds))
        self._discharge("counts", centre, not_(and_(one_hidden, in_range)))
        self._discharge("total", one_hidden, one_each, not_(adds_up))
        return and_(not_(breaks_1), not_(breaks_2), in_range, adds_up, self._prove_division())

    def _prove_division(self) -> Bool:
        """A lemma: level hands are even exactly if the seats divide the cards that are held.

        Without it the solver finds that out again for every number of leftovers.
        """
        multiples = range(0, len(self._table.cards) + 1, self._table.seats)

        def lemma(hands: list[Int]) -> Bool:
            held = reduce(plus, hands)
            applies = and_(_is_level(hands), le(0, held), le(held, len(self._table.cards)))
            is_even = all_of(eq(one, other) for one, other in combinations(hands, 2))
            return implies(applies, iff(is_even, among(held, multiples)))

        any_sizes: list[Int] = [unknown_number(f"size_{i}") for i in range(self._table.seats)]
        self._discharge("division", not_(lemma(any_sizes)))
        return lemma(self._sizes[:-2])

    def _prove_sizes(self, tables: list[DealTable], is_placed: Bool) -> None:
        """Part 3, first with an arbitrary number for the size of each pile.

        That abstraction can only add counterexamples, and saves the solver from counting cards.
        """
        leftovers = tables[0].rules.leftovers
        by_size = [(self._hand_sizes[engine.rules.hand_size], engine) for engine in tables]
        follows = all_of(implies(applies, self._follows(engine)) for applies, engine in by_size)
        is_set = self._model.options[setting("leftovers", leftovers)]
        differs = term(and_(is_set, is_placed, not_(follows)))
        free = [(term(size), unknown_number(f"size_{i}")) for i, size in enumerate(self._sizes)]
        abstract = Obligation(f"deals.sizes.{leftovers}", (z3.substitute(differs, *free),))
        if not _solver(*abstract.formulas).is_possible():
            self.obligations.append(abstract)
        else:
            is_legal = any_of(
                and_(applies, same(self._sizes, shape))
                for applies, engine in by_size
                for shape in engine.legal
            )
            one_allows_it = or_(is_legal, self._is_first(None))
            self._discharge(f"sizes.{leftovers}", differs, clearest=one_allows_it)

    def _follows(self, engine: DealTable) -> Bool:
        """The model's first broken rule is the one that this table has for the deal's shape."""
        *hands, face_up, face_down = self._sizes
        by_leftovers = []
        # Neighbouring entries with one verdict are taken together, as a range of cards face down.
        for (up, verdict), run in groupby(engine.level_verdicts.items(), lambda e: (e[0][0], e[1])):
            downs = [down for (_, down), _ in run]
            in_run = and_(eq(face_up, up), le(downs[0], face_down), le(face_down, downs[-1]))
            by_leftovers.append(and_(in_run, self._is_first(verdict)))
        return ite(_is_level(hands), any_of(by_leftovers), self._is_first(engine.uneven_verdict))

    def _is_first(self, verdict: Verdict) -> Bool:
        return self._first_rules.get(verdict, False)

    def _discharge(self, name: str, *formulas: Bool, clearest: Bool = True) -> None:
        """Prove that the formulas cannot all hold, or raise with a deal in which they do.

        That deal is one of the ``clearest``, if there is such a one.
        """
        solver = _solver(*formulas)
        example = solver.example()
        if example is None:
            self.obligations.append(Obligation(f"deals.{name}", formulas))
            return
        example = solver.example(clearest) or example
        deck = self.rules.deck
        self.rules = found_rules(deck, self._model, example)
        cards = list(enumerate(deck.cards))
        layout = Layout(
            [card_name(deck, example(card)) for card in self._deal.solution],
            [[name for card, name in cards if example(lies(card))] for lies in self._piles],
        )
        compare_on(self.rules, layout)
        verdict = next(rule for rule, is_first in self._first_rules.items() if example(is_first))
        raise DealsDiffer(f"deals.{name} fails: the model {in_words(verdict)} {layout}")
