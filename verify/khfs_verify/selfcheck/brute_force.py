"""Explicit-state model checking of formulas, straight from the definitions in ``spec/formulas.md``.

In goes a game on a small deck, action by action. Out come its worlds, each a game of the engine,
and the set of those in which a formula is true. Two worlds look the same to a seat if the engine
gives it equal views of them. There is no reduction and no symbolic step to get wrong.

This is the oracle for ``query`` and ``deduce``, so it imports nothing of theirs. It shares only the
engine and the text of the grammar. Seats are numbers here, and cards are spelt exactly.
"""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, combinations
from typing import Any

from lark import Lark

from khfs_ref import Accusation, Accuse, Action, Ask, Game, Pass, Show, new_game
from khfs_ref.rulebook import SPEC

Numbers = frozenset[int]  # some worlds, by their index in ``Kripke.worlds``
Variables = tuple[tuple[str, str], ...]  # names with their values, the innermost last
_SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


class Kripke:
    """The worlds of one moment. World ``n`` was world ``parents[n]`` at the moment ``before``."""

    def __init__(
        self,
        worlds: list[Game],
        house: Sequence[tuple[str, str]] = (),
        before: "Kripke | None" = None,
        parents: Sequence[int] = (),
    ) -> None:
        self.worlds = worlds
        self.house = house
        self.classes = cache(self._classes)
        self.before = before
        self.parents = parents
        self._atom = cache(self._where_atom)
        self._everywhere = frozenset(range(len(worlds)))
        # By the id of a parse tree. The tree is kept too, so that no other can get its id.
        self._found: dict[tuple[int, Variables], tuple[Any, Numbers]] = {}

    @classmethod
    def start(cls, game: Game, house: Sequence[tuple[str, str]] = ()) -> "Kripke":
        """At the deal. ``house`` has names and formulas, as ``Rules.house`` does."""
        return cls(all_deals(game), house).keeping_the_house_rules()

    def after(self, game: Game) -> "Kripke":
        """The next moment: each world, after every action that a spectator sees as in ``game``."""
        public = game.view()
        worlds = []
        parents = []
        for number, world in enumerate(self.worlds):
            for successor in map(world.apply, _actions_like(game.latest[0], world)):
                if successor.view() == public:
                    worlds.append(successor)
                    parents.append(number)
        return Kripke(worlds, self.house, self, parents).keeping_the_house_rules()

    def where(self, text: str) -> Numbers:
        """The worlds in which the formula is true."""
        return self._where(_parsed(text), ()) if self.worlds else frozenset()

    def keeping_the_house_rules(self) -> "Kripke":
        kept = sorted(self._everywhere.intersection(*(self.where(text) for _, text in self.house)))
        parents = [self.parents[number] for number in kept] if self.before else []
        return Kripke([self.worlds[number] for number in kept], self.house, self.before, parents)

    def _classes(self, *seats: int | None) -> list[Numbers]:
        """The sets of worlds that look the same to all of these seats; None is a spectator."""
        by_view = defaultdict(set)
        for number, world in enumerate(self.worlds):
            by_view[tuple(map(world.view, seats))].add(number)
        return list(map(frozenset, by_view.values()))

    def _where(self, tree: Any, variables: Variables) -> Numbers:
        key = id(tree), variables
        if key not in self._found:
            self._found[key] = tree, self._meaning(tree, variables)
        return self._found[key][1]

    def _meaning(self, tree: Any, variables: Variables) -> Numbers:
        """One clause for each rule of the grammar."""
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
                return (everywhere - where(premise)) | where(conclusion)
            case "quantified", ["forall", *binding]:
                return everywhere.intersection(*self._cases(binding, variables))
            case "quantified", ["exists", *binding]:
                return frozenset().union(*self._cases(binding, variables))
            case "comparison", [left, sign, right]:
                one = self._quantity(left, variables)
                other = self._quantity(right, variables)
                return self._those(lambda n: _SIGNS[sign](one(n), other(n)))
            case "knows", ["K", who, part]:
                return self._known([_viewer(_word(who, variables))], where(part))
            case "knows", ["Kw", who, part]:
                viewer = [_viewer(_word(who, variables))]
                known_false = self._known(viewer, everywhere - where(part))
                return self._known(viewer, where(part)) | known_false
            case "among", ["D", group, part]:
                return self._known(self._group(group, variables), where(part))
            case "among", ["E", group, part]:
                return self._known_to_each(self._group(group, variables), where(part))
            case "among", ["C", group, part]:
                return self._common(self._group(group, variables), where(part))
            case "past", [word, part]:
                past = self._past(part, variables)
                return self._those(lambda n: _PAST[word](past[n]))
            case "since", [kept_part, began_part]:
                kept = self._past(kept_part, variables)
                began = self._past(began_part, variables)
                return self._those(lambda n: _since(kept[n], began[n]))
            case "atom", ["solved", who]:
                classes = self.classes(_viewer(_word(who, variables)))
                sure = (c for c in classes if len({self.worlds[n].solution for n in c}) == 1)
                return frozenset().union(*sure)
            case "atom", [name, *arguments]:
                return self._atom(str(name), *(_word(each, variables) for each in arguments))
        raise ValueError(f"brute force has no clause for {tree}")

    def _where_atom(self, name: str, *words: str) -> Numbers:
        return self._those(lambda n: _ATOMS[name](self.worlds[n], *words))

    def _those(self, condition: Callable[[int], bool]) -> Numbers:
        return frozenset(filter(condition, self._everywhere))

    def _cases(self, binding: list[Any], variables: Variables) -> list[Numbers]:
        """Where the body of a quantifier or a count is true, for each value of its variable."""
        variable, domain, body = binding
        game = self.worlds[0]
        deck = game.rules.deck
        domains = {
            "seats": map(str, range(game.players)),
            "cards": deck.cards,
            **dict(zip(deck.kind_names, deck.kinds, strict=True)),
        }
        values = domains[_word(domain, ())]
        return [self._where(body, (*variables, (str(variable), value))) for value in values]

    def _quantity(self, tree: Any, variables: Variables) -> Callable[[int], int]:
        """One side of a comparison, as a function of the world."""
        if tree.data == "count":
            counts = Counter(chain.from_iterable(self._cases(tree.children, variables)))
            return lambda n: counts[n]
        if tree.data == "questions":  # the worlds need not share one public history
            return lambda n: len(_asks(self.worlds[n]))
        return lambda _: int(tree.children[0])

    def _past(self, tree: Any, variables: Variables) -> list[list[bool]]:
        """For each world, the formula's value at each of its moments, the present last."""
        now = self._where(tree, variables)
        if self.before is None:
            return [[n in now] for n in range(len(self.worlds))]
        earlier = self.before._past(tree, variables)
        return [[*earlier[parent], n in now] for n, parent in enumerate(self.parents)]

    def _group(self, tree: Any, variables: Variables) -> Sequence[int]:
        if tree is None:
            return range(self.worlds[0].players)
        return [int(_word(member, variables)) for member in tree.children]

    def _known(self, seats: Iterable[int | None], true: Numbers) -> Numbers:
        """Where these seats, with their views pooled, know that the world is in ``true``."""
        return frozenset().union(*(alike for alike in self.classes(*seats) if alike <= true))

    def _known_to_each(self, seats: Sequence[int], true: Numbers) -> Numbers:
        return self._everywhere.intersection(*(self._known([seat], true) for seat in seats))

    def _common(self, seats: Sequence[int], true: Numbers) -> Numbers:
        """Everybody knows that everybody knows, and so on, until nothing changes."""
        known = self._known_to_each(seats, true)
        return known if known == true else self._common(seats, known)


