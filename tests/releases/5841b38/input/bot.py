"""A whole bot: it asks about the likeliest solution, and accuses when no other is left."""

from khfs_ref import Accuse


def act(turn):
    if turn.shows:
        return turn.random.choice(turn.shows)
    solution = turn.notepad.solution
    if solution and Accuse(turn.seat, solution) in turn.accusations:
        return Accuse(turn.seat, solution)
    if turn.may_wait:
        return None
    deals = turn.notepad.solutions
    choices = turn.questions or turn.accusations
    most = max(deals.get(choice.cards, 0) for choice in choices)
    return turn.random.choice([each for each in choices if deals.get(each.cards, 0) == most])
