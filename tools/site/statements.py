"""A pretty-printer from a theorem's Python source to logical notation, as HTML.

It walks the syntax tree of the very function that is proved, so the page cannot drift from the
proof. Connectives and quantifiers become symbols, anything else keeps its Python form, and each
name links to its definition. Helper functions of the theorems are printed after the statement.
"""

import ast
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from html import escape
from pathlib import Path

from khfs_verify.model.sight import Model
from khfs_verify.theorems.statement import Scene, Theorem
from tools.site.definitions import Definition, references, tree
from tools.site.links import html_link
from tools.site.listings import definition_link

_CONNECTIVES = {"and_": "∧", "or_": "∨", "implies": "→", "iff": "↔"}  # noqa: RUF001
_RELATIONS = {"eq": "=", "same": "=", "ne": "≠", "lt": "&lt;", "le": "≤", "among": "∈"}
_OVER_ITEMS = {"all_of": "∀", "any_of": "∃", "count": "#"}
_OVER_THE_TABLE = {
    "every_seat": "∀ seat",
    "some_seat": "∃ seat",
    "every_card": "∀ card",
    "some_card": "∃ card",
}
_COMPOUND = (*_CONNECTIVES, *_OVER_ITEMS, *_OVER_THE_TABLE, "ite")  # bracketed as operands
_IMPLICIT = ("s", "self", "model", "table")  # not printed, since there is only one of each
_ONE_LINE = 90  # characters of source, past which a conjunction takes a line for each part
_TWIN_HYPOTHESIS = (
    (Scene, "starts_the_same"),
    (Scene, "looks_the_same"),
    (Scene, "looks_like"),
    (Model, "same_start"),
    (Model, "same_observation"),
    (Model, "observe"),
)

Row = tuple[str, str]  # a word, and the HTML that it introduces


def statement_html(theorem: Theorem) -> str:
    """What the theorem ranges over, its hypothesis, its formula and its helper functions."""
    game = "".join(f", in the game without {html_link('rule', rule)}" for rule in theorem.without)
    rows = [("for", f"{theorem.about.value}{game}")]
    if theorem.about.has_twin:
        starts, looks = (_named(_definition(*part)) for part in _TWIN_HYPOTHESIS[:2])
        hypothesis = f"<code>∀ card c: {starts}(c)</code>, and <code>{looks}</code> at every action"
        rows.append(
            ("given", f'{hypothesis} so far: <a href="#twin-games">the games are twins</a>')
        )
    printer = _Printer()
    rows += printer.rows(_definition(theorem.formula))
    return _box([*rows, *printer.definitions()])


def twin_html() -> str:
    """The hypothesis about twin games, down to what a viewer is shown."""
    printer = _Printer(_definition(*part) for part in _TWIN_HYPOTHESIS)
    return _box(printer.definitions("def"))


def source_link(theorem: Theorem) -> str:
    return definition_link(_definition(theorem.formula), f"<code>{theorem.id}</code>")


def _definition(owner: Callable[..., object], method: str | None = None) -> Definition:
    """The definition of a function, or of a method of a class."""
    path = Path(inspect.getfile(owner))
    name = method or owner.__name__
    functions = (node for node in ast.walk(tree(path)) if isinstance(node, ast.FunctionDef))
    return Definition(path, next(node for node in functions if node.name == name))


def _function(definition: Definition) -> ast.FunctionDef:
    assert isinstance(definition.node, ast.FunctionDef)
    return definition.node


def _named(definition: Definition) -> str:
    return definition_link(definition, _function(definition).name.lstrip("_"))


def _box(rows: Iterable[Row]) -> str:
    cells = "".join(f"<b>{word}</b><div>{text}</div>" for word, text in rows)
    return f'<div class="formula">{cells}</div>'


