"""Delta debugging of failures: from a failure in a long run to a short game that shows it.

In go a counterexample or a leak, and the program. Out comes a smaller one with the same symptom,
and the earlier games of the same process that it needs, if any. This module proposes the
candidates, and the minimiser of ``games.shrink`` does the search. Each candidate is played on the
program and judged by the oracle, so the result is a real failure. It is a local minimum, unless the
budget of requests ran out first.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from khfs_ref import Accuse, Action, Ask, Game, Show
from khfs_verify.conformance.checks.noninterference import Leak, Twins, find_leak
from khfs_verify.conformance.diagnosis.localisation import (
    simpler_actions,
    suspect_rules,
    with_dependencies,
    without_face_down_cards,
)
from khfs_verify.conformance.protocol.adaptation import adapted
from khfs_verify.conformance.protocol.oracle import is_same
from khfs_verify.conformance.protocol.program import Counterexample, PlayedGame, Program
from khfs_verify.conformance.protocol.turns import with_explicit_turns, without_implied_turns
from khfs_verify.conformance.scripts import Look, Script, ScriptBuilder, rule_broken, seat_of
from khfs_verify.games.shrink import SHORT, deletions, minimise, reassigned

Replay = Callable[[Script], Counterexample | None]
Edit = Callable[[Script], Script]  # a function, so that the same edit can be made in both twins
History = Sequence[PlayedGame]

_TRIES_BY_CHANCE = 40  # of one game, on a program that picks cards at random
_STEPS_TO_REPAIR = 30_000  # in one pass, which allows every deletion in a game of a hundred
_CONTROL_STATE = (("phase",), ("to_act",), ("out",))
# The keys of a view from which each refusal follows. Other refusals follow from the action alone.
_KEYS_BEHIND_REFUSAL = {
    **dict.fromkeys(("PLAY-2", "ASK-3", "ACCUSE-3"), ("phase",)),
    **dict.fromkeys(("TURN-2", "TURN-3", "SHOW-1", "ACCUSE-5"), ("phase", "to_act")),
    **dict.fromkeys(("TURN-1", "ACCUSE-4"), ("out",)),
    "SHOW-3": ("hand",),
    "TURN-6": ("phase", "out"),
}


class Reproduction(NamedTuple):
    """A counterexample that fails in a new process, once the ``earlier`` games have been played.

    If it ``is_flaky``, it could not be made to fail again, and is as it was found.
    """

    counterexample: Counterexample
    earlier: History = ()
    is_flaky: bool = False


def reproduce(program: Program, found: Counterexample, history: History) -> Reproduction:
    """Shrink a failure that came after the games in ``history``. This restarts ``program``."""
    if _depends_on_its_picks(found, program):
        return Reproduction(_shrink(found, program, partial(_play_until_failure, program)))
    in_new_process = partial(_play_in_new_process, program, ())
    alone = in_new_process(found.script)
    if alone is None:
        return _reproduce_with_history(program, found, history)
    # One process for all the tries is far quicker, but only a new one is conclusive.
    shrunk = _shrink(alone, program, program.play)
    if shrunk is not alone:
        shrunk = in_new_process(shrunk.script) or _shrink(found, program, in_new_process)
    if shrunk.outcome != "timeout":
        shrunk = with_dependencies(shrunk, program)
    return Reproduction(shrunk)


def _depends_on_its_picks(found: Counterexample, program: Program) -> bool:
    """Whether a program that picks the cards to show fails the game, and then passes it again."""
    if found.error or "show_action" not in program.capabilities.lacks:
        return False
    if not _play_until_failure(program, found.script):
        return False
    return not all(program.play(found.script) for _ in range(_tries(found.script) // 4))


def _play_until_failure(program: Program, script: Script) -> Counterexample | None:
    return program.play_until_failure(script, _tries(script))


def _tries(script: Script) -> int:
    return _TRIES_BY_CHANCE if len(script.steps) < 4 * SHORT else 4


def _reproduce_with_history(
    program: Program, found: Counterexample, history: History
) -> Reproduction:
    def if_still_failing(_best: History, games: History) -> History | None:
        return games if games and _play_in_new_process(program, games, found.script) else None

    suffixes = (history[-count:] for count in (1, 8, len(history)))
    earlier = next((s for s in suffixes if _play_in_new_process(program, s, found.script)), ())
    if not (earlier and _play_in_new_process(program, earlier, found.script)):  # twice running
        return Reproduction(found, is_flaky=True)
    earlier = minimise(earlier, deletions, if_still_failing, give_up=program.is_over_budget)
    found = _shrink(found, program, partial(_play_in_new_process, program, earlier))
    if len(earlier) == 1:
        earlier = minimise(earlier, _shortened, if_still_failing, give_up=program.is_over_budget)
    return Reproduction(found, earlier)


def _play_in_new_process(
    program: Program, earlier: History, script: Script
) -> Counterexample | None:
    program.stop()
    for game in earlier:
        program.play(game.script)
    return program.play(script)


def _shortened(earlier: History) -> Iterable[History]:
    ((case, script),) = earlier
    return ([PlayedGame(case, script.with_steps(steps))] for steps in deletions(script.steps))


def _shrink(found: Counterexample, program: Program, replay: Replay) -> Counterexample:
    """Alternate between minimising the game and looking for an earlier sign of the fault.

    A wrong state may go unnoticed for several actions. Its first sign best points at the rule.
    """
    steps = found.script.steps
    if len(steps) > SHORT and isinstance(steps[-1], Look):
        found = _earlier_sign(found, replay, _with_looks(found.script, [steps[-1]])) or found
    while True:
        found = _minimal(found, program, replay)
        script = found.script
        if not script.steps or program.is_over_budget() or _is_only_a_missing_guard(found, program):
            return found
        earlier = _earlier_sign(found, replay, _with_looks(script, script.all_looks, since=-SHORT))
        if earlier is None:
            return found
        found = earlier


def _is_only_a_missing_guard(found: Counterexample, program: Program) -> bool:
    """Whether it misses a refusal although its wrong view is right in all that decides that."""
    if not found.expected_refusal or "views" in program.capabilities.lacks:
        return False
    *before, last = found.script.steps
    keys = _KEYS_BEHIND_REFUSAL.get(found.expected_refusal, ())
    viewer = seat_of(last) if "hand" in keys else 0
    looked = program.play(found.script.with_steps([*before, Look(viewer)]))
    if not (looked and looked.mismatch and looked.is_at_a_view):
        return False
    view = looked.replies[-1] or {}
    due = looked.expected
    return all(is_same(key, due[key], view.get(key)) for key in keys if key in due)


def _earlier_sign(found: Counterexample, replay: Replay, watched: Script) -> Counterexample | None:
    """A failure of ``watched`` that comes before ``found`` and could have caused it."""
    earlier = replay(watched)
    if earlier is None or _time_of(earlier) >= _time_of(found):
        return None
    if isinstance(found.script.steps[-1], Look):
        return earlier
    # A wrong verdict is not caused by what an event shows or hides, or by how the deal is shown.
    path = earlier.mismatch.path if earlier.mismatch else ()
    is_within_an_event = len(path) > 2 and path[2] != "correct"
    is_of_the_deal = not earlier.script.actions and path not in _CONTROL_STATE
    return None if is_within_an_event or is_of_the_deal else earlier


def _with_looks(script: Script, looks: list[Look], since: int = 0) -> Script:
    """The script's actions, with the looks at every moment from action number ``since``."""
    actions = with_explicit_turns(script).moves
    watched = (step for action in actions[since:] for step in (action, *looks))
    return script.with_steps([*actions[:since], *looks, *watched])


