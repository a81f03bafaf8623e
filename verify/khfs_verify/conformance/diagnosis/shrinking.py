"""Making a failing game as short and as plain as it can be while it still fails in the same way."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, pairwise, product

from khfs_ref import Action, Ask, Game, Show
from khfs_verify.conformance.checks.leaks import Leak, find_leak
from khfs_verify.conformance.diagnosis.blame import blame
from khfs_verify.conformance.diagnosis.cuts import SHORT, cuts, reseated
from khfs_verify.conformance.games.twins import Twins
from khfs_verify.conformance.scripts import Look, Script, ScriptStep, seat_of
from khfs_verify.conformance.transport.program import Difference, Program

Replay = Callable[[Script], Difference | None]


def shrink(difference: Difference, program: Program, replay: Replay) -> Difference:
    """Alternate between looking for an earlier sign of the fault and cutting the game down."""
    if len(difference.script.steps) > SHORT and isinstance(
        last := difference.script.steps[-1], Look
    ):
        difference = _earlier(difference, replay, [last], since=0) or difference
    while True:
        difference = _cut_down(difference, program, replay)
        script = difference.script
        if not script.steps or program.is_spent:
            return difference
        if not (earlier := _earlier(difference, replay, script.all_looks, since=-SHORT)):
            return difference
        difference = earlier


def _earlier(found: Difference, replay: Replay, looks: list[Look], since: int) -> Difference | None:
    earlier = replay(_watched(found.script, looks, since))
    if earlier is None or _moment(earlier) >= _moment(found):
        return None
    # What a view shows or hides, or has wrong from the start, is no cause of a wrong verdict.
    is_aside = not earlier.script.actions or (earlier.mismatch and len(earlier.mismatch.path) > 2)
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
            oddities += sum(card in script.hands[action.player] for card in action.cards)
            if isinstance(action, Ask):
                oddities += len(asked.intersection(action.cards))
                asked.update(action.cards)
    return len(script.actions), len(script.steps), len(script.rules), oddities


def _in_order(script: Script) -> Script:
    return script if script.rule_broken_by_deal else Script.of(script.start())


def _candidates(script: Script) -> Iterator[Script]:
    if script.steps:
        yield from (cut(script) for cut in cuts(script))
    if 0 < len(script.steps) <= SHORT:
        games, steps = script.games(), script.steps
        legal = [old is not new for old, new in pairwise(games)]
        for index, step in enumerate(steps):
            for other in _plainer(games[index], step):
                changed = script.with_steps([*steps[:index], other, *steps[index + 1 :]])
                yield from (changed, reseated(changed, legal))
    for option in script.rules:
        fewer = replace(script, rules={k: v for k, v in script.rules.items() if k != option})
        if fewer.rule_broken_by_deal == script.rule_broken_by_deal:
            unaddressed = (replace(s, to=None) if isinstance(s, Ask) else s for s in script.steps)
            yield from (fewer.with_steps(unaddressed), fewer)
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
    width = 4 if len(fresh) == 2 else 3
    for cards in product(*(cards[:width] for cards in fresh[:3]), *(c[:1] for c in fresh[3:])):
        yield replace(step, cards=cards)


def contrasted(difference: Difference, program: Program) -> Difference:
    """Find out whether what went wrong goes right with other cards, or other names for them."""
    script = difference.script
    cards_matter = names_matter = False
    if script.steps and difference.expected.get("ok"):
        others = _plainer(script.games()[-2], script.steps[-1])
        games = (script.with_steps([*script.steps[:-1], other]) for other in others)
        cards_matter = any(program.play(game) is None for game in games)
    if isinstance(script.rules.get("deck"), dict) and not script.rule_broken_by_deal:
        renamed = _plainly_named(script)
        names_matter = program.offer.admits(renamed) and program.play(renamed) is None
    return replace(difference, cards_matter=cards_matter, names_matter=names_matter)


def _plainly_named(script: Script) -> Script:
    deck = script.start().rules.deck
    names = {card: f"card{number:02}" for number, card in enumerate(deck.cards)}

    def named(cards: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(names.get(card, card) for card in cards)

    def renamed(step: ScriptStep) -> ScriptStep:
        if isinstance(step, Show):
            return replace(step, card=names.get(step.card or "", step.card))
        return step if isinstance(step, Look) else replace(step, cards=named(step.cards))

    kinds = {f"kind{number}": list(named(kind)) for number, kind in enumerate(deck.kinds)}
    hands, steps = tuple(map(named, script.hands)), tuple(map(renamed, script.steps))
    rules = script.rules | {"deck": kinds}
    return Script(rules, named(script.solution), hands, steps, named(script.face_up))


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
