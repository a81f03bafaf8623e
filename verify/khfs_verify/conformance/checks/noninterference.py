"""Actions for both of two twin games, which the viewer cannot tell apart.

Pairs of games that differ only in what one viewer cannot know.

Finding anything that a viewer is sent which tells twin games apart.

A part of a reply is a leak only if it is the same on every run of one game, the same on every run
of the other, and differs between them. So a clock or an ID is ignored, and nothing else is.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
from random import Random
from typing import Any

from khfs_ref import Accuse, Action, Ask, Game, Show, new_game
from khfs_ref.errors import quote
from khfs_verify.conformance.generation.random_games import guess, legal_action, slip
from khfs_verify.conformance.generation.script_builder import last_question, question
from khfs_verify.conformance.protocol.program import Difference, Heard, Program
from khfs_verify.conformance.scripts import JsonObject, Look, Script, ScriptStep, attempt, seat_of


def next_pair(
    games: tuple[Game, Game], viewer: int | None, random: Random, boldness: float, picks_cards: bool
) -> tuple[Action, Action] | None:
    one, other = games
    for _ in range(40):
        action = legal_action(one, random, boldness)
        if isinstance(action, Ask) and random.random() < 0.7:
            action = _telling_question(games, viewer, action, random)
        if isinstance(action, Accuse) and viewer is not None and random.random() < 0.3:
            own = Accuse(viewer, tuple(map(random.choice, one.rules.deck.kinds)))
            action = action if attempt(one, own) is one else own
        choices = [action]
        if isinstance(action, Show):
            choices = sorted(other.legal_actions(), key=lambda choice: choice == action)
        elif isinstance(action, Accuse):
            choices = [replace(action, cards=guess(other, random, is_right=False)), action]
        first = one.apply(action)
        for choice in choices:
            second = attempt(other, choice)
            if second is not other and look_alike(first, second, viewer, picks_cards):
                return action, choice
    return None


def look_alike(one: Game, other: Game, viewer: int | None, picks_cards: bool) -> bool:
    """A program that ``picks_cards`` answers a whole question at once, with any cards it likes."""
    if one.view(viewer) != other.view(viewer):
        return False
    if not picks_cards or one.phase != "show":
        return True
    pairs = product(one.legal_actions(), other.legal_actions())
    return all(look_alike(one.apply(a), other.apply(b), viewer, True) for a, b in pairs)


def _telling_question(
    games: tuple[Game, Game], viewer: int | None, ask: Ask, random: Random
) -> Ask:
    """Name cards that lie differently in the two games, in a way that the answer may not show."""
    game = random.choice(games)
    kinds, aim = game.rules.deck.kinds, random.randrange(3)
    wanted = set(game.solution)
    if aim == 0:  # a seat has a choice, perhaps in one game only
        wanted = set(random.choice(game.hands))
    elif aim == 1 and viewer is not None:  # the viewer owes a card, and the other one is hidden
        own = random.choice(game.hands[viewer])
        wanted = wanted.difference(*(kind for kind in kinds if own in kind)) | {own}
    # Otherwise the question lapses in one game, and in the other only if the asker is bluffing.
    pools = [[card for card in kind if card in wanted] or kind for kind in kinds]
    return replace(ask, cards=tuple(random.choice(pool) for pool in pools))


def others_slip(
    games: tuple[Game, Game], viewer: int | None, random: Random
) -> list[tuple[Action, Action]]:
    """Another seat tries to show a card of its own, which only that seat may hear about."""
    seat = random.choice([seat for seat in range(games[0].players) if seat != viewer])
    one, other = (Show(seat, random.choice(game.hands[seat])) for game in games)
    is_refused = attempt(games[0], one) is games[0] and attempt(games[1], other) is games[1]
    return [(one, other)] if is_refused else []


def illegal_probes(games: tuple[Game, Game], viewer: int, random: Random) -> Iterator[Action]:
    """Illegal actions by the viewer, whose refusals might say too much."""
    one, other = games
    probes: list[Action] = [Show(viewer, card) for card in (*last_question(one), one.solution[0])]
    probes += [Accuse(viewer, one.solution), question(one, viewer, one.solution)]
    probes += [Accuse(viewer, one.solution[:1]), replace(slip(one, random), player=viewer)]
    return (
        probe for probe in probes if attempt(one, probe) is one and attempt(other, probe) is other
    )


_BOLDNESS = [0.25] * 8 + [0.9] * 5  # for each action; the last ones make for the game's end
_LONG = 250  # questions
_Pairs = list[tuple[ScriptStep, ScriptStep]]


@dataclass(frozen=True)
class Twins:
    viewer: int | None
    one: Script
    other: Script

    def look_alike(self, lacks: Collection[str] = ()) -> bool:
        """Whether the same steps are legal in both, and the viewer sees the same of them."""
        ones, others = self.one.games(), self.other.games()
        if _course(ones) != _course(others):
            return False
        picks_cards = "show_action" in lacks
        moments = dict.fromkeys(zip(ones, others, strict=True)) if picks_cards else ()
        owing = [pair for pair in moments if pair[0].phase == "show"]
        pairs = (ones[-1], others[-1]), *owing
        return all(look_alike(*pair, self.viewer, picks_cards) for pair in pairs)


def _course(games: list[Game]) -> list[object]:
    return [(new is old, new.phase, new.to_act) for old, new in pairwise(games)]


def random_twins(
    start: Game,
    viewer: int | None,
    random: Random,
    lacks: Collection[str] = (),
    *,
    same_centre: bool,
    swaps: int,
) -> Twins:
    """With the same centre the viewer can guess and the game can be won, which reveals more.

    Few ``swaps`` between hands let the games stay alike for long; many leave no secret the same.
    """
    first = games = start, _redealt(start, viewer, random, same_centre, swaps)
    looks: _Pairs = [] if "views" in lacks else [(Look(viewer), Look(viewer))]
    pairs = [*looks]
    for moment, boldness in enumerate(_BOLDNESS):
        if viewer is not None:  # two in three of the probes, and other ones at the next moment
            probes = enumerate(illegal_probes(games, viewer, random), start=moment)
            pairs += [(probe, probe) for count, probe in probes if count % 3]
        pairs += others_slip(games, viewer, random)
        if games[0].phase == "over":
            break
        if not (pair := next_pair(games, viewer, random, boldness, "show_action" in lacks)):
            break
        games = games[0].apply(pair[0]), games[1].apply(pair[1])
        pairs += [pair, *looks]
    return _twins(viewer, first, pairs)


def looked_at_twins(start: Game, viewer: int, random: Random) -> Twins:
    """Two deals, and nothing but a look at each."""
    other = _redealt(start, viewer, random, same_centre=False, swaps=30)
    return _twins(viewer, (start, other), [(Look(viewer), Look(viewer))])


def long_twins(
    start: Game, viewer: int | None, random: Random, lacks: Collection[str] = ()
) -> Twins:
    """One round of questions, over and over, for what leaks only late in a game."""
    for _ in range(20):
        games = start, _redealt(start, viewer, random, same_centre=False, swaps=3)
        if pairs := _round(games, viewer, random, "show_action" in lacks):
            break
    asked = sum(isinstance(action, Ask) for action, _ in pairs)
    looks: _Pairs = [] if "views" in lacks else [(Look(viewer), Look(viewer))]
    return _twins(viewer, games, [*pairs * (_LONG // 5 // max(asked, 1)), *looks] * 5)


def _round(
    games: tuple[Game, Game], viewer: int | None, random: Random, picks_cards: bool
) -> list[tuple[Action, Action]]:
    """Questions and answers that bring the turn back to where it was; none if the games part."""
    start, pairs = games[0], list[tuple[Action, Action]]()
    while len(pairs) < 2 * start.players or games[0].askers != start.askers:
        pair = next_pair(games, viewer, random, 0, picks_cards)
        if pair is None or len(pairs) > _LONG // 5:
            return []
        games = games[0].apply(pair[0]), games[1].apply(pair[1])
        pairs.append(pair)
    return pairs


def _twins(viewer: int | None, starts: tuple[Game, Game], pairs: _Pairs) -> Twins:
    one, other = (Script.of(game, [pair[i] for pair in pairs]) for i, game in enumerate(starts))
    return Twins(viewer, one, other)


def _redealt(game: Game, viewer: int | None, random: Random, same_centre: bool, swaps: int) -> Game:
    own = () if viewer is None else game.hands[viewer]
    taken = {*own, *game.solution, *game.face_up}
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
        i, j = random.randrange(len(left)), random.randrange(len(right))
        left[i], right[j] = right[j], left[i]
    return new_game(solution, hands, game.rules, game.face_up)


ReplyPart = tuple[Any, ...]  # the number of a step, and the keys that lead into its reply
# The Thue-Morse order has no period, so no counter keeps step with it. A part that is a coin toss
# on every run passes for a leak once in 2**32 times.
_CONFIRMING_ORDER = [index.bit_count() % 2 for index in range(32)]
_DEEPEST = 30


@dataclass(frozen=True)
class Leak:
    """The twins stop at the step whose reply tells them apart."""

    twins: Twins
    key: str
    replies: tuple[Any, Any]


def find_leak(
    program: Program, twins: Twins, proven: Collection[str] = ()
) -> Leak | Difference | None:
    """A game that is simply played wrongly comes back as a :class:`Difference`.

    The keys in ``proven`` have leaked before, and so need little confirming.
    """
    scripts, viewer, first = (twins.one, twins.other), twins.viewer, list[Heard]()
    for script in scripts:
        first.append(program.listen(script))
        if first[-1].difference:
            return first[-1].difference
    one, other = (_told(heard, viewer) for heard in first)
    if repr(one) == repr(other):  # the usual case, and far quicker than taking the replies apart
        return None
    parts = _parts(one), _parts(other)
    suspects = [p for p in parts[0] | parts[1] if parts[0].get(p) != parts[1].get(p)]
    for reruns, which in enumerate(_CONFIRMING_ORDER):
        if not suspects or (reruns == 2 and _leak(viewer, first, suspects).key in proven):
            break
        heard = program.listen(scripts[which])
        if heard.difference:
            return heard.difference
        again = _parts(_told(heard, viewer))
        suspects = [part for part in suspects if again.get(part) == parts[which].get(part)]
    return _leak(viewer, first, suspects) if suspects else None


def _leak(viewer: int | None, first: list[Heard], suspects: list[ReplyPart]) -> Leak:
    step = min(part[0] for part in suspects)
    key = next((part[1] for part in suspects if part[0] == step and part[1] is not None), None)
    replies = [_told(heard, viewer)[step] for heard in first]
    shown = [reply if key is None else reply.get(key) for reply in replies]
    name = "the order of the keys" if key is None else f"the key {quote(key)}"
    one, other = (heard.script.with_steps(heard.script.steps[: step + 1]) for heard in first)
    return Leak(Twins(viewer, one, other), name, (shown[0], shown[1]))


def _told(heard: Heard, viewer: int | None) -> dict[int, JsonObject]:
    """The replies that reach the viewer, by the number of their step."""
    pairs = enumerate(zip(heard.script.steps, heard.replies[1:], strict=True))
    return {index: reply for index, (step, reply) in pairs if reply and seat_of(step) == viewer}


def _parts(told: dict[int, JsonObject]) -> dict[ReplyPart, object]:
    parts: dict[ReplyPart, object] = {}
    for step, reply in told.items():
        # A list in a random order is noise at each position, but not in what it holds.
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
    """Small parts, so that noise in one does not hide a leak in its neighbour. ``bag`` is the
    place without its positions in lists."""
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
