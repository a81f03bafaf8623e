"""A game against bots, through the routes that the page uses."""

import threading
from dataclasses import replace
from random import Random

import pytest

from khfs_ref import PRESETS, Accusation, Ask, BadInput, Rules, Show, load_rules
from khfs_verify import check, deduce
from khfs_verify.bots.guest import PERSON, names_for
from khfs_verify.bots.heuristics import deducing_bot
from khfs_verify.games.position import Position, dealt
from khfs_verify.selfcheck.samples import covering_options
from khfs_verify.web.game import BotGame
from support import ROOT
from web.tapping import Tab

SEAT = 1
HOUSE = ROOT / "examples" / "house"


def new_game(rules, players, seed=1):
    kinds = [PERSON if seat == SEAT else "deducing" for seat in range(players)]
    return dealt(rules, players, Random(seed), names_for(kinds, rules))


class Seat(Tab):
    """A tab on a game that is played on another thread. ``saved`` has each position."""

    def __init__(self, start, bot=deducing_bot, save=None):
        self.saved = [start]
        self.game = BotGame(start, SEAT, save or self.saved.append, "game.txt")
        bots = [self.game.decide if s == SEAT else bot for s in range(start.game.players)]
        threading.Thread(target=self.game.play, args=[bots, 0], daemon=True).start()
        super().__init__(self.game)
        self.heard.clear()
        self.wait()

    def wait(self):
        game = self.game
        with game.lock:
            assert game.lock.wait_for(lambda: game._turn or game.outcome or game._trouble, 120)
        return self.reload()

    def move(self, cards=()):
        """Ask for these cards or as advised, or else keep taking the first button."""
        version = self.state["version"]
        is_asking = self.step["prompt"].startswith("Guest asks")
        rooms = self.part("advice")["rooms"] if is_asking else []
        if rooms and rooms[0]["questions"]:
            self.send(rooms[0]["questions"][0]["command"])
        if is_asking and cards:
            picks = {f"card{kind}": card for kind, card in enumerate(cards)}
            self.send({"type": "Tap", "form": "question", "picks": picks})
        while self.state["version"] == version:
            self.send(next(iter(self.buttons("rows").values())))
        self.wait()


def tables():
    for options in covering_options()[::2]:
        yield Rules(PRESETS["cluedo"].deck, **options), 3
    for name in ("no-bluffs", "show-it-again", "shower-asks-next"):
        yield load_rules(HOUSE / f"{name}.json"), 4


@pytest.mark.parametrize(("rules", "players"), list(tables()))
def test_a_game_is_played_to_its_end_under_any_rules_with_nothing_to_decline(rules, players):
    seat = Seat(new_game(rules, players))
    while not seat.state["isOver"]:
        is_certain = seat.state["game"]["odds"][0]["solutions"] == 1
        assert is_certain or "Play on" not in seat.buttons("links")
        seat.move()
    assert check(seat.saved[-1].record()).ok
    assert seat.saved[-1].game.phase == "over"
    assert " won." in seat.step["prompt"]


def test_the_game_pauses_once_for_a_guess_that_was_asked_for():
    seat = Seat(new_game(PRESETS["cluedo"], 4))
    while "Guest asks" not in seat.step["prompt"]:
        seat.move()
    assert "Guess" not in seat.buttons("links")
    seat.tap("Let me guess after this")
    seat.move()
    assert seat.step["prompt"] == "Your guess names which suspect?"
    assert seat.buttons("unlikely")
    seat.tap("Play on")
    seat.wait().move()
    assert "Play on" not in seat.buttons("links")


def test_a_house_rule_orders_the_cards_and_refuses_in_its_own_words():
    seat = Seat(new_game(load_rules(HOUSE / "no-bluffs.json"), 4))
    while "Guest asks" not in seat.step["prompt"]:
        seat.move()
    own = seat.step["unlikely"][0]["buttons"]
    assert {each["note"] for each in own} == {"yours"}
    seat.send(own[0]["command"])
    seat.tap(next(iter(seat.buttons("rows"))))
    assert "from your own hand" in seat.tap("Ask", status=422)["trouble"]


