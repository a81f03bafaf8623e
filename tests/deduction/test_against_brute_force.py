"""Every deal and every secret choice of a small deck, played on the engine."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations
from math import log2
from random import Random

import pytest

from khfs_ref import Accuse, Ask, BadInput, Fact, Rules, Show, deal, load_rules, new_game
from khfs_ref.core.dealing import possible_hand_sizes
from khfs_ref.core.events import Gap
from khfs_ref.records.referee import transcribe
from khfs_verify import check, deduce
from khfs_verify.deduction.evidence import gather
from khfs_verify.deduction.propagation import propagate
from khfs_verify.formulas.elaborate import table_of
from khfs_verify.games.house_rules import House
from khfs_verify.selfcheck.full_decks import check_evidence
from khfs_verify.selfcheck.gaps import deals_that_fit, with_gaps
from khfs_verify.selfcheck.samples import random_play
from support import ROOT

HOUSE = {path.stem: load_rules(str(path)) for path in (ROOT / "examples" / "house").glob("*.json")}
ODD_RULES = {
    "of the deal": "not (holds(1, p0) and holds(1, n0)) and (hidden(p1) -> holds(2, n1))",
    "a count": "forall s in seats: asks(s) -> count(c in cards: named(c) and holds(s, c)) <= 1",
    "the picture first": "forall s in seats: forall p in picture: "
    "shows(s) and named(p) and holds(s, p) -> shows(s, p)",
    "no blind guess": "forall s in seats: forall c in cards: "
    "accuses(s) and guessed(c) -> once(asks(s) and named(c)) or holds(s, c)",
    "no lapse twice": "not (lapsed and previously(once(lapsed)))",
}


def small(*sizes, **options):
    kinds = zip(("picture", "number", "third", "fourth"), sizes, strict=False)
    return Rules({kind: [f"{kind[0]}{i}" for i in range(n)] for kind, n in kinds}, **options)


def hands_of(pack, sizes):
    if not sizes:
        yield ()
    for hand in combinations(pack, sizes[0]) if sizes else ():
        for rest in hands_of([card for card in pack if card not in hand], sizes[1:]):
            yield hand, *rest


class Worlds:
    """The games that look to seat 0 like a real one, which is played at random."""

    def __init__(self, rules, players, seed, sizes_noted=True):
        self.table = table_of(rules, players)
        self.random = Random(seed)
        self.noted = sizes_noted
        plain = rules.without_house()
        starts = (deal(players, plain, seed=self.random) for _ in range(100))
        self.game = game = next(g for g in starts if not House.start(self.table, g).broken)
        self.house = House.start(self.table, game)
        placements = [game.hand_sizes] if sizes_noted else possible_hand_sizes(plain, players)
        games = (
            new_game(solution, (game.hands[0], *others), plain, game.face_up, face_down)
            for solution in rules.deck.combinations
            if set(solution).isdisjoint(seen := game.hands[0] + game.face_up)
            for sizes in placements
            if sizes[0] == len(game.hands[0])
            for *others, face_down in hands_of(
                sorted(set(rules.deck.cards) - {*solution, *seen}),
                (*sizes[1:], len(game.face_down)),
            )
        )
        worlds = ((world, House.start(self.table, world)) for world in games)
        self.all = [(world, house) for world, house in worlds if not house.broken]

    def play(self):
        kind = Accuse if self.random.random() < 0.2 else Ask
        legal = [each for each in self.game.legal_actions() if self.house.allows(self.game, each)]
        if not legal:
            return False
        action = self.random.choice([a for a in legal if isinstance(a, kind)] or legal)
        self.game = self.game.apply(action)
        self.house = self.house.after(self.game)
        seen = self.seen(self.game)
        later = (
            (world.apply(each), house)
            for world, house in self.all
            for each in self.like(action, world)
        )
        alike = ((world, house.after(world)) for world, house in later if self.seen(world) == seen)
        self.all = [(world, house) for world, house in alike if not house.broken]
        return True

    @staticmethod
    def like(action, world):
        """A question is public, and so are the cards of seat 0's own actions."""
        if isinstance(action, Ask) or action.player == 0:
            return [action]
        legal = world.legal_actions()
        return [a for a in legal if isinstance(a, type(action)) and a.player == action.player]

    @staticmethod
    def seen(game):
        return replace(game.view(0), hand_sizes=())

    @property
    def record(self):
        record = replace(self.game.record_for(0), rules=self.table.rules)
        return record if self.noted else replace(record, hand_sizes=None)

    @property
    def deals(self):
        return {(*world.hands, world.face_down, world.solution) for world, _ in self.all}


