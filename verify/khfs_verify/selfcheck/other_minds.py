"""Differential testing, against :mod:`.brute_force`, of what a viewer can tell of the others.

One test queries a viewer's notes, which are blurred as real ones are. The other plays under house
rules that speak of knowledge, and compares legality, notepads and queries. Both are seeded.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

from khfs_ref import (
    Accusation,
    Accuse,
    Action,
    Ask,
    Fact,
    Game,
    Gap,
    Pass,
    Record,
    Show,
    record_to_json,
)
from khfs_ref.core.dealing import fair_deal, possible_hand_sizes
from khfs_ref.core.events import RecordEvent
from khfs_ref.records.allowances import allows_gaps, shows_are_public
from khfs_verify.deduction.legality import check
from khfs_verify.epistemic.query import query
from khfs_verify.games.position import Position
from khfs_verify.selfcheck.brute_force import Kripke
from khfs_verify.selfcheck.gaps import agrees, turns_of, with_gaps
from khfs_verify.selfcheck.samples import expect, random_formula, random_play, small_games
from khfs_verify.selfcheck.small_decks import (
    QUERY_MEGABYTES,
    check_formula,
    check_notepad,
    contingent_formula,
    moment_to_check,
    with_house,
)

WHOEVER_KNOWS_ACCUSES = (
    "forall s in seats: (exists t in seats: asks(t)) -> not previously(solved(s) and not out(s))"
)
_FORMULAS_PER_NOTES = 3
_TRIES_PER_RULE = 10


def check_other_minds(seed: int = 1) -> str:
    """Raises AssertionError at the first difference. The tests take the tables in turn."""
    random = Random(seed)
    values: list[bool | None] = []
    ruled_out: list[bool] = []
    for number, start in enumerate(small_games(random)):
        games = [start, *random_play(start, 6, random, boldness=0.15)]
        if number % 2 == 0:
            kripke, game = moment_to_check(games)
            values += check_shares(kripke, game, random)
        else:
            rule = WHOEVER_KNOWS_ACCUSES if random.random() < 0.5 else _random_rule(games, random)
            ruled_out.append(check_rule_on_knowledge(games, rule, random))
    return (
        f"{len(values)} queries in a viewer's notes, {values.count(None)} left open; "
        f"{len(ruled_out)} house rules on knowledge, {sum(ruled_out)} ruled out worlds"
    )


def check_shares(kripke: Kripke, game: Game, random: Random) -> list[bool | None]:
    """Compare the shares of some formulas in one viewer's notes of the game. Returns the values."""
    seat = random.choice([*range(game.players), None])
    notes = _blurred(with_house(kripke.house, game.record_for(seat)), game, random)
    by_deal = defaultdict(list)  # each world that fits, as its history and its number there
    for history in _histories(notes, game):
        for number, world in enumerate(history.worlds):
            if _fits(world, notes):
                by_deal[world.hands, world.solution].append((history, number))
    found = []
    for _ in range(_FORMULAS_PER_NOTES):
        text = contingent_formula(kripke, random)
        values = [[n in history.where(text) for history, n in deal] for deal in by_deal.values()]
        answer = query(notes, text, megabytes=QUERY_MEGABYTES)
        shares = answer.deals, answer.certain, answer.possible
        expected = len(values), sum(map(all, values)), sum(map(any, values))
        expect(shares, expected, f"the shares of {text} in {record_to_json(notes)}")
        found.append(answer.value)
    return found


def _blurred(record: Record, game: Game, random: Random) -> Record:
    """With no hand sizes, and perhaps a fact, a gap, a card not noted or the last answers cut."""
    if allows_gaps(record.rules) and not shows_are_public(record.rules) and random.random() < 0.5:
        record = with_gaps(record, 1, random)
    events = list(record.events)
    if not shows_are_public(record.rules):
        for index, event in enumerate(events):
            if isinstance(event, Show) and random.random() < 0.3:
                events[index] = Show(event.player, None)
    if random.random() < 0.5:
        record = replace(record, card_owed=False)
        while events and isinstance(events[-1], Pass):
            events.pop()
    if random.random() < 0.3:
        seat, card = random.randrange(game.players), random.choice(game.rules.deck.cards)
        events.insert(0, Fact(seat, card, card in game.hands[seat]))
    return replace(record, events=tuple(events), hand_sizes=None, lines=())


