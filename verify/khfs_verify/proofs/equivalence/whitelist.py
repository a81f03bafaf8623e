"""A syntactic check that source keeps to the part of Python that proxies can follow exactly.

Symbolic execution sees only what the code asks of a proxy. ``is``, ``isinstance``, ``type``,
hashing and ``except`` could tell a proxy from a real value unnoticed, and mutable state could make
a run differ from the one that it replays. So each kind of syntax, built-in, method and import must
be listed here as harmless, and anything else fails the proof.
"""

import ast

from khfs_verify.proofs.equivalence.symbolic_execution import Unsupported

_SYNTAX = (
    *(ast.Module, ast.ImportFrom, ast.alias, ast.ClassDef, ast.FunctionDef, ast.arguments, ast.arg),
    *(ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Return, ast.Raise, ast.If, ast.For),
    *(ast.Pass, ast.Break, ast.Continue, ast.Match, ast.match_case, ast.MatchClass),
    *(ast.Name, ast.Constant, ast.Attribute, ast.Subscript, ast.Tuple, ast.Call, ast.IfExp),
    *(ast.GeneratorExp, ast.comprehension, ast.JoinedStr, ast.FormattedValue, ast.Load, ast.Store),
    *(ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.USub),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mod, ast.Compare),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
    *(ast.In, ast.NotIn, ast.Is, ast.IsNot, ast.Starred),
)
_BUILTINS = {"all", "any", "frozenset", "len", "next", "range", "tuple", "TypeError"}
_METHODS = {"isdisjoint", "sorted", "union"}
_IMPORTS = {
    "typing": {"Literal", "NamedTuple"},
    "khfs_ref.core.engine": {"Deal", "NOBODY", "State"},
    "khfs_ref.errors": {"Refused"},
    "khfs_ref.core.events": {"Accusation", "Accuse", "Action", "Ask", "Event", "Pass", "Show"},
    "khfs_ref.core.rules": {"Rules"},
}
_MATCHED = {"Accusation", "Accuse", "Ask", "Pass", "Show"}  # these are never proxies themselves


def check_source(source: str) -> None:
    """Raise :class:`Unsupported` at the first construct that is not on the whitelist."""
    tree = ast.parse(source)
    _Checker({*_BUILTINS, *_bound_at_top(tree)}).visit(tree)


def _bound_at_top(tree: ast.Module) -> set[str]:
    names = set()
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.add(statement.name)
        else:
            names |= _bound_in(statement)
    return names


def _bound_in(tree: ast.AST) -> set[str]:
    nodes = list(ast.walk(tree))
    return (
        {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
        | {node.arg for node in nodes if isinstance(node, ast.arg)}
        | {node.name for node in nodes if isinstance(node, ast.alias)}
    )


def _is_identity(operator: ast.cmpop, other: ast.expr) -> bool:
    is_none = isinstance(other, ast.Constant) and other.value is None  # no proxy stands for None
    return isinstance(operator, ast.Is | ast.IsNot) and not is_none


class _Checker(ast.NodeVisitor):
    """Visits every node but annotations, and keeps track of the ``names`` that are in scope."""

    def __init__(self, names: set[str]) -> None:
        self._names = names
        self._line = 1
        self._in_raise = False
        self._in_function = False

    def generic_visit(self, node: ast.AST) -> None:
        self._line = getattr(node, "lineno", self._line)
        if problem := self._problem(node):
            raise Unsupported(f"line {self._line}: {problem} is not on the whitelist")
        outer = self._names, self._in_raise, self._in_function
        if isinstance(node, ast.FunctionDef):
            self._names = self._names | _bound_in(node)
            self._in_function = True
        if isinstance(node, ast.Raise):
            self._in_raise = True
        for field, value in ast.iter_fields(node):
            if field not in ("annotation", "returns"):
                for child in value if isinstance(value, list) else [value]:
                    if isinstance(child, ast.AST):
                        self.generic_visit(child)
        self._names, self._in_raise, self._in_function = outer

    def _problem(self, node: ast.AST) -> str | None:
        match node:
            case _ if not isinstance(node, _SYNTAX):
                return f"the syntax {type(node).__name__}"
            case ast.Name(id=name, ctx=ast.Load()) if name not in self._names:
                return f"the name {name}"
            case ast.ImportFrom(module=module, names=names):
                allowed = _IMPORTS.get(module or "", set())
                if any(alias.asname or alias.name not in allowed for alias in names):
                    return f"this import from {module}"
            case ast.Attribute(attr=name) if name.startswith("_"):
                return f"the attribute {name}"
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                return "changing an object"
            case ast.Call(func=ast.Attribute(attr=name)) if name not in _METHODS:
                return f"the method {name}"
            case ast.Compare(ops=ops, comparators=others) if any(map(_is_identity, ops, others)):
                return "`is` with anything but None"
            case ast.JoinedStr() if not self._in_raise:
                return "formatting outside a refusal"
            case ast.BinOp(left=ast.Constant(value=str() | bytes())):
                return "arithmetic on text"
            case ast.GeneratorExp() if not self._in_function:
                return "a generator that outlives a call"
            case ast.FunctionDef(decorator_list=[_, *_]) | ast.arguments(defaults=[_, *_]):
                return "a decorator or a default argument"
            case ast.ClassDef(body=body) if not all(
                isinstance(member, ast.AnnAssign | ast.Expr) for member in body
            ):
                return "a class with methods"
            case ast.MatchClass(cls=cls) if getattr(cls, "id", None) not in _MATCHED:
                return "matching on anything but the type of an action or event"
        return None
