"""Run every benchmark, rewrite the published figures, and fail if a target is missed."""

import platform
import sys

from khfs_verify.workers import cores
from tools.benchmarks import commands, conformance, knowledge, playouts
from tools.benchmarks.baseline import ROOT

RESULTS = ROOT / "tools" / "benchmarks" / "results.md"


def main() -> int:
    lines, missed = ["| What | Measured | Target |", "|---|---|---|"], 0
    for module in (commands, playouts, conformance, knowledge):
        for row in module.rows():
            mark = "" if row.met else " **missed**"
            lines.append(f"| {row.what} | {row.measured} | {row.target}{mark} |")
            missed += not row.met
            print(lines[-1], flush=True)
    machine = f"{cores()} cores of {platform.machine()} {platform.system()}"
    lines += ["", f"Measured on {machine}, with Python {platform.python_version()}."]
    RESULTS.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
