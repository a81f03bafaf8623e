"""Differential testing of ``deduce`` and ``query`` against :mod:`.brute_force` and :mod:`.gaps`.

The decks are small enough to list every world. The games are random, and between them they have
every pair of option values. This is a test, not a proof.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from khfs_ref import Game, Record, Rules, deal, record_to_json, replay
from khfs_ref.core.events import Gap
from khfs_ref.records.allowances import allows_gaps
from khfs_verify.deduction.notepad import Notepad, deduce
from khfs_verify.epistemic.query import query
from khfs_verify.selfcheck.brute_force import Kripke
from khfs_verify.selfcheck.gaps import deals_that_fit, with_a_look_face_down, with_gaps
from khfs_verify.selfcheck.samples import (
    Coverage,
    expect,
    numbered_deck,
    random_formula,
    random_play,
    small_games,
)

_FEWEST_WORLDS = 3
_MOST_WORLDS = 200
_FORMULAS_PER_GAME = 4
_TRIES_PER_FORMULA = 8
_SHARE_UNFILTERED = 0.2  # of the formulas are kept even if they are true in all worlds or in none
QUERY_MEGABYTES = 110
# "Bo or Di shows" says something of Cy too, but only where a question reaches three seats.
_WHERE_GAPS_SKIP_SEATS = [Rules(numbered_deck((3, 3)), answers=each) for each in ("first", "all")]


def check_small_decks(seed: int = 1) -> str:
    """Raises AssertionError at the first difference, and otherwise says what was compared."""
    random = Random(seed)
    coverage = Coverage()
    notepads = 0
    formulas = 0
    for start in small_games(random):
        games = [start, *random_play(start, 7, random, boldness=0.25)]
        kripke, game = moment_to_check(games)
        for seat in (*range(game.players), None):
            check_notepad(kripke, game, seat)
            notepads += 1
        for _ in range(_FORMULAS_PER_GAME):
            check_formula(kripke, contingent_formula(kripke, random), random)
            formulas += 1
        coverage.add(game.rules, game.players)
    # A game of its own for each table, since a guess or a long game leaves a gap little to do.
    starts = [start for start in small_games(random) if allows_gaps(start.rules)]
    starts += [deal(4, rules, seed=random) for rules in _WHERE_GAPS_SKIP_SEATS * 5]
    gapped = sum(check_gaps(start, random) for start in starts)
    return f"{notepads + gapped} notepads, {gapped} with gaps, {formulas} formulas; {coverage}"


def moment_to_check(
    games: Sequence[Game], house: Sequence[tuple[str, str]] = ()
) -> tuple[Kripke, Game]:
    """Follow a game for as long as it has enough worlds to be a test, and few enough to list.

    ``games`` has the game at each moment. The result is the worlds and the game where that ends.
    """
    reached = games[0]
    kripke = Kripke.start(reached, house)
    for game in games[1:]:
        later = kripke.after(game)
        if not min(_FEWEST_WORLDS, len(kripke.worlds)) <= len(later.worlds) <= _MOST_WORLDS:
            break
        kripke = later
        reached = game
    return kripke, reached


def check_notepad(kripke: Kripke, game: Game, seat: int | None) -> None:
    """Compare the seat's counts, from the full record and from its own, with the listed worlds."""
    actual = kripke.worlds.index(game)
    (alike,) = (numbers for numbers in kripke.classes(seat) if actual in numbers)
    expected = _tally([kripke.worlds[number] for number in alike])
    full = with_house(kripke.house, game.record())
    for notepad in (
        deduce(full, "spectator" if seat is None else seat),
        deduce(with_house(kripke.house, game.record_for(seat))),
    ):
        expect(_figures(notepad), expected, f"the notepad of {seat} in {record_to_json(full)}")


def check_gaps(start: Game, random: Random) -> int:
    """Compare notepads with gaps with the deals that fit them. Returns how many had a gap."""
    games = [start, *random_play(start, 6, random, boldness=0)]
    game = next(each for each in reversed(games) if each.phase != "show")
    gapped = 0
    for seat in random.randrange(game.players), None:
        record = with_gaps(game.record_for(seat), random.randint(1, 3), random)
        record = with_a_look_face_down(record, game, random)
        expected = _tally(deals_that_fit(record, start))
        expect(_figures(deduce(record)), expected, f"the notepad of {record_to_json(record)}")
        gapped += any(isinstance(event, Gap) for event in record.events)
    return gapped


def _tally(worlds: Sequence[Game]) -> tuple[object, ...]:
    """The figures of a notepad that has these worlds, of which several may share a deal."""
    deals = {(world.hands, world.solution): world for world in worlds}.values()
    cards = worlds[0].rules.deck.cards
    by_place = list(zip(*((*each.hands, each.solution) for each in deals), strict=True))
    counts = {c: tuple(sum(c in pile for pile in piles) for piles in by_place) for c in cards}
    face_down = Counter(card for each in deals for card in each.face_down)
    return len(deals), counts, face_down, Counter(each.solution for each in deals)


def _figures(notepad: Notepad) -> tuple[object, ...]:
    return notepad.deals, notepad.counts, Counter(notepad.face_down), notepad.solutions


def contingent_formula(kripke: Kripke, random: Random) -> str:
    """A formula that is likely to be true in some worlds and false in others.

    Most random formulas are not, so each one that is becomes the core of the next try.
    """
    contingent = ""
    text = ""
    for _ in range(_TRIES_PER_FORMULA):
        depth = random.choice((1, 1, 1, 2)) if contingent else random.choice((0, 0, 1))
        text = random_formula(kripke.worlds[0], random, depth, around=contingent)
        if 0 < len(kripke.where(text)) < len(kripke.worlds):
            contingent = text
    return text if random.random() < _SHARE_UNFILTERED or not contingent else contingent


def check_formula(kripke: Kripke, text: str, random: Random) -> None:
    """Query a world where the formula is true and one where it is false, if there are such.

    A witness must look to its seat as the real world did at the witness's last moment.
    """
    true = kripke.where(text)
    false = frozenset(range(len(kripke.worlds))) - true
    for value, numbers in ((True, true), (False, false)):
        if not numbers:
            continue
        world = kripke.worlds[random.choice(sorted(numbers))]
        record = with_house(kripke.house, world.record())
        answer = query(record, text, megabytes=QUERY_MEGABYTES)
        place = record_to_json(record)
        expect(answer.value, value, f"{text} in {place}")
        if answer.world and len(answer.seats) == 1:
            other = replay(with_house((), answer.world)).view(answer.seats[0])
            real = world.view(answer.seats[0])
            seen = real.hand, real.events[: len(other.events)]
            expect((other.hand, other.events), seen, f"the other world for {text} in {place}")


def with_house(house: Sequence[tuple[str, str]], record: Record) -> Record:
    return replace(record, rules=replace(record.rules, house=tuple(house)))
