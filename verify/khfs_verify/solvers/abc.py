"""IC3 by the ``pdr`` command of Berkeley's ABC, as it comes in YosysHQ's wheel ``pyosys``.

ABC is a program, and is started by a worker so that it ends with us. Nothing that it says is
trusted: its invariant is only a conjecture until ``mc.certificate`` has been discharged.
"""

import math
import subprocess
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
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
    command = f"pdr -o -d -I {{output}} -T {max(1, math.ceil(seconds))}"
    output, pla = yield from _service.call(run_abc, abc_program(), aiger, command)
    if "Property proved" in output:
        return _cubes(pla)
    if "All outputs solved" in output:  # the output is the constant false
        return []
    if "was asserted in frame" in output:
        return None
    if "Reached timeout" in output:
        raise OutOfTime("ABC ran out of time")
    raise Undecided(f"ABC failed: {output.strip()[-200:]}")


def run_abc(program: Path, aiger: bytes, command: str) -> tuple[str, str]:
    """What it prints, and what it writes to the file that the command calls ``{output}``.

    The files have no names, so none is left if we are killed. With -s it reads no start-up file.
    """
    try:
        with TemporaryFile() as circuit, TemporaryFile("w+", encoding="ascii") as written:
            circuit.write(aiger)
            circuit.seek(0)
            files = circuit.fileno(), written.fileno()
            source, output = (f"/dev/fd/{number}" for number in files)
            script = f"read_aiger {source}; {command.format(output=output)}"
            words = [str(program), "-s", "-q", script]
            ran = subprocess.run(words, pass_fds=files, capture_output=True, text=True, check=False)
            written.seek(0)
            return ran.stdout + ran.stderr, written.read()
    except OSError as error:
        return str(error), ""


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
