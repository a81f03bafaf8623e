"""Deciding a user's claims, for ``khfs prove``."""

import argparse
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from khfs_ref import BadInput, Rules, record_to_text
from khfs_ref.errors import listed, printable
from khfs_verify.claims import verdicts as deciding
from khfs_verify.claims.claim_file import NamedClaim, load_claims
from khfs_verify.claims.played import Played
from khfs_verify.claims.verdicts import ClaimResult, Possibility
from khfs_verify.cli.terminal import print_json, print_lines, progress, seats_in_words
from khfs_verify.solvers.cvc5 import cvc5_answers

Result = ClaimResult | Possibility
_AS_FOR_A_CLAIM = {"possible": "proved", "impossible": "refuted"}


def decide_claims(arguments: argparse.Namespace, rules: Rules) -> tuple[list[str], dict[str, str]]:
    """Print each result. Returns their statuses, and the obligations that were asked for."""
    is_file, is_wish = arguments.claims is not None, arguments.can is not None
    if is_file:
        claims = load_claims(arguments.claims)
        _read_all(claims, rules, arguments)
    else:
        claims = [NamedClaim("", arguments.can if is_wish else arguments.claim, 1, is_wish)]
    results, scripts = list[Result](), dict[str, str]()
    for number, claim in enumerate(claims, start=1):
        label = f"{printable(claim.name)}: " * is_file
        result = _decide(
            claim._replace(formula=claim.formula.strip()) if is_file else claim,
            label,
            rules,
            arguments,
        )
        results.append(result)
        folder = "-".join([str(number), *re.findall("[A-Za-z0-9]+", claim.name[:60])]) + "/"
        scripts |= {folder * is_file + name: text for name, text in result.scripts.items()}
        if not arguments.json:
            print_lines(_lines(result, label))
    statuses = [_AS_FOR_A_CLAIM.get(result.status, result.status) for result in results]
    if arguments.json and is_file:
        each = [{"name": c.name, **r.to_json()} for c, r in zip(claims, results, strict=True)]
        status = next(s for s in ("refuted", "unknown", "proved") if s in statuses)
        print_json({"status": status, "claims": each})
    elif arguments.json:
        print_json(results[0].to_json())
    return statuses, scripts


def _read_all(claims: Iterable[NamedClaim], rules: Rules, arguments: argparse.Namespace) -> None:
    """A mistake in the last claim should not wait for the proofs of the others."""
    deciding.readings_of("true", rules, arguments.players)  # one in the rules is no line's fault
    for claim in claims:
        try:
            deciding.readings_of(claim.formula, rules, arguments.players)
        except BadInput as error:
            raise BadInput(f"{arguments.claims}: line {claim.line}, {error}") from None


def _decide(claim: NamedClaim, label: str, rules: Rules, arguments: argparse.Namespace) -> Result:
    with progress() as show:
        result: Result = (deciding.find_game if claim.is_wish else deciding.prove_claim)(
            claim.formula,
            rules,
            arguments.players,
            depth=arguments.depth,
            seconds=arguments.timeout or deciding.DEFAULT_SECONDS,
            progress=lambda status: show(label + status),
            export=bool(arguments.cvc5 or arguments.smtlib),
        )
        if not (arguments.cvc5 and result.scripts):
            return result
        show(f"{label}cvc5")
        answers = cvc5_answers(result.scripts)
    if doubts := [f"{answer} on {name}" for name, answer in answers.items() if answer != "unsat"]:
        return replace(result, status="unknown", note=f"cvc5 answers {', '.join(doubts)}")
    note = f"cvc5 agrees on all {len(answers)} obligations"
    return replace(result, note="; ".join(filter(None, (result.note, note))))


def _lines(result: Result, label: str) -> Iterator[str]:
    """A game comes with comments only, so that the output is a record for the other commands."""
    tables, note = seats_in_words(result.players), f" ({result.note})" if result.note else ""
    game = result.counterexample if isinstance(result, ClaimResult) else result.example
    if game:
        what = "The claim is false" if result.status == "refuted" else "It is so"
        actions = f"{result.depth} action{'' if result.depth == 1 else 's'}"
        shorter = "refutes it" if result.status == "refuted" else "will do"
        yield f"# {label}{result.status}. {what} at the end of this game, of {actions};"
        if result.shortest:
            yield f"# no shorter one {shorter}, for {tables}."
        else:
            yield f"# it is not proved shortest: {result.note}, for {tables}."
        yield f"{record_to_text(game)}# Now {Played.of(game).situation}.\n"
    elif result.status == "proved":
        yield f"{label}proved for every moment of every game, for {tables}{note}"
    elif result.status == "impossible":
        yield f"{label}impossible: it is so at no moment of any game, for {tables}{note}"
    else:
        yield f"{label}UNKNOWN for {tables}: {result.note}"
        if result.smaller_deck:
            rules, smaller = result.smaller_deck
            cards = listed(map(printable, rules.deck.cards))
            yield f"# On a smaller deck of only {cards}, which settles nothing for the full one:"
            yield from _lines(smaller, "")
