"""Ways to leave a run of steps out of a game, and to mend what follows.

Making a failing game as short and as plain as it can be while it still fails in the same way.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise
from typing import TypeVar

from khfs_ref import Accuse, Action, Ask, Game, Show
from khfs_verify.conformance.checks.noninterference import Leak, Twins, find_leak
from khfs_verify.conformance.diagnosis.blame import blame
from khfs_verify.conformance.diagnosis.contrasts import plainer
from khfs_verify.conformance.generation.script_builder import Draft, question
from khfs_verify.conformance.protocol.oracle import is_same
from khfs_verify.conformance.protocol.program import Difference, Program
from khfs_verify.conformance.scripts import Look, Script, attempt, seat_of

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


Replay = Callable[[Script], Difference | None]
_OF_PLAY = (("phase",), ("to_act",), ("out",))
# The parts of a view that a refusal follows from. The others follow from the action alone.
_GROUNDS = {
    **dict.fromkeys(("PLAY-2", "ASK-3", "ACCUSE-3"), ("phase",)),
    **dict.fromkeys(("TURN-2", "TURN-3", "SHOW-1", "ACCUSE-5"), ("phase", "to_act")),
    **dict.fromkeys(("TURN-1", "ACCUSE-4"), ("out",)),
    "SHOW-3": ("hand",),
}


def shrink(difference: Difference, program: Program, replay: Replay) -> Difference:
    """Alternate between looking for an earlier sign of the fault and cutting the game down."""
    steps = difference.script.steps
    if len(steps) > SHORT and isinstance(steps[-1], Look):
        difference = _earlier(difference, replay, [steps[-1]], since=0) or difference
    while True:
        difference = _cut_down(difference, program, replay)
        script = difference.script
        if not script.steps or program.is_spent or _knows_better(difference, program):
            return difference
        if not (earlier := _earlier(difference, replay, script.all_looks, since=-SHORT)):
            return difference
        difference = earlier


def _knows_better(found: Difference, program: Program) -> bool:
    """Whether it misses a refusal although its view has all that the refusal follows from."""
    if "rule" not in found.expected or "views" in program.offer.lacks:
        return False
    script, keys = found.script, _GROUNDS.get(found.expected["rule"], ())
    viewer = seat_of(script.steps[-1]) if "hand" in keys else 0
    looked = program.play(script.with_steps([*script.steps[:-1], Look(viewer)]))
    if looked is None or not (looked.mismatch and "phase" in looked.expected):
        return False
    view = looked.replies[-1] or {}
    return all(is_same(key, looked.expected[key], view.get(key)) for key in keys)


def _earlier(found: Difference, replay: Replay, looks: list[Look], since: int) -> Difference | None:
    earlier = replay(_watched(found.script, looks, since))
    if earlier is None or _moment(earlier) >= _moment(found):
        return None
    # What an event shows or hides, or a hand shown wrongly from the start, causes no verdict.
    path = earlier.mismatch.path if earlier.mismatch else ()
    is_aside = len(path) > 2 or not (earlier.script.actions or path in _OF_PLAY)
    return None if is_aside and not isinstance(found.script.steps[-1], Look) else earlier


def _watched(script: Script, looks: list[Look], since: int = 0) -> Script:
    early, late = script.actions[:since], script.actions[since:]
    return script.with_steps([*early, *looks, *(step for act in late for step in (act, *looks))])


def _moment(difference: Difference) -> tuple[int, bool]:
    steps = difference.script.steps
    return len(difference.script.actions), bool(steps) and isinstance(steps[-1], Look)


def _cut_down(best: Difference, program: Program, replay: Replay) -> Difference:
    tried: set[object] = set()
    while True:
        weight, rule = _weight(best.script), blame(best)[0]
        for candidate in _candidates(best.script):
            if program.is_spent:
                return best
            key = len(candidate.rules), candidate.solution, candidate.hands, candidate.steps
            if key in tried or not program.offer.admits(candidate):
                continue
            tried.add(key)
            is_shorter = len(candidate.steps) < len(best.script.steps)
            found = replay(candidate) if is_shorter or _weight(candidate) < weight else None
            is_alike = found and (found.symptom == best.symptom or _is_of(found, best, rule))
            if found and is_alike and _weight(found.script) < weight:
                best = found
                break
        else:
            return best


def _is_of(found: Difference, best: Difference, rule: str) -> bool:
    """One fault can show in another part of a view."""
    is_same_kind = (found.outcome, found.aspect) == (best.outcome, best.aspect)
    return is_same_kind and rule != "PLAY-3" and blame(found)[0] == rule


def _weight(script: Script) -> tuple[int, ...]:
    plain, asked = _in_order(script), set[str]()
    oddities = (script.solution != plain.solution) + (script.hands != plain.hands)
    for action in script.actions:
        if not isinstance(action, Show) and 0 <= action.player < len(script.hands):
            oddities += action.cards != script.start().rules.deck.sorted(action.cards)
            oddities += len({*script.hands[action.player], *script.face_up} & {*action.cards})
            if isinstance(action, Ask):
                oddities += len(asked.intersection(action.cards)) + (action.to is not None)
                asked.update(action.cards)
    return len(script.actions), len(script.steps), len(script.rules), oddities


def _in_order(script: Script) -> Script:
    return script if script.rule_broken_by_deal else Script.of(script.start())


def _candidates(script: Script) -> Iterator[Script]:
    if script.steps:
        if len(script.steps) > SHORT:  # a question that lapses needs no show
            yield _lapsing(script)
        yield from (cut(script) for cut in cuts(script))
    if 0 < len(script.steps) <= SHORT:
        games, steps = script.games(), script.steps
        legal = [old is not new for old, new in pairwise(games)]
        for index, step in enumerate(steps):
            for other in plainer(games[index], step):
                changed = script.with_steps([*steps[:index], other, *steps[index + 1 :]])
                yield from (changed, reseated(changed, legal))
    for option in script.rules:
        fewer = replace(script, rules={k: v for k, v in script.rules.items() if k != option})
        if fewer.rule_broken_by_deal == script.rule_broken_by_deal:
            yield fewer
    yield script.with_steps(replace(s, to=None) if isinstance(s, Ask) else s for s in script.steps)
    yield replace(script, solution=_in_order(script).solution)
    yield replace(script, hands=_in_order(script).hands)


def _lapsing(script: Script) -> Script:
    *steps, last = script.steps
    lapses = [replace(s, cards=script.solution) if isinstance(s, Ask) else s for s in steps]
    return script.with_steps([*(step for step in lapses if not isinstance(step, Show)), last])


def shrink_leak(found: Leak, program: Program) -> Leak:
    """The tries are hardly confirmed, for speed. The last one is in full."""
    leak, tried = found, set[object]()
    while shorter := next(filter(None, _shorter_leaks(leak, program, tried)), None):
        leak = shorter
    confirmed = find_leak(program, leak.twins)
    return confirmed if isinstance(confirmed, Leak) else found


def _shorter_leaks(leak: Leak, program: Program, tried: set[object]) -> Iterator[Leak]:
    def size(script: Script) -> tuple[int, int]:
        return len(script.actions), len(script.steps)

    one, other, last = leak.twins.one, leak.twins.other, leak.twins.one.steps[-1]
    edits = [lambda script: _watched(script, [last])] if isinstance(last, Look) else []
    for edit in chain(edits, cuts(one)):
        if program.is_spent:
            return
        edited = edit(one)
        if not edited.steps or (edited.hands, edited.steps) in tried:
            continue
        tried.add((edited.hands, edited.steps))
        twins = Twins(seat_of(edited.steps[-1]), edited, edit(other))
        if twins.look_alike(program.offer.lacks):
            found = find_leak(program, twins, [leak.key])
            if isinstance(found, Leak) and size(found.twins.one) < size(one):
                yield found
