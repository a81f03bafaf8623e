"""Run the reference engine on the protocol: one JSON request a line in, one reply a line out."""

import argparse
import sys

from khfs_ref.protocol import serve
from khfs_verify.cli.terminal import HOLDS
from khfs_verify.conformance.notepads.reference import places


def configure(parser: argparse.ArgumentParser) -> None:
    """The command has no arguments."""


def run(arguments: argparse.Namespace) -> int:
    serve(sys.stdin.buffer, sys.stdout.buffer, deduce=places)
    return HOLDS
