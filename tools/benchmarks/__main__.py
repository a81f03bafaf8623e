"""Run the benchmarks, rewrite the published figures, and fail if a target is missed.

Name some, such as ``playouts``, to renew only their rows.
"""

import json
import pkgutil
import platform
import sys
from importlib import import_module
from pathlib import Path

from khfs_verify.runtime.workers import cores
from tools.benchmarks.measuring import Row

FOLDER = Path(__file__).parent
DATA, PAGE = FOLDER / "results.json", FOLDER / "results.md"


def main(chosen: list[str]) -> int:
    names = [module.name for module in pkgutil.iter_modules([str(FOLDER)])]
    modules = {n: import_module(f"tools.benchmarks.{n}") for n in names if n != "__main__"}
    benchmarks = {name: module.rows for name, module in modules.items() if hasattr(module, "rows")}
    if unknown := set(chosen) - set(benchmarks):
        sys.exit(f"no benchmark {', '.join(unknown)}; there are {', '.join(benchmarks)}")
    results = json.loads(DATA.read_text(encoding="utf-8")) if chosen and DATA.exists() else {}
    for name in chosen or benchmarks:
        results[name] = []
        for row in benchmarks[name]():
            print(_line(row), flush=True)
            results[name].append(row._replace(met=bool(row.met)))
    results = {name: results[name] for name in benchmarks if name in results}
    rows = [Row(*row) for rows in results.values() for row in rows]
    machine = f"{cores()} cores of {platform.machine()} {platform.system()}"
    lines = ["| What | Measured | Target |", "|---|---|---|", *map(_line, rows), ""]
    lines.append(f"Measured on {machine}, with Python {platform.python_version()}.\n")
    DATA.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    PAGE.write_text("\n".join(lines), encoding="utf-8")
    return 0 if all(row.met for row in rows) else 1


def _line(row: Row) -> str:
    return f"| {row.what} | {row.measured} | {row.target}{'' if row.met else ' **missed**'} |"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
