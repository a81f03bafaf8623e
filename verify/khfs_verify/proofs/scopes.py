"""What a proof covers: a deck, a table and options, each either given or any."""

from collections.abc import Iterator
from dataclasses import dataclass

from khfs_ref import Deck, Refused, Rules, deal
from khfs_ref.core.dealing import tables_with_a_deal, usual_hand_sizes
from khfs_ref.core.deck import KHFS
from khfs_verify.bridge import model_deal, options_for, table_for, unknown_options
from khfs_verify.model.faults import with_faults
from khfs_verify.model.play import ModelDeal
from khfs_verify.model.runs import same_deal
from khfs_verify.model.sight import Model
from khfs_verify.model.table import AnyTable
from khfs_verify.solvers.terms import Bool, and_
from khfs_verify.theorems.statement import Scene

USUAL_TABLES = (4, 5, 3, 6)
ANY_TABLE_KINDS = (2, 3)
SEATS_WITH_LEFTOVERS = 3  # where some cards of the standard deck can lie face up
_DEALING = frozenset({"DEAL-1", "DEAL-2", "DEAL-3", "DEAL-4", "DEAL-7"})
Pile = tuple[str, ...]
Layout = tuple[Pile, tuple[Pile, ...], Pile]  # the centre, the hands, the cards face up


@dataclass(frozen=True)
class Scope:
    """No ``rules`` means every option; no ``players``, any table and any deck of ``kinds``."""

    rules: Rules | None
    players: int | None
    faults: tuple[str, ...] = ()
    kinds: int = 2

    @property
    def deck(self) -> Deck:
        return self.rules.deck if self.rules else KHFS

    @property
    def name(self) -> str:
        return f"{self.players}-seats" if self.players else f"any-table-{self.kinds}-kinds"

    def model(self, *more_faults: str) -> Model:
        table = table_for(self.deck, self.players) if self.players else AnyTable(self.kinds)
        options = options_for(self.rules) if self.rules else unknown_options()
        return with_faults(Model(table, options), *self.faults, *more_faults)

    def sample_deals(self, *more_faults: str) -> list[ModelDeal]:
        """A few deals that the model allows. Searching their games is far quicker than searching
        those of all. Without a rule of dealing, they are misdeals."""
        seats, rules = self.players or 4, self.rules or Rules(leftovers="dealt")
        games = [deal(seats, rules, seed=5)]
        if self.rules is None:
            games.append(deal(seats, Rules(leftovers="face_up"), seed=5))
        deals = list(dict.fromkeys((game.solution, game.hands, game.face_up) for game in games))
        if dropped := _DEALING.intersection((*self.faults, *more_faults)):
            deals = [misdeal for rule in sorted(dropped) for misdeal in _misdeals(rule, *deals[0])]
        return [model_deal(self.deck, *each) for each in deals]

    def examples(self, scene: Scene) -> list[Bool]:
        """Special cases, in which the solver soon sees that a formula can be true."""
        table, unknown = scene.model.table, scene.state.deal
        if not isinstance(table, AnyTable):
            return [same_deal(table, unknown, sample) for sample in self.sample_deals()]
        return [and_(table.is_small(), scene.option("out_hand=kept")), table.is_small()]


def _misdeals(rule: str, solution: Pile, hands: tuple[Pile, ...], up: Pile) -> Iterator[Layout]:
    """A fair deal, spoilt in the ways that this rule forbids."""
    first, second, *others = hands
    if rule == "DEAL-1":
        for card in first[:1] + first[-1:]:  # one of these is likely to be of another kind
            swapped = tuple(solution[0] if held == card else held for held in first)
            yield (card, *solution[1:]), (swapped, second, *others), up
    elif rule == "DEAL-2":
        for twice in (*first[:1], solution[0]):
            yield solution, (first, (*second[1:], twice), *others), up
    elif rule == "DEAL-7":
        yield solution, tuple(hand[1:] for hand in hands), up + tuple(h[0] for h in hands if h)
    else:
        yield solution, (first + second[:1], second[1:], *others), up


def tables_for(rules: Rules | None, players: int | None) -> list[int]:
    """The table asked for, or the usual ones that have a deal, or else all that have one."""
    dealt = rules or Rules(leftovers="dealt")
    if players is not None:
        usual_hand_sizes(dealt, players)
        return [players]
    possible = tables_with_a_deal(dealt)
    if not possible:
        raise Refused("DEAL-3", "the cards divide among no table; allow it with leftovers=dealt")
    return [seats for seats in USUAL_TABLES if seats in possible] or possible


def scopes_for(rules: Rules | None, players: int | None, faults: tuple[str, ...]) -> list[Scope]:
    scopes = [Scope(rules, seats, faults) for seats in tables_for(rules, players)]
    if rules is None and players is None and not faults:
        scopes += [Scope(None, None, kinds=kinds) for kinds in ANY_TABLE_KINDS]
    return scopes
