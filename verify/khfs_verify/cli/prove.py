"""Prove our theorems, under any rules, or decide a claim of your own about every game."""

import argparse
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from khfs_ref import BadInput, Rules, record_to_text
from khfs_ref.errors import listed, printable
from khfs_verify.claims.check import DEFAULT_SECONDS
from khfs_verify.claims.claim_file import NamedClaim, load_claims
from khfs_verify.claims.house_theorems import instances_for, under_house_rules
from khfs_verify.claims.instance import situation
from khfs_verify.claims.verdicts import (
    ClaimResult,
    Possibility,
    find_game,
    prove_claim,
    readings_of,
)
from khfs_verify.cli.arguments import (
    add_jobs,
    add_json,
    add_players,
    add_rules,
    rules_given,
    seconds,
    whole_number,
)
from khfs_verify.cli.terminal import exit_status, print_json, print_lines, progress, seats_in_words
from khfs_verify.cli.theorem_report import scope_text, theorem_lines
from khfs_verify.games.position import replayed
from khfs_verify.proofs.equivalence.bisimulation import start_equivalence
from khfs_verify.proofs.run import TheoremResult, rechecked, require_cvc5, start_proofs
from khfs_verify.runtime.files import OutputFolder, starts_with
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.cvc5 import cvc5_answers

_Result = ClaimResult | Possibility

_SMTLIB_START = r"; .*\n\(set-logic \w+\)\n\(set-info :status unsat\)\n"
_STATUS_AS_CLAIM = {"possible": "proved", "impossible": "refuted"}
_FOR_CLAIMS = ("depth", "timeout")
_FOR_THEOREMS = ("theorem", "without")