def _time_of(found: Counterexample) -> tuple[int, bool]:
    steps = found.script.steps
    return len(found.script.moves), bool(steps) and isinstance(steps[-1], Look)


def _minimal(found: Counterexample, program: Program, replay: Replay) -> Counterexample:
    capabilities = program.capabilities

    def candidates(best: Counterexample) -> Iterator[Script]:
        scripts = _simplifications(without_implied_turns(best.script))
        return (adapted(s, capabilities) for s in scripts if capabilities.admits(s))

    def test(best: Counterexample, script: Script) -> Counterexample | None:
        if len(script.steps) >= len(best.script.steps) and _size(script) >= _size(best.script):
            return None
        new = replay(script)
        is_better = new and _is_same_fault(new, best) and _size(new.script) < _size(best.script)
        return new if is_better else None

    def key(script: Script) -> tuple[object, ...]:
        return len(script.rules), script.solution, script.hands, script.steps

    return minimise(found, candidates, test, key=key, give_up=program.is_over_budget)


def _is_same_fault(new: Counterexample, best: Counterexample) -> bool:
    """Whether it has the same symptom, or another that points at the same rule."""
    if new.symptom == best.symptom:
        return True
    rule = suspect_rules(best)[0]
    return new.kind == best.kind and rule != "PLAY-3" and suspect_rules(new)[0] == rule


