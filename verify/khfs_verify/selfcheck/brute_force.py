"""Formulas straight from their definitions: every world as a game of the engine, and their views.

This shares only the grammar with ``query``. Seats are numbers here, and cards are spelt exactly.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any

from khfs_ref import Accusation, Accuse, Ask, Game, Pass, Show, new_game
from khfs_verify.formulas.parser import parse_tree

Numbers = frozenset[int]
Variables = tuple[tuple[str, str], ...]
_SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
_parsed = cache(parse_tree)


def all_deals(game: Game) -> list[Game]:
    """A new game for each deal with the same rules, hand sizes and cards face up."""
    deck = game.rules.deck
    pack = [card for card in deck.cards if card not in game.face_up]
    return [
        new_game(solution, hands, game.rules, game.face_up)
        for solution in deck.combinations
        if set(solution).issubset(pack)
        for hands in _hands([card for card in pack if card not in solution], game.hand_sizes)
    ]


def _hands(pack: list[str], sizes: Sequence[int]) -> Iterator[tuple[tuple[str, ...], ...]]:
    if not sizes:
        yield ()
        return
    for hand in combinations(pack, sizes[0]):
        rest = [card for card in pack if card not in hand]
        yield from ((hand, *others) for others in _hands(rest, sizes[1:]))


def _followers(worlds: list[Game], game: Game) -> Iterator[tuple[int, Game]]:
    """The worlds after the last action of ``game``: each with every secret choice that it allows,
    as long as a spectator would see the same, and with the number of the world that it was."""
    last, public = game.latest[0], game.view()
    kind = Accuse if isinstance(last, Accusation) else type(last)
    for number, world in enumerate(worlds):
        for action in [last] if isinstance(last, Ask) else world.legal_actions():
            is_alike = isinstance(action, kind) and action.player == last.player
            if is_alike and (follower := world.apply(action)).view() == public:
                yield number, follower


class Kripke:
    """The worlds of one moment, numbered as listed. World n was ``parents[n]`` in ``before``."""

    def __init__(
        self,
        worlds: list[Game],
        house: Sequence[tuple[str, str]] = (),
        before: "Kripke | None" = None,
        parents: Sequence[int] = (),
    ) -> None:
        self.worlds, self.house, self._before, self._parents = worlds, house, before, parents
        self._everywhere = frozenset(range(len(worlds)))
        self.classes = cache(self._classes)
        self._found: dict[tuple[int, Variables], Numbers] = {}

    @classmethod
    def start(cls, game: Game, house: Sequence[tuple[str, str]] = ()) -> "Kripke":
        """``house`` has names and formulas, as ``Rules.house`` does."""
        return cls(all_deals(game), house)._lawful()

    def after(self, game: Game) -> "Kripke":
        """``game`` is one of the worlds, one action later."""
        followers = list(_followers(self.worlds, game))
        worlds, parents = [world for _, world in followers], [number for number, _ in followers]
        return Kripke(worlds, self.house, self, parents)._lawful()

    def _lawful(self) -> "Kripke":
        kept = sorted(self._everywhere.intersection(*(self.where(text) for _, text in self.house)))
        parents = [self._parents[number] for number in kept if self._before]
        return Kripke([self.worlds[number] for number in kept], self.house, self._before, parents)

    def _classes(self, *seats: int | None) -> list[Numbers]:
        """The sets of worlds that look the same to all of these seats; None is a spectator."""
        by_view = defaultdict(set)
        for number, world in enumerate(self.worlds):
            by_view[tuple(map(world.view, seats))].add(number)
        return list(map(frozenset, by_view.values()))

    def where(self, text: str) -> Numbers:
        """The worlds in which the formula is true."""
        return self._where(_parsed(text), ()) if self.worlds else frozenset()

    def _where(self, tree: Any, variables: Variables) -> Numbers:
        if (key := (id(tree), variables)) not in self._found:  # every tree is kept by _parsed
            self._found[key] = self._meaning(tree, variables)
        return self._found[key]

    def _meaning(self, tree: Any, variables: Variables) -> Numbers:
        everywhere = self._everywhere

        def where(part: Any) -> Numbers:
            return self._where(part, variables)

        match tree.data, tree.children:
            case "negation", [part]:
                return everywhere - where(part)
            case "conjunction", parts:
                return everywhere.intersection(*map(where, parts))
            case "disjunction", parts:
                return frozenset().union(*map(where, parts))
            case "implication", [premise, conclusion]:
                return everywhere - where(premise) | where(conclusion)
            case "quantified", [word, *rest]:
                cases, are = self._cases(rest, variables), all if word == "forall" else any
                return self._those(lambda n: are(n in case for case in cases))
            case "comparison", [left, sign, right]:
                one, other = self._quantity(left, variables), self._quantity(right, variables)
                return self._those(lambda n: _SIGNS[sign](one(n), other(n)))
            case "knows", [word, who, part]:
                seat, true = _seat(_word(who, variables)), where(part)
                known = self._known([seat], true)
                return known | self._known([seat], everywhere - true) if word == "Kw" else known
            case "among", [word, group, part]:
                members = group.children if group else ()
                seats = [int(_word(member, variables)) for member in members]
                return self._among(word, seats or range(self.worlds[0].players), where(part))
            case "past", [word, part]:
                past = self._past(part, variables)
                holds = {"previously": lambda v: v[-2:-1] == [True], "once": any, "so_far": all}
                return self._those(lambda n: holds[word](past[n]))
            case "since", [kept, began]:
                f, g = self._past(kept, variables), self._past(began, variables)
                return self._those(
                    lambda n: any(v and all(f[n][i + 1 :]) for i, v in enumerate(g[n]))
                )
        name, *words = str(tree.children[0]), *(_word(w, variables) for w in tree.children[1:])
        if name == "solved":
            alike = self.classes(_seat(words[0]))
            sure = (c for c in alike if len({self.worlds[n].solution for n in c}) == 1)
            return frozenset().union(*sure)
        return self._those(lambda n: _ATOMS[name](self.worlds[n], *words))

    def _those(self, are: Callable[[int], bool]) -> Numbers:
        return frozenset(filter(are, self._everywhere))

    def _cases(self, children: list[Any], variables: Variables) -> list[Numbers]:
        (variable, domain, body), game = children, self.worlds[0]
        deck, seats = game.rules.deck, map(str, range(game.players))
        domains = {
            "seats": seats,
            "cards": deck.cards,
            **dict(zip(deck.kind_names, deck.kinds, strict=True)),
        }
        values = domains[_word(domain, ())]
        return [self._where(body, (*variables, (str(variable), value))) for value in values]

    def _quantity(self, tree: Any, variables: Variables) -> Callable[[int], int]:
        if tree.data == "count":
            cases = self._cases(tree.children, variables)
            return lambda n: sum(n in case for case in cases)
        return lambda n: int(tree.children[0]) if tree.children else len(_asks(self.worlds[n]))

    def _past(self, tree: Any, variables: Variables) -> list[list[bool]]:
        """For each world, the formula's value at each of its moments, the present last."""
        now = self._where(tree, variables)
        if self._before is None:
            return [[n in now] for n in range(len(self.worlds))]
        earlier = self._before._past(tree, variables)
        return [[*earlier[parent], n in now] for n, parent in enumerate(self._parents)]

    def _known(self, seats: Iterable[int | None], true: Numbers) -> Numbers:
        return frozenset().union(*(alike for alike in self.classes(*seats) if alike <= true))

    def _among(self, word: str, seats: Sequence[int], true: Numbers) -> Numbers:
        if word == "D":
            return self._known(seats, true)
        known = true.intersection(*(self._known([seat], true) for seat in seats))
        return known if word == "E" or known == true else self._among(word, seats, known)


