"""Every mutant of the engine, and a server that runs one."""

import ast
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import khfs_ref
from tools.suite.mutation.operators import changes

_PACKAGE = Path(khfs_ref.__file__).parent
# All that decides the reply to new, act or view. None is the whole module, and "" its constants.
SCOPE: dict[str, tuple[str, ...] | None] = {
    "engine": None,
    "sight": None,
    "dealing": ("", "check_players", "check_hand_sizes", "check_cards", "checked_deal"),
    "rules": ("", "__post_init__", "from_json", "_deck_from_json"),
    "deck": ("", "custom", "cards", "kind_sets", "sorted"),
    "game": (
        *("to_json", "__init__", "apply", "view", "hand_sizes", "phase", "to_act", "out"),
        *("winner", "_history", "_seat_or_none", "new_game"),
    ),
}
# These only feed the wording of a refusal, which is never compared.
_WORDING = {"allowed", "hint"}
_LONGEST_LINE = 85


@dataclass(frozen=True)
class Mutant:
    """``name`` has no line number, so that it outlasts changes elsewhere in the file."""

    module: str
    name: str
    source: str

    def server(self) -> Callable[[Any], object]:
        """Replaces the package in this process, so call it in a process of its own."""
        package = ModuleType("khfs_ref")
        package.__path__ = [str(_PACKAGE)]
        for name in [name for name in sys.modules if name.startswith("khfs_ref.")]:
            del sys.modules[name]
        module = ModuleType(f"khfs_ref.{self.module}")
        sys.modules.update({"khfs_ref": package, module.__name__: module})
        exec(self.source, vars(module))
        reply: Callable[[Any], object] = import_module("khfs_ref.protocol").Server().reply
        return reply


@cache
def mutants(module: str) -> list[Mutant]:
    tree = ast.parse((_PACKAGE / f"{module}.py").read_text(encoding="utf-8"))
    found: dict[str, Mutant] = {}
    sources = {ast.unparse(tree)}
    for owner, statement, put, node in list(_places(tree, "", tree)):
        if SCOPE[module] is not None and owner not in (SCOPE[module] or ()):
            continue
        for change in changes(node):
            put(change)
            source = ast.unparse(tree)
            line = _first_line(change if node is statement else statement)
            put(node)
            if node is statement or len(line) > _LONGEST_LINE:
                line = f"{_first_line(node)[:_LONGEST_LINE]} -> {_first_line(change)[:30]}"
            name = f"{module}.{owner}: {line}".replace(".:", ":")
            while name in found:
                name += " (again)"
            if source not in sources:
                sources.add(source)
                found[name] = Mutant(module, name, source)
    return list(found.values())


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]


Place = tuple[str, ast.AST, Callable[[ast.AST], None], ast.AST]


def _places(parent: ast.AST, owner: str, statement: ast.AST) -> Iterator[Place]:
    """Each node with its function, its statement, and a way to put another in its place."""
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns", "decorator_list", "bases"):
            continue
        holder: Any = value if isinstance(value, list) else vars(parent)
        items: Any = enumerate(value) if isinstance(value, list) else [(field, value)]
        for key, node in items:
            if isinstance(node, ast.AST) and not _is_left_out(node):
                within = node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else owner
                line = node if isinstance(node, ast.stmt) else statement
                yield within, line, partial(holder.__setitem__, key), node
                yield from _places(node, within, line)


def _is_left_out(node: ast.AST) -> bool:
    match node:
        case ast.Raise() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name in _WORDING
        case ast.AnnAssign(target=ast.Name(id="PRESETS")):  # no request names a preset
            return True
    return False
