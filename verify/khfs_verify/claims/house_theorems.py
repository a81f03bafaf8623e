"""Which of our theorems still hold under house rules.

House rules only take games away, so most theorems hold still, and Z3 tells which. Those that
promise that something can be done are decided afresh.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from time import perf_counter

import z3

from khfs_ref import Accuse, Refused, Rules
from khfs_ref.errors import quote
from khfs_verify.claims import deadlock as dead_ends
from khfs_verify.claims.check import (
    SAT_DELAY,
    Seeker,
    Venue,
    backwards,
    forwards,
    inductively,
    with_named_seats,
)
from khfs_verify.claims.played import Played
from khfs_verify.claims.self_composition import Tableau
from khfs_verify.formulas.syntax import TRUE
from khfs_verify.mc.portfolio import Clock, Method, Outcome, TableState, race
from khfs_verify.mc.system import Trace, Variable
from khfs_verify.model.play import NOTHING, ModelAction, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE, Model
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.run import TheoremResult
from khfs_verify.proofs.scopes import tables_for
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, all_of, and_, any_of, eq, implies, ite, ne, not_
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.secrecy import a_refusal_tells_nothing
from khfs_verify.theorems.statement import Scene, Theorem

_SECONDS_FOR_A_DEAL = 10.0
Ruling = Callable[[ModelState, ModelAction], Bool]  # whether the action keeps the house rules


def under_house_rules(
    results: Sequence[TheoremResult],
    venues: list[Venue],
    seconds: float,
    progress: Callable[[str], None] = lambda _: None,
) -> Iterator[TheoremResult]:
    """``results`` are those without the house rules. Each theorem may take so many ``seconds``."""
    for result in results:
        theorem, began = THEOREMS.get(result.id), perf_counter()
        progress(result.id)
        clock = Clock(seconds, progress)
        # Those games were found without the house rules, and may break them.
        result = replace(result, witness=None, fault_game=None, scope=_scope(venues))
        if theorem is None or result.status != "proved":
            yield result
        elif theorem.id in dead_ends.STATED_AS:
            for dead_end in dead_ends.STATED_AS[theorem.id]:
                stated = replace(result, id=dead_end.id, claim=dead_end.claim, seconds=0)
                yield _judged(stated, dead_ends.sought(dead_end, venues, clock), began)
                began = perf_counter()
        elif all(_is_inherited(theorem, venue.game.model) for venue in venues):
            yield result
        else:
            result = _judged(result, _decided(theorem, venues, clock), began)
            if theorem is a_refusal_tells_nothing and result.counterexample:
                name = quote(_rule_that_refuses(result.counterexample))
                note = f"the house rule {name} depends on what the actor cannot see"
                result = replace(result, note=f"{note}: it cannot be played at a real table")
            yield result


def blind_rule(rules: Rules, players: int, *, seconds: float) -> str | None:
    """The name of a house rule whose verdict depends on what the actor cannot see, if there is one.

    Raises :class:`Undecided` past the time.
    """
    outcome = _decided(a_refusal_tells_nothing, venues_for(rules, players), Clock(seconds))
    if outcome.best and outcome.best.found:
        return _rule_that_refuses(outcome.best.found)
    if not outcome.is_impossible:
        raise Undecided(f"the time budget of {seconds:g} s ran out")
    return None


def _rule_that_refuses(exhibit: Exhibit) -> str:
    assert exhibit.refused
    return Played.of(exhibit.game).after(exhibit.refused).house.broken or ""


def venues_for(rules: Rules, players: int | None) -> list[Venue]:
    """The tables at which the house rules allow a deal. With none, every theorem would be empty."""
    venues = [Venue(rules, seats) for seats in with_named_seats(tables_for(rules, players), rules)]
    if not (dealt := list(filter(_may_have_a_deal, venues))):
        raise Refused("HOUSE-1", f"the house rules allow no deal at {_scope(venues)}")
    return dealt


def _may_have_a_deal(venue: Venue) -> bool:
    clock = Clock(_SECONDS_FOR_A_DEAL)
    return not race([Seeker(venue, TRUE, frozenset(), clock).standing], clock).is_impossible


def _scope(venues: list[Venue]) -> str:
    return f"{', '.join(map(str, sorted(venue.game.seats for venue in venues)))} seats"


def _judged(result: TheoremResult, outcome: Outcome[Exhibit], began: float) -> TheoremResult:
    result = replace(result, seconds=result.seconds + perf_counter() - began, by_construction=False)
    if outcome.best:
        return replace(result, status="refuted", counterexample=outcome.best.found, note="")
    if outcome.is_impossible:
        return result
    note = f"no proof and no counterexample in time; {outcome.ruled_out}"
    return replace(result, status="unknown", note="; ".join([note, *outcome.gave_up]))


def _is_inherited(theorem: Theorem, model: Model) -> bool:
    """Whether it follows from the theorem without house rules, whatever actions they refuse."""
    scene = Prover(model).scene
    refusing = _with_house_rules(scene, lambda state, action: z3.FreshBool())
    premise, conclusion = theorem.formula(refusing)
    return not Solver(implies(*theorem.formula(scene)), premise, not_(conclusion)).is_possible()


def _with_house_rules(scene: Scene, ruling: Ruling) -> Scene:
    rulings: dict[tuple[int, int], tuple[Bool, ModelAction]] = {}  # the action keeps its address

    class HouseModel(Model):
        def breaks(self, state: ModelState, action: ModelAction) -> dict[str, Bool]:
            broken, key = super().breaks(state, action), (id(state), id(action))
            if key not in rulings:
                rulings[key] = ruling(state, action), action
            return broken | {"HOUSE-1": not_(any_of([*broken.values(), rulings[key][0]]))}

    model = HouseModel(scene.model.table, scene.model.options)
    return Scene(*(Step(model, step.before, step.action) for step in (scene.step, scene.twin)))


def _decided(theorem: Theorem, venues: list[Venue], clock: Clock) -> Outcome[Exhibit]:
    return race([_Trial(theorem, venue, clock).standing for venue in venues], clock)


class _Trial:
    """The search at one table for a scene that breaks a theorem."""

    def __init__(self, theorem: Theorem, venue: Venue, clock: Clock) -> None:
        self._theorem, self._venue, game = theorem, venue, venue.game
        self._tableau = tableau = Tableau(game, venue.house, TRUE, theorem.about.has_twin)
        twin = tableau.twins[0] if tableau.twins else game.real
        self._worlds = game.real, twin
        scene = _with_house_rules(Scene(game.real.step, twin.step), self._ruling)
        seats = tuple(range(game.seats))
        self._viewer = Variable(scene.viewer, (OUTSIDE, *seats))
        unknowns = Variable(scene.seat, seats), Variable(scene.card, tuple(game.table.cards))
        tableau.circuitry.inputs += [self._viewer, *unknowns]
        looks_alike = not tableau.twins or any_of(
            and_(eq(scene.viewer, viewer), tableau.linked(viewers, game.real, twin).now)
            for viewer, viewers in [(OUTSIDE, ()), *((seat, (seat,)) for seat in seats)]
        )
        action = scene.action
        is_whole = all_of(
            ite(action.shows, ne(action.card, NOTHING), ne(c, NOTHING)) for c in action.cards
        )
        premise, conclusion = theorem.formula(scene)
        system = tableau.system(
            and_(looks_alike, game.is_plain, is_whole, premise, not_(conclusion))
        )
        self.standing = standing = TableState[Exhibit](game.seats)
        searching = forwards(standing, game, lambda: system, venue.named_cards, self._exhibit)
        if tableau.twins:
            proving = inductively(standing, tableau, system, True, clock)
            standing.methods = [Method(proving, proves=True), Method(searching)]
        else:
            proving = backwards(standing, game, system, clock, self._exhibit)
            standing.methods = [Method(proving, proves=True), Method(searching, SAT_DELAY)]

    def _ruling(self, state: ModelState, action: ModelAction) -> Bool:
        tableau, world = self._tableau, next(w for w in self._worlds if w.deal is state.deal)
        tableau.meanings(world).of(tableau.house)  # the bits of memory follow the world's own step
        trial = Step(world.step.model, state, action)
        return tableau.meanings(world).trying(trial).of(tableau.house).after

    def _exhibit(self, trace: Trace) -> Exhibit:
        venue, theorem, viewer = self._venue, self._theorem, trace.last[self._viewer]
        game, twin = (venue.played(trace, world) for world in self._worlds)
        action, seat = venue.game.action(trace.last), None if viewer == OUTSIDE else viewer
        later = game.after(action) if theorem.about.has_action else game
        if later.refusal is None and theorem is a_refusal_tells_nothing:
            game, twin, later = twin, game, twin.after(action)
        if later.refusal is None and isinstance(action, Accuse) and theorem.about.has_twin:
            guesses = (Accuse(action.player, cards) for cards in game.rules.deck.combinations)
            matches = (each for each in map(twin.after, guesses) if each.refusal is None)
            if any(each.game.view(seat) == later.game.view(seat) for each in matches):
                raise Undecided("it tries only some guesses, and the house rules refuse those")
        shown = Exhibit(game.record, refused=action) if later.refusal else Exhibit(later.record)
        return replace(shown, twin=twin.record, viewer=seat) if theorem.about.has_twin else shown