def _word(name: Any, variables: Variables) -> str:
    word = " ".join(name.children)
    return dict(variables).get(word, word)


def _seat(word: str) -> int | None:
    return None if word == "spectator" else int(word)


def _asks(game: Game) -> list[Ask]:
    return [event for event in game.events if isinstance(event, Ask)]


def _latest(game: Game, kind: type, seat: str | None = None) -> list[Any]:
    return [e for e in game.latest if isinstance(e, kind) and seat in (None, str(e.player))]


_ATOMS: dict[str, Callable[..., bool]] = {
    "true": lambda game: True,
    "false": lambda game: False,
    "same": lambda game, one, other: one == other,
    "holds": lambda game, seat, card: card in game.hands[int(seat)],
    "hidden": lambda game, card: card in game.solution,
    "out": lambda game, seat: int(seat) in game.out,
    "winner": lambda game, seat: game.winner == int(seat),
    "to_act": lambda game, seat: game.to_act == int(seat),
    "phase": lambda game, phase: game.phase == phase,
    "asked": lambda game, number: len(_asks(game)) >= int(number),
    "asks": lambda game, seat: bool(_latest(game, Ask, seat)),
    "accuses": lambda game, seat: bool(_latest(game, Accusation, seat)),
    "passes": lambda game, seat: bool(_latest(game, Pass, seat)),
    "shows": lambda game, seat, *card: any(
        card in ((), (e.card,)) for e in _latest(game, Show, seat)
    ),
    "guessed": lambda game, card: any(card in e.cards for e in _latest(game, Accusation)),
    "lapsed": lambda game: bool(_latest(game, Ask)) and game.phase != "show",
    "asker": lambda game, seat: any(ask.player == int(seat) for ask in _asks(game)[-1:]),
    "named": lambda game, card: any(card in ask.cards for ask in _asks(game)[-1:]),
}
