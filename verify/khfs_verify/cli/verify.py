"""Run every proof, the engine against the model, the cross-checks and the conformance suite."""

import argparse
from time import perf_counter

from khfs_verify.cli.arguments import add_jobs, add_json
from khfs_verify.cli.terminal import exit_status, print_json, print_lines, progress
from khfs_verify.cli.theorem_report import cross_check_text, scope_text, theorem_lines
from khfs_verify.selfcheck.main_job import verify


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cvc5", action="store_true", help="recheck every proof with cvc5")
    add_jobs(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    began = perf_counter()
    with progress() as show:
        found = verify(cvc5=arguments.cvc5, jobs=arguments.jobs, progress=show)
    if arguments.json:
        print_json(found.to_json())
        return exit_status(found.statuses)
    print(scope_text(found.theorems))
    for result in found.theorems:
        print_lines(theorem_lines(result))
    print(f"\n{cross_check_text()}")
    print("\nSeeded tests:")
    for check in found.checks:
        status = check.status if check.status == "passed" else check.status.upper()
        print(f"{status:8} {check.id:29} {check.seconds:5.2f} s  {check.detail}")
    verdict = "All is proved or has passed" if found.ok else "FAILED"
    solvers = ", with Z3 and cvc5" if arguments.cvc5 else ""
    print(f"\n{verdict}{solvers}, in {perf_counter() - began:.0f} s.")
    return exit_status(found.statuses)
