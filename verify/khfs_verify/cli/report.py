"""Set the results of several runs of `khfs conform --json` side by side, as one web page."""

import argparse

from khfs_verify.cli.replay import add_output, check_output, say_written
from khfs_verify.cli.terminal import HOLDS, progress, write_file
from khfs_verify.viewer.report import report_page
from khfs_verify.viewer.runs import load_run


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="+", metavar="RESULTS", help="a file of what khfs conform --json printed"
    )
    add_output(parser)


def run(arguments: argparse.Namespace) -> int:
    runs = [load_run(path) for path in arguments.runs]
    check_output(arguments, arguments.runs)
    with progress() as show:
        page = report_page(runs, title=arguments.title, progress=show)
    write_file(arguments.output, page, overwrite=arguments.force)
    say_written(arguments.output, f"{sum(run.ok for run in runs)} of {len(runs)} runs passed")
    return HOLDS
