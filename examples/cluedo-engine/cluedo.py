"""Cluedo without the board, as one might write it with no thought of khfs.

It has one set of rules and keeps no history. It trusts its deal, picks the card to show itself, and
waits for each player to end their turn. ``adapter.py`` puts it on the protocol.
"""

import random
from dataclasses import dataclass, field

SUSPECTS = {"scarlet", "mustard", "white", "green", "peacock", "plum"}
WEAPONS = {"knife", "candlestick", "revolver", "rope", "pipe", "wrench"}
ROOMS = {"hall", "lounge", "dining", "kitchen", "ballroom"}
ROOMS |= {"conservatory", "billiard", "library", "study"}


class IllegalMove(Exception):
    pass


@dataclass
class Player:
    cards: list
    notebook: dict = field(default_factory=dict)  # who has shown this player which card
    eliminated: bool = False


class Cluedo:
    def __init__(self, envelope, hands):
        self.envelope = set(envelope)
        self.players = [Player(hand) for hand in hands]
        self.turn = 0
        self.has_suggested = False
        self.winner = None

    def suggest(self, player, cards):
        """Returns who disproves the suggestion and with which card, or None."""
        self.check_turn(player)
        self.check_cards(cards)
        if self.has_suggested:
            raise IllegalMove("one suggestion a turn")
        self.has_suggested = True
        for other in self.others():
            if held := [card for card in cards if card in self.players[other].cards]:
                card = random.choice(held)
                self.players[player].notebook[card] = other
                return other, card
        return None

    def accuse(self, player, cards):
        self.check_turn(player)
        self.check_cards(cards)
        if set(cards) == self.envelope:
            self.winner = player
            return
        self.players[player].eliminated = True
        self.end_turn(player)
        if sum(not each.eliminated for each in self.players) == 1:
            self.winner = self.turn

    def end_turn(self, player):
        self.check_turn(player)
        self.turn = next(other for other in self.others() if not self.players[other].eliminated)
        self.has_suggested = False

    def screen(self, player):
        """All that is sent to this player's browser."""
        return {
            "cards": self.players[player].cards,
            "notebook": self.players[player].notebook,
            "card_counts": [len(each.cards) for each in self.players],
            "eliminated": [seat for seat, each in enumerate(self.players) if each.eliminated],
            "turn": self.turn,
            "winner": self.winner,
        }

    def others(self):
        count = len(self.players)
        return [(self.turn + step) % count for step in range(1, count)]

    def check_turn(self, player):
        if self.winner is not None:
            raise IllegalMove("the game is over")
        if player != self.turn:
            raise IllegalMove("it is not your turn")

    def check_cards(self, cards):
        if len(cards) != 3 or any(kind.isdisjoint(cards) for kind in (SUSPECTS, WEAPONS, ROOMS)):
            raise IllegalMove("name a suspect, a weapon and a room")
