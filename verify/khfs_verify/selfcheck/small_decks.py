"""Counting and nested knowledge against brute force, on decks small enough to list every world."""

from collections import Counter
from random import Random

from khfs_ref import Game, record_to_text, replay
from khfs_verify.formulas.reading import read_formula
from khfs_verify.knowledge.nested.querying import query
from khfs_verify.knowledge.notepads import deduce
from khfs_verify.selfcheck.brute_force import Kripke, all_deals, follow
from khfs_verify.selfcheck.samples import expect, random_play, small_games

_MOST_WORLDS = 600
_FORMULAS_PER_GAME = 4
_QUERY_MEGABYTES = 110


def check_small_decks(seed: int = 1, actions: int = 7) -> str:
    """Raises AssertionError at the first difference, and otherwise says what was compared."""
    random, compared = Random(seed), Counter[str]()
    for start in small_games(random):
        worlds, game = all_deals(start), start
        for game in random_play(start, random.randint(2, actions), random, boldness=0.3):
            worlds = follow(worlds, game)
            if len(worlds) > _MOST_WORLDS:
                break
        kripke, place = Kripke(worlds), f"after\n{record_to_text(game.record())}"
        for seat in (*range(game.players), None):
            _check_notepad(kripke, game, seat, place)
            compared["notepads"] += 1
        for _ in range(_FORMULAS_PER_GAME):
            _check_formula(kripke, game, random, place)
            compared["formulas"] += 1
    return f"{compared['notepads']} notepads, {compared['formulas']} formulas, every option"


def _check_notepad(kripke: Kripke, game: Game, seat: int | None, place: str) -> None:
    actual = kripke.worlds.index(game)
    (alike,) = (numbers for numbers in kripke.classes(seat) if actual in numbers)
    deals = {(*kripke.worlds[n].hands, kripke.worlds[n].solution) for n in alike}
    counts = {
        card: tuple(sum(card in deal[at] for deal in deals) for at in range(game.players + 1))
        for card in game.rules.deck.cards
    }
    expected = len(deals), counts, Counter(deal[-1] for deal in deals)
    for notepad in (
        deduce(game.record(), "spectator" if seat is None else seat),
        deduce(game.record_for(seat)),
    ):
        found = notepad.deals, notepad.counts, notepad.solutions
        expect(found, expected, f"the notepad of {seat} {place}")


def _check_formula(kripke: Kripke, game: Game, random: Random, place: str) -> None:
    """Most random formulas are plainly false, so take one that is true in only some worlds."""
    for _ in range(20):
        text = random_formula(game, random, random.randint(2, 4))
        true = kripke.where(read_formula(text, game.record()).formula)
        if 0 < len(true) < len(kripke.worlds):
            break
    for numbers in filter(None, (true, set(range(len(kripke.worlds))) - true)):
        world = kripke.worlds[random.choice(sorted(numbers))]
        answer = query(world.record(), text, megabytes=_QUERY_MEGABYTES)
        expect(answer.value, numbers is true, f"{text} in {world.hands} {place}")
        if answer.world and len(answer.seats) == 1:
            view = replay(answer.world).view(answer.seats[0])
            expect(view, world.view(answer.seats[0]), f"the other world for {text} {place}")


def random_formula(game: Game, random: Random, depth: int) -> str:
    seat, card = random.randrange(game.players), random.choice(game.rules.deck.cards)
    if depth == 0:
        return random.choice((f"holds({seat}, {card})", f"hidden({card})", f"solved({seat})"))
    part = random_formula(game, random, depth - 1)
    other = random_formula(game, random, random.randrange(depth))
    knows = f"K({seat}, {part})", f"not K({seat}, {part})", f"not K({seat}, not {part})"
    return random.choice(
        (*knows, *knows, f"C({part})", f"not C(not {part})", f"({part} or {other})")
    )
