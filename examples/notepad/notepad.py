"""A Cluedo notepad as one might write it for oneself. It knows nothing of khfs."""

SUSPECTS = ["scarlet", "mustard", "white", "green", "peacock", "plum"]
WEAPONS = ["knife", "candlestick", "revolver", "rope", "pipe", "wrench"]
ROOMS = ["hall", "lounge", "dining", "kitchen", "ballroom"]
ROOMS += ["conservatory", "billiard", "library", "study"]
CARDS = SUSPECTS + WEAPONS + ROOMS
ENVELOPE = "envelope"


class Notepad:
    """Each note says that from ``least`` to ``most`` of some cards are with an owner."""

    def __init__(self, hand_sizes):
        self.owners = [*range(len(hand_sizes)), ENVELOPE]
        self.notes = [(ENVELOPE, kind, 1, 1) for kind in (SUSPECTS, WEAPONS, ROOMS)]
        self.notes += [(player, CARDS, size, size) for player, size in enumerate(hand_sizes)]

    def has(self, owner, cards):
        self.notes.append((owner, cards, len(cards), len(cards)))

    def has_none(self, player, cards):
        self.notes.append((player, cards, 0, 0))

    def has_one_of(self, player, cards):
        self.notes.append((player, cards, 1, len(cards)))

    def wrong_accusation(self, cards):
        self.notes.append((ENVELOPE, cards, 0, len(cards) - 1))

    def possible_owners(self):
        """For each card, the owners that it has in some deal that fits the notes."""
        grid = self.filled_in({card: set(self.owners) for card in CARDS})
        found = {card: set() for card in CARDS}
        for card in CARDS:
            for owner in grid[card] - found[card]:
                for other, (its_owner,) in self.some_deal({**grid, card: {owner}}).items():
                    found[other].add(its_owner)
        return found

    def filled_in(self, grid):
        """The grid with all that follows from one note at a time; empty if a note is broken."""
        grid, changed = dict(grid), True
        while changed:
            changed = False
            for owner, cards, least, most in self.notes:
                maybe = [card for card in cards if owner in grid[card]]
                unsure = [card for card in maybe if len(grid[card]) > 1]
                sure = len(maybe) - len(unsure)
                if len(maybe) < least or sure > most:
                    return {}
                for card in unsure if sure == most or len(maybe) == least else []:
                    grid[card] = grid[card] - {owner} if sure == most else {owner}
                    changed = True
        return grid

    def some_deal(self, grid):
        """A grid with one owner for each card, found by trial; empty if there is none."""
        if not (grid := self.filled_in(grid)):
            return {}
        # The cards of a show that is still unexplained are the likeliest to go wrong.
        shown = [
            card
            for owner, cards, least, _ in self.notes
            if least == 1 and all(grid[card] != {owner} for card in cards)
            for card in cards
            if owner in grid[card]
        ]
        unsure = shown or [card for card in CARDS if len(grid[card]) > 1]
        if not unsure:
            return grid
        card = min(unsure, key=lambda card: len(grid[card]) / (1 + shown.count(card)))
        deals = (self.some_deal({**grid, card: {owner}}) for owner in grid[card])
        return next(filter(None, deals), {})