def _size(script: Script) -> tuple[int, ...]:
    """The order in which scripts shrink: fewer actions, steps, options, and unusual details."""
    return len(script.moves), len(script.steps), len(script.rules), _unusual_details(script)


def _unusual_details(script: Script) -> int:
    """How many details a reader, or ``localisation``, might wrongly take for the cause."""
    in_order = _with_sorted_deal(script)
    details = [script.solution != in_order.solution, script.hands != in_order.hands]
    asked: set[str] = set()
    for action in script.actions:
        if isinstance(action, Show) or not 0 <= action.player < len(script.hands):
            continue
        named = set(action.cards)
        details.append(action.cards != script.start().rules.deck.sorted(action.cards))
        details += [card in (*script.hands[action.player], *script.leftovers) for card in named]
        if isinstance(action, Ask):
            details += [card in asked for card in named]
            details.append(action.to is not None)
            asked |= named
    return details.count(True)


def _with_sorted_deal(script: Script) -> Script:
    return script if script.rule_broken_by_deal else Script.of(script.start())


def _simplifications(script: Script) -> Iterator[Script]:
    """The candidates, the boldest first: fewer steps, simpler actions, fewer options."""
    steps = script.steps
    if len(steps) > SHORT:
        yield _with_lapses(script)
    if steps:
        yield from (edit(script) for edit in _deleting_edits(script))
    if 0 < len(steps) <= SHORT:
        legal = script.legal_steps()
        for index, (step, game) in enumerate(zip(steps, script.games(), strict=False)):
            for simpler in simpler_actions(game, step):
                changed = script.with_steps([*steps[:index], simpler, *steps[index + 1 :]])
                yield changed
                yield _repaired(changed, legal)
    if steps and script.face_down:
        yield without_face_down_cards(script)
    for option in script.rules:
        fewer = replace(script, rules={k: v for k, v in script.rules.items() if k != option})
        if fewer.rule_broken_by_deal == script.rule_broken_by_deal:
            yield fewer
    yield script.with_steps(replace(s, to=None) if isinstance(s, Ask) else s for s in steps)
    yield replace(script, solution=_with_sorted_deal(script).solution)
    yield replace(script, hands=_with_sorted_deal(script).hands)


def _with_lapses(script: Script) -> Script:
    """The script with every question before the last step made to lapse, which saves the shows."""
    *steps, last = script.steps
    lapses = [replace(s, cards=script.solution) if isinstance(s, Ask) else s for s in steps]
    return script.with_steps([*(step for step in lapses if not isinstance(step, Show)), last])


