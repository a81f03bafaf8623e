"""What a proof covers: a deck, a number of seats and options, each either given or arbitrary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from khfs_ref import Deck, Refused, Rules, deal
from khfs_ref.core.dealing import MIN_PLAYERS, tables_with_a_deal, usual_hand_sizes
from khfs_ref.core.deck import KHFS
from khfs_verify.bridge import model_at, model_deal, table_for, unknown_options
from khfs_verify.model.faults import with_faults
from khfs_verify.model.play import ModelDeal
from khfs_verify.model.runs import same_deal
from khfs_verify.model.sight import Model
from khfs_verify.model.table import AnyTable, Property
from khfs_verify.solvers.terms import Bool, and_
from khfs_verify.theorems.statement import Scene

USUAL_TABLES = (4, 5, 3, 6)
ANY_TABLE_KINDS = (2, 3)
SEATS_WITH_LEFTOVERS = 3  # where some cards of the standard deck can be left over
_RULES_OF_DEALING = frozenset(
    {"DEAL-1", "DEAL-2", "DEAL-3", "DEAL-4", "DEAL-7", "DEAL-8", "DEAL-9"}
)


@dataclass(frozen=True)
class Scope:
    """The games that one model stands for.

    With no ``rules``, it is the standard deck under every combination of options, and any hand
    size or none. With no ``players``, it is any number of seats and any deck with that many
    ``kinds``.
    """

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
        return with_faults(model_at(table, self.rules), *self.faults, *more_faults)

    def sample_deals(self, *more_faults: str) -> list[ModelDeal]:
        """A few deals that the model allows. A search from these is far quicker than from all.

        If a rule of dealing is dropped, they are deals that break it.
        """
        variants = [Rules(leftovers="dealt"), Rules(leftovers="face_up")]
        if self.rules:
            variants = [self.rules]
        games = [deal(self.players or 4, rules, seed=5) for rules in variants]
        deals = list(
            dict.fromkeys(_Deal(g.solution, g.hands, g.face_up, g.face_down) for g in games)
        )
        if dropped := _RULES_OF_DEALING.intersection((*self.faults, *more_faults)):
            way_up = variants[0].leftovers
            deals = [bad for rule in sorted(dropped) for bad in _illegal_deals(deals, rule, way_up)]
        dealt = [model_deal(self.deck, *each) for each in deals]
        return dealt if self.rules or dropped else list(map(_either_way_up, dealt))

    def special_cases(self, scene: Scene) -> list[Bool]:
        """Constraints under which Z3 soon finds a satisfiable formula to be so."""
        table = scene.model.table
        if isinstance(table, AnyTable):
            return [and_(table.is_small(), scene.option("out_hand=kept")), table.is_small()]
        return [same_deal(table, scene.state.deal, sample) for sample in self.sample_deals()]


def scopes_for(rules: Rules | None, players: int | None, faults: tuple[str, ...]) -> list[Scope]:
    """A scope for each table and, if nothing is specified, those of any table."""
    scopes = [Scope(rules, seats, faults) for seats in tables_for(rules, players)]
    if rules is None and players is None and not faults:
        scopes += [Scope(None, None, kinds=kinds) for kinds in ANY_TABLE_KINDS]
    return scopes


def tables_for(rules: Rules | None, players: int | None) -> list[int]:
    """The table asked for, or the usual ones that have a deal, or else all that have one."""
    rules = rules or Rules(leftovers="dealt")
    if players is not None:
        usual_hand_sizes(rules, players)  # raises if there is no deal
        return [players]
    possible = tables_with_a_deal(rules)
    if not possible and rules.hand_size:
        usual_hand_sizes(rules, MIN_PLAYERS)  # raises, since the cards do not reach
    if not possible:
        raise Refused("DEAL-3", "the cards divide among no table; allow it with leftovers=dealt")
    return [seats for seats in USUAL_TABLES if seats in possible] or possible


def describe_tables(tables: Iterable[int], through: str = "-") -> str:
    """``3-6 seats`` for three or more sizes in a row, and otherwise as in ``3, 5 seats``."""
    seats = sorted(tables)
    if len(seats) > 2 and seats == list(range(seats[0], seats[-1] + 1)):
        return f"{seats[0]}{through}{seats[-1]} seats"
    return f"{', '.join(map(str, seats))} seats"


def _either_way_up(deal: ModelDeal) -> ModelDeal:
    """The deal with its face-up cards lying as the unknown options say: one search covers both."""
    options = cache(unknown_options)  # called later, on the solver's thread

    def lying(setting: str) -> Property:
        return lambda card: and_(deal.face_up(card), options()[setting])

    return replace(deal, face_up=lying("leftovers=face_up"), face_down=lying("leftovers=face_down"))


class _Deal(NamedTuple):
    solution: tuple[str, ...]
    hands: tuple[tuple[str, ...], ...]
    face_up: tuple[str, ...]
    face_down: tuple[str, ...]


def _illegal_deals(samples: list[_Deal], rule: str, leftovers: str) -> Iterator[_Deal]:
    """Small changes to a legal deal that break one rule of dealing."""
    legal = samples[0]
    solution, (first, second, *others) = legal.solution, legal.hands
    if rule == "DEAL-1":  # swap a hidden card for a held one, most likely of another kind
        for card in first[:1] + first[-1:]:
            swapped = tuple(solution[0] if held == card else held for held in first)
            yield legal._replace(solution=(card, *solution[1:]), hands=(swapped, second, *others))
    elif rule == "DEAL-2":  # put a card in two places
        for card in (*first[:1], solution[0]):
            yield legal._replace(hands=(first, (*second[1:], card), *others))
    elif rule in ("DEAL-3", "DEAL-4"):  # make two hands uneven
        yield legal._replace(hands=(first + second[:1], second[1:], *others))
    else:  # leave a whole round more over, of the sample whose hands are even
        even = samples[-1]
        over = even.face_up + even.face_down + tuple(hand[0] for hand in even.hands if hand)
        hands = tuple(hand[1:] for hand in even.hands)
        if rule == "DEAL-7" or (rule == "DEAL-9" and leftovers == "face_up"):
            yield _Deal(even.solution, hands, over, ())
        else:
            yield _Deal(even.solution, hands, (), over)
