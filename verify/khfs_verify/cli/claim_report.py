"""Deciding a user's claims, for ``khfs prove``."""

import argparse
from collections.abc import Iterable, Iterator

from khfs_ref import BadInput, Rules, record_to_text
from khfs_ref.errors import printable
from khfs_verify.claims import deciding
from khfs_verify.claims.claim_file import NamedClaim, load_claims
from khfs_verify.claims.deciding import ClaimResult
from khfs_verify.cli.terminal import print_json, print_lines, progress, seats_in_words


def decide_claims(arguments: argparse.Namespace, rules: Rules) -> list[str]:
    """Print each result, and return their statuses."""
    if arguments.claims is None:
        result = _decide(arguments.claim, "", rules, arguments)
        if arguments.json:
            print_json(result.to_json())
        else:
            print_lines(_lines(result, ""))
        return [result.status]
    claims, results = load_claims(arguments.claims), {}
    _read_all(claims, rules, arguments)
    for name, formula, _ in claims:
        results[name] = _decide(formula.strip(), f"{name}: ", rules, arguments)
        if not arguments.json:
            print_lines(_lines(results[name], f"{printable(name)}: "))
    statuses: list[str] = [result.status for result in results.values()]
    if arguments.json:
        listed = [{"name": name, **result.to_json()} for name, result in results.items()]
        status = next(s for s in ("refuted", "unknown", "proved") if s in statuses)
        print_json({"status": status, "claims": listed})
    return statuses


def _read_all(claims: Iterable[NamedClaim], rules: Rules, arguments: argparse.Namespace) -> None:
    """A mistake in the last claim should not wait for the proofs of the others."""
    for claim in claims:
        try:
            deciding.readings_of(claim.formula, rules, arguments.players)
        except BadInput as error:
            raise BadInput(f"{arguments.claims}: line {claim.line}, {error}") from None


def _decide(formula: str, label: str, rules: Rules, arguments: argparse.Namespace) -> ClaimResult:
    with progress() as show:
        return deciding.prove_claim(
            formula,
            rules,
            arguments.players,
            depth=deciding.DEFAULT_DEPTH if arguments.depth is None else arguments.depth,
            seconds=arguments.timeout or deciding.DEFAULT_SECONDS,
            progress=lambda status: show(label + status),
        )


def _lines(result: ClaimResult, label: str) -> Iterator[str]:
    tables = seats_in_words(result.players)
    actions = f"{result.depth} action{'' if result.depth == 1 else 's'}"
    if result.counterexample:
        # As comments, so that the output is a record for the other commands.
        yield f"# {label}refuted. The claim is false at the end of this game, of {actions};"
        yield f"# no shorter one refutes it, for {tables}."
        yield record_to_text(result.counterexample)
    elif result.status == "proved":
        yield f"{label}proved for every moment of every game, for {tables}"
    else:
        searched = f"no game of up to {actions} refutes it" if result.depth >= 0 else "no search"
        yield f"{label}UNKNOWN: no proof, and {searched}, for {tables}; try --timeout or --depth"
