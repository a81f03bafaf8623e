"""Whether a variant can be played, from what becomes of our theorems under it.

It can unless it has no deal, or one of four promises is refuted. The other theorems are sorted by
what a designer should make of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from khfs_ref import record_to_json
from khfs_verify.book.verdicts import Tables
from khfs_verify.claims.house_theorems import REFUTED_BY_ANY_BAN
from khfs_verify.games.position import replayed
from khfs_verify.proofs.run import TheoremResult


class Trouble(NamedTuple):
    """What it means that a theorem is refuted, and what to see at the end of its game."""

    headline: str
    at_the_end: str


FORCED_GUESS = "a-guess-is-never-forced"
PROBLEMS = {
    "there-is-always-a-move": Trouble(
        "Play can come to a halt", "This game is not over, and nobody has a legal move."
    ),
    "the-seat-to-act-has-a-move": Trouble(
        "A player can be left with no move",
        "At the end of this game, the player whom everyone waits for has no legal move.",
    ),
    "the-game-can-always-be-ended": Trouble(
        "The game can become endless", "After this game, no play whatever brings it to an end."
    ),
    "a-refusal-tells-nothing": Trouble(
        "A rule depends on cards that the player cannot see",
        "At the end of this game, a player cannot tell whether a move is allowed.",
    ),
}


@dataclass(frozen=True)
class Playability:
    """``results`` are the theorems at the ``tables``. With no deal there are none."""

    tables: Tables
    results: Sequence[TheoremResult]

    @property
    def is_playable(self) -> bool | None:
        """None if no problem was found, and not all are ruled out."""
        if self.problems or not self.tables.seats:
            return False
        return None if self.doubts or self.tables.unsure else True

    @property
    def problems(self) -> list[TheoremResult]:
        return [each for each in self._with("refuted") if each.id in PROBLEMS]

    @property
    def doubts(self) -> list[TheoremResult]:
        return [each for each in self._with("unknown") if each.id in PROBLEMS]

    @property
    def forced_guess(self) -> TheoremResult | None:
        """The theorem against it, if that is not proved. A game that is stuck forces nothing."""
        for result in self._with("refuted", "unknown"):
            if result.id == FORCED_GUESS:
                end = result.counterexample and replayed(result.counterexample.game)
                is_stuck = end and not any(map(end.attempt, end.game.legal_actions()))
                return None if is_stuck else result
        return None

    @property
    def holding(self) -> list[TheoremResult]:
        return [each for each in self._with("proved") if not each.vacuous]

    @property
    def idle(self) -> list[TheoremResult]:
        return [each for each in self.results if each.vacuous]

    @property
    def banned(self) -> list[TheoremResult]:
        return [each for each in self._with("refuted") if each.id in REFUTED_BY_ANY_BAN]

    @property
    def others(self) -> list[TheoremResult]:
        """Those that are refuted or undecided, and do not bear on the verdict."""
        told = {*PROBLEMS, FORCED_GUESS, *(each.id for each in self.banned)}
        return [each for each in self._with("refuted", "unknown") if each.id not in told]

    def _with(self, *statuses: str) -> list[TheoremResult]:
        return [each for each in self.results if each.status in statuses]

    def to_json(self) -> dict[str, Any]:
        """With no deal, the one problem has neither a theorem nor a game."""
        problems = list(map(_problem_to_json, self.problems))
        if not self.tables.seats:
            note = f"{self.tables.reason} (rule {self.tables.rule})"
            problems = [{"theorem": None, "game": None, "note": note}]
        return {
            "playable": self.is_playable,
            "problems": problems,
            "undecided": ["deal"] * bool(self.tables.unsure) + [each.id for each in self.doubts],
            "players": sorted(self.tables.seats),
        }


def _problem_to_json(result: TheoremResult) -> dict[str, Any]:
    assert result.counterexample
    game = record_to_json(result.counterexample.game)
    return {"theorem": result.id, "game": game, "note": result.note}
