"""Prove our theorems, under any rules, or decide a claim of your own about every game."""

import argparse
from pathlib import Path

from khfs_ref import BadInput, Rules
from khfs_verify.claims.house_theorems import under_house_rules, venues_for
from khfs_verify.claims.verdicts import DEFAULT_SECONDS
from khfs_verify.cli.arguments import (
    add_jobs,
    add_json,
    add_players,
    add_rules,
    rules_given,
    seconds,
    whole_number,
)
from khfs_verify.cli.claim_report import decide_claims
from khfs_verify.cli.terminal import (
    check_writable,
    exit_status,
    print_json,
    print_lines,
    progress,
    write_file,
)
from khfs_verify.cli.theorem_report import scope_text, theorem_lines
from khfs_verify.proofs.equivalence.bisimulation import start_equivalence
from khfs_verify.proofs.recheck import rechecked, require_cvc5
from khfs_verify.proofs.run import TheoremResult, start_proofs
from khfs_verify.runtime.workers import Workers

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
    has_house_rules = bool(rules and rules.house)
    for flag in _FOR_THEOREMS if is_claim else _FOR_CLAIMS:
        if getattr(arguments, flag) is not None and not (flag == "timeout" and has_house_rules):
            raise BadInput(f"--{flag} is for {'our theorems' if is_claim else 'claims'} only")
    if arguments.without and has_house_rules:
        raise BadInput("--without cannot be used with house rules")
    if arguments.cvc5:
        require_cvc5()
    if not is_claim:
        return exit_status([result.status for result in _prove_theorems(arguments, rules)])
    statuses, scripts = decide_claims(arguments, rules or Rules())
    if arguments.smtlib:
        _export(Path(arguments.smtlib), scripts)
    return exit_status(statuses)


def _prove_theorems(arguments: argparse.Namespace, rules: Rules | None) -> list[TheoremResult]:
    only, without, players = arguments.theorem or (), arguments.without or (), arguments.players
    export, by_the_book = bool(arguments.cvc5 or arguments.smtlib), rules and rules.without_house()
    venues = venues_for(rules, players) if rules and rules.house else []
    with progress() as show, Workers(arguments.jobs, show) as workers:
        jobs = [
            start_proofs(workers, by_the_book, players, only=only, without=without, export=export)
        ]
        if not (only or without):
            jobs.append(start_equivalence(workers, by_the_book, players, export))
        results = [result for job in jobs for result in job()]
        if arguments.cvc5:
            results = rechecked(workers, results)
        if venues:
            each = arguments.timeout or DEFAULT_SECONDS
            results = list(under_house_rules(results, venues, each, show))
    scripts = {name: text for result in results for name, text in result.scripts.items()}
    if arguments.smtlib:
        _export(Path(arguments.smtlib), scripts)
    proved = sum(result.status == "proved" for result in results)
    if arguments.json:
        print_json({"ok": proved == len(results), "theorems": [r.to_json() for r in results]})
        return results
    print(scope_text(results, rules, without))
    for result in results:
        print_lines(theorem_lines(result, in_full=bool(only)))
    also = f"; cvc5 was given {len(scripts)} obligations" if arguments.cvc5 else ""
    print(f"{proved} of {len(results)} proved{also}")
    return results


def _export(folder: Path, scripts: dict[str, str]) -> None:
    for name in scripts:
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"{folder}: cannot make the folder: {error.strerror}") from None
        check_writable(str(folder / name), starts_with="; ")
    for name, script in scripts.items():
        write_file(folder / name, script, overwrite=True)
