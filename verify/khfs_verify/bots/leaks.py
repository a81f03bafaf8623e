"""A list of legal actions must not give cards away without a word."""

from warnings import warn

from khfs_ref import BadInput, Record
from khfs_ref.errors import InputWarning, quote
from khfs_verify.errors import Undecided

_SECONDS = 15


def warn_of_leaks(table: Record) -> None:
    if not table.rules.house:
        return
    from khfs_verify.claims.house_rules import blind_rule  # slow to import

    flaw = "depends on what the actor cannot see"
    try:
        name = blind_rule(table.rules, table.players, seconds=_SECONDS)
    except (Undecided, BadInput) as cause:  # the prover knows no players' names
        doubt = f"it is not known whether a house rule {flaw}, and so gives cards away: {cause}"
        warn(doubt, InputWarning, stacklevel=2)
        return
    if name is not None:
        harm = "no real table could keep it, and here the legal actions give cards away"
        warn(f"the house rule {quote(name)} {flaw}: {harm}", InputWarning, stacklevel=2)
