"""Set the results of several runs of `khfs conform --json` side by side, as one web page."""

import argparse

from khfs_verify.cli.arguments import add_page
from khfs_verify.cli.terminal import HOLDS, progress, say_written
from khfs_verify.runtime.files import Outputs
from khfs_verify.viewer.report import load_run, report_page


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="+", metavar="RESULTS", help="a file of what khfs conform --json printed"
    )
    add_page(parser)


def run(arguments: argparse.Namespace) -> int:
    runs = [load_run(path) for path in arguments.runs]
    output = Outputs(inputs=arguments.runs).add(arguments.output, force=arguments.force)
    with progress() as show:
        page = report_page(runs, title=arguments.title, progress=show)
    output.write(page)
    say_written(output, f"{sum(run.ok for run in runs)} of {len(runs)} runs passed")
    return HOLDS