def _histories(notes: Record, game: Game) -> list[Kripke]:
    """The worlds of each public history that has a world which fits the notes' events."""
    rules = game.rules
    found = []
    for sizes in possible_hand_sizes(rules, game.players):
        dealt = Game(fair_deal(rules, sizes, Random(0)))
        found.append(Kripke.start(game if game.face_up else dealt, notes.rules.house))
    turns = [turn for turn in turns_of(notes.events) if not isinstance(turn[0], Fact)]
    for count, turn in enumerate(turns, start=1):
        # Only the last question may be unfinished, and a gap finishes it.
        is_whole = count < len(turns) or isinstance(turn[-1], Gap)
        shows = game.players if is_whole else sum(isinstance(each, Show) for each in turn)
        later = (after for kripke in found for after in _after(kripke, turn[0], shows))
        found = [each for each in later if any(_saw(w, notes, turns[:count]) for w in each.worlds)]
    return found


def _after(kripke: Kripke, event: RecordEvent | None, shows: int) -> Iterator[Kripke]:
    """Each way in which this question or guess, or else a show, and more ``shows`` can look."""
    games = (world.apply(action) for world in kripke.worlds for action in _actions(event, world))
    for game in {each.view(): each for each in games}.values():
        if game.phase == "show" and shows:
            yield from _after(kripke.after(game), None, shows - 1)
        else:
            yield kripke.after(game)


def _actions(event: RecordEvent | None, world: Game) -> list[Action]:
    if isinstance(event, Ask):
        return [event]
    if isinstance(event, Accusation):
        guesses = (each for each in world.legal_actions() if isinstance(each, Accuse))
        return [a for a in guesses if a.player == event.player and event.cards in (None, a.cards)]
    return list(world.legal_actions())


def _saw(world: Game, notes: Record, turns: Sequence[Sequence[RecordEvent]]) -> bool:
    """Whether the viewer's hand and these turns are as noted. The last may go on unnoted."""
    view = world.view(notes.owner)
    if notes.owner is not None and set(view.hand or ()) != set(notes.hands[notes.owner] or ()):
        return False
    for seen, noted in zip(turns_of(view.events), turns, strict=True):
        if noted is turns[-1] and not isinstance(noted[-1], Gap):
            seen = seen[: len(noted)]
        unnoted = {each.player for each in noted if isinstance(each, Show) and not each.card}
        blurred = [
            Show(each.player, None) if isinstance(each, Show) and each.player in unnoted else each
            for each in seen
        ]
        if not agrees(blurred, noted):
            return False
    return True


def _fits(world: Game, notes: Record) -> bool:
    played = [event for event in notes.events if not isinstance(event, Fact)]
    for fact in (event for event in notes.events if isinstance(event, Fact)):
        assert isinstance(fact.player, int)
        if (fact.card in world.hands[fact.player]) != fact.holds:
            return False
    turns = turns_of(played)
    if notes.card_owed:
        latest = turns_of(world.events)[-1]
        if world.phase != "show" or len(latest) != len(turns[-1]):
            return False
    return _saw(world, notes, turns)


def _random_rule(games: Sequence[Game], random: Random) -> str:
    """A rule on past knowledge that only some worlds of the game keep, if one is found."""
    plain, game = moment_to_check(games)
    for _ in range(_TRIES_PER_RULE):
        known = f"K({random.randrange(game.players)}, {random_formula(game, random, 0)})"
        past = random_formula(game, random, random.randrange(2), around=known)
        rule = f"asked({random.randint(1, 2)}) -> {random.choice(('', 'not '))}previously({past})"
        if 1 < len(plain.where(f"so_far({rule})")) < len(plain.worlds):
            return rule
    return WHOEVER_KNOWS_ACCUSES


def check_rule_on_knowledge(games: Sequence[Game], rule: str, random: Random) -> bool:
    """Follow a game until it breaks the rule. Returns whether the rule ruled out any world."""
    house = (("custom", rule),)
    plain, reached = moment_to_check(games)
    kripke = Kripke.start(games[0], house)
    game = games[0]
    position = Position.on_deal(with_house(house, game.record()))
    for later in islice(games, 1, games.index(reached) + 1):
        after = kripke.after(later)
        record = with_house(house, later.record())
        event = later.latest[0]
        action = Accuse(event.player, event.cards or ()) if isinstance(event, Accusation) else event
        assert not isinstance(action, Pass)
        next_position = position.attempt(action)
        found = check(record).ok, next_position is not None
        expect(found, (later in after.worlds,) * 2, f"the legality of {record_to_json(record)}")
        if next_position is None:
            break
        kripke, game, position = after, later, next_position
    for seat in (*range(game.players), None):
        check_notepad(kripke, game, seat)
    check_formula(kripke, contingent_formula(kripke, random), random)
    check_shares(kripke, game, random)
    return game is not reached or len(kripke.worlds) < len(plain.worlds)
