"""The mutation operators. Each is applied at every node of the syntax tree where it fits."""

import ast
from collections.abc import Iterator
from copy import copy
from typing import Any

_OTHER_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.Mod: (ast.FloorDiv,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
}
_SWAPS = [("all", "any"), ("min", "max"), ("asker", "shower")]
_OTHER_NAME = {one: other for pair in _SWAPS for one, other in (pair, pair[::-1])}


def changes(node: ast.AST) -> Iterator[ast.AST]:
    """What could stand in the place of ``node``."""
    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=str(value)):
            yield ast.Constant(f"not {value}")
        case ast.Name(id="NOBODY", ctx=ast.Load()):
            yield ast.Constant(0)
        case ast.Name(id="all" | "any" | "min" | "max" as name):
            yield _with(node, id=_OTHER_NAME[name])
        case ast.Attribute(attr="asker" | "shower" as name):
            yield _with(node, attr=_OTHER_NAME[name])
        case ast.UnaryOp(op=ast.Not()):
            yield node.operand
        case ast.Compare():
            for index, operator in enumerate(node.ops):
                for other in _OTHER_OPERATORS[type(operator)]:
                    yield _with(node, ops=_changed(node.ops, index, [other()]))
        case ast.BoolOp() | ast.BinOp() | ast.AugAssign():
            yield from (_with(node, op=op()) for op in _OTHER_OPERATORS.get(type(node.op), ()))
            yield from _parts(node)
        case ast.If() | ast.IfExp():
            yield from (_with(node, test=ast.Constant(value)) for value in (True, False))
        case ast.Call():
            for index in range(len(node.args)):
                for argument in ([], [ast.Constant(None)]):
                    yield _with(node, args=_changed(node.args, index, argument))
        case ast.Assign():
            yield _with(node, value=ast.Constant(None))
        case ast.Expr() | ast.Delete():
            yield ast.Pass()


def _parts(node: ast.BoolOp | ast.BinOp | ast.AugAssign) -> list[ast.AST]:
    if isinstance(node, ast.BoolOp):
        return [*node.values]
    return [node.left, node.right] if isinstance(node, ast.BinOp) else [ast.Pass()]


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _changed(items: list[Any], index: int, replacement: list[Any]) -> list[Any]:
    return [*items[:index], *replacement, *items[index + 1 :]]
