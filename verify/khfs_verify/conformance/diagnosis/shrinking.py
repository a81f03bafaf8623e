"""Making a failing game as short and as plain as it can be while it still fails in the same way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from time import monotonic
from typing import TypeVar

from khfs_ref import Accuse, Action, Ask, Game, Refused, Show
from khfs_verify.conformance.scripts import Look, Script, ScriptStep, attempt
from khfs_verify.conformance.transport.program import Difference

T = TypeVar("T")
Replay = Callable[[Script], Difference | None]
_SHORT = 24  # steps, up to which it is cheap to try every cut and to look at every view


def shrink(difference: Difference, replay: Replay, deadline: float) -> Difference:
    """Alternate between cutting the game down and looking for an earlier sign of the fault."""
    while True:
        difference = _cut_down(difference, replay, deadline)
        script = difference.script
        if not script.steps:
            return difference
        looks, actions = script.all_looks, script.actions
        early, late = actions[:-_SHORT], actions[-_SHORT:]
        watched = [*early, *looks, *(step for action in late for step in (action, *looks))]
        earlier = replay(script.with_steps(watched))
        if earlier is None or _moment(earlier) >= _moment(difference):
            return difference
        if monotonic() > deadline:
            return earlier
        difference = earlier


def contrasted(difference: Difference, replay: Replay) -> Difference:
    """Find out whether a legal action that went wrong goes right with other cards."""
    script = difference.script
    if script.steps and difference.expected.get("ok"):
        others = _plainer(script.games()[-2], script.steps[-1])
        if any(replay(script.with_steps([*script.steps[:-1], other])) is None for other in others):
            return replace(difference, cards_matter=True)
    return difference


def _moment(difference: Difference) -> tuple[int, bool]:
    steps = difference.script.steps
    return len(difference.script.actions), bool(steps) and isinstance(steps[-1], Look)


def _cut_down(best: Difference, replay: Replay, deadline: float) -> Difference:
    tried: set[str] = set()
    while True:
        weight = _weight(best.script)
        for candidate in _candidates(best.script):
            if monotonic() > deadline:
                return best
            if repr(candidate) in tried or not _is_lighter(candidate, weight):
                continue
            tried.add(repr(candidate))
            found = replay(candidate)
            if found and found.symptom == best.symptom:
                best = found
                break
        else:
            return best


def _is_lighter(candidate: Script, weight: tuple[int, ...]) -> bool:
    try:
        return _weight(candidate) < weight
    except Refused:  # without one of its options, the deal is no longer legal
        return False


def _weight(script: Script) -> tuple[int, ...]:
    plain, asked = _in_order(script), set[str]()
    oddities = (script.solution != plain.solution) + (script.hands != plain.hands)
    if not script.steps:
        return 0, 0, len(script.rules), oddities
    game = script.start()
    for action in script.actions:
        if not isinstance(action, Show) and 0 <= action.player < game.players:
            oddities += action.cards != game.rules.deck.sorted(action.cards)
            oddities += sum(card in game.hands[action.player] for card in action.cards)
            if isinstance(action, Ask):
                oddities += len(asked.intersection(action.cards))
                asked.update(action.cards)
    return len(script.actions), len(script.steps), len(script.rules), oddities


def _in_order(script: Script) -> Script:
    try:
        return Script.of(script.start())
    except Refused:
        return script


def without_chunks(items: Sequence[T]) -> Iterator[list[T]]:
    """``items`` less a run of them, the longest runs first."""
    size = len(items)
    while size:
        stride = 1 if len(items) <= _SHORT else size
        for start in range(0, len(items) - size + 1, stride):
            yield [*items[:start], *items[start + size :]]
        size = size - 1 if size <= 4 else (size + 1) // 2


def _candidates(script: Script) -> Iterator[Script]:
    if script.steps:
        games = script.games()
        # Each step with whether it was legal, so that it can be made legal again after a cut.
        marked = [(step, games[i] is not games[i + 1]) for i, step in enumerate(script.steps)]
        yield script.with_steps([*(s for s, legal in marked[:-1] if legal), script.steps[-1]])
        for kept in without_chunks(marked[:-1]):
            yield from _mended(script, [*kept, marked[-1]])
        if len(marked) <= _SHORT:
            for index, (step, legal) in enumerate(marked):
                for other in _plainer(games[index], step):
                    yield from _mended(
                        script, [*marked[:index], (other, legal), *marked[index + 1 :]]
                    )
    for option in script.rules:
        yield replace(script, rules={k: v for k, v in script.rules.items() if k != option})
    yield replace(script, solution=_in_order(script).solution)
    yield replace(script, hands=_in_order(script).hands)


def _plainer(game: Game, step: ScriptStep) -> Iterator[Action]:
    """The same kind of action with its cards in order, or about other cards."""
    if isinstance(step, Look | Show) or not 0 <= step.player < game.players:
        return
    deck = game.rules.deck
    if len(deck.sorted(step.cards)) == len(step.cards):
        yield replace(step, cards=deck.sorted(step.cards))
    yield replace(step, cards=game.solution)  # as a question it lapses, which saves the show
    asked = {card for event in game.events if isinstance(event, Ask) for card in event.cards}
    taken = {*game.hands[step.player], *asked}
    fresh = [[card for card in kind if card not in taken] for kind in deck.kinds]
    combinations = list(product(*(cards[:4] for cards in fresh[:3]), *(c[:1] for c in fresh[3:])))
    for cards in combinations[:16]:
        yield replace(step, cards=cards)


def _mended(script: Script, marked: list[tuple[ScriptStep, bool]]) -> Iterator[Script]:
    """The steps as they are; with the table turned so that seat 0 begins; and with each step that
    was legal given to a seat that may now take it."""
    steps = [step for step, _ in marked]
    yield script.with_steps(steps)
    first = next((step.player for step, legal in marked if legal and isinstance(step, Ask)), 0)
    if first:
        turned = script.with_steps(steps).turned(first)
        yield _reseated(turned, [(s, m[1]) for s, m in zip(turned.steps, marked, strict=True)])
    yield _reseated(script, marked)


def _reseated(script: Script, marked: list[tuple[ScriptStep, bool]]) -> Script:
    game, steps = script.start(), list[ScriptStep]()
    for step, was_legal in marked:
        if was_legal and not isinstance(step, Look) and attempt(game, step) is game:
            if game.phase == "show":
                steps.append(game.legal_actions()[0])
                game = game.apply(game.legal_actions()[0])
            if isinstance(step, Ask | Accuse) and attempt(game, step) is game:
                seated = (replace(step, player=seat) for seat in range(game.players))
                step = next((other for other in seated if attempt(game, other) is not game), step)
            if attempt(game, step) is game:
                continue
        steps.append(step)
        game = game if isinstance(step, Look) else attempt(game, step)
    return script.with_steps(steps)
