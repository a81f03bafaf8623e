"""What ``prove`` and ``compare`` share: the flags that recheck a proof, and the line that names
the checks which a verdict has passed."""

import argparse
from collections.abc import Sequence

from khfs_verify.proofs.run import Check, require_cvc5
from khfs_verify.runtime.files import OutputFolder, starts_with

NO_CVC5_FOR_A_GAME = "# cvc5 was not run: it rechecks proofs, and this is a game."

_SMTLIB_START = r"; .*\n\(set-logic \w+\)\n\(set-info :status unsat\)\n"
_IN_WORDS: dict[Check, str] = {
    "replay": "replay (by the engine)",
    "games": "games (seeded ones, on the engine)",
    "invariant": "invariant (Z3 accepts the certificate)",
    "cvc5": "cvc5",
}


def add_rechecking(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("rechecking a proof").add_argument
    add("--smtlib", metavar="FOLDER", help="export every obligation as SMT-LIB")
    add("--cvc5", action="store_true", default=None, help="recheck every obligation with cvc5")


def folder_for_obligations(arguments: argparse.Namespace) -> OutputFolder | None:
    """That of ``--smtlib``. Call it first: it refuses at once what could not be done in the end."""
    if arguments.cvc5:
        require_cvc5()
    return OutputFolder(arguments.smtlib, starts_with(_SMTLIB_START)) if arguments.smtlib else None


def wants_obligations(arguments: argparse.Namespace) -> bool:
    return bool(arguments.cvc5 or arguments.smtlib)


def checks_line(checked: Sequence[Check]) -> str:
    """As a comment, so that output with a game stays a record."""
    return f"# Checked: {', '.join(map(_IN_WORDS.__getitem__, checked)) or 'nothing'}."
