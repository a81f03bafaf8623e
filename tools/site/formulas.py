"""A theorem's formula in the usual symbols, written out from the Python source that is proved."""

import ast
import inspect
from collections import Counter
from collections.abc import Iterator
from html import escape
from pathlib import Path

from khfs_ref.core.rules import OPTIONS
from khfs_verify.theorems.statement import Theorem
from tools.site.listings import line_link

_CONNECTIVES = {"and_": "∧", "or_": "∨", "implies": "→", "iff": "↔"}  # noqa: RUF001
_RELATIONS = {"eq": "=", "same": "=", "ne": "≠", "lt": "&lt;", "le": "≤", "among": "∈"}
_QUANTIFIERS = {"all_of": "∀", "every_seat": "∀", "any_of": "∃", "some_seat": "∃", "count": "#"}
_UNSAID = ("s", "model", "table")  # there is only one of each


def formula_html(theorem: Theorem) -> str:
    """Rows of ``let``, ``if`` and ``then``. What has no symbol here is shown as it is written."""
    (function,) = ast.parse(inspect.getsource(theorem.formula)).body
    assert isinstance(function, ast.FunctionDef)
    statements = _without_detours(function.body[1:])  # the first is the claim in words
    rows = _Writer(theorem).rows(statements)
    cells = "".join(f"<b>{word}</b><code>{text}</code>" for word, text in rows)
    return f'<div class="formula">{cells}</div>'


def source_link(function: object, text: str) -> str:
    assert inspect.isfunction(function)
    return line_link(Path(function.__code__.co_filename), function.__code__.co_firstlineno, text)


def _without_detours(statements: list[ast.stmt]) -> list[ast.stmt]:
    """A name that only stands for the whole premise or conclusion gives way to its value."""
    *definitions, result = statements
    if not (isinstance(result, ast.Return) and isinstance(result.value, ast.Tuple)):
        return statements
    nodes = (node for statement in statements for node in ast.walk(statement))
    mentions = Counter(node.id for node in nodes if isinstance(node, ast.Name))
    sides = [ast.unparse(side) for side in result.value.elts]
    for definition in list(definitions):
        match definition:
            case ast.Assign([ast.Name(name)], value) if name in sides and mentions[name] == 2:
                result.value.elts[sides.index(name)] = value
                definitions.remove(definition)
    return [*definitions, result]


class _Writer:
    def __init__(self, theorem: Theorem) -> None:
        self._globals = theorem.formula.__globals__

    def rows(self, statements: list[ast.stmt]) -> Iterator[tuple[str, str]]:
        for statement in statements:
            match statement:
                case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                    for name, value in zip(names, values, strict=True):
                        yield from self._definition(ast.unparse(name), value)
                case ast.Assign([name], value):
                    yield from self._definition(ast.unparse(name), value)
                case ast.FunctionDef(called, arguments, [ast.Return(ast.expr() as value)]):
                    listed = ", ".join(argument.arg for argument in arguments.args)
                    yield from self._definition(f"{called}({listed})", value)
                case ast.Return(ast.Tuple([ast.Constant(True), conclusion])):
                    yield "always", self._text(conclusion)
                case ast.Return(ast.Tuple([premise, conclusion])):
                    yield "if", self._text(premise)
                    yield "then", self._text(conclusion)
                case _:
                    yield "", escape(ast.unparse(statement))

    def _definition(self, name: str, value: ast.expr) -> Iterator[tuple[str, str]]:
        if name not in _UNSAID and name != (text := self._text(value)):
            yield "let", f"{name} ≔ {text}"

    def _text(self, node: ast.expr) -> str:
        match node:
            case ast.Call(keywords=[]):
                return self._call(node)
            case ast.Attribute(owner, name):
                owned_by = self._text(owner)
                if owned_by == "options":  # in the model, true stands for the other value
                    return f"option({name}={str(OPTIONS[name][1]).lower()})"
                return name if owned_by in _UNSAID else f"{owned_by}.{name}"
            case ast.Name(name):
                helper = self._globals.get(name)
                is_ours = inspect.isfunction(helper) and ".theorems." in helper.__module__
                return source_link(helper, name.lstrip("_")) if is_ours else name
            case ast.Tuple(items):
                return f"({self._listed(items)})"
            case ast.GeneratorExp(item, loops) | ast.ListComp(item, loops) if _are_plain(loops):
                return f"[{self._text(item)} for {self._ranges(loops)}]"
            case ast.Starred(value):
                return f"*{self._text(value)}"
        return escape(ast.unparse(node))

    def _call(self, call: ast.Call) -> str:
        name, function = _name(call), self._text(call.func)
        match call.args:
            case [ast.Starred(ast.Name(pair))] if name == "iff":
                return f"{pair}[0] ↔ {pair}[1]"
            case [_, _, *_] if name in _CONNECTIVES:
                return f" {_CONNECTIVES[name]} ".join(map(self._operand, call.args))
            case [left, right] if name in _RELATIONS:
                return f"{self._operand(left)} {_RELATIONS[name]} {self._operand(right)}"
            case [negated] if name == "not_":
                return f"¬{self._operand(negated, *_RELATIONS)}"
            case [condition, then, otherwise] if name == "ite":
                return "if {} then {} else {}".format(
                    *map(self._operand, (condition, then, otherwise))
                )
            case [ast.Lambda(arguments, body)] if name in _QUANTIFIERS:
                return f"{_QUANTIFIERS[name]} seat {arguments.args[0].arg}: {self._text(body)}"
            case [ast.GeneratorExp(body, loops)] if name in _QUANTIFIERS and _are_plain(loops):
                return f"{_QUANTIFIERS[name]} {self._ranges(loops)}: {self._text(body)}"
            case [ast.Call(ast.Name("map"), [test, items])] if name in _QUANTIFIERS:
                return f"{_QUANTIFIERS[name]} x ∈ {self._text(items)}: {self._text(test)}(x)"
            case [ast.Attribute(attr="out" | "won") as test] if name in _QUANTIFIERS:
                return f"{_QUANTIFIERS[name]} seat i: {self._text(test)}(i)"
            case [ast.Attribute(attr="seats")] if name == "range":
                return "seats"
        said = [each for each in call.args if self._text(each) not in _UNSAID]
        return f"{function}({self._listed(said)})" if said or not call.args else function

    def _operand(self, node: ast.expr, *also_loose: str) -> str:
        """In brackets wherever it is compound, so that nothing rests on precedence."""
        loose = (*_CONNECTIVES, *_QUANTIFIERS, "ite", *also_loose)
        is_loose = isinstance(node, ast.Call) and _name(node) in loose
        return f"({self._text(node)})" if is_loose else self._text(node)

    def _ranges(self, loops: list[ast.comprehension]) -> str:
        return ", ".join(f"{self._text(loop.target)} ∈ {self._text(loop.iter)}" for loop in loops)

    def _listed(self, items: list[ast.expr]) -> str:
        return ", ".join(map(self._text, items))


def _name(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


def _are_plain(loops: list[ast.comprehension]) -> bool:
    return not any(loop.ifs for loop in loops)
