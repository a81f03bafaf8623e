"""A correct implementation of the protocol that shares no code with the engine.

Each decision is a method of its own, so that a fake can get just that one wrong.
"""

from collections.abc import Callable
from copy import copy
from random import Random
from typing import Any

Message = dict[str, Any]
_WEAPONS = "knife candlestick revolver rope pipe wrench"
_ROOMS = "hall lounge dining kitchen ballroom conservatory billiard library study"
DECKS = {
    "khfs": ["JC JD JH JS QC QD QH QS KC KD KH KS", "AH 2H 3H 4H 5H 6H 7H 8H 9H 10H"],
    "cluedo": ["scarlet mustard white green peacock plum", _WEAPONS, _ROOMS],
    "orchid": ["scarlet mustard orchid green peacock plum", _WEAPONS, _ROOMS],
    "master": [
        "scarlet mustard white green peacock plum rose gray brunette peach",
        f"{_WEAPONS} poison horseshoe",
        "dining kitchen conservatory billiard library studio "
        "courtyard gazebo drawing carriage trophy fountain",
    ],
}
OPTIONS: dict[str, list[Any]] = {
    "leftovers": ["none", "dealt", "face_up", "face_down"],
    "turns": ["in_order", "free", "after_shower"],
    "out_players_ask": [False, True],
    "accusers": ["anyone", "asker", "turn"],
    "wrong_guess": ["secret", "announced"],
    "last_player": ["plays_on", "wins"],
    "answers": ["first", "all", "chosen"],
    "shown_to": ["asker", "everyone"],
    "out_hand": ["kept", "revealed"],
}
STANDARD = {"deck": "khfs"} | {name: values[0] for name, values in OPTIONS.items()}


class FailedCheck(Exception):
    pass


def need(*checks: Callable[[], object]) -> None:
    for check in checks:
        if not check():
            raise FailedCheck(check.__name__)


