"""Cluedo without the board, as one might write it with no thought of khfs.

It has one set of rules and keeps no history. It trusts its deal, and picks the card to show itself.
``adapter.py`` puts it on the protocol.
"""

from dataclasses import dataclass

SUSPECTS = ["Scarlet", "Mustard", "White", "Green", "Peacock", "Plum"]
WEAPONS = ["Knife", "Candlestick", "Revolver", "Rope", "Pipe", "Wrench"]
ROOMS = [
    *["Hall", "Lounge", "Dining", "Kitchen", "Ballroom"],
    *["Conservatory", "Billiard", "Library", "Study"],
]


class IllegalMove(Exception):
    pass


@dataclass
class Player:
    cards: list
    eliminated: bool = False


class Cluedo:
    def __init__(self, envelope, hands):
        self.envelope = set(envelope)
        self.players = [Player(hand) for hand in hands]
        self.turn = 0
        self.has_suggested = False
        self.winner = None

    def suggest(self, player, suspect, weapon, room):
        """Returns who disproves the suggestion and with which card, or None."""
        self.check(player, suspect, weapon, room)
        if self.has_suggested:
            raise IllegalMove("one suggestion a turn")
        self.has_suggested = True
        for other in self.others():
            for card in self.players[other].cards:
                if card in (suspect, weapon, room):
                    return other, card
        return None

    def accuse(self, player, suspect, weapon, room):
        self.check(player, suspect, weapon, room)
        if {suspect, weapon, room} == self.envelope:
            self.winner = player
            return
        self.players[player].eliminated = True
        self.end_turn()
        if sum(not each.eliminated for each in self.players) == 1:
            self.winner = self.turn

    def end_turn(self):
        self.turn, self.has_suggested = self.next_player(), False

    def next_player(self):
        return next(other for other in self.others() if not self.players[other].eliminated)

    def others(self):
        count = len(self.players)
        return [(self.turn + step) % count for step in range(1, count)]

    def check(self, player, suspect, weapon, room):
        if self.winner is not None:
            raise IllegalMove("the game is over")
        if player != self.turn:
            raise IllegalMove("it is not your turn")
        if suspect not in SUSPECTS or weapon not in WEAPONS or room not in ROOMS:
            raise IllegalMove("name a suspect, a weapon and a room")
