"""A correct implementation that shares no code with the engine. The zoo's members are edits of it.

It also runs as a program. Each edit must match exactly once, so change a line here with care.
"""

import json
import random
import sys
from typing import Any

Json = dict[str, Any]
DECKS = {
    "khfs": ["JC JD JH JS QC QD QH QS KC KD KH KS", "AH 2H 3H 4H 5H 6H 7H 8H 9H 10H"],
    "cluedo": [
        "scarlet mustard white green peacock plum",
        "knife candlestick revolver rope pipe wrench",
        "hall lounge dining kitchen ballroom conservatory billiard library study",
    ],
}
OPTIONS: dict[str, list[Any]] = {
    "leftovers": ["none", "dealt"],
    "turns": ["in_order", "free"],
    "out_players_ask": [False, True],
    "accusers": ["anyone", "asker"],
    "wrong_guess": ["secret", "announced"],
    "last_player": ["plays_on", "wins"],
}
RANDOM = random.Random(1)


class Refusal(Exception):
    pass


def need(condition: object, reason: str) -> None:
    if not condition:
        raise Refusal(reason)


def read_table(rules: Json, players: int) -> list[list[str]]:
    for name in rules.keys() - {"deck"}:
        need(name in OPTIONS, "unknown option")
        need(repr(rules[name]) in map(repr, OPTIONS[name]), "unknown value")
    need(2 <= players <= 10, "no such table")
    deck = rules.get("deck", "khfs")
    if not isinstance(deck, dict):
        need(deck in list(DECKS), "unknown deck")
        return [kind.split() for kind in DECKS[deck]]
    kinds = list(deck.values())
    need(len(kinds) >= 2, "too few kinds")
    need(all(isinstance(kind, list) and len(kind) >= 2 for kind in kinds), "too few cards")
    cards = [card for kind in kinds for card in kind]
    need(all(isinstance(card, str) and cards.count(card) == 1 for card in cards), "bad card")
    return kinds


def deal(rules: Json, players: int) -> Json:
    kinds = read_table(rules, players)
    solution = [RANDOM.choice(kind) for kind in kinds]
    pack = [card for kind in kinds for card in kind if card not in solution]
    need(rules.get("leftovers") == "dealt" or len(pack) % players == 0, "no even deal")
    RANDOM.shuffle(pack)
    return {"solution": solution, "hands": [pack[seat::players] for seat in range(players)]}


class Game:
    def __init__(self, rules: Json, solution: list[str], hands: list[list[str]]) -> None:
        self.kinds = read_table(rules, len(hands))
        self.rules = {name: values[0] for name, values in OPTIONS.items()} | rules
        self.solution, self.hands, self.seats = solution, hands, len(hands)
        need(self.one_of_each(solution), "bad centre")
        pack = [card for kind in self.kinds for card in kind if card not in solution]
        held = [card for hand in hands for card in hand]
        need(sorted(held) == sorted(pack), "bad hands")
        spread = max(map(len, hands)) - min(map(len, hands))
        need(spread <= (1 if self.rules["leftovers"] == "dealt" else 0), "bad sizes")
        self.asker = -1
        self.named: list[str] = []
        self.owing: int | None = None
        self.winner: int | None = None
        self.out: list[int] = []
        self.events: list[Json] = []

    def one_of_each(self, cards: list[str]) -> bool:
        return len(cards) == len(self.kinds) and all(set(k) & set(cards) for k in self.kinds)

    def left_of(self, seat: int) -> list[int]:
        return [(seat + step) % self.seats for step in range(1, self.seats + 1)]

    def may_ask(self, seat: int) -> bool:
        return self.rules["out_players_ask"] or seat not in self.out

    def phase(self) -> str:
        if self.winner is not None or len(self.out) == self.seats:
            return "over"
        return "ask" if self.owing is None else "show"

    def to_act(self) -> int | None:
        if self.phase() != "ask" or self.rules["turns"] == "free":
            return self.owing
        return next(filter(self.may_ask, self.left_of(self.asker)), None)

    def act(self, action: Json) -> None:
        seat = action["player"]
        need(0 <= seat < self.seats, "no such seat")
        need(self.phase() != "over", "game over")
        if action["type"] == "show":
            self.show(seat, action["card"])
        else:
            (self.ask if action["type"] == "ask" else self.accuse)(seat, action["cards"])

    def ask(self, seat: int, cards: list[str]) -> None:
        need(self.one_of_each(cards), "bad question")
        need(self.owing is None, "answer first")
        need(self.may_ask(seat), "out of the game")
        need(self.to_act() in (None, seat), "out of turn")
        self.asker, self.named = seat, cards
        self.events.append({"type": "ask", "player": seat, "cards": cards})
        for other in self.left_of(seat)[:-1]:
            if any(card in self.hands[other] for card in cards):
                self.owing = other
                break
            self.events.append({"type": "pass", "player": other})

    def show(self, seat: int, card: str) -> None:
        need(seat == self.owing, "nothing owed")
        need(card in self.named, "not named")
        need(card in self.hands[seat], "not held")
        self.events.append({"type": "show", "player": seat, "card": card, "to": self.asker})
        self.owing = None

    def accuse(self, seat: int, cards: list[str]) -> None:
        need(self.one_of_each(cards), "bad guess")
        need(self.named, "too early")
        need(self.owing is None, "wait for the card")
        need(seat not in self.out, "no second guess")
        need(self.rules["accusers"] == "anyone" or seat == self.asker, "not the asker")
        correct = set(cards) == set(self.solution)
        verdict = {"correct": correct, "solution": self.solution}
        self.events.append({"type": "accuse", "player": seat, "cards": cards, **verdict})
        if correct:
            self.winner = seat
            return
        self.out.append(seat)
        left = [other for other in range(self.seats) if other not in self.out]
        if len(left) == 1 and self.rules["last_player"] == "wins":
            self.winner = left[0]

    def seen(self, event: Json, viewer: int | None) -> Json:
        event = dict(event)
        if event["type"] == "show" and viewer not in (event.pop("to"), event["player"]):
            event["card"] = None
        if event["type"] == "accuse" and not event["correct"] and viewer != event["player"]:
            event["solution"] = None
            if self.rules["wrong_guess"] == "secret":
                event["cards"] = None
        return event

    def view(self, viewer: int | None) -> Json:
        return {
            "hand": [] if viewer is None else self.hands[viewer],
            "hand_sizes": [len(hand) for hand in self.hands],
            "phase": self.phase(),
            "to_act": self.to_act(),
            "out": self.out,
            "winner": self.winner,
            "events": [self.seen(event, viewer) for event in self.events],
        }


class Session:
    game: Game

    def reply(self, request: Json) -> Json:
        try:
            return self.answer(request["op"], request)
        except Refusal as refusal:
            return {"ok": False, "reason": str(refusal)}

    def answer(self, op: str, request: Json) -> Json:
        if op == "hello":
            options = {"deck": ["cluedo", "custom"], **{n: v[1:] for n, v in OPTIONS.items()}}
            offer = {"options": options, "players": list(range(2, 11)), "deals": True}
            return {"protocol": 1, "name": "plain", **offer}
        if op == "deal":
            return deal(request["rules"], request["players"])
        if op == "view":
            return self.game.view(request["player"])
        if op == "new":
            self.game = Game(request["rules"], request["solution"], request["hands"])
        else:
            self.game.act(request["action"])
        return {"ok": True}


if __name__ == "__main__":
    session = Session()
    for line in sys.stdin:
        print(json.dumps(session.reply(json.loads(line))), flush=True)
