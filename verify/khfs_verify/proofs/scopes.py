"""What a proof covers: a deck, a table and options, each either given or any."""

from contextlib import suppress
from dataclasses import dataclass, replace

from khfs_ref import Deck, Refused, Rules, deal
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS, usual_hand_sizes
from khfs_ref.core.deck import KHFS
from khfs_verify.bridge import model_deal, options_for, table_for, unknown_options
from khfs_verify.model.faults import with_faults
from khfs_verify.model.play import ModelDeal
from khfs_verify.model.sight import Model
from khfs_verify.model.table import AnyTable

USUAL_TABLES = (4, 5, 3, 6)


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

    def sample_deal(self) -> ModelDeal:
        """One legal deal. Searching its games is much quicker than searching those of all."""
        rules = replace(self.rules or Rules(), leftovers="dealt")
        game = deal(self.players or 4, rules, seed=5)
        return model_deal(self.deck, game.solution, game.hands)


def tables_for(rules: Rules | None, players: int | None) -> list[int]:
    """The table asked for, or the usual ones that have a deal, or else all that have one."""
    dealt = rules or Rules(leftovers="dealt")
    if players is not None:
        usual_hand_sizes(dealt, players)
        return [players]
    possible = []
    for seats in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        with suppress(Refused):
            usual_hand_sizes(dealt, seats)
            possible.append(seats)
    if not possible:
        raise Refused("DEAL-3", "the cards divide among no table; allow it with leftovers=dealt")
    return [seats for seats in USUAL_TABLES if seats in possible] or possible


def scopes_for(rules: Rules | None, players: int | None, faults: tuple[str, ...]) -> list[Scope]:
    scopes = [Scope(rules, seats, faults) for seats in tables_for(rules, players)]
    if rules is None and players is None and not faults:
        scopes += [Scope(None, None, kinds=kinds) for kinds in (2, 3)]
    return scopes
