"""The two bots that come with khfs."""

from collections.abc import Sequence

from khfs_ref import Accuse, Action, Ask, Event, Fact, Show
from khfs_verify.bots.choices import likeliest_guess, telling_question
from khfs_verify.bots.turn import Bot, Turn


def random_bot(turn: Turn) -> Action | None:
    """Asks and shows at random. After one in twenty of its questions it guesses cards it has not
    seen."""
    choices: Sequence[Action] = turn.shows or turn.questions
    if choices:
        return turn.random.choice(choices)
    if turn.may_wait and (turn._position.asker != turn.seat or turn.random.randrange(20)):
        return None
    seen = {*turn.view.hand, *(turn.view.face_up or ())}
    seen.update(card for event in turn.view.events for card in _cards_seen(event))
    unseen = [guess for guess in turn.accusations if seen.isdisjoint(guess.cards)]
    return turn.random.choice(unseen or turn.accusations)


def _cards_seen(event: Event) -> Sequence[str]:
    if isinstance(event, Show):
        return [event.card] if event.card else []
    return getattr(event, "hand", None) or []


def deducing_bot(
    turn: Turn, *, questions: Sequence[Ask] = (), beliefs: Sequence[Fact] = ()
) -> Action | None:
    """Accuses as soon as its exact notepad is certain, asks for information, and shows the same
    card again where it can.

    A bot of your own may hand its turn over to this one. It then asks one of ``questions``, if
    there are any, and takes ``beliefs`` for true unless they contradict what it has seen.
    """
    if turn.shows:
        shown = _shown_before(turn) if turn.shows[1:] else set()
        return turn.random.choice([s for s in turn.shows if s.card in shown] or turn.shows)
    position, deductions = turn._position, turn._deductions
    solution = deductions.solution(position, beliefs)
    if solution and (accusation := Accuse(turn.seat, solution)) in turn.accusations:
        return accusation
    if turn.may_wait:
        return None
    puzzle = deductions.puzzle(position, beliefs)
    if turn.questions:
        return telling_question(questions or turn.questions, puzzle, turn.rules, turn.random)
    return likeliest_guess(turn.accusations, puzzle, turn.rules)


def _shown_before(turn: Turn) -> set[str | None]:
    """The cards of this seat that the asker has seen."""
    position = turn._position
    seen = position.game.view(position.asker).events  # the seat knows who saw its own shows
    return {event.card for event in seen if isinstance(event, Show) and event.player == turn.seat}


BOTS: dict[str, Bot] = {"deducing": deducing_bot, "random": random_bot}
