"""The right reply to ``deduce``."""

from khfs_ref import BadInput, Record, Refused

Places = dict[str, list[int | None]]


def places(record: Record) -> Places:
    """For each card the seats that may hold it, and None if it may be in the centre."""
    # NumPy and Z3 are slow to load, and a server may never be asked to deduce.
    from khfs_verify.deduction.legality import IllegalRecord
    from khfs_verify.deduction.notepad import deduce
    from khfs_verify.runtime.errors import Undecided

    if record.is_full:
        raise BadInput("deduce takes a seat's record, not a full one")
    try:
        counts = deduce(record).counts
    except IllegalRecord as illegal:
        raise Refused(illegal.verdict.rule or "", illegal.verdict.reason or "") from None
    except Undecided as error:
        raise BadInput(str(error)) from None
    everywhere = [*range(record.players), None]
    return {
        card: [place for place, deals in zip(everywhere, row, strict=True) if deals]
        for card, row in counts.items()
    }