def configure(parser: argparse.ArgumentParser) -> None:
    add_rules(parser, default=None)
    add_players(parser, None)
    own = parser.add_argument_group("your own claims")
    either = own.add_mutually_exclusive_group().add_argument
    either("--claim", metavar="F", help="a formula that should hold at every moment of every game")
    either("--can", metavar="F", help="find a shortest game at whose end this formula holds")
    either("--claims", metavar="FILE", help='a file with "name: formula" on each line')
    add = own.add_argument
    add("--depth", type=whole_number(0, 1000), metavar="N", help="report no longer game")
    add(
        "--timeout",
        type=seconds,
        metavar="SECONDS",
        help="for each claim, or theorem under house rules (default 60)",
    )
    add = parser.add_argument_group("our theorems").add_argument
    add("--theorem", action="append", metavar="ID", help="only this one, with its games")
    add("--without", action="append", metavar="RULE", help="drop this rule from the model")
    add = parser.add_argument_group("rechecking a proof").add_argument
    add("--smtlib", metavar="FOLDER", help="export every obligation as SMT-LIB")
    add("--cvc5", action="store_true", default=None, help="recheck every obligation with cvc5")
    add_jobs(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    rules = rules_given(arguments)
    is_claim = any(each is not None for each in (arguments.claim, arguments.can, arguments.claims))
    _refuse_unfitting_flags(arguments, is_claim, has_house_rules=bool(rules and rules.house))
    if arguments.cvc5:
        require_cvc5()
    folder = None
    if arguments.smtlib:
        folder = OutputFolder(arguments.smtlib, starts_with(_SMTLIB_START))
    if not is_claim:
        return _run_theorems(arguments, rules, folder)
    if arguments.claims is None:
        return _run_claim(arguments, rules or Rules(), folder)
    return _run_claims_file(arguments, rules or Rules(), folder)


def _refuse_unfitting_flags(
    arguments: argparse.Namespace, is_claim: bool, has_house_rules: bool
) -> None:
    for flag in _FOR_THEOREMS if is_claim else _FOR_CLAIMS:
        if flag == "timeout" and has_house_rules:  # the theorems are then checked as claims are
            continue
        if getattr(arguments, flag) is not None:
            raise BadInput(f"--{flag} is for {'our theorems' if is_claim else 'claims'} only")
    if arguments.without and has_house_rules:
        raise BadInput("--without cannot be used with house rules")


def _run_theorems(
    arguments: argparse.Namespace, rules: Rules | None, folder: OutputFolder | None
) -> int:
    results = _prove_theorems(arguments, rules)
    scripts = {name: text for result in results for name, text in result.scripts.items()}
    if folder:
        folder.write(scripts)
    statuses = [result.status for result in results]
    proved = statuses.count("proved")
    if arguments.json:
        print_json({"ok": proved == len(results), "theorems": [r.to_json() for r in results]})
    else:
        print(scope_text(results, rules, arguments.without or ()))
        for result in results:
            print_lines(theorem_lines(result, in_full=bool(arguments.theorem)))
        also = f"; cvc5 was given {len(scripts)} obligations" if arguments.cvc5 else ""
        print(f"{proved} of {len(results)} proved{also}")
    return exit_status(statuses)


def _prove_theorems(arguments: argparse.Namespace, rules: Rules | None) -> list[TheoremResult]:
    """Prove them without the house rules, and then see which survive those."""
    only = arguments.theorem or ()
    without = arguments.without or ()
    players = arguments.players
    export = bool(arguments.cvc5 or arguments.smtlib)
    plain = rules.without_house() if rules else None
    house_tables = instances_for(rules, players) if rules and rules.house else []
    with progress() as show, Workers(arguments.jobs, show) as workers:
        jobs = [start_proofs(workers, plain, players, only=only, without=without, export=export)]
        if not only and not without:
            jobs.append(start_equivalence(workers, plain, players, export))
        results = [result for job in jobs for result in job()]
        if arguments.cvc5:
            results = rechecked(workers, results)
        if house_tables:
            seconds_each = arguments.timeout or DEFAULT_SECONDS
            results = list(under_house_rules(results, house_tables, seconds_each, show))
    return results


def _run_claim(arguments: argparse.Namespace, rules: Rules, folder: OutputFolder | None) -> int:
    is_can = arguments.can is not None
    result = _decide(arguments.can if is_can else arguments.claim, is_can, "", rules, arguments)
    if arguments.json:
        print_json(result.to_json())
    else:
        print_lines(_claim_lines(result, ""))
    if folder:
        folder.write(result.scripts)
    return exit_status([_status(result)])


def _run_claims_file(
    arguments: argparse.Namespace, rules: Rules, folder: OutputFolder | None
) -> int:
    claims = load_claims(arguments.claims)
    _check_formulas(claims, rules, arguments)
    results = []
    scripts = {}
    for number, claim in enumerate(claims, start=1):
        label = f"{printable(claim.name)}: "
        result = _decide(claim.formula.strip(), claim.is_can, label, rules, arguments)
        results.append(result)
        subfolder = "-".join([str(number), *re.findall("[A-Za-z0-9]+", claim.name[:60])])
        scripts.update({f"{subfolder}/{name}": text for name, text in result.scripts.items()})
        if not arguments.json:
            print_lines(_claim_lines(result, label))
    statuses = [_status(result) for result in results]
    if arguments.json:
        each = [{"name": c.name, **r.to_json()} for c, r in zip(claims, results, strict=True)]
        worst = next(status for status in ("refuted", "unknown", "proved") if status in statuses)
        print_json({"status": worst, "claims": each})
    if folder:
        folder.write(scripts)
    return exit_status(statuses)


def _check_formulas(
    claims: Iterable[NamedClaim], rules: Rules, arguments: argparse.Namespace
) -> None:
    """Read them all first, so that a mistake in the last does not wait for the other proofs."""
    readings_of("true", rules, arguments.players)  # a mistake in the rules belongs to no line
    for claim in claims:
        try:
            readings_of(claim.formula, rules, arguments.players)
        except BadInput as error:
            raise BadInput(f"{arguments.claims}: line {claim.line}, {error}") from None


def _decide(
    formula: str, is_can: bool, label: str, rules: Rules, arguments: argparse.Namespace
) -> _Result:
    """Prove that the formula always holds or, with ``is_can``, find a game in which it does."""
    decide = find_game if is_can else prove_claim
    with progress() as show:
        result: _Result = decide(
            formula,
            rules,
            arguments.players,
            depth=arguments.depth,
            seconds=arguments.timeout or DEFAULT_SECONDS,
            progress=lambda status: show(label + status),
            export=bool(arguments.cvc5 or arguments.smtlib),
        )
        if arguments.cvc5 and result.scripts:
            show(f"{label}cvc5")
            return _with_cvc5_verdict(result)
    return result


def _with_cvc5_verdict(result: _Result) -> _Result:
    """A proof stands only if cvc5 also finds each of its obligations unsatisfiable."""
    answers = cvc5_answers(result.scripts)
    doubts = [f"{answer} on {name}" for name, answer in answers.items() if answer != "unsat"]
    if doubts:
        return replace(result, status="unknown", note=f"cvc5 answers {', '.join(doubts)}")
    note = f"cvc5 agrees on all {len(answers)} obligations"
    return replace(result, note=f"{result.note}; {note}" if result.note else note)


def _status(result: _Result) -> str:
    return _STATUS_AS_CLAIM.get(result.status, result.status)


def _claim_lines(result: _Result, label: str) -> Iterator[str]:
    """A result as text. Around a game all else is a comment, so the output is itself a record."""
    tables = seats_in_words(result.players)
    note = f" ({result.note})" if result.note else ""
    game = result.counterexample if isinstance(result, ClaimResult) else result.example
    if game:
        is_refutation = result.status == "refuted"
        what = "The claim is false" if is_refutation else "It is so"
        actions = f"{result.depth} {'action' if result.depth == 1 else 'actions'}"
        yield f"# {label}{result.status}. {what} at the end of this game, of {actions};"
        if result.shortest:
            yield f"# no shorter one {'refutes it' if is_refutation else 'will do'}, for {tables}."
        else:
            yield f"# it is not proved shortest: {result.note}, for {tables}."
        yield f"{record_to_text(game)}# Now {situation(replayed(game).game)}.\n"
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
            yield from _claim_lines(smaller, "")
