"""In how many of the deals that fit each rival knows the solution, as ``khfs query`` counts it.

This can take seconds, above all with gaps in the notes. So it has a budget, and is given up as
soon as the notes have changed.
"""

import gc
import threading
from dataclasses import replace
from functools import partial

from khfs_ref import BadInput
from khfs_ref.records.referee import Transcript
from khfs_verify.epistemic.shares import shares_of
from khfs_verify.formulas.elaborate import read_formula
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.bdd import BddManager
from khfs_verify.web.commands import Json, in_one_line

_SECONDS = 30  # for all the rivals together
_MEGABYTES = 400
_one_at_a_time = threading.Lock()  # however many tabs are open


class Rivals:
    """The other seats that are still in, at the end of a transcript that some deal fits."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._found: Json | None = None
        self._is_wanted = True
        self._diagrams: BddManager | None = None

    def to_json(self) -> Json:
        with _one_at_a_time:
            self._found = self._found or self._work_out()
        return self._found

    def abandon(self) -> None:
        self._is_wanted = False
        if diagrams := self._diagrams:
            diagrams.allow(0)

    def _work_out(self) -> Json:
        record = self._transcript.record
        left_out = {record.owner, *self._transcript.state.out}
        seats = [seat for seat in range(record.players) if seat not in left_out]
        deadline = Deadline(_SECONDS)
        try:
            return {"rivals": [{"seat": seat, **self._shares(seat, deadline)} for seat in seats]}
        except BadInput as error:
            return {"trouble": f"This cannot be worked out: {in_one_line(error)}."}
        except Undecided:
            return {"trouble": "Too much is still open to work this out in time."}
        finally:
            self._diagrams = None

    def _shares(self, seat: int, deadline: Deadline) -> dict[str, str]:
        """Counts are strings, because JavaScript's numbers lose digits past 2**53."""
        unnamed = replace(self._transcript.record, names=None)  # a name may be a number
        formula = read_formula(f"solved({seat})", unnamed).written.formula
        self._diagrams = None
        gc.collect()  # earlier diagrams are held in cycles, and would pile up
        self._diagrams = diagrams = BddManager(deadline.left, _MEGABYTES)
        if not self._is_wanted:
            raise deadline.error()
        shares = diagrams.run(partial(shares_of, formula, self._transcript, diagrams))
        return {name: str(deals) for name, deals in shares._asdict().items()}
