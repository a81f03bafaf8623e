"""The two bots that come with khfs. Each is a function from a turn to an action."""

from collections.abc import Sequence

from khfs_ref import Accusation, Accuse, Action, Ask, Event, Fact, Show
from khfs_verify.bots.information import likeliest_guesses, most_informative_question
from khfs_verify.bots.turn import Bot, Turn

_QUESTIONS_PER_GUESS = 20  # of the random bot, on average


def deducing_bot(
    turn: Turn, *, questions: Sequence[Ask] = (), beliefs: Sequence[Fact] = ()
) -> Action | None:
    """Accuses as soon as its exact notepad is certain, asks for information, and shows the same
    card again where it can. Once it can learn nothing more, it makes its likeliest guess.

    A bot of your own may hand its turn over to this one. It then asks one of ``questions``, if
    there are any, and takes ``beliefs`` for true unless they contradict what it has seen.
    """
    if turn.shows:
        seen = _seen_by_asker(turn) if len(turn.shows) > 1 else set()
        return turn.random.choice([show for show in turn.shows if show.card in seen] or turn.shows)
    deductions = turn._deductions()
    solution = deductions.solution(turn._position, beliefs)
    if solution and Accuse(turn.seat, solution) in turn.accusations:
        return Accuse(turn.seat, solution)
    is_stuck = not solution and deductions.is_stuck(turn._position, beliefs)
    if turn.may_wait and not is_stuck:
        return None
    residual = deductions.residual(turn._position, beliefs)
    if is_stuck and (guesses := likeliest_guesses(turn.accusations, residual, turn.rules)):
        return turn.random.choice(guesses)  # or it would repeat another bot's secret wrong guess
    if turn.may_wait:
        return None
    if turn.questions:
        choices = questions or turn.questions
        return most_informative_question(choices, residual, turn.rules, turn.random)
    return (likeliest_guesses(turn.accusations, residual, turn.rules) or turn.accusations)[0]


def _seen_by_asker(turn: Turn) -> set[str | None]:
    """The cards of this seat that the asker has seen. A seat knows who saw its own shows."""
    position = turn._position
    events = position.game.view(position.asker).events
    return {event.card for event in events if isinstance(event, Show) and event.player == turn.seat}


def random_bot(turn: Turn) -> Action | None:
    """Asks and shows at random. Now and then, after its own question, it guesses unseen cards."""
    choices: Sequence[Action] = turn.shows or turn.questions
    if choices:
        return turn.random.choice(choices)
    if turn.may_wait:
        has_just_asked = turn._position.asker == turn.seat
        if not has_just_asked or turn.random.randrange(_QUESTIONS_PER_GUESS) != 0:
            return None
    seen = {*turn.view.hand, *(turn.view.face_up or ())}
    seen.update(card for event in turn.view.events for card in _cards_revealed(event))
    unseen = [guess for guess in turn.accusations if seen.isdisjoint(guess.cards)]
    return turn.random.choice(unseen or turn.accusations)


def _cards_revealed(event: Event) -> Sequence[str]:
    if isinstance(event, Show) and event.card:
        return [event.card]
    if isinstance(event, Accusation) and event.hand:
        return event.hand
    return []


BOTS: dict[str, Bot] = {"deducing": deducing_bot, "random": random_bot}
