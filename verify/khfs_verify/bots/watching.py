"""When formulas first come true in a game that has been played."""

from collections.abc import Sequence

from khfs_ref import BadInput, Record
from khfs_ref.errors import quote
from khfs_verify.bots.position import Position
from khfs_verify.formulas.monitor import Monitor
from khfs_verify.formulas.reading import read_formula
from khfs_verify.formulas.syntax import Formula, is_epistemic


def read_watched(texts: Sequence[str], table: Record) -> list[Formula]:
    formulas = []
    for text in texts:
        try:
            formulas.append(read_formula(text, table).formula)
        except BadInput as error:
            raise BadInput(f"the formula {quote(text)}: {error}") from None
    return formulas


def first_true(formula: Formula, moments: Sequence[Position]) -> int | None:
    """How many questions had been asked by then; None if it never holds."""
    if is_epistemic(formula):
        from khfs_verify.knowledge.nested.querying import truths  # slow to import

        values = truths(moments[-1].record(), formula)
        return next(
            (at.questions for at, holds in zip(moments, values, strict=True) if holds), None
        )
    monitor = None
    for at in moments:
        monitor = monitor.after(at.game) if monitor else Monitor.start([formula], at.game)
        if monitor.truths[0]:
            return at.questions
    return None
