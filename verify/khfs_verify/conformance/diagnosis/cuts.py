"""Ways to leave a run of steps out of a game, and to mend what follows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from typing import TypeVar

from khfs_ref import Accuse, Action, Ask, Game
from khfs_verify.conformance.games.drafts import Draft, question
from khfs_verify.conformance.scripts import Look, Script, attempt

T = TypeVar("T")
Cut = Callable[[Script], Script]  # which can be made in both of two twin games
SHORT = 24  # steps, up to which it is cheap to try everything
_STEPS_TO_MEND = 30_000  # in all, which allows every chunk of a game of a hundred


def without_chunks(items: Sequence[T]) -> Iterator[list[T]]:
    """``items`` less a run of them, the longest runs first: every run, if they are few."""
    size, is_short = len(items), len(items) <= SHORT
    while size:
        for start in range(0, len(items) - size + 1, 1 if is_short else size):
            yield [*items[:start], *items[start + size :]]
        size = size - 1 if is_short or size <= 2 else (size + 1) // 2


def cuts(script: Script) -> Iterator[Cut]:
    """Cuts that keep the last step.

    In a long game only some runs are tried with the rest mended, and then every run that needs no
    mending, since play stands after it as it stood before.
    """
    games, steps = script.games(), script.steps
    legal = [old is not new for old, new in pairwise(games)]
    *earlier, last = range(len(legal))
    is_short = len(legal) <= SHORT
    yield partial(_keeping, [*filter(legal.__getitem__, earlier), last])
    yield partial(_keeping, [*(i for i in earlier if not isinstance(steps[i], Look)), last])
    for kept in islice(without_chunks(earlier), _STEPS_TO_MEND // len(steps)):
        if is_short:
            yield partial(_keeping, [*kept, last])
            yield partial(_mended, [*kept, last], legal, False)
        yield partial(_mended, [*kept, last], legal, True)
    standings = [_standing(game) for game in games]
    for size in () if is_short else range(last, 0, -1):
        for start in range(last - size + 1):
            is_as_last = start and steps[start - 1] == steps[start + size - 1]  # the same is left
            if standings[start] == standings[start + size] and not is_as_last:
                yield partial(_keeping, [*range(start), *range(start + size, last + 1)])


def reseated(script: Script, legal: Sequence[bool]) -> Script:
    """Each step that should be legal is given to a seat that may now take it, or else left out."""
    draft = Draft(script.start())
    for step, is_due in zip(script.steps, legal, strict=True):
        if isinstance(step, Look) or not is_due or attempt(draft.game, step) is not draft.game:
            draft.add(step)
        elif isinstance(step, Ask | Accuse):
            draft.settle()
            draft.add(*_by_another(draft.game, step))
    return script.with_steps(draft.steps)


def _by_another(game: Game, action: Ask | Accuse) -> list[Action]:
    seats = game.askers if isinstance(action, Ask) else game.accusers
    if action.player in seats:
        return [action]
    if isinstance(action, Ask):
        return [question(game, seat, action.cards, action.to) for seat in seats[:1]]
    return [replace(action, player=seat) for seat in seats[:1]]


def _keeping(indices: list[int], script: Script) -> Script:
    return script.with_steps(script.steps[index] for index in indices)


def _mended(indices: list[int], legal: list[bool], may_turn: bool, script: Script) -> Script:
    """With the table turned, if it may be, so that seat 0 begins."""
    script, legal = _keeping(indices, script), [legal[index] for index in indices]
    steps = zip(script.steps, legal, strict=True)
    first = next((s.player for s, is_due in steps if is_due and isinstance(s, Ask | Accuse)), 0)
    return reseated(script.turned(first) if may_turn and first else script, legal)


def _standing(game: Game) -> object:
    return game.to_act, game.out, game.askers, game.phase == "show" and game.legal_actions()
