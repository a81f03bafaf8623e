"""Renew the data that the site keeps between builds."""

import argparse

from khfs_verify.cli.terminal import progress
from tools.site import needs

parser = argparse.ArgumentParser(prog="python -m tools.site", description=__doc__)
kept = "which rules each theorem needs, or the picture of khfs table"
parser.add_argument("what", choices=["needs", "screenshot"], help=kept)
parser.add_argument("--all", action="store_true", help="also search again for what is up to date")
arguments = parser.parse_args()
if arguments.what == "screenshot":
    from tools.site.screenshot import write_picture  # the site is built without Playwright

    write_picture()
else:
    with progress() as show:
        needs.renew(needs.every_pair() if arguments.all else needs.stale_pairs(), show)
