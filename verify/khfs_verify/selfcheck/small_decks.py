"""Notepads and formulas against brute force, on decks small enough to list every world."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from khfs_ref import Game, Record, record_to_json, replay
from khfs_verify.deduction.notepad import deduce
from khfs_verify.epistemic.query import query
from khfs_verify.selfcheck.brute_force import Kripke
from khfs_verify.selfcheck.random_formulas import random_formula
from khfs_verify.selfcheck.samples import Coverage, expect, random_play, small_games

_FEWEST_WORLDS, _MOST_WORLDS = 3, 200
_FORMULAS_PER_GAME = 4
_TRIES_PER_FORMULA = 8
_ANY_FORMULA = (
    0.2  # of the formulas are the last one tried, so that some hold everywhere or nowhere
)
_QUERY_MEGABYTES = 110


def check_small_decks(seed: int = 1, actions: int = 7) -> str:
    """Raises AssertionError at the first difference, and otherwise says what was compared."""
    random, coverage, notepads, formulas = Random(seed), Coverage(), 0, 0
    for start in small_games(random):
        kripke, game = open_moment([start, *random_play(start, actions, random, boldness=0.25)])
        for seat in (*range(game.players), None):
            check_notepad(kripke, game, seat)
            notepads += 1
        for _ in range(_FORMULAS_PER_GAME):
            check_formula(kripke, telling_formula(kripke, random), random)
            formulas += 1
        coverage.add(game.rules, game.players)
    return f"{notepads} notepads, {formulas} formulas; {coverage}"


def open_moment(
    games: Sequence[Game], house: Sequence[tuple[str, str]] = ()
) -> tuple[Kripke, Game]:
    """The worlds of a game's last moment that has enough of them to matter, and not too many."""
    kripke, reached = Kripke.start(games[0], house), games[0]
    for game in games[1:]:
        later = kripke.after(game)
        if not min(_FEWEST_WORLDS, len(kripke.worlds)) <= len(later.worlds) <= _MOST_WORLDS:
            break
        kripke, reached = later, game
    return kripke, reached


def check_notepad(kripke: Kripke, game: Game, seat: int | None) -> None:
    actual = kripke.worlds.index(game)
    (alike,) = (numbers for numbers in kripke.classes(seat) if actual in numbers)
    deals = {(*kripke.worlds[n].hands, kripke.worlds[n].solution) for n in alike}
    counts = {
        card: tuple(sum(card in deal[at] for deal in deals) for at in range(game.players + 1))
        for card in game.rules.deck.cards
    }
    expected = len(deals), counts, Counter(deal[-1] for deal in deals)
    full = _under(kripke.house, game.record())
    for notepad in (
        deduce(full, "spectator" if seat is None else seat),
        deduce(_under(kripke.house, game.record_for(seat))),
    ):
        found = notepad.deals, notepad.counts, notepad.solutions
        expect(found, expected, f"the notepad of {seat} in {record_to_json(full)}")


def telling_formula(kripke: Kripke, random: Random) -> str:
    """Most random formulas are plainly true or false, so grow one that tells worlds apart."""
    telling = text = ""
    for _ in range(_TRIES_PER_FORMULA):
        depth = random.choice((1, 1, 1, 2)) if telling else random.choice((0, 0, 1))
        text = random_formula(kripke.worlds[0], random, depth, around=telling)
        if 0 < len(kripke.where(text)) < len(kripke.worlds):
            telling = text
    return text if random.random() < _ANY_FORMULA or not telling else telling


def check_formula(kripke: Kripke, text: str, random: Random) -> None:
    """In a world where it is true and in one where it is false, as far as there are such."""
    true = kripke.where(text)
    for numbers in filter(None, (true, set(range(len(kripke.worlds))) - true)):
        world = kripke.worlds[random.choice(sorted(numbers))]
        record = _under(kripke.house, world.record())
        answer, place = query(record, text, megabytes=_QUERY_MEGABYTES), record_to_json(record)
        expect(answer.value, numbers is true, f"{text} in {place}")
        if answer.world and len(answer.seats) == 1:
            other = replay(_under((), answer.world)).view(answer.seats[0])
            real = world.view(answer.seats[0])
            seen = real.hand, real.events[: len(other.events)]
            expect((other.hand, other.events), seen, f"the other world for {text} in {place}")


def _under(house: Sequence[tuple[str, str]], record: Record) -> Record:
    return replace(record, rules=replace(record.rules, house=tuple(house)))
