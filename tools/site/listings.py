"""Source files on the site. Every line has an anchor, and every name leads to its definition."""

import ast
from collections.abc import Iterator
from html import escape
from pathlib import Path

from pygments.lexers.python import PythonLexer
from pygments.token import STANDARD_TYPES

from khfs_ref import rule_book
from khfs_verify.sphinx.domain import RULE_ID
from tools.site.definitions import LISTED, Definition, page_of, references
from tools.site.links import html_link
from tools.site.markup import raw_block


def listings(page: str) -> str:
    return "\n\n".join(
        f"## {path.parent.name}/{path.name}\n\n{raw_block(_listing(path))}" for path in LISTED[page]
    )


def definition_link(definition: Definition, text: str) -> str:
    """An HTML link, which shows the definition's own description when it is pointed at."""
    node = definition.node
    about = ast.get_docstring(node) if isinstance(node, ast.FunctionDef | ast.ClassDef) else None
    title = f' title="{escape(" ".join(about.split()))}"' if about else ""
    return f'<a href="{_address(definition.path, node.lineno)}"{title}>{text}</a>'


def engine_lines(rule: str) -> list[str]:
    """Links to the lines of the engine that cite ``rule``."""
    return [
        f'<a href="{_address(path, number)}">{path.name}:{number}</a>'
        for path in LISTED["engine-source"]
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if rule in RULE_ID.findall(line)
    ]


def _address(path: Path, line: int) -> str:
    return f"{page_of(path)}.html#{_anchor(path, line)}"


def _anchor(path: Path, line: int) -> str:
    return f"{path.parent.name}-{path.stem}-{line}"


def _listing(path: Path) -> str:
    lines = "".join(
        f'<span id="{_anchor(path, number)}"><span class="linenos">{number:3}</span>{line}\n</span>'
        for number, line in enumerate(_marked_up(path), 1)
    )
    code = f'<div class="highlight"><pre>{lines}</pre></div>'
    return f'<div class="highlight-python listing">{code}</div>'


def _marked_up(path: Path) -> Iterator[str]:
    """Each line as HTML: highlighted, with a link on each token at which a resolved name ends."""
    by_end = {(at.end_lineno, at.end_col_offset): found for at, found in references(path).items()}
    number = 1
    column = 0  # in bytes, as ``ast`` counts
    line = ""
    for kind, token in PythonLexer().get_tokens(path.read_text(encoding="utf-8")):
        for index, text in enumerate(token.split("\n")):
            if index:
                yield line
                number += 1
                column = 0
                line = ""
            column += len(text.encode())
            if text and (number, column) in by_end:
                line += definition_link(by_end[number, column], text)
            elif text.strip():
                style = STANDARD_TYPES.get(kind, "")
                line += f'<span class="{style}">{_with_rule_links(text)}</span>'
            else:
                line += text


def _with_rule_links(text: str) -> str:
    parts = RULE_ID.split(text)
    return "".join(html_link("rule", p) if p in rule_book() else escape(p) for p in parts)
