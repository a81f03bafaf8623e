"""Finding the command to run, and turning its failures into exit statuses."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from khfs_ref.errors import BadInput, Refused, suggestion
from khfs_verify.cli.terminal import BAD_INPUT, INTERRUPTED, UNDECIDED, complain, print_json
from khfs_verify.errors import Undecided

# Each is a module here with configure(parser) and run(arguments). Only the one named is imported.
COMMANDS = {
    "verify": "run every proof and check of the rules, the engine and the suite",
    "prove": "prove the theorems, or a claim of your own",
    "compare": "find the shortest game on which two rule sets differ",
    "check": "say whether a recorded game is legal",
    "convert": "turn a record from text into JSON, or back",
    "deduce": "show a seat's exact notepad, with reasons",
    "query": "evaluate a formula about knowledge in a game",
    "replay": "write a game as one web page",
    "conform": "test another implementation of the rules",
    "serve": "run the reference engine on the protocol",
    "play": "play against bots",
    "simulate": "play many seeded games between bots",
}
_EXIT_STATUS = "exit status: 0 holds, 1 does not hold, 2 bad input or usage, 3 undecided"


def build_parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    """The parser, complete for those of ``commands`` that exist."""
    parser = argparse.ArgumentParser(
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


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    parser = build_parser(words[:1])
    if words and words[0] not in COMMANDS and not words[0].startswith("-"):
        hint = suggestion(words[0], COMMANDS) or "; see khfs --help"
        parser.error(f"there is no command {words[0]!r}{hint}")
    arguments = parser.parse_args(words)
    if arguments.version:
        from importlib.metadata import version

        print(f"khfs {version('khfs')}")
        return 0
    if arguments.subcommand is None:
        parser.print_help(sys.stderr)
        return BAD_INPUT
    return _run(arguments)


def _run(arguments: argparse.Namespace) -> int:
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except (BadInput, Refused) as error:
        complain(str(error))
        return BAD_INPUT
    except Undecided as error:
        if getattr(arguments, "json", False):
            print_json({"status": "unknown", "reason": str(error)})
        complain(f"undecided: {error}")
        return UNDECIDED
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # a second one would land in the clean-up
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has gone; without this, Python complains again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
