"""The questions that a book or a directive puts to the provers.

Each is a function of plain values, and gives plain data. So it can run in a worker, and its answer
can be kept in the ``cache``. A question that is not decided in time has that for its answer.
"""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypeAlias

import msgspec

from khfs_ref import BadInput, Record, Refused, Rules, record_from_json
from khfs_verify.book.variant import dealt_as
from khfs_verify.claims.compare import compare, some_deal
from khfs_verify.claims.house_theorems import under_house_rules
from khfs_verify.claims.instance import Instance, with_named_seats
from khfs_verify.claims.verdicts import find_game, prove_claim
from khfs_verify.proofs.run import Check, start_proofs
from khfs_verify.proofs.scopes import describe_tables, tables_for
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.runtime.workers import Workers

Json: TypeAlias = dict[str, Any]
Status: TypeAlias = Literal["proved", "refuted", "possible", "impossible", "unknown"]


class Limits(NamedTuple):
    """For one claim, one theorem or one comparison."""

    seconds: float
    megabytes: float


class Tables(msgspec.Struct):
    """The numbers of ``seats`` that may have a deal, the most usual first; or the rule and the
    reason by which none has. At those that are ``unsure``, no deal was found or ruled out."""

    seats: list[int]
    unsure: list[int] = []
    rule: str = ""
    reason: str = ""


def tables(rules: Rules, players: int | None, limits: Limits) -> Tables:
    """With no deal every theorem holds, so a deal has to be found before they mean anything."""
    try:
        seats = with_named_seats(tables_for(rules, players), rules)
    except Refused as refusal:
        return Tables([], rule=refusal.rule, reason=refusal.reason)
    found = Tables([])
    for each in seats:
        try:
            has_deal = some_deal(rules, each, *limits) is not None
        except Undecided:
            has_deal = True
            found.unsure.append(each)
        if has_deal:
            found.seats.append(each)
    if not found.seats:
        reason = f"the house rules allow no deal at {describe_tables(seats)}"
        return Tables([], rule="HOUSE-1", reason=reason)
    return found


@on_solver_thread
def theorems(
    rules: Rules, players: int | None, seats: list[int], ids: list[str], limits: Limits
) -> list[Json]:
    """As ``khfs prove --rules --json`` lists them. ``seats`` are the tables with a deal."""
    results = start_proofs(Workers(), rules.without_house(), players, only=ids)()
    if rules.house:
        instances, (seconds, megabytes) = [Instance(rules, each) for each in seats], limits
        results = list(under_house_rules(results, instances, seconds, megabytes=megabytes))
    return [result.to_json() for result in results]


def claim(formula: str, is_can: bool, rules: Rules, players: int | None, limits: Limits) -> Json:
    """As ``khfs prove --claim --json`` prints it, or ``--can``. :class:`Verdict` reads it."""
    decide = find_game if is_can else prove_claim
    return decide(formula, rules, players, **limits._asdict()).to_json()


class Verdict(msgspec.Struct):
    """What a page shows of the answer to :func:`claim`."""

    status: Status
    players: list[int]
    depth: int
    shortest: bool | None
    note: str
    checked: list[Check]
    vacuous: bool = False
    counterexample: Json | None = None
    example: Json | None = None

    @property
    def game(self) -> Record | None:
        game = self.counterexample or self.example
        return record_from_json(game) if game else None

    @property
    def fails(self) -> bool:
        return self.status in ("refuted", "impossible")


class Parting(msgspec.Struct):
    """A rule on which two sets part. ``outcomes`` are under the variant, and under its base."""

    rule: str
    house: str | None
    game: Json
    outcomes: tuple[str, str]


class Differences(msgspec.Struct):
    """Each ``parting``, with its shortest game. If there may be more, ``doubts`` say why."""

    partings: list[Parting] = []
    doubts: list[str] = []
    checked: list[Check] = []
    has_other_deck: bool = False

    @property
    def status(self) -> str:
        if self.partings or self.has_other_deck:
            return "different"
        return "unknown" if self.doubts else "same"


def differences(rules: Rules, base: Rules, players: int | None, limits: Limits) -> Differences:
    """Two sets that deal otherwise have no game in common. So the ways of dealing are compared
    first, and then the play, with the base dealt as the variant is."""
    same_cards = set(rules.deck.kind_sets) == set(base.deck.kind_sets)
    found = Differences(has_other_deck=not same_cards)
    on_this_deck = replace(base, deck=rules.deck)
    dealt_alike = dealt_as(on_this_deck, rules)
    for one, other in ((dealt_alike, on_this_deck), (rules, dealt_alike)):
        if one == other:
            continue
        try:
            comparison = compare(one, other, players, every_rule=True, **limits._asdict())
        except (Undecided, BadInput) as cause:  # the base may name a card that this deck lacks
            found.doubts.append(str(cause))
            continue
        found.partings += msgspec.convert(comparison.to_json()["differences"], list[Parting])
        found.checked += [each for each in comparison.checked if each not in found.checked]
    return found
