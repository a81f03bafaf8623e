"""Measure the figures, and print them as a Markdown table."""

import argparse
import os
import platform
from collections.abc import Callable, Iterable
from pathlib import Path

from tools.benchmarks import books, claims, commands, conformance, knowledge, table
from tools.benchmarks.measuring import Row

PAGE = Path(__file__).with_name("results.md")
PARTS: dict[str, Callable[[], Iterable[Row]]] = {
    "verify": commands.verify,
    "start": commands.start,
    "records": commands.records,
    "notepads": knowledge.notepads,
    "advice": knowledge.advice,
    "queries": knowledge.queries,
    "rivals": knowledge.what_others_know,
    "table": table.at_the_table,
    "claims": claims.questions,
    "abc": claims.beside_abc,
    "conform": conformance.conform,
    "simulate": commands.simulate,
    "books": books.books,
    "playouts": commands.playouts,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmarks", description=__doc__)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--only", nargs="+", choices=PARTS, metavar="PART", help=", ".join(PARTS))
    what.add_argument("--save", action="store_true", help=f"also write the table to {PAGE.name}")
    parser.add_argument("--claims", type=Path, metavar="FILE", help="decide these claims too")
    arguments = parser.parse_args()
    claims.FILES += filter(None, [arguments.claims])

    lines = ["| What | khfs | Beside | Target |", "|---|---|---|---|"]
    print("\n".join(lines), flush=True)
    for part in arguments.only or PARTS:
        for row in PARTS[part]():
            target = row.target if row.is_met else f"{row.target} **missed**"
            lines.append(f"| {row.what} | {row.ours} | {row.beside} | {target} |")
            print(lines[-1], flush=True)
    if arguments.save:
        machine = f"{os.cpu_count()} cores of {platform.machine()} {platform.system()}"
        lines += ["", f"Measured on {machine}, with Python {platform.python_version()}.", ""]
        PAGE.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
