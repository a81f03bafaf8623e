"""The entry point: finding the command to run, and turning its failures into exit statuses.

Each command is a module of this package. Its docstring is its help, ``configure(parser)`` adds its
arguments, and ``run(arguments)`` returns its exit status. Only the command named is imported.
"""

import argparse
import sys
import traceback
import warnings
from collections.abc import Sequence
from importlib import import_module

from khfs_ref.errors import BadInput, InputWarning, Refused, suggestion
from khfs_verify.cli.terminal import (
    BAD_INPUT,
    HOLDS,
    INTERRUPTED,
    OUR_FAULT,
    READER_GONE,
    UNDECIDED,
    complain,
    prepare_streams,
    print_json,
    silence,
)
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.signals import Killed, supervised

COMMANDS = {
    "verify": "run every proof and check of the rules, the engine and the suite",
    "prove": "prove the theorems, or a claim of your own",
    "compare": "find the shortest game on which two rule sets differ",
    "book": "make a site of a variant: its rules, its proofs and how fair it is",
    "table": "keep your notes of a real game on a page that you tap",
    "check": "say whether a recorded game is legal",
    "convert": "turn a record from text into JSON, or back",
    "deduce": "show a seat's exact notepad, with reasons",
    "query": "evaluate, explain or trace formulas in a full record",
    "replay": "write a game as one web page",
    "conform": "test another implementation of the rules",
    "report": "set several conformance runs side by side in one web page",
    "serve": "run the reference engine on the protocol",
    "play": "play against bots, in a terminal or a browser",
    "simulate": "play many seeded games between bots",
}
_EXIT_STATUS = "exit status: 0 holds, 1 does not hold, 2 bad input or usage, 3 undecided"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status.

    With no ``argv`` it is the process's own, and is run under supervision. Otherwise signals, and
    any fault of ours, are left to the caller.
    """
    prepare_streams()
    try:
        if argv is None:
            return supervised(lambda: _run_and_flush(sys.argv[1:]))
        return _run_and_flush(list(argv))
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except Killed as cause:
        complain(f"undecided: the system ended the command ({cause}), perhaps for lack of memory")
        return UNDECIDED
    except Exception:  # Python's own status for this is 1, which would read as a verdict
        if argv is not None:
            raise
        complain(f"this is a fault in khfs:\n{traceback.format_exc().rstrip()}")
        return OUR_FAULT


def _run_and_flush(words: list[str]) -> int:
    """The command's status, but only if all of its output could be written."""
    if sys.stdout is None:
        complain("cannot write the output: standard output is closed")
        return BAD_INPUT
    try:
        status = _run(_parse(words))
        sys.stdout.flush()
    except BrokenPipeError:
        silence(sys.stdout)
        return READER_GONE
    except OSError as error:
        silence(sys.stdout)
        complain(f"{error.filename or 'cannot write the output'}: {error.strerror or error}")
        return BAD_INPUT
    return status


def _run(arguments: argparse.Namespace) -> int:
    try:
        with warnings.catch_warnings(action="always", category=InputWarning):
            warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
            status: int = arguments.run(arguments)
    except BadInput as error:
        for message in error.messages:
            complain(message)
        return BAD_INPUT
    except Refused as refusal:
        complain(str(refusal))
        return BAD_INPUT
    except (Undecided, MemoryError) as error:
        reason = str(error) or "out of memory"
        if getattr(arguments, "json", False):
            print_json({"status": "unknown", "reason": reason})
        complain(f"undecided: {reason}")
        return UNDECIDED
    return status


def _parse(words: list[str]) -> argparse.Namespace:
    parser = build_parser(words[:1])
    if words and words[0] not in COMMANDS and not words[0].startswith("-"):
        hint = suggestion(words[0], COMMANDS) or "; see khfs --help"
        parser.error(f"there is no command {words[0]!r}{hint}")
    arguments = parser.parse_args(words)
    if arguments.version:
        arguments.run = _print_version
    elif arguments.subcommand is None:
        parser.exit(BAD_INPUT, parser.format_help())
    return arguments


def build_parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    """The parser. It lists every command, and knows the arguments of those in ``commands``."""
    parser = _Parser(
        prog="khfs",
        description="Rules, proofs and deduction for The King of Hearts Has Five Sons.",
        epilog=_EXIT_STATUS,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    choices = parser.add_subparsers(dest="subcommand", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = choices.add_parser(name, help=summary, epilog=_EXIT_STATUS, allow_abbrev=False)
        if name in commands:
            module = import_module(f"khfs_verify.cli.{name}")
            command.description = module.__doc__
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser


class _Parser(argparse.ArgumentParser):
    def print_help(self, file: object = None) -> None:
        # argparse would hide a failure to write.
        print(self.format_help(), end="", flush=True)


def _print_version(_: argparse.Namespace) -> int:
    from importlib.metadata import version

    print(f"khfs {version('khfs')}")
    return HOLDS
