"""What ``table`` and ``play --web`` share: their flags, and telling where the page is."""

import argparse
import subprocess
import sys
import time
from io import StringIO
from typing import TYPE_CHECKING

from khfs_verify.cli.arguments import whole_number
from khfs_verify.cli.terminal import print_lines, wrapped
from khfs_verify.runtime.signals import outside_the_family
from khfs_verify.runtime.solver_thread import POLL_SECONDS

if TYPE_CHECKING:
    from khfs_verify.web.desk import Desk

_LAN_WARNING = (
    "Scan this with a phone on the same network. The address is the key: whoever has it can see "
    "your cards and make entries. The link is not encrypted, so use a network that you trust."
)


def add_serving(parser: argparse._ActionsContainer) -> None:
    add = parser.add_argument
    add("--port", type=whole_number(0, 65_535), metavar="N", help="default 0, which is a free one")
    add("--lan", action="store_true", help="serve the local network too, and print a QR code")
    add("--no-browser", action="store_true", help="do not open the page in a browser")


def start_serving(desk: "Desk", arguments: argparse.Namespace, kept: str) -> None:
    """Serve the page, and print its address first. ``kept`` says where the game is kept."""
    from khfs_verify.web.server import serve  # slow to import, and play mostly does without

    address, *others = serve(desk, arguments.port or 0, lan=arguments.lan)
    lines = [address]
    if arguments.lan:
        lines += [_qr_code(address), wrapped(_LAN_WARNING)]
        lines += (f"On another network: {other}" for other in others)
    phone = "" if arguments.lan else " For a phone, add --lan."
    # All at once, since a script may read the address and no more.
    print_lines([*lines, wrapped(f"{kept} Press Ctrl-C to stop.{phone}")])
    if not arguments.no_browser:
        # In a process of its own, a browser for the terminal cannot take this one over.
        subprocess.Popen(
            [sys.executable, "-I", "-m", "webbrowser", "-t", address],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=outside_the_family(),
            start_new_session=True,
        )


def _qr_code(address: str) -> str:
    import segno  # only --lan needs it

    code = StringIO()
    segno.make(address).terminal(code, compact=True)
    return code.getvalue().rstrip("\n")


def wait_for_ctrl_c() -> None:
    """In short sleeps, as the signal may wake another thread and not this one."""
    while True:
        time.sleep(POLL_SECONDS)
