"""A whole bot: it asks about the likeliest solution, and accuses when it can learn no more."""

from khfs_ref import Accuse


def act(turn):
    if turn.shows:
        return turn.random.choice(turn.shows)
    deals = turn.notepad.solutions
    guess = Accuse(turn.seat, max(deals, key=deals.get))
    if (len(deals) == 1 or turn.is_stuck) and guess in turn.accusations:
        return guess
    if turn.may_wait:
        return None
    choices = turn.questions or turn.accusations
    most = max(deals.get(choice.cards, 0) for choice in choices)
    return turn.random.choice([each for each in choices if deals.get(each.cards, 0) == most])