class Plain:
    def __init__(self, seed: int | None = None) -> None:
        self.random = Random(seed)
        self.memory: dict[object, Any] = {}  # for a fake to keep things from game to game

    def reply(self, request: Message) -> Message:
        self.request = request
        try:
            reply: Message = getattr(self, request["op"])()
        except FailedCheck as failed:
            return {"ok": False, "reason": self.refuse(str(failed))}
        return reply

    def refuse(self, check: str) -> str:
        return f"not so: {check}"

    def hello(self) -> Message:
        options = {name: values[1:] for name, values in OPTIONS.items()}
        options["deck"] = [*list(DECKS)[1:], "custom"]
        options["hand_size"] = list(range(1, 32))
        offer = {"options": options, "players": list(range(2, 11)), "deals": True}
        return {"protocol": 1, "name": "fake", **offer}

    # Setting up

    def set_table(self, seats: int) -> None:
        self.rules = self.read_rules()
        self.seats = seats
        need(self.knows_options, self.knows_values, self.is_table)
        self.kinds = self.read_kinds()
        need(self.is_deck)

    def read_rules(self) -> Message:
        return STANDARD | dict(self.request["rules"])

    def knows_options(self) -> bool:
        return self.rules.keys() - {"hand_size"} == STANDARD.keys()

    def knows_values(self) -> bool:
        deck = self.rules["deck"]
        known = all(repr(self.rules[name]) in map(repr, OPTIONS[name]) for name in OPTIONS)
        known = known and ("hand_size" not in self.rules or self.may_set_hand_size())
        return known and (isinstance(deck, dict) or deck in list(DECKS))

    def may_set_hand_size(self) -> bool:
        size = self.rules["hand_size"]
        return type(size) is int and size >= 1 and (self.lays_face_up() or self.lays_face_down())

    def hand_size(self) -> int | None:
        return int(self.rules["hand_size"]) if "hand_size" in self.rules else None

    def is_table(self) -> bool:
        return 2 <= self.seats <= 10

    def read_kinds(self) -> list[list[str]]:
        deck = self.rules["deck"]
        if isinstance(deck, dict):
            return list(deck.values())
        return [kind.split() for kind in DECKS.get(str(deck), DECKS["khfs"])]

    def is_deck(self) -> bool:
        cards = [card for kind in self.kinds for card in kind]
        return (
            len(self.kinds) >= 2
            and all(isinstance(kind, list) and len(kind) >= 2 for kind in self.kinds)
            and all(isinstance(card, str) and cards.count(card) == 1 for card in cards)
        )

    def lays_face_up(self) -> bool:
        return bool(self.rules["leftovers"] == "face_up")

    def lays_face_down(self) -> bool:
        return bool(self.rules["leftovers"] == "face_down")

    def pack(self) -> list[str]:
        return [card for kind in self.kinds for card in kind if card not in self.solution]

    def deal(self) -> Message:
        dealer = copy(self)  # the game in progress is left alone
        dealer.set_table(self.request["players"])
        dealer.solution = dealer.draw()
        need(dealer.can_deal)
        return dealer.dealt(dealer.shuffled())

    def draw(self) -> list[str]:
        return [self.random.choice(kind) for kind in self.kinds]

    def can_deal(self) -> bool:
        if size := self.hand_size():
            return size * self.seats <= len(self.pack())
        return self.rules["leftovers"] != "none" or len(self.pack()) % self.seats == 0

    def shuffled(self) -> list[str]:
        pack = self.pack()
        self.random.shuffle(pack)
        return pack

    def dealt(self, pack: list[str]) -> Message:
        has_rest = self.lays_face_up() or self.lays_face_down()
        end = self.seats * (self.hand_size() or len(pack) // self.seats) if has_rest else len(pack)
        hands = [pack[seat : end : self.seats] for seat in range(self.seats)]
        rest = {self.rules["leftovers"]: pack[end:]} if has_rest else {}
        return {"solution": self.solution, "hands": hands, **rest}

    def new(self) -> Message:
        self.solution = self.request["solution"]
        self.hands = self.request["hands"]
        self.sizes = [len(hand) for hand in self.hands]
        self.set_table(len(self.hands))
        self.face_up = self.request.get("face_up", []) if self.lays_face_up() else []
        self.face_down = self.request.get("face_down", []) if self.lays_face_down() else []
        self.held = [card for hand in (self.face_up, self.face_down, *self.hands) for card in hand]
        need(self.is_centre, self.is_pack, self.sizes_fit)
        need(self.few_lie_face_up, self.few_lie_face_down, self.has_the_hand_size)
        self.start()
        return {"ok": True}

    def one_of_each(self, cards: list[str]) -> bool:
        return len(cards) == len(self.kinds) and all(set(k) & set(cards) for k in self.kinds)

    def is_centre(self) -> bool:
        return self.one_of_each(self.solution)

    def is_pack(self) -> bool:
        return sorted(self.held) == sorted(self.pack())

    def sizes_fit(self) -> bool:
        return max(self.sizes) - min(self.sizes) <= int(self.rules["leftovers"] == "dealt")

    def few_lie_face_up(self) -> bool:
        return self.hand_size() is not None or len(self.face_up) < self.seats

    def few_lie_face_down(self) -> bool:
        return self.hand_size() is not None or len(self.face_down) < self.seats

    def has_the_hand_size(self) -> bool:
        return self.hand_size() in (None, self.sizes[0])

    def start(self) -> None:
        self.asker = -1
        self.named: list[str] = []
        self.owing: int | None = None
        self.showed: int | None = None
        self.accused = False
        self.winner: int | None = None
        self.out: list[int] = []
        self.events: list[Message] = []
        self.turn = 0
        self.has_asked = False

    # Playing

    def act(self) -> Message:
        action = self.request["action"]
        self.type = action["type"]
        self.card = action.get("card")
        self.to = action.get("to")
        self.seat = self.read_seat()
        self.cards = self.read_cards()
        need(self.is_seat, self.goes_on)
        getattr(self, self.type)()
        return {"ok": True}

    def ends_turns(self) -> bool:
        return False

    def has_the_turn(self) -> bool:
        return not self.ends_turns() or self.seat == self.turn

    def is_first_question(self) -> bool:
        return not (self.ends_turns() and self.has_asked)

    def end_turn(self) -> None:
        need(self.has_the_turn, self.is_time_to_end)
        self.pass_turn()

    def is_time_to_end(self) -> bool:
        return self.owing is None

    def pass_turn(self) -> None:
        self.turn = self.next_to_have_it()
        self.has_asked = False

    def next_to_have_it(self) -> int:
        return next((seat for seat in self.left_of(self.turn) if seat not in self.out), self.turn)

    def read_seat(self) -> int:
        return int(self.request["action"]["player"])

    def read_cards(self) -> list[str]:
        return list(self.request["action"].get("cards", ()))

    def is_seat(self) -> bool:
        return 0 <= self.seat < self.seats

    def goes_on(self) -> bool:
        return self.phase() != "over"

    def phase(self) -> str:
        if self.winner is not None or len(self.out) == self.seats:
            return "over"
        return "ask" if self.owing is None else "show"

    def left_of(self, seat: int) -> list[int]:
        return [(seat + step) % self.seats for step in range(1, self.seats + 1)]

    def may_ask(self, seat: int) -> bool:
        return self.rules["out_players_ask"] or seat not in self.out

    def queue(self) -> list[int]:
        """The seats in the order in which the next question is offered to them."""
        if self.rules["turns"] == "after_shower" and self.showed is not None:
            return self.left_of(self.showed)
        return self.left_of(self.asker)

    def next_asker(self) -> int | None:
        is_free = self.rules["turns"] == "free"
        return None if is_free else next(filter(self.may_ask, self.queue()), None)

    def log(self, kind: str, seat: int, **details: object) -> None:
        self.events.append({"type": kind, "player": seat, **details})

    def logged(self, kind: str) -> list[Message]:
        return [event for event in self.events if event["type"] == kind]

    def ask(self) -> None:
        need(self.is_question, self.is_time_to_ask, self.is_put_to_another)
        need(self.is_asking_seat, self.is_in_turn, self.has_the_turn, self.is_first_question)
        self.has_asked = True
        self.asker = self.seat
        self.named = self.cards
        self.showed = None
        self.accused = False
        self.log("ask", self.seat, cards=self.cards, **{"to": self.to} if self.chooses() else {})
        self.waiting = self.answerers()
        self.go_round()

    def is_question(self) -> bool:
        return self.one_of_each(self.cards)

    def is_time_to_ask(self) -> bool:
        return self.owing is None

    def chooses(self) -> bool:
        return bool(self.rules["answers"] == "chosen")

    def is_put_to_another(self) -> bool:
        return not self.chooses() or self.to in self.left_of(self.seat)[:-1]

    def is_asking_seat(self) -> bool:
        return self.may_ask(self.seat)

    def is_in_turn(self) -> bool:
        return self.next_asker() in (None, self.seat)

    def answerers(self) -> list[int]:
        return [self.to] if self.chooses() else self.left_of(self.asker)[:-1]

    def matches(self, seat: int) -> list[str]:
        return [card for card in self.named if card in self.hands[seat]]

    def must_show(self, seat: int) -> bool:
        return bool(self.matches(seat))

    def go_round(self) -> None:
        while self.waiting:
            seat = self.waiting.pop(0)
            if self.must_show(seat):
                self.owing = seat
                return
            self.log("pass", seat)

    def show(self) -> None:
        need(self.owes, self.is_named, self.is_held)
        self.log("show", self.seat, card=self.card, asker=self.asker)
        self.settle()

    def settle(self) -> None:
        self.owing = None
        self.showed = self.seat
        if self.goes_past_a_show():
            self.go_round()

    def goes_past_a_show(self) -> bool:
        return bool(self.rules["answers"] == "all")

    def card_to_show(self) -> str:
        """For a fake that picks the card itself."""
        return max(self.matches(self.seat))

    def owes(self) -> bool:
        return self.seat == self.owing

    def is_named(self) -> bool:
        return self.card in self.named

    def is_held(self) -> bool:
        return self.card in self.hands[self.seat]

    def accuse(self) -> None:
        need(self.is_guess, self.has_begun, self.is_time_to_guess, self.is_in, self.may_accuse)
        need(self.has_the_turn)
        correct = self.is_right()
        self.log("accuse", self.seat, cards=self.cards, correct=correct, solution=self.solution)
        if self.reveals_hand():
            self.events[-1]["hand"] = list(self.hands[self.seat])
        self.accused = True
        (self.win if correct else self.lose)()
        if not correct and self.wrong_guess_ends_turn():
            self.pass_turn()

    def wrong_guess_ends_turn(self) -> bool:
        return True

    def is_guess(self) -> bool:
        return self.one_of_each(self.cards)

    def has_begun(self) -> bool:
        return bool(self.named) or self.rules["accusers"] == "turn"

    def is_time_to_guess(self) -> bool:
        return self.owing is None

    def is_in(self) -> bool:
        return self.seat not in self.out

    def may_accuse(self) -> bool:
        if self.rules["accusers"] == "turn":
            return self.has_just_asked() or self.could_ask_next()
        return self.rules["accusers"] == "anyone" or self.seat == self.asker

    def has_just_asked(self) -> bool:
        return self.seat == self.asker and not self.accused

    def could_ask_next(self) -> bool:
        return self.next_asker() in (None, self.seat)

    def reveals_hand(self) -> bool:
        return self.rules["out_hand"] == "revealed" and not self.is_right()

    def is_right(self) -> bool:
        return set(self.cards) == set(self.solution)

    def win(self) -> None:
        self.winner = self.seat

    def lose(self) -> None:
        self.out.append(self.seat)
        left = [seat for seat in range(self.seats) if seat not in self.out]
        if len(left) == 1 and self.last_player_wins():
            self.winner = left[0]

    def last_player_wins(self) -> bool:
        return bool(self.rules["last_player"] == "wins")

    # Seeing

    def view(self) -> Message:
        self.viewer = self.request["player"]
        return {
            "hand": self.hand(),
            "hand_sizes": [len(hand) for hand in self.hands],
            **({"face_up": self.face_up} if self.lays_face_up() else {}),
            **({"face_down_count": len(self.face_down)} if self.lays_face_down() else {}),
            "phase": self.phase(),
            "to_act": self.next_asker() if self.phase() == "ask" else self.owing,
            "out": self.out,
            "winner": self.winner,
            "events": self.history(),
        }

    def hand(self) -> list[str]:
        return [] if self.viewer is None else list(self.hands[self.viewer])

    def history(self) -> list[Message]:
        return [self.seen(event) for event in self.events]

    def seen(self, event: Message) -> Message:
        seen = {key: value for key, value in event.items() if key != "asker"}
        if event["type"] == "show" and not self.sees_card(event):
            seen["card"] = None
        if event["type"] == "accuse" and not self.hears_guess(event):
            seen["cards"] = None
        if event["type"] == "accuse" and not self.sees_centre(event):
            seen["solution"] = None
        return seen

    def sees_card(self, show: Message) -> bool:
        is_public = self.rules["shown_to"] == "everyone"
        return is_public or self.viewer in (show["asker"], show["player"])

    def hears_guess(self, guess: Message) -> bool:
        is_spoken = guess["correct"] or self.rules["wrong_guess"] == "announced"
        return bool(is_spoken or self.viewer == guess["player"])

    def sees_centre(self, guess: Message) -> bool:
        return bool(guess["correct"] or self.viewer == guess["player"])