def assert_counted(record, deals):
    assert check(record).ok == bool(deals)
    if deals:
        notepad, places = deduce(record), [*range(record.players), -1]
        assert notepad.solutions == Counter(piles[-1] for piles in deals)
        for card, counts in notepad.counts.items():
            assert counts == tuple(sum(card in piles[at] for piles in deals) for at in places)
            assert notepad.face_down.get(card, 0) == sum(card in piles[-2] for piles in deals)


@pytest.mark.parametrize(
    ("rules", "players", "sizes_noted"),
    [
        (small(4, 4, leftovers="dealt", out_hand="revealed"), 4, False),
        (small(3, 3, 3, leftovers="dealt", answers="all", wrong_guess="announced"), 4, False),
        (small(3, 3, leftovers="dealt", answers="chosen"), 5, False),
        (small(5, 4, leftovers="face_up", shown_to="everyone", turns="after_shower"), 3, True),
        (small(4, 3, leftovers="face_down", hand_size=1, wrong_guess="announced"), 3, True),
        (small(3, 3, leftovers="face_down"), 2, True),  # none is left over
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_counts_under_the_options_and_with_facts_true_or_false(rules, players, sizes_noted, seed):
    worlds = Worlds(rules, players, seed, sizes_noted)
    for _ in range(6):
        record, deals, random = worlds.record, worlds.deals, worlds.random
        assert_counted(record, deals)
        for _ in range(3):
            pile = ["face_down"] * 2 if rules.leftovers == "face_down" else []
            seat, holds = random.choice([*range(players), None, None, *pile]), random.random() < 0.7
            cards = tuple(random.sample(rules.deck.cards, random.randint(1, 3)))
            record = replace(record, events=(*record.events, Fact(seat, None, holds, cards)))
            at = {None: -1, "face_down": -2}.get(seat, seat)
            deals = {piles for piles in deals if set(cards).isdisjoint(piles[at]) != holds}
        assert_counted(record, deals)
        worlds.play()


def house_rules():
    for name, rules in sorted(HOUSE.items()):
        if "knows" in name:  # this oracle follows each world alone; the main job's has them all
            continue
        yield pytest.param(replace(rules, deck=small(4, 4).deck), id=name)
    for name, formula in ODD_RULES.items():
        yield pytest.param(small(4, 4, house={name: formula}), id=name)
    pile = {"pile": "face_down(p0) -> holds(1, n0) or face_down(n1)"}
    yield pytest.param(small(4, 3, leftovers="face_down", house=pile), id="face down")


@pytest.mark.parametrize("rules", list(house_rules()))
@pytest.mark.parametrize("answers", ["first", "all"])
def test_counts_under_house_rules(rules, answers):
    worlds = Worlds(replace(rules, answers=answers), 3, seed=5)
    assert_counted(worlds.record, worlds.deals)
    for _ in range(12):
        if worlds.play():
            assert_counted(worlds.record, worlds.deals)


def entropy(weights):
    total = sum(weights)
    return -sum(weight / total * log2(weight / total) for weight in weights)


def worth(games, question):
    """Bits and chance to solve, with each holder showing at random."""
    by_answer, waiting = defaultdict(Counter), [(g.apply(question), 1 / len(games)) for g in games]
    for game, chance in waiting:
        if game.phase == "show":
            shows = [each for each in game.legal_actions() if isinstance(each, Show)]
            waiting += [(game.apply(show), chance / len(shows)) for show in shows]
        else:
            by_answer[game.view(0).events][game.solution] += chance
    before = entropy(Counter(game.solution for game in games).values())
    after = sum(left.total() * entropy(left.values()) for left in by_answer.values())
    return before - after, sum(left.total() for left in by_answer.values() if len(left) == 1)


@pytest.mark.parametrize(
    ("rules", "players", "sizes_noted"),
    [
        (small(4, 4), 3, True),
        (small(3, 3, 3, wrong_guess="announced"), 3, True),
        (small(2, 2, 2, 3, leftovers="dealt"), 3, True),
        (small(3, 3, 2, leftovers="dealt", answers="all"), 3, False),
        (small(5, 4, leftovers="face_up", answers="chosen"), 3, True),
        (small(4, 3, leftovers="face_down", hand_size=1), 3, True),
        (small(3, 3, 3, leftovers="face_down", hand_size=2, answers="all"), 2, True),
        (small(4, 4, house=dict(HOUSE["no-bluffs"].house)), 3, True),
        (small(4, 4, house=dict(HOUSE["never-repeat"].house)), 3, True),
        (
            small(4, 4, house={name: ODD_RULES[name] for name in ("of the deal", "a count")}),
            3,
            True,
        ),
    ],
)
@pytest.mark.parametrize("actions", [0, 4])
def test_advice(rules, players, sizes_noted, actions):
    rules = replace(rules, turns="free", out_players_ask=True)
    worlds = Worlds(rules, players, seed=3, sizes_noted=sizes_noted)
    while actions > 0 or worlds.game.phase == "show":
        actions -= worlds.play()
    games = {(world.hands, world.solution): world for world, _ in worlds.all}.values()
    mine = [a for a in worlds.game.legal_actions() if isinstance(a, Ask) and a.player == 0]
    advice = deduce(worlds.record).advice()
    questions = [Ask(0, each.cards, each.to) for each in advice]
    assert Counter(questions) == Counter(q for q in mine if worlds.house.allows(worlds.game, q))
    assert [each.bits for each in advice] == sorted((each.bits for each in advice), reverse=True)
    for each, question in zip(advice, questions, strict=True):
        assert (each.bits, each.solves) == pytest.approx(worth(games, question), abs=1e-8)
    for naming in advice[-1].cards[-1:], advice[len(advice) // 2].cards:
        fewer = {(each.cards, each.to): each.bits for each in deduce(worlds.record).advice(naming)}
        bits = {(each.cards, each.to): each.bits for each in advice if {*naming} <= {*each.cards}}
        assert fewer == pytest.approx(bits, abs=1e-8)


GAP_TABLES = [
    (small(4, 3, leftovers="face_down", turns="free"), 4),
    (small(4, 3, answers="all", turns="free"), 5),
    (small(3, 2, 2, answers="chosen", turns="free"), 4),
]


def notes_with_gaps(rules, players, random):
    start = deal(players, rules, seed=random)
    games = [start, *random_play(start, 7, random, boldness=0)]
    game = next(each for each in reversed(games) if each.phase != "show")
    return start, with_gaps(game.record_for(0), 4, random)


@pytest.mark.parametrize(("rules", "players"), GAP_TABLES)
def test_counts_with_gaps_true_or_false(rules, players):
    random = Random(players)
    for _ in range(4):
        start, record = notes_with_gaps(rules, players, random)
        # Leaving a seat out of each gap may leave out the one that showed.
        wrong = tuple(
            Gap(tuple(random.sample(event.showed, len(event.showed) - 1)))
            if isinstance(event, Gap) and len(event.showed or ()) > 1
            else event
            for event in record.events
        )
        for each in record, replace(record, events=wrong):
            games = deals_that_fit(each, start)
            assert_counted(each, {(*game.hands, game.face_down, game.solution) for game in games})
            check_evidence(gather(transcribe(each)), "with gaps")


@pytest.mark.parametrize(("rules", "players"), GAP_TABLES[:2])
def test_advice_with_gaps(rules, players):
    start, record = notes_with_gaps(rules, players, Random(1))
    assert propagate(gather(transcribe(record))).gaps
    games = deals_that_fit(record, start)
    for each in deduce(record).advice():
        expected = worth(games, Ask(0, each.cards, each.to))
        assert (each.bits, each.solves) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("name", ["the picture first", "no lapse twice"])
def test_advice_refuses_a_house_rule_that_bears_on_the_answer(name):
    with pytest.raises(BadInput, match=name):
        deduce(Worlds(small(4, 4, house={name: ODD_RULES[name]}), 3, seed=1).record).advice()
