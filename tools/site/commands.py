"""The reference of the commands, made from their argument parsers."""

import argparse
import re
from collections.abc import Iterator

from khfs_verify.cli.main import COMMANDS, build_parser

_USAGE_WIDTH = 76


def commands_page() -> str:
    rows = (
        f"| [`khfs {name}`](#khfs-{name}) | {_sentence(job)} |" for name, job in COMMANDS.items()
    )
    parser = build_parser(list(COMMANDS))
    (choices,) = (each for each in parser._actions if isinstance(each, argparse._SubParsersAction))
    return "\n\n".join(
        [
            "\n".join(["| Command | Job |", "|---|---|", *rows]),
            _sentence(parser.epilog or ""),
            *(part for command in choices.choices.values() for part in _command(command)),
        ]
    )


def _command(parser: argparse.ArgumentParser) -> Iterator[str]:
    formatter = argparse.HelpFormatter(parser.prog, width=_USAGE_WIDTH)
    formatter.add_usage(parser.usage, parser._actions, parser._mutually_exclusive_groups, prefix="")
    yield f"## {parser.prog}"
    yield _sentence(parser.description or "")
    yield f"```text\n{formatter.format_help()}```"
    shown = [
        action
        for action in parser._actions
        if action.help != argparse.SUPPRESS and not isinstance(action, argparse._HelpAction)
    ]
    entries = (
        f"`{formatter._format_action_invocation(action)}`\n"
        f": {_sentence(formatter._expand_help(action))}"
        for action in shown
    )
    if shown:
        yield "{.facts .arguments}\n" + "\n\n".join(entries)


def _sentence(text: str) -> str:
    """Help text as a sentence of Markdown, in which no character is markup."""
    text = re.sub(r"([\\*_\[\]<>|])", r"\\\1", text.strip())
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")
