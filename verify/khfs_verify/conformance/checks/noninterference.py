"""Testing non-interference (VIEW-7): what a viewer is sent must not depend on any secret.

This is a property of pairs of runs (Goguen and Meseguer, 1982). In goes a game, and it is given a
*twin*: a second game with other hidden cards, which looks the same to one viewer on the reference
engine. Both are played on the program. Out comes a leak, if some part of what the viewer was sent
tells the twins apart. Whole replies are compared, so extra keys, wording and order count.

Twins have the same cards face down, or else differ in just how those were dealt. A leak that only
the second kind shows is one of those cards (VIEW-11).

A program may put a clock or a random ID in its replies. So the twins are played again and again,
and a part is a leak only if it is the same on every run of one, the same on every run of the
other, and differs between the two. A leak that is mixed with fresh randomness inside one word or
number is missed.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product, takewhile
from operator import eq
from random import Random
from typing import Any

from khfs_ref import Accuse, Action, Ask, Game, Show, new_game
from khfs_verify.conformance.generation.random_games import illegal_action
from khfs_verify.conformance.protocol.adaptation import adapted
from khfs_verify.conformance.protocol.program import THE_DEAL, Counterexample, Execution, Program
from khfs_verify.conformance.scripts import (
    JsonObject,
    Look,
    Script,
    ScriptBuilder,
    ScriptStep,
    attempt,
    last_question,
    rule_broken,
    seat_of,
    solution_with,
    wrong_guess,
)
from khfs_verify.games.generate import CornerCases, question, random_guess

# Which twin each rerun plays. The Thue-Morse sequence has no period, so no counter keeps step with
# it. A part that is a coin toss on every run passes for a leak once in 2**32 times.
_RERUNS = [index.bit_count() % 2 for index in range(32)]
_DEEPEST = 30  # levels of a reply that are compared
_BOLDNESS = [0.25] * 8 + [0.9] * 5  # the chance of a guess at each action, so that some games end
_CONTEXT = 25  # characters of a text that are shown before its first difference
_LONG = 250  # questions

ReplyPart = tuple[Any, ...]  # the number of a step, and the keys that lead into its reply
_Games = tuple[Game, Game]
_Actions = tuple[Action, Action]
_Steps = tuple[ScriptStep, ScriptStep]


@dataclass(frozen=True)
class Twins:
    """Two scripts that the viewer must not be able to tell apart."""

    viewer: int | None
    one: Script
    other: Script

    def look_alike(self, lacks: Collection[str] = ()) -> bool:
        """Whether the same steps are legal in both, and the viewer sees the same of them."""
        ones = self.one.games()
        others = self.other.games()
        if _public_course(ones) != _public_course(others):
            return False
        pairs = [(ones[-1], others[-1])]  # a view holds the whole history
        if "show_action" in lacks:
            moments = dict.fromkeys(zip(ones, others, strict=True))
            pairs += [pair for pair in moments if pair[0].phase == "show"]
        return all(_look_alike(one, other, self.viewer, lacks) for one, other in pairs)

    @property
    def differ_face_down(self) -> bool:
        return set(self.one.face_down) != set(self.other.face_down)

    def without(self, indices: Collection[int]) -> "Twins":
        return Twins(self.viewer, self.one.without(indices), self.other.without(indices))

    def with_turns_kept(self) -> "Twins":
        """The twins less the refused actions just before each guess, for a program that ends turns.

        Those would take the turn from the guesser, and the lapses that bring it back would name
        each twin's own solution.
        """
        dropped: set[int] = set()
        refused: list[int] = []
        for index, (step, is_legal) in enumerate(
            zip(self.one.steps, self.one.legal_steps(), strict=True)
        ):
            if is_legal:
                dropped.update(refused if isinstance(step, Accuse) else ())
                refused = []
            elif isinstance(step, Ask | Accuse):
                refused.append(index)
        return self.without(dropped)


@dataclass(frozen=True)
class Leak:
    """Twins that end with the step whose replies differ.

    ``path`` leads to the first part of the reply that differs, and ``values`` are that part in each
    twin. An empty path stands for the order of the reply's keys.
    """

    twins: Twins
    path: tuple[str | int, ...]
    values: tuple[Any, Any]

    @property
    def key(self) -> str | None:
        return str(self.path[0]) if self.path else None


def find_leak(
    program: Program, twins: Twins, known_keys: Collection[str | None] = ()
) -> Leak | Counterexample | None:
    """A leak, or a counterexample if the program simply plays one of the twins wrongly.

    The ``known_keys`` have leaked before, so two reruns are enough to confirm them.
    """
    capabilities = program.capabilities
    if capabilities.ends_turns:
        twins = twins.with_turns_kept()
    if program.holds_steps_back:  # both must lose the same ones
        one, other = (adapted(each, capabilities) for each in (twins.one, twins.other))
        held_back = program.held_back(one) | program.held_back(other)
        if THE_DEAL in held_back:
            return None
        twins = Twins(twins.viewer, one, other).without(held_back)
    scripts = twins.one, twins.other
    first_runs = []
    for script in scripts:
        run = program.observe(script)
        if run.counterexample:
            return run.counterexample
        first_runs.append(run)
    seen = [_replies_to(twins.viewer, run) for run in first_runs]
    if repr(seen[0]) == repr(seen[1]):  # the usual case, and far quicker than comparing parts
        return None
    parts = [_parts(replies) for replies in seen]
    wrong_keys = {part[0] for part in program.ignored}  # each is reported under its own rule
    suspects = [
        part
        for part in parts[0] | parts[1]
        if parts[0].get(part) != parts[1].get(part) and part[1] not in wrong_keys
    ]
    played = Twins(twins.viewer, first_runs[0].script, first_runs[1].script)
    if suspects and not (seen[0].keys() == seen[1].keys() and played.look_alike()):
        return None  # adapting them to the program has told them apart
    for reruns, which in enumerate(_RERUNS):
        if not suspects:
            break
        if reruns == 2 and _first_leak(twins.viewer, first_runs, suspects).key in known_keys:
            break
        run = program.observe(scripts[which])
        if run.counterexample:
            return run.counterexample
        again = _parts(_replies_to(twins.viewer, run))
        suspects = [part for part in suspects if again.get(part) == parts[which].get(part)]
    return _first_leak(twins.viewer, first_runs, suspects) if suspects else None


def _first_leak(viewer: int | None, runs: list[Execution], parts: list[ReplyPart]) -> Leak:
    step = min(part[0] for part in parts)
    places = [part[1:] for part in parts if part[0] == step]
    # A value says more than the length of its list, or than the bag of all that list's values.
    place = min(places, key=lambda place: (place == (None,), ... in place, place[-1] is None))
    replies = [_replies_to(viewer, run)[step] for run in runs]
    one, other = (run.script.with_steps(run.script.steps[: step + 1]) for run in runs)
    return Leak(Twins(viewer, one, other), *_values_at(place, replies[0], replies[1]))


def _values_at(
    place: ReplyPart, one: Any, other: Any
) -> tuple[tuple[str | int, ...], tuple[Any, Any]]:
    """Follow the place into both replies, as far as each has it. Then they show the difference."""
    path: list[str | int] = []
    for key in place:
        has_key = [_has(value, key) for value in (one, other)]
        if not any(has_key) or type(one) is not type(other):
            break
        path.append(key)
        one, other = (one[key] if has_key[0] else None), (other[key] if has_key[1] else None)
    if isinstance(one, dict) and isinstance(other, dict) and place[-1] is None:
        one, other = list(one), list(other)
    elif isinstance(one, str) and isinstance(other, str):
        alike = len(list(takewhile(bool, map(eq, one, other))))
        start = max(0, alike - _CONTEXT)
        one, other = (_cut(text, start, start + 3 * _CONTEXT) for text in (one, other))
    return tuple(path), (one, other)


def _has(value: Any, key: object) -> bool:
    if isinstance(value, list):
        return isinstance(key, int) and key < len(value)
    return isinstance(value, dict) and key in value


def _cut(text: str, start: int, end: int) -> str:
    return f"{'...' if start else ''}{text[start:end]}{'...' if text[end:] else ''}"


def _replies_to(viewer: int | None, run: Execution) -> dict[int, JsonObject]:
    """The replies that reach the viewer, by the number of their step."""
    pairs = enumerate(zip(run.script.steps, run.replies[1:], strict=True))
    return {index: reply for index, (step, reply) in pairs if reply and seat_of(step) == viewer}


def _parts(replies: dict[int, JsonObject]) -> dict[ReplyPart, object]:
    """The replies cut into small parts, so that noise in one does not hide a leak in the next."""
    parts: dict[ReplyPart, object] = {}
    for step, reply in replies.items():
        # A shuffled list is noise at each position, so its items are also compared as a multiset.
        bags: dict[ReplyPart, list[object]] = {}
        for place, bag, value in _leaves(reply, (step,), (step,)):
            parts[place] = value
            if bag != place:
                bags.setdefault(bag, []).append(value)
        parts |= {bag: Counter(values) for bag, values in bags.items()}
    return parts


def _leaves(
    value: Any, place: ReplyPart, bag: ReplyPart
) -> Iterator[tuple[ReplyPart, ReplyPart, object]]:
    """Each scalar, word, list length and key order, with its place.

    ``bag`` is the place with ``...`` for each position in a list or a text.
    """
    if len(place) > _DEEPEST:
        return
    if isinstance(value, dict):
        yield (*place, None), (*bag, None), tuple(value)
        for key, item in value.items():
            yield from _leaves(item, (*place, key), (*bag, key))
    elif isinstance(value, list):
        yield (*place, None), (*bag, None), len(value)
        for index, item in enumerate(value):
            yield from _leaves(item, (*place, index), (*bag, ...))
    elif isinstance(value, str) and not value.isalnum():
        for index, word in enumerate(re.findall(r"\w+|\W+", value)):
            yield (*place, index), (*bag, ...), word
    else:
        yield place, bag, repr(value)


def random_twins(
    start: Game,
    viewer: int | None,
    random: Random,
    lacks: Collection[str] = (),
    *,
    same_centre: bool,
    swaps: int,
) -> Twins:
    """Short twins with the same cards face down.

    With the same centre the viewer can guess and the game can be won, which reveals more. Few
    ``swaps`` between hands let the games stay alike for long; many leave no secret the same.
    """
    starts = start, _twin_deal(start, viewer, random, same_centre=same_centre, swaps=swaps)
    return _played_at_random(starts, viewer, random, lacks)


def face_down_twins(
    start: Game, viewer: int | None, random: Random, lacks: Collection[str] = ()
) -> Iterator[Twins]:
    """Twins with other cards face down, which have changed places with held or hidden ones.

    In the first, the viewer looks at the centre after a wrong guess, and then the game is won.
    """
    with_hands = start, _exchanged_with_hands(start, viewer, random)
    builder = ScriptBuilder(start)
    looks = [look for look, _ in _looks(viewer, lacks)]
    builder.add(*looks)
    if viewer is not None:
        builder.add_when_legal(wrong_guess(start, viewer))
        builder.add(*looks)
    builder.win()
    yield _twins(viewer, with_hands, [(step, step) for step in (*builder.steps, *looks)])
    yield _played_at_random(with_hands, viewer, random, lacks)
    yield _played_at_random((start, _exchanged_with_centre(start, random)), viewer, random, lacks)


def _played_at_random(
    starts: _Games, viewer: int | None, random: Random, lacks: Collection[str]
) -> Twins:
    """A short game on both deals, with illegal actions mixed in, since a refusal can leak too."""
    games = starts
    looks = _looks(viewer, lacks)
    steps = [*looks]
    for moment, boldness in enumerate(_BOLDNESS):
        if viewer is not None:  # two in three of them, and other ones at the next moment
            refused = enumerate(_illegal_for_viewer(games, viewer, random), start=moment)
            steps += [(action, action) for count, action in refused if count % 3]
        steps += _illegal_show_by_another(games, viewer, random)
        if games[0].phase == "over":
            break
        actions = _next_actions(games, viewer, CornerCases(random, boldness), lacks)
        if actions is None:
            break
        games = games[0].apply(actions[0]), games[1].apply(actions[1])
        steps += [actions, *looks]
    return _twins(viewer, starts, steps)


def unplayed_twins(start: Game, viewer: int, random: Random) -> Twins:
    """Two deals, and nothing but a look at each."""
    other = _twin_deal(start, viewer, random, same_centre=False, swaps=30)
    return _twins(viewer, (start, other), _looks(viewer, ()))


def long_twins(
    start: Game, viewer: int | None, random: Random, lacks: Collection[str] = ()
) -> Twins:
    """Twins that repeat one round of questions, for a leak that starts late in a game."""
    for _ in range(20):
        starts = start, _twin_deal(start, viewer, random, same_centre=False, swaps=3)
        one_round = _repeatable_round(starts, viewer, random, lacks)
        if one_round:
            break
    questions = sum(isinstance(action, Ask) for action, _ in one_round)
    fifth = one_round * (_LONG // 5 // max(questions, 1))
    return _twins(viewer, starts, [*fifth, *_looks(viewer, lacks)] * 5)


def _twins(viewer: int | None, starts: _Games, steps: Sequence[_Steps]) -> Twins:
    one = Script.of(starts[0], [step for step, _ in steps])
    other = Script.of(starts[1], [step for _, step in steps])
    return Twins(viewer, one, other)


def _looks(viewer: int | None, lacks: Collection[str]) -> list[_Steps]:
    return [] if "views" in lacks else [(Look(viewer), Look(viewer))]


def _twin_deal(
    game: Game, viewer: int | None, random: Random, *, same_centre: bool, swaps: int
) -> Game:
    """A deal that differs from this one only in cards that the viewer does not see."""
    own = () if viewer is None else game.hands[viewer]
    taken = {*own, *game.solution, *game.face_up, *game.face_down}
    kinds = [[card for card in kind if card not in taken] for kind in game.rules.deck.kinds]
    changed = [] if same_centre else random.sample(kinds, random.choice((1, len(kinds))))
    solution = [
        random.choice(kind) if kind and kind in changed else hidden
        for kind, hidden in zip(kinds, game.solution, strict=True)
    ]
    swapped = dict(zip(solution, game.solution, strict=True))
    hands = [[swapped.get(card, card) for card in hand] for hand in game.hands]
    others = [hand for seat, hand in enumerate(hands) if seat != viewer]
    for _ in range(swaps if len(others) > 1 else 0):
        left, right = random.sample(others, 2)
        i = random.randrange(len(left))
        j = random.randrange(len(right))
        left[i], right[j] = right[j], left[i]
    return new_game(solution, hands, game.rules, game.face_up, game.face_down)


def _exchanged_with_hands(game: Game, viewer: int | None, random: Random) -> Game:
    """One card face down changes places with a card of another seat, or as many as can."""
    held = [card for seat, hand in enumerate(game.hands) if seat != viewer for card in hand]
    count = random.choice((1, min(len(held), len(game.face_down))))
    pairs = zip(random.sample(game.face_down, count), random.sample(held, count), strict=True)
    return _exchanged(game, dict(pairs))


def _exchanged_with_centre(game: Game, random: Random) -> Game:
    """One card face down changes places with the hidden card of its kind."""
    card = random.choice(game.face_down)
    (hidden,) = set(game.solution) - set(solution_with(game, card))
    return _exchanged(game, {card: hidden})


def _exchanged(game: Game, pairs: dict[str, str]) -> Game:
    other = pairs | {right: left for left, right in pairs.items()}
    centre, face_down, *hands = (
        [other.get(card, card) for card in pile]
        for pile in (game.solution, game.face_down, *game.hands)
    )
    return new_game(centre, hands, game.rules, face_down=face_down)


def _repeatable_round(
    games: _Games, viewer: int | None, random: Random, lacks: Collection[str]
) -> list[_Actions]:
    """Questions and answers that bring the turn back to where it was, or none if that fails."""
    start = games[0]
    one_round: list[_Actions] = []
    while len(one_round) < 2 * start.players or games[0].askers != start.askers:
        actions = _next_actions(games, viewer, CornerCases(random, boldness=0), lacks)
        if actions is None or len(one_round) > _LONG // 5:
            return []
        games = games[0].apply(actions[0]), games[1].apply(actions[1])
        one_round.append(actions)
    return one_round


def _next_actions(
    games: _Games, viewer: int | None, policy: CornerCases, lacks: Collection[str]
) -> _Actions | None:
    """A legal action for each game after which they still look alike, by rejection sampling."""
    one, other = games
    random = policy.random
    for _ in range(40):
        action = policy.action(one)
        if isinstance(action, Ask) and random.random() < 0.7:
            action = replace(action, cards=_revealing_cards(games, viewer, random))
        if isinstance(action, Accuse) and viewer is not None and random.random() < 0.3:
            own_guess = Accuse(viewer, tuple(map(random.choice, one.rules.deck.kinds)))
            if not rule_broken(one, own_guess):
                action = own_guess
        counterparts = [action]  # those that differ come first, since they test more
        if isinstance(action, Show):
            counterparts = sorted(other.legal_actions(), key=lambda show: show == action)
        elif isinstance(action, Accuse):
            counterparts.insert(
                0, Accuse(action.player, random_guess(other, random, is_right=False))
            )
        one_after = one.apply(action)
        for counterpart in counterparts:
            other_after = attempt(other, counterpart)
            if other_after is not other and _look_alike(one_after, other_after, viewer, lacks):
                return action, counterpart
    return None


def _revealing_cards(games: _Games, viewer: int | None, random: Random) -> tuple[str, ...]:
    """Cards that lie differently in the two games, in a way that the answer must not show."""
    game = random.choice(games)
    kinds = game.rules.deck.kinds
    aim = random.choice(("a choice", "the viewer's card", "a lapse"))
    wanted = set(game.solution)  # it lapses in one game, and in the other only if it is a bluff
    if aim == "a choice":  # a seat holds several of the cards, perhaps in one game only
        wanted = set(random.choice(game.hands))
    elif aim == "the viewer's card" and viewer is not None:  # and the others are hidden
        own = random.choice(game.hands[viewer])
        wanted = wanted.difference(*(kind for kind in kinds if own in kind)) | {own}
    pools = [[card for card in kind if card in wanted] or kind for kind in kinds]
    return tuple(random.choice(pool) for pool in pools)


def _illegal_for_viewer(games: _Games, viewer: int, random: Random) -> list[Action]:
    """Actions by the viewer that both games refuse, and whose refusals might say too much."""
    one = games[0]
    actions: list[Action] = [
        *(Show(viewer, card) for card in (*last_question(one), one.solution[0])),
        Accuse(viewer, one.solution),
        question(one, viewer, one.solution),
        Accuse(viewer, one.solution[:1]),
        replace(illegal_action(one, random), player=viewer),
    ]
    return [action for action in actions if all(rule_broken(game, action) for game in games)]


def _illegal_show_by_another(games: _Games, viewer: int | None, random: Random) -> list[_Actions]:
    """Another seat is refused a show of its own card. The viewer must learn nothing of that."""
    seat = random.choice([seat for seat in range(games[0].players) if seat != viewer])
    one, other = (Show(seat, random.choice(game.hands[seat])) for game in games)
    return [(one, other)] if rule_broken(games[0], one) and rule_broken(games[1], other) else []


def _look_alike(one: Game, other: Game, viewer: int | None, lacks: Collection[str]) -> bool:
    if one.view(viewer) != other.view(viewer):
        return False
    if "show_action" not in lacks or one.phase != "show":
        return True
    # The program chooses the cards to show, so the games must look alike whichever it takes.
    pairs = product(one.legal_actions(), other.legal_actions())
    return all(_look_alike(one.apply(a), other.apply(b), viewer, lacks) for a, b in pairs)


def _public_course(games: list[Game]) -> list[object]:
    """For each step: whether it left the game as it was, and whose move came next."""
    return [(new is old, new.phase, new.to_act) for old, new in pairwise(games)]