class _Printer:
    """Prints functions, and collects the helper functions that they call, to be printed after."""

    def __init__(self, wanted: Iterable[Definition] = ()) -> None:
        self._wanted = {each.node: each for each in wanted}
        self._references: dict[ast.expr, Definition] = {}
        self._aliases: dict[str, Definition] = {}  # such as state, after ``state = s.state``

    def definitions(self, word: str = "where") -> Iterator[Row]:
        """The wanted definitions. Printing one may add more."""
        done = 0
        while done < len(self._wanted):
            definition = list(self._wanted.values())[done]
            function = _function(definition)
            about = " ".join((ast.get_docstring(function) or "").replace("`", "").split())
            heading = (
                f"<code>{_named(definition)}{_parameters(function)}</code> <i>{escape(about)}</i>"
            )
            yield word, heading + _box(self.rows(definition))
            done += 1

    def rows(self, definition: Definition) -> Iterator[Row]:
        function = _function(definition)
        self._references = references(definition.path)
        self._aliases = {}
        is_theorem = function.returns is not None and ast.unparse(function.returns) == "Implication"
        for word, text in self._statements(function.body, is_theorem):
            yield word, f"<code>{text}</code>"

    def _statements(self, statements: list[ast.stmt], is_theorem: bool) -> Iterator[Row]:
        for statement in statements:
            match statement:
                case ast.Expr(ast.Constant()):
                    pass
                case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                    for name, value in zip(names, values, strict=True):
                        yield from self._let(ast.unparse(name), value)
                case ast.Assign([name], value):
                    yield from self._let(ast.unparse(name), value)
                case ast.FunctionDef(called, _, body):
                    *lets, (_, result) = self._statements(body, False)
                    bound = "".join(f"let {text} in " for _, text in lets)
                    yield "let", f"{called}{_parameters(statement)} := {bound}{result}"
                case ast.Return(ast.Tuple([ast.Constant(True), conclusion])) if is_theorem:
                    yield "always", self._lines(conclusion)
                case ast.Return(ast.Tuple([premise, conclusion])) if is_theorem:
                    yield "if", self._lines(premise)
                    yield "then", self._lines(conclusion)
                case ast.Return(ast.expr() as value):
                    yield "is", self._lines(value)
                case _:
                    yield "", self._as_written(statement)

    def _let(self, name: str, value: ast.expr) -> Iterator[Row]:
        """A row for an assignment, unless it would read ``state := state``."""
        text = self._lines(value)
        if name not in _IMPLICIT and name != re.sub("<[^>]+>", "", text):
            yield "let", f"{name} := {text}"
        elif value in self._references:
            self._aliases[name] = self._references[value]

    def _lines(self, node: ast.expr) -> str:
        """An expression, with a line for each part if it is a long conjunction or constructor."""
        if isinstance(node, ast.Call) and len(ast.unparse(node)) > _ONE_LINE:
            if _called(node) == "and_" and len(node.args) > 1:
                return "<br>∧ ".join(map(self._operand, node.args))
            if node.keywords and not node.args:
                fields = (f"<br>{each.arg} := {self._text(each.value)}" for each in node.keywords)
                return f"{self._text(node.func)} with{''.join(fields)}"
        return self._text(node)

    def _text(self, node: ast.expr) -> str:
        match node:
            case ast.Call(keywords=[]):
                return self._call(node)
            case ast.Attribute(owner, name):
                prefix = "" if _called(owner) in _IMPLICIT else f"{self._text(owner)}."
                return prefix + self._linked(node, name)
            case ast.Name(name):
                return self._linked(node, name)
            case ast.Lambda(arguments, body):
                return f"{ast.unparse(arguments)} ↦ {self._text(body)}"
            case ast.GeneratorExp(item, [loop]) | ast.ListComp(item, [loop]) if not loop.ifs:
                return f"[{self._text(item)} for {self._ranges([loop])}]"
        return self._as_written(node)

    def _as_written(self, node: ast.AST) -> str:
        """The node as Python writes it, but with each subexpression printed by this class."""
        # Each subexpression is swapped for a numbered placeholder, which is filled in afterwards.
        parts: list[str] = []

        def hole(child: object) -> object:
            if isinstance(child, list):
                return list(map(hole, child))
            if isinstance(child, ast.expr) and not isinstance(child, ast.Slice | ast.Constant):
                is_operand = isinstance(node, ast.BinOp | ast.BoolOp | ast.UnaryOp | ast.IfExp)
                parts.append(self._operand(child) if is_operand else self._text(child))
                return ast.Name(f"\0{len(parts) - 1}\0")
            if isinstance(child, ast.AST):
                return type(child)(**{key: hole(value) for key, value in ast.iter_fields(child)})
            return child

        holed = type(node)(**{key: hole(value) for key, value in ast.iter_fields(node)})
        pieces = ast.unparse(ast.fix_missing_locations(holed)).split("\0")
        return "".join(parts[int(p)] if at % 2 else escape(p) for at, p in enumerate(pieces))

    def _linked(self, node: ast.expr, name: str) -> str:
        alias = self._aliases.get(name) if isinstance(node, ast.Name) else None
        found = self._references.get(node, alias)
        if found is None:
            return name
        is_helper = found.path.parent.name == "theorems" and found.node in tree(found.path).body
        if is_helper and isinstance(found.node, ast.FunctionDef):
            self._wanted.setdefault(found.node, found)
        return definition_link(found, name.lstrip("_"))

    def _call(self, call: ast.Call) -> str:
        name = _called(call)
        match call.args:
            case [ast.Starred(ast.Name(pair))] if name == "iff":
                return f"{pair}[0] ↔ {pair}[1]"
            case [_, _, *_] if name in _CONNECTIVES:
                return f" {_CONNECTIVES[name]} ".join(map(self._operand, call.args))
            case [left, right] if name in _RELATIONS:
                return f"{self._operand(left)} {_RELATIONS[name]} {self._operand(right)}"
            case [negated] if name == "not_":
                return f"¬{self._operand(negated, *_RELATIONS)}"
            case [_, _, _] if name == "ite":
                return "if {} then {} else {}".format(*map(self._operand, call.args))
            case [ast.Lambda(arguments, body)] if name in _OVER_THE_TABLE:
                return f"{_OVER_THE_TABLE[name]} {arguments.args[0].arg}: {self._text(body)}"
            case [test] if name in _OVER_THE_TABLE:
                return f"{_OVER_THE_TABLE[name]} x: {self._text(test)}(x)"
            case [ast.GeneratorExp(body, loops)] if name in _OVER_ITEMS and _are_plain(loops):
                return f"{_OVER_ITEMS[name]} {self._ranges(loops)}: {self._text(body)}"
            case [ast.Call(ast.Name("map"), [test, items])] if name in _OVER_ITEMS:
                return f"{_OVER_ITEMS[name]} x ∈ {self._text(items)}: {self._text(test)}(x)"
            case [ast.Constant(str(setting))] if name == "option":
                return f"{self._text(call.func)}({escape(setting)})"
        arguments_shown = [self._text(each) for each in call.args if _called(each) not in _IMPLICIT]
        if call.args and not arguments_shown:
            return self._text(call.func)
        return f"{self._text(call.func)}({', '.join(arguments_shown)})"

    def _operand(self, node: ast.expr, *also_compound: str) -> str:
        """An expression, in brackets if it is compound, so that nothing rests on precedence."""
        is_call = isinstance(node, ast.Call) and _called(node) in (*_COMPOUND, *also_compound)
        is_compound = is_call or isinstance(node, ast.BinOp | ast.BoolOp | ast.IfExp | ast.Compare)
        return f"({self._text(node)})" if is_compound else self._text(node)

    def _ranges(self, loops: list[ast.comprehension]) -> str:
        return ", ".join(f"{self._text(loop.target)} ∈ {self._text(loop.iter)}" for loop in loops)


def _called(node: ast.expr) -> str:
    """The last name of ``table``, of ``s.model.table`` or of ``table.every_seat(...)``."""
    match node.func if isinstance(node, ast.Call) else node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
    return ""


def _parameters(function: ast.FunctionDef) -> str:
    said = [each.arg for each in function.args.args if each.arg not in _IMPLICIT]
    return f"({', '.join(said)})" if said else ""


def _are_plain(loops: list[ast.comprehension]) -> bool:
    return not any(loop.ifs for loop in loops)
