"""Run ``khfs verify``, and keep its results under ``build/`` for the site to show.

A run is kept only if it succeeded, under a digest of every file of the two packages that made it.
So an installed wheel can make the run for the checkout that it was built from, and no change to
the code can leave an old run in use. This file imports nothing else from ``tools``, so that it
runs as a script in such an install.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from khfs_verify import TheoremResult
from khfs_verify.book.cache import SOURCES, fingerprint

CACHE = Path(__file__).parents[1] / "build" / "proof-run"

Json = dict[str, Any]


@dataclass(frozen=True)
class ProofRun:
    """What ``khfs verify --json`` printed."""

    data: Json

    @property
    def results(self) -> list[TheoremResult]:
        """The theorems, and the proofs that the engine equals the model."""
        return list(map(TheoremResult.from_json, self.data["theorems"]))

    @property
    def problems(self) -> list[str]:
        """A sentence on each theorem that is not proved, and each check that has not passed."""
        theorems = [
            f"{each['id']} is {each['status']} for {each['scope']}. {each['note']}"
            for each in self.data["theorems"]
            if each["status"] != "proved"
        ]
        checks = [
            f"{each['id']} is {each['status']}. {each['detail']}"
            for each in self.data["checks"]
            if each["status"] != "passed"
        ]
        return theorems + checks


def proof_run() -> ProofRun:
    """The kept run of today's code, or else a new one."""
    path = _kept_path()
    if path.is_file():
        return ProofRun(json.loads(path.read_text(encoding="utf-8")))
    return new_run()


def new_run(*flags: str) -> ProofRun:
    """Run ``khfs verify`` with these flags. The result replaces any kept one, or removes it."""
    path = _kept_path()
    for old in CACHE.glob("*.json"):
        old.unlink()
    run = ProofRun(_verify(*flags))
    if not run.problems:
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_text(json.dumps(run.data), encoding="utf-8")
        draft.replace(path)
    return run


def _kept_path() -> Path:
    return CACHE / f"{fingerprint(SOURCES)}.json"


def _verify(*flags: str) -> Json:
    command = [sys.executable, "-P", "-m", "khfs_verify", "verify", "--json", *flags]
    finished = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8")
    data: Json = json.loads(finished.stdout or "{}")
    if "theorems" not in data or data["ok"] != (finished.returncode == 0):
        raise RuntimeError(f"khfs verify ended with status {finished.returncode}")
    return data


def main() -> int:
    parser = argparse.ArgumentParser(description="Run khfs verify, and keep its results.")
    parser.add_argument("--cvc5", action="store_true", help="recheck every proof with cvc5")
    flags = ["--cvc5"] if parser.parse_args().cvc5 else []
    run = new_run(*flags)
    if run.problems:
        print("\n".join(run.problems), file=sys.stderr)
        return 1
    counts = f"{len(run.data['theorems'])} proofs and {len(run.data['checks'])} checks"
    print(f"{' '.join(['khfs verify', *flags])}: all {counts} hold.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
