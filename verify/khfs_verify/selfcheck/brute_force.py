"""Knowledge straight from its definition: every world as a game of the engine, and their views."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

from khfs_ref import Accusation, Accuse, Ask, Game, Show, new_game
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Formula, PublicStatus


def all_deals(game: Game) -> list[Game]:
    """A new game for each deal with the same rules and hand sizes."""
    deck = game.rules.deck
    return [
        new_game(solution, hands, game.rules)
        for solution in deck.combinations
        for hands in _hands([card for card in deck.cards if card not in solution], game.hand_sizes)
    ]


def _hands(pack: list[str], sizes: Sequence[int]) -> Iterator[tuple[tuple[str, ...], ...]]:
    if not sizes:
        yield ()
        return
    for hand in combinations(pack, sizes[0]):
        rest = [card for card in pack if card not in hand]
        yield from ((hand, *others) for others in _hands(rest, sizes[1:]))


def follow(worlds: list[Game], game: Game) -> list[Game]:
    """The worlds after the last action of ``game``: each with every secret choice that it allows,
    as long as a spectator would see the same."""
    last = next(e for e in reversed(game.events) if isinstance(e, Ask | Show | Accusation))
    kind, public = Accuse if isinstance(last, Accusation) else type(last), game.view()
    followers = (
        world.apply(action)
        for world in worlds
        for action in ([last] if isinstance(last, Ask) else world.legal_actions())
        if isinstance(action, kind) and action.player == last.player
    )
    return [world for world in followers if world.view() == public]


class Kripke:
    """Worlds are numbered as listed."""

    def __init__(self, worlds: list[Game]) -> None:
        self.worlds, self._everywhere = worlds, frozenset(range(len(worlds)))
        self.classes = cache(self._classes)

    def _classes(self, seat: int | None) -> list[frozenset[int]]:
        by_view = defaultdict(set)
        for number, world in enumerate(self.worlds):
            by_view[world.view(seat)].add(number)
        return list(map(frozenset, by_view.values()))

    def where(self, formula: Formula) -> frozenset[int]:
        match formula:
            case syntax.Not(part):
                return self._everywhere - self.where(part)
            case syntax.And(parts):
                return self._everywhere.intersection(*map(self.where, parts))
            case syntax.Or(parts):
                return frozenset().union(*map(self.where, parts))
            case syntax.Knows(seat, part):
                return self._known(seat, self.where(part))
            case syntax.Common(part):
                known, seats = self.where(part), range(self.worlds[0].players)
                while known != (
                    fewer := known.intersection(*(self._known(s, known) for s in seats))
                ):
                    known = fewer
                return known
            case syntax.Solved(seat):
                sure = (
                    c for c in self.classes(seat) if len({self.worlds[n].solution for n in c}) == 1
                )
                return frozenset().union(*sure)
        return frozenset(n for n in self._everywhere if _is_true(formula, self.worlds[n]))

    def _known(self, seat: int, true: frozenset[int]) -> frozenset[int]:
        return frozenset().union(*(alike for alike in self.classes(seat) if alike <= true))


def _is_true(atom: syntax.At | syntax.Public, world: Game) -> bool:
    if isinstance(atom, syntax.Public):
        return PublicStatus.of(world).says(atom)
    pile = world.solution if atom.seat is None else world.hands[atom.seat]
    return world.rules.deck.cards[atom.card] in pile
