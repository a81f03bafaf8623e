"""IC3 by the ``pdr`` command of Berkeley's ABC, as it comes in YosysHQ's wheel ``pyosys``.

ABC is a program, and is started by a worker so that it ends with us. Nothing that it says is
trusted: its invariant is only a conjecture until ``mc.certificate`` has been discharged.
"""

import math
import subprocess
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from khfs_verify.runtime.background import Service, Turns
from khfs_verify.runtime.errors import OutOfTime, Undecided

Cube: TypeAlias = dict[int, bool]  # the values of some latches, by their number

_service = Service()


@cache
def abc_program() -> Path | None:
    """None where the wheel does not exist. Importing it would change how Python loads libraries."""
    spec = find_spec("pyosys")
    return Path(spec.origin).with_name("yosys-abc") if spec and spec.origin else None


def unreachable_cubes(aiger: bytes, seconds: float) -> Turns[list[Cube] | None]:
    """An inductive invariant that excludes the output, as the cubes that it excludes.

    None if the output can be true. Raises :class:`OutOfTime` past the ``seconds``.
    """
    # With -o the invariant stands by itself, and does not assume that the output is false.
    script = f"read system.aig; pdr -o -d -I invariant.pla -T {max(1, math.ceil(seconds))}"
    with TemporaryDirectory(prefix="khfs-") as folder:
        Path(folder, "system.aig").write_bytes(aiger)
        output = yield from _service.call(run_abc, abc_program(), script, folder)
        if "Property proved" in output:
            return _cubes(Path(folder, "invariant.pla").read_text(encoding="ascii"))
    if "All outputs solved" in output:  # the output is the constant false
        return []
    if "was asserted in frame" in output:
        return None
    if "Reached timeout" in output:
        raise OutOfTime("ABC ran out of time")
    raise Undecided(f"ABC failed: {output.strip()[-200:]}")


def run_abc(program: Path, script: str, folder: str) -> str:
    """What it prints. With -s it reads no start-up file of the user's."""
    try:
        command = [str(program), "-s", "-q", script]
        ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except OSError as error:
        return str(error)
    return ran.stdout + ran.stderr


def _cubes(pla: str) -> list[Cube]:
    """In the PLA format, ``.ilb`` names the columns: lo12 for latch 12. A dash is either value."""
    latches: list[int] = []
    cubes = []
    for first, *rest in map(str.split, filter(str.strip, pla.splitlines())):
        if first == ".ilb":
            latches = [int(name.removeprefix("lo")) for name in rest]
        elif first[0] in "01-":
            values = zip(latches, first, strict=True)
            cubes.append({latch: value == "1" for latch, value in values if value != "-"})
    return cubes