def all_deals(game: Game) -> list[Game]:
    """A new game for each deal with the same rules, hand sizes and cards face up."""
    deck = game.rules.deck
    pack = [card for card in deck.cards if card not in game.face_up]
    sizes = *game.hand_sizes, len(game.face_down)
    return [
        new_game(solution, hands, game.rules, game.face_up, face_down)
        for solution in deck.combinations
        if set(solution).issubset(pack)
        for *hands, face_down in _piles([card for card in pack if card not in solution], sizes)
    ]


def _piles(pack: list[str], sizes: Sequence[int]) -> Iterator[tuple[tuple[str, ...], ...]]:
    if not sizes:
        yield ()
        return
    for pile in combinations(pack, sizes[0]):
        rest = [card for card in pack if card not in pile]
        yield from ((pile, *others) for others in _piles(rest, sizes[1:]))


def _actions_like(event: Any, world: Game) -> list[Action]:
    """The same question, or else every show or guess that the same seat may make in this world."""
    if isinstance(event, Ask):
        return [event]
    kind = Accuse if isinstance(event, Accusation) else Show
    return [a for a in world.legal_actions() if isinstance(a, kind) and a.player == event.player]


@cache
def _parsed(text: str) -> Any:
    return _parser().parse(text)


@cache
def _parser() -> Lark:
    page = (SPEC / "formulas.md").read_text(encoding="utf-8")
    grammar = page.rpartition("```text")[2].partition("```")[0]
    return Lark(grammar, start="formula", parser="lalr")


