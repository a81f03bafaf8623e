"""The whole language on small decks, with and without house rules, and faults that must show."""

from dataclasses import replace
from functools import cache, reduce
from random import Random

import pytest

from khfs_ref import Accuse, Ask, Refused, Rules, deal, load_rules, new_game, replay
from khfs_verify import IllegalRecord, query
from khfs_verify.epistemic import history, semantics, structure
from khfs_verify.epistemic.history import PublicHistory
from khfs_verify.epistemic.monotonicity import Monotonicity
from khfs_verify.epistemic.query import public_and_real, truths
from khfs_verify.epistemic.semantics import Evaluator, Semantics
from khfs_verify.epistemic.structure import KripkeStructure
from khfs_verify.epistemic.witnesses import falsifying_world
from khfs_verify.formulas import elaborate, monitor, parser
from khfs_verify.formulas.elaborate import read_formula
from khfs_verify.formulas.moments import Moment
from khfs_verify.formulas.syntax import TRUE, Picked, Since
from khfs_verify.selfcheck.brute_force import Kripke
from khfs_verify.selfcheck.samples import numbered_deck, random_formula, random_play, small_games
from khfs_verify.selfcheck.small_decks import check_formula, contingent_formula, moment_to_check
from khfs_verify.solvers.bdd import BddManager
from support import ROOT

EXAMPLES = sorted((ROOT / "examples" / "house").glob("*.json"))


@pytest.fixture(autouse=True, scope="module")
def each_text_is_parsed_once_and_managers_are_small():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parser, "parse_tree", cache(parser.parse_tree))
        patch.setattr(BddManager.__init__, "__defaults__", (30, 110))
        yield


def record_of(kripke, number):
    record = kripke.worlds[number].record()
    return replace(record, rules=replace(record.rules, house=kripke.house))


def game_of(record):
    return replay(replace(record, rules=record.rules.without_house()))


def with_a_contingent_house_rule(games, random):
    plain, reached = moment_to_check(games)
    for _ in range(30):
        rule = random_formula(reached, random, random.randint(1, 3), knowledge=False)
        if 4 < len(plain.where(f"so_far({rule})")) < len(plain.worlds):
            return moment_to_check(games[: games.index(reached) + 1], (("x", rule),))[0]
    return plain


@cache
def samples():
    random = Random(5)
    found = []
    for start in small_games(random):
        games = [start, *random_play(start, random.randint(3, 8), random, boldness=0.2)]
        for kripke in (moment_to_check(games)[0], with_a_contingent_house_rule(games, random)):
            found += [(kripke, contingent_formula(kripke, random)) for _ in range(5)]
    return repeated_shows() + long_paths() + sparing_a_holder() + found


def repeated_shows():
    """Random games seldom have one seat show the same asker a choice of cards twice."""
    rules = Rules(numbered_deck((3, 3)), turns="free")
    games = [new_game(("a2", "b2"), [("a1", "b1"), ("a0", "b0")], rules)]
    games.append(games[0].ask(1, "a2", "b0"))
    for card in ("a0", "b0"):
        games.append(games[-1].ask(0, "a0", "b0"))
        games.append(games[-1].show(1, card))
    texts = (
        "once(passes(0))",
        "so_far(K(spectator, not holds(0, b0)))",
        "K(0, holds(1, a0) and holds(1, b0))",
        "K(1, previously(K(0, holds(1, a0))) and K(0, holds(1, b0)))",
        "C(previously(K(0, holds(1, a0))) -> K(0, holds(1, b0)))",
        "K(0, once(shows(1, b0)) and not shows(1, b0))",
    )
    return [(reduce(Kripke.after, games[1:], Kripke.start(games[0])), text) for text in texts]


def long_paths():
    """From most deals it takes a chain of seats to reach one particular deal."""
    kripke = Kripke.start(deal(3, Rules(numbered_deck((3, 2))), seed=0))
    return [
        (kripke, f"C(not (holds(0, a0) and holds(1, a1) and holds(2, b{n})))") for n in (0, 1, 0)
    ]


def sparing_a_holder():
    """A random house rule seldom bears on its formula. Here whom one asks tells of one's hand."""
    house = (("x", "forall s in seats: asks(s) and addressee(2) -> not holds(s, a0)"),)
    rules = Rules(numbered_deck((3, 2)), answers="chosen")
    start = new_game(("a2", "b1"), [("a1",), ("a0",), ("b0",)], rules)
    kripke = Kripke.start(start, house).after(start.apply(Ask(0, ("a2", "b1"), 2)))
    return [(kripke, "C(not holds(0, a0))"), (kripke, "addressee(2) and K(2, not holds(0, a0))")]


def check_all():
    random = Random(1)
    for kripke, text in samples():
        check_formula(kripke, text, random)


