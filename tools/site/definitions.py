"""Name resolution for the source files that the site lists: where each name is defined.

A plain name is looked up among the file's definitions and imports. For an attribute, the class of
its owner is inferred from type annotations; failing that, the attribute is resolved if just one
class has it. A collection is given the class of its items, which is all that a loop over it needs.
"""

import ast
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
_VERIFY = ROOT / "verify" / "khfs_verify"
# The files that each page of the site lists.
LISTED = {
    "engine-source": [*sorted(ROOT.glob("khfs_ref/core/[!_]*.py")), ROOT / "khfs_ref" / "game.py"],
    "model-source": [
        *sorted(_VERIFY.glob("model/[!_]*.py")),
        *sorted(_VERIFY.glob("theorems/[!_]*.py")),
        _VERIFY / "solvers" / "terms.py",
    ],
}


class Definition(NamedTuple):
    """A defining statement. ``class_name`` is the class of its value, or of a call's result."""

    path: Path
    node: ast.stmt
    class_name: str = ""


Namespace = dict[str, Definition]


@cache
def tree(path: Path) -> ast.Module:
    return ast.parse(path.read_text(encoding="utf-8"))


@cache
def references(path: Path) -> dict[ast.expr, Definition]:
    """The definition of each name and attribute in the file's tree that has a listed one."""
    resolver = _Resolver(path)
    resolver.visit(tree(path))
    return resolver.found


@cache
def top_level(path: Path) -> Namespace:
    """What the file defines, and what it imports from the other listed files."""
    names = dict(_defined(path, tree(path).body))
    for node in tree(path).body:
        if isinstance(node, ast.ImportFrom) and (source := _file_of(node.module or "")):
            theirs = top_level(source)
            names |= {a.asname or a.name: theirs[a.name] for a in node.names if a.name in theirs}
    return names


def _file_of(module: str) -> Path | None:
    """The file of a module, if it is listed."""
    ending = f"/{module.replace('.', '/')}.py"
    listed = (path for paths in LISTED.values() for path in paths)
    return next((path for path in listed if path.as_posix().endswith(ending)), None)


def _defined(path: Path, body: Sequence[ast.stmt]) -> Iterator[tuple[str, Definition]]:
    """What these statements define, with the attributes that an ``__init__`` among them sets."""
    for node in body:
        match node:
            case ast.ClassDef(name):
                yield name, Definition(path, node, name)
            case ast.FunctionDef("__init__", arguments, statements):
                given = {each.arg: _class_named(each.annotation) for each in arguments.args}
                for statement in statements:
                    match statement:
                        case ast.Assign([ast.Attribute(attr=name)]):
                            yield name, Definition(path, statement, given.get(name, ""))
            case ast.FunctionDef(name, returns=result) | ast.AnnAssign(ast.Name(name), result):
                yield name, Definition(path, node, _class_named(result))
            case ast.Assign([target]):
                names = (each.id for each in ast.walk(target) if isinstance(each, ast.Name))
                yield from ((name, Definition(path, node)) for name in names)


def _class_named(annotation: ast.expr | None) -> str:
    """``Deal`` for ``Deal``, ``Deal | None`` or ``tuple[Deal, ...]``."""
    match annotation:
        case ast.Subscript(slice=part) | ast.Tuple([part, *_]) | ast.BinOp(part):
            return _class_named(part)
    return ast.unparse(annotation).strip("'") if annotation else ""


@cache
def _members(page: str) -> dict[str, Namespace]:
    """For each class of a page, its attributes, the inherited ones too."""
    classes = {
        node.name: (path, node)
        for path in LISTED[page]
        for node in tree(path).body
        if isinstance(node, ast.ClassDef)
    }

    def of(name: str) -> Namespace:
        path, node = classes[name]
        bases = [of(base) for base in map(ast.unparse, node.bases) if base in classes]
        inherited = {member: found for base in bases for member, found in base.items()}
        return inherited | dict(_defined(path, node.body))

    return {name: of(name) for name in classes}


def page_of(path: Path) -> str:
    return next(page for page, paths in LISTED.items() if path in paths)


class _Resolver(ast.NodeVisitor):
    """Walks one file, tracking the class of each local name. An unknown class is ``""``."""

    def __init__(self, path: Path) -> None:
        self.found: dict[ast.expr, Definition] = {}
        self._top = top_level(path)
        self._classes = _members(page_of(path))
        self._modules: dict[str, Namespace] = {}
        self._locals: dict[str, str] = {}

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for name in node.names:
            module = _file_of(f"{node.module}.{name.name}")
            if module:
                self._modules[name.name] = top_level(module)

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._scoped(node, {"self": node.name, "super": "".join(map(ast.unparse, node.bases[:1]))})

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.Lambda) -> None:
        arguments = [each for each in node.args.args if each.arg != "self"]
        self._scoped(node, {each.arg: _class_named(each.annotation) for each in arguments})

    visit_Lambda = visit_FunctionDef

    def visit_GeneratorExp(self, node: ast.GeneratorExp | ast.ListComp | ast.DictComp) -> None:
        outer = self._locals.copy()
        for loop in node.generators:
            self.visit(loop.iter)
            self._bind(loop.target, loop.iter)
        self.generic_visit(node)
        self._locals = outer

    visit_ListComp = visit_DictComp = visit_GeneratorExp

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        self._bind(node.targets[0], node.value)

    def visit_Name(self, node: ast.Name) -> None:
        if node.id in self._top and node.id not in self._locals and isinstance(node.ctx, ast.Load):
            self.found[node] = self._top[node.id]

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.visit(node.value)
        owner = self._class_of(node.value)
        owners = [self._classes.get(owner, {})] if owner else self._classes.values()
        if isinstance(node.value, ast.Name) and node.value.id in self._modules:
            owners = [self._modules[node.value.id]]
        candidates = {members[node.attr] for members in owners if node.attr in members}
        if len(candidates) == 1:
            self.found[node] = candidates.pop()

    def _scoped(self, node: ast.AST, names: dict[str, str]) -> None:
        outer = self._locals
        self._locals = outer | names
        self.generic_visit(node)
        self._locals = outer

    def _bind(self, target: ast.expr, value: ast.expr) -> None:
        match target, value:
            case ast.Tuple(names), ast.Tuple(values) if len(names) == len(values):
                for name, each in zip(names, values, strict=True):
                    self._bind(name, each)
            case ast.Tuple(names), _:
                for name in names:
                    self._bind(name, value)
            case ast.Name(id=local), _ if self._locals:
                self._locals[local] = self._class_of(value)

    def _class_of(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name) if name in self._locals:
                if not self._locals[name] and name.title() in self._classes:
                    return name.title()  # an unannotated ``step`` is taken for a ``Step``
                return self._locals[name]
            case ast.Call(ast.Name("replace"), [part, *_]) | ast.Call(part):
                return self._class_of(part)
            case ast.Tuple([part, *_]) | ast.GeneratorExp(part) | ast.ListComp(part):
                return self._class_of(part)
        return self.found[node].class_name if node in self.found else ""
