"""Mutation testing of the fixed cases: every mutant of the engine, and a case that kills it.

A mutant is the engine's source with one node changed, loaded beside the real engine.
"""

import ast
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any
from unittest.mock import patch

import khfs_ref
from tests.mutation.fixed_cases import Handler, failing_cases
from tests.mutation.operators import changes

MODULES = ("core.engine", "core.sight", "core.dealing", "core.rules", "core.deck", "game")
_PACKAGE = Path(khfs_ref.__file__).parent
_CPU_SECONDS = 5.0  # all the cases take a twentieth of this, so a mutant that needs more hangs
_LONGEST_LINE = 85
# These only word a refusal, which is never compared, or make the presets, which no request names,
# or go into hello, which no case sends.
_NOT_MUTATED = {"allowed", "choices", "hint", "missing", "elsewhere", "where", "name"}
_NOT_MUTATED |= {"PRESETS", "_CLUEDO", "_BOXED", "MAX_HAND_SIZE"}


@dataclass(frozen=True)
class Mutant:
    module: str
    tree: ast.Module
    put: Callable[[ast.AST], None]
    original: ast.AST
    change: ast.AST

    def install(self) -> None:
        self.put(ast.fix_missing_locations(ast.copy_location(self.change, self.original)))
        try:
            code = compile(self.tree, self.module, "exec")
        finally:
            self.put(self.original)
        module = sys.modules[f"khfs_ref.{self.module}"] = ModuleType(f"khfs_ref.{self.module}")
        exec(code, vars(module))


@contextmanager
def _without_the_engine() -> Iterator[None]:
    """Meanwhile, each module of ``khfs_ref`` is imported anew."""
    with patch.dict(sys.modules):
        for name in [name for name in sys.modules if name.startswith("khfs_ref.")]:
            del sys.modules[name]
        package = sys.modules["khfs_ref"] = ModuleType("khfs_ref")
        package.__path__ = [str(_PACKAGE)]
        yield


def _server(mutant: Mutant | None = None) -> Handler:
    with _without_the_engine():
        if mutant:
            mutant.install()
        reply: Handler = import_module("khfs_ref.protocol").Server().reply
    return reply


def killer(name: str, suspect: str | None = None) -> str | None:
    """A fixed case on which the mutant fails, crashes or hangs. ``suspect`` is tried first."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    start = partial(_server, mutants()[name])
    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        return next((case.id for case in failing_cases(start, suspect)), None)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@cache
def functions_in_use() -> set[tuple[str, str]]:
    """The module and name of each function that the engine calls to answer the fixed cases."""
    called = set()

    def note(frame: FrameType, *_: object) -> None:
        called.add((frame.f_globals.get("__name__", ""), frame.f_code.co_name))

    sys.setprofile(note)
    try:
        if case := next(failing_cases(_server), None):
            raise RuntimeError(f"the engine itself fails {case.id}")
    finally:
        sys.setprofile(None)
    return called


@cache
def mutants() -> dict[str, Mutant]:
    """By name. A name has no line number, so that it outlasts changes elsewhere in the file."""
    found: dict[str, Mutant] = {}
    for module in MODULES:
        for name, mutant in _mutants_of(module):
            while name in found:
                name += " (again)"
            found[name] = mutant
    return found


def _mutants_of(module: str) -> Iterator[tuple[str, Mutant]]:
    tree = ast.parse((_PACKAGE / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8"))
    made = set()
    for function, statement, put, node in list(_nodes(tree, "", tree)):
        if function and (f"khfs_ref.{module}", function) not in functions_in_use():
            continue
        for change in changes(node):
            put(change)
            line = _first_line(change if node is statement else statement)
            put(node)
            if line != _first_line(statement) and (statement, line) not in made:
                made.add((statement, line))
                if node is statement or len(line) > _LONGEST_LINE:
                    line = f"{_first_line(node)[:_LONGEST_LINE]} -> {_first_line(change)[:60]}"
                place = f"{module.removeprefix('core.')}.{function}".rstrip(".")
                yield f"{place}: {line}", Mutant(module, tree, put, node, change)


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]


def _nodes(
    parent: ast.AST, function: str, statement: ast.AST
) -> Iterator[tuple[str, ast.AST, Callable[[ast.AST], None], ast.AST]]:
    """Each node with its function, its statement, and a way to put another in its place."""
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns", "decorator_list", "bases"):
            continue
        holder: Any = value if isinstance(value, list) else vars(parent)
        items: Any = enumerate(value) if isinstance(value, list) else [(field, value)]
        for key, node in items:
            if isinstance(node, ast.AST) and not _is_left_out(node):
                within = node.name if isinstance(node, ast.FunctionDef) else function
                line = node if isinstance(node, ast.stmt) else statement
                yield within, line, partial(holder.__setitem__, key), node
                yield from _nodes(node, within, line)


def _is_left_out(node: ast.AST) -> bool:
    match node:
        case ast.Raise() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name in _NOT_MUTATED
    return False