def _deleting_edits(script: Script) -> Iterator[Edit]:
    """Edits that delete steps, though never the last, which is the one that fails."""
    steps = script.steps
    legal = script.legal_steps()
    *earlier, last = range(len(steps))
    is_short = len(steps) <= SHORT
    yield partial(_keeping, [*(i for i in earlier if legal[i]), last])
    yield partial(_keeping, [*(i for i in earlier if not isinstance(steps[i], Look)), last])
    for kept in islice(deletions(earlier), _STEPS_TO_REPAIR // len(steps)):
        if is_short:
            yield partial(_keeping, [*kept, last])
            yield partial(_keeping_repaired, [*kept, last], legal, rotate=False)
        yield partial(_keeping_repaired, [*kept, last], legal, rotate=True)
    if is_short:
        return
    # A long game has lost only some runs so far. Now try each that ends in the control state in
    # which it began, and so needs no repair.
    states = [_control_state(game) for game in script.games()]
    for size in range(last, 0, -1):
        for start in range(last - size + 1):
            repeats_last_try = start > 0 and steps[start - 1] == steps[start + size - 1]
            if states[start] == states[start + size] and not repeats_last_try:
                yield partial(_keeping, [*range(start), *range(start + size, last + 1)])


def _control_state(game: Game) -> object:
    owed = game.legal_actions() if game.phase == "show" else None
    return game.to_act, game.out, game.askers, owed


def _keeping(indices: list[int], script: Script) -> Script:
    return script.with_steps(script.steps[index] for index in indices)


def _keeping_repaired(
    indices: list[int], legal: list[bool], script: Script, *, rotate: bool
) -> Script:
    """With ``rotate``, the seats are first renumbered so that the one to begin is seat 0."""
    script = _keeping(indices, script)
    legal = [legal[index] for index in indices]
    legal_steps = (step for step, is_legal in zip(script.steps, legal, strict=True) if is_legal)
    first = next((step.player for step in legal_steps if isinstance(step, Ask | Accuse)), 0)
    return _repaired(script.rotated(first) if rotate and first else script, legal)


def _repaired(script: Script, legal: Sequence[bool]) -> Script:
    """The script with each step that should be ``legal`` made so, or else left out.

    Looks and illegal actions stay as they are, since the fault may need them.
    """
    builder = ScriptBuilder(script.start())
    for step, should_be_legal in zip(script.steps, legal, strict=True):
        if not (isinstance(step, Action) and should_be_legal and rule_broken(builder.game, step)):
            builder.add(step)
        elif not isinstance(step, Show):
            builder.show_owed_cards()
            if action := reassigned(builder.game, step):
                builder.add(action)
    return script.with_steps(builder.steps)


def shrink_leak(found: Leak, program: Program) -> Leak:
    """Shrink both twins by the same edits. Only the result gets all the reruns that confirm it."""

    def candidates(best: Leak) -> Iterator[tuple[Script, Edit]]:
        one = without_implied_turns(best.twins.one)
        last = one.steps[-1]
        edits: Iterable[Edit] = _deleting_edits(one)
        if isinstance(last, Look):  # the leak may show at an earlier moment
            edits = chain([partial(_with_looks, looks=[last])], edits)
        edited = ((edit(one), edit) for edit in edits)
        return ((script, edit) for script, edit in edited if script.steps)

    def test(best: Leak, candidate: tuple[Script, Edit]) -> Leak | None:
        one, edit = candidate
        twins = Twins(seat_of(one.steps[-1]), one, edit(without_implied_turns(best.twins.other)))
        if not twins.look_alike(program.capabilities.lacks):
            return None
        new = find_leak(program, twins, [best.key])
        return new if isinstance(new, Leak) and length(new) < length(best) else None

    def length(leak: Leak) -> tuple[int, int]:
        return len(leak.twins.one.moves), len(leak.twins.one.steps)

    def key(candidate: tuple[Script, Edit]) -> tuple[object, ...]:
        return candidate[0].hands, candidate[0].steps

    shrunk = minimise(found, candidates, test, key=key, give_up=program.is_over_budget)
    confirmed = find_leak(program, shrunk.twins)
    return confirmed if isinstance(confirmed, Leak) else found