def test_a_move_out_of_turn_or_from_a_stale_tab_does_nothing():
    seat = Seat(new_game(Rules(), 4))
    other = Tab(seat.game)
    for command in ({"type": "Wait"}, {"type": "Undo"}, {"type": "Tap", "form": "glimpse"}):
        assert "not your turn" in seat.send(command, 422)["trouble"]
    seat.move()
    moves = len(seat.saved)
    other.send(next(iter(other.buttons("rows").values())), 409)
    assert len(seat.saved) == moves


def test_a_move_is_shown_only_once_it_is_saved(monkeypatch):
    monkeypatch.setattr("khfs_verify.web.game._SECONDS_BETWEEN_SAVES", 0.01)
    has_room = threading.Event()

    def save(_):
        if not has_room.is_set():
            raise BadInput("game.txt: cannot write the file: No space left on device")

    seat = Seat(new_game(Rules(), 4), save=save)
    assert ("No space left" in seat.state["trouble"], seat.entries) == (True, [])
    has_room.set()
    while seat.wait().state["trouble"]:
        pass
    assert seat.entries


def all_that_is_sent(seat, questions):
    for cards in questions:
        for part in ("advice", "rivals", "corrections", *(f"reason/{n}/0" for n in range(4))):
            seat.part(part)
        for command in seat.buttons("rows", "unlikely").values() if seat.state["isOwnTurn"] else ():
            seat.send(command)
        seat.reload().move(cards)
    seat.get("replay")
    return [(reply.status, str(reply.headers), reply.text) for reply in seat.heard]


def scripted(real):
    """A bot that does, on any deal, all that the person saw the bots of the ``real`` game do."""

    def bot(turn):
        seen = real.record_for(SEAT).events[len(turn.record.events) :]
        if not seen or seen[0].player != turn.seat:
            return None
        match seen[0]:
            case Accusation() if turn.accusations:
                return next(a for a in turn.accusations if a.cards != turn._position.game.solution)
            case Show(card=None):
                return turn.shows[-1]
        return seen[0] if seen[0] in turn.actions else None

    return bot


def careless(turn):
    """Asks at random, and seat 0 makes a secret wrong guess if it can."""
    wrong = [a for a in turn.accusations if a.cards != turn._position.game.solution]
    if (
        turn.seat == 0
        and turn.rules.wrong_guess == "secret"
        and wrong
        and turn.rules.out_players_ask
    ):
        return wrong[-1]
    return None if turn.may_wait else turn.random.choice(turn.shows or turn.questions)


@pytest.mark.parametrize(
    ("rules", "players"),
    [
        (Rules(out_players_ask=True), 4),
        (PRESETS["cluedo-box"], 5),
        (PRESETS["cluedo-duel"], 2),
        (Rules(answers="chosen"), 4),
        (Rules(house=(("no lapses", "not lapsed"),)), 4),
    ],
)
def test_the_page_is_sent_the_same_on_twin_deals(rules, players):
    start = new_game(rules, players, seed=2)
    real = Seat(start, careless)
    held = set(start.game.hands[0])
    questions = [cards for cards in rules.deck.combinations if held & set(cards)][::40][:3]
    sent = all_that_is_sent(real, questions)
    end = real.saved[-1]
    deals = deduce(end.record_for(SEAT)).why("solution").deals
    other = next(each for each in deals if each.solution != start.game.solution)
    twin = Seat(Position.on_deal(replace(other, names=start.table.names)), scripted(end))
    assert all_that_is_sent(twin, questions) == sent
    assert twin.saved[-1].record().hands != end.record().hands
    assert any(isinstance(event, Ask) and event.player == SEAT for event in end.game.events)