def test_queries_agree_with_brute_force():
    check_all()
    contingent = [0 < len(kripke.where(text)) < len(kripke.worlds) for kripke, text in samples()]
    assert sum(contingent) > len(contingent) / 2
    assert sum(bool(kripke.house) for kripke, _ in samples()) > 15


def test_a_failing_world_is_found_exactly_when_there_is_one():
    diagrams = BddManager(600, megabytes=120)
    for kripke, text in samples():
        record = record_of(kripke, 0)
        true = kripke.where(text)
        public, _ = public_and_real(record)
        found = falsifying_world(Evaluator(public, diagrams), read_formula(text, record).formula)
        if found is None:
            assert len(true) == len(kripke.worlds), text
        else:
            assert kripke.worlds.index(game_of(found.record(public))) not in true, text


def values_by_brute_force(kripke, world, text):
    before = kripke.before
    earlier = values_by_brute_force(before, kripke.parents[world], text) if before else []
    return [*earlier, world in kripke.where(text)]


def test_the_values_at_every_moment_agree_with_brute_force():
    for kripke, text in samples():
        record = record_of(kripke, 0)
        values = truths(record, read_formula(text, record).formula)
        assert values == values_by_brute_force(kripke, 0, text), text


def findings(finding):
    return [finding, *(each for part in finding.parts for each in findings(part))]


def test_all_that_an_explanation_says_is_so():
    other_worlds = 0
    for kripke, text in samples()[::2]:
        record = record_of(kripke, -1)
        why = query(record, text, why=True, megabytes=110).why
        records = [record, *(world.record for world in why.worlds)]
        for found in findings(why.finding)[-2:]:
            formula = read_formula(found.formula, record).formula
            assert truths(records[found.world], formula)[found.moment] == found.value, text
        for world in why.worlds:
            other_worlds += 1
            for seat in world.seats or [None]:
                seen = game_of(world.record).view(seat)
                like = game_of(records[world.like]).view(seat)
                assert (seen.hand, seen.events) == (like.hand, like.events[: len(seen.events)])
    assert other_worlds > 10


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_queries_under_each_example_house_rule(path):
    deck = {"picture": ["a0", "a1", "a2"], "number": ["b0", "b1"]}
    rules = replace(load_rules(path), deck=deck)
    random = Random(3)
    game = deal(3, rules.without_house(), seed=2)
    kripke = Kripke.start(game, rules.house)
    for _ in range(6):
        actions = [a for a in game.legal_actions() if not isinstance(a, Accuse)]
        tries = (
            (g, kripke.after(g)) for g in map(game.apply, random.sample(actions, len(actions)))
        )
        game, kripke = next((g, after) for g, after in tries if g in after.worlds)
        check_formula(kripke, contingent_formula(kripke, random), random)


def _without_passes(then):
    def moment(self, game):
        after = then(self, game)
        atoms = frozenset(each for each in after.true_atoms if each[0] != "passes")
        return after._replace(true_atoms=atoms)

    return moment


def _only_one_step(self, targets, common, care):
    return self.neighbours(common.part.seats[0], common, targets)


FAULTS = {
    "a wrong accuser learns nothing": (PublicHistory, "looks", lambda *_: []),
    "the centre is seen from the start": (PublicHistory, "looks", lambda *_: [0]),
    "all see a secret choice": (PublicHistory, "viewers", lambda *_: frozenset(range(4))),
    "nobody sees a hand": (PublicHistory, "hands_seen", lambda *_: []),
    "what is public now always was": (
        PublicHistory,
        "notes_at",
        lambda self, _: self.notes_from(clue for _, clue in self.clues),
    ),
    "house rules tell nothing": (history, "conditions_along", lambda *_: []),
    "the order of shows is forgotten": (structure, "bisect_left", lambda *_: 0),
    "a shown card informs nobody": (structure.SecretChoice, "informs", lambda *_: False),
    "any choice is legal": (
        KripkeStructure,
        "_legal_choice",
        lambda self, _: self.diagrams.true,
    ),
    "common knowledge takes one step": (Semantics, "_leading_to", _only_one_step),
    "whatever was true stays so": (
        semantics,
        "monotonicity_of",
        lambda formula: Monotonicity(
            True, False, formula.began if isinstance(formula, Since) else formula
        ),
    ),
    "nothing is remembered": (monitor.Monitor, "_remembered", {}),
    "a show is taken for a guess": (
        monitor,
        "_picked",
        lambda atom, now: Picked(now.number, atom.card) if now.picked is None else TRUE,
    ),
    "passes go unnoticed": (Moment, "then", _without_passes(Moment.then)),
    "a count is one short": (
        elaborate,
        "at_least",
        lambda number, parts, right=elaborate.at_least: right(number + 1, parts),
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_seeded_fault_is_caught(fault, monkeypatch):
    samples()
    monkeypatch.setattr(*FAULTS[fault])
    with pytest.raises((AssertionError, Refused, IllegalRecord)):
        check_all()