def _word(name: Any, variables: Variables) -> str:
    word = " ".join(name.children)
    return dict(variables).get(word, word)


def _viewer(word: str) -> int | None:
    return None if word == "spectator" else int(word)


def _since(kept: list[bool], began: list[bool]) -> bool:
    return any(began[moment] and all(kept[moment + 1 :]) for moment in range(len(began)))


def _asks(game: Game) -> list[Ask]:
    return [event for event in game.events if isinstance(event, Ask)]


def _latest(game: Game, kind: type, seat: str | None = None) -> list[Any]:
    """The events of this kind, by this seat if one is given, that the last action caused."""
    return [e for e in game.latest if isinstance(e, kind) and seat in (None, str(e.player))]


_PAST: dict[str, Callable[[list[bool]], bool]] = {
    "previously": lambda values: len(values) > 1 and values[-2],
    "once": any,
    "so_far": all,
}
_ATOMS: dict[str, Callable[..., bool]] = {
    "true": lambda game: True,
    "false": lambda game: False,
    "same": lambda game, one, other: one == other,
    "holds": lambda game, seat, card: card in game.hands[int(seat)],
    "hidden": lambda game, card: card in game.solution,
    "face_down": lambda game, card: card in game.face_down,
    "out": lambda game, seat: int(seat) in game.out,
    "winner": lambda game, seat: game.winner == int(seat),
    "to_act": lambda game, seat: game.to_act == int(seat),
    "phase": lambda game, phase: game.phase == phase,
    "asked": lambda game, number: len(_asks(game)) >= int(number),
    "asks": lambda game, seat: bool(_latest(game, Ask, seat)),
    "accuses": lambda game, seat: bool(_latest(game, Accusation, seat)),
    "passes": lambda game, seat: bool(_latest(game, Pass, seat)),
    "shows": lambda game, seat, card=None: any(
        card in (None, show.card) for show in _latest(game, Show, seat)
    ),
    "guessed": lambda game, card: any(card in e.cards for e in _latest(game, Accusation)),
    "lapsed": lambda game: bool(_latest(game, Ask)) and game.phase != "show",
    "asker": lambda game, seat: any(ask.player == int(seat) for ask in _asks(game)[-1:]),
    "addressee": lambda game, seat: (
        game.rules.answers == "chosen" and any(ask.to == int(seat) for ask in _asks(game)[-1:])
    ),
    "named": lambda game, card: any(card in ask.cards for ask in _asks(game)[-1:]),
}
