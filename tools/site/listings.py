"""Source files on the site, with an anchor on every line, so that links to code work offline."""

from pathlib import Path

from docutils import nodes
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from khfs_ref import rule_book
from khfs_ref.core import dealing, deck, engine, rules, sight
from tools.site.catalogue import anchor
from tools.site.links import RULE_ID
from tools.site.markup import html

ROOT = Path(__file__).parents[2]
ENGINE_FILES = [Path(module.__file__ or "") for module in (engine, sight, dealing, deck, rules)]


class Listing(SphinxDirective):
    """The file at a path from the project's root. Rule IDs in it link to the rule book."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        path = ROOT / self.arguments[0]
        if not path.is_file():
            raise self.error(f"there is no file {self.arguments[0]}")
        formatter = HtmlFormatter(linespans=_prefix(path), linenos="inline")
        code = highlight(path.read_text(encoding="utf-8"), PythonLexer(), formatter)
        linked = "".join(
            f'<a href="rules.html#{anchor("rule", part)}">{part}</a>'
            if part in rule_book()
            else part
            for part in RULE_ID.split(code)
        )
        return [html(f'<div class="highlight-python listing">{linked}</div>')]


def line_link(path: Path, line: int, text: str) -> str:
    """An HTML link to a line of a listing."""
    page = "engine-source" if path in ENGINE_FILES else "model-source"
    return f'<a href="{page}.html#{_prefix(path)}-{line}">{text}</a>'


def engine_lines(rule: str) -> list[str]:
    """Links to the lines of the engine that cite ``rule``."""
    return [
        line_link(path, number, f"{path.name}:{number}")
        for path in ENGINE_FILES
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if rule in RULE_ID.findall(line)
    ]


def register(app: Sphinx) -> None:
    app.add_directive("listing", Listing)


def _prefix(path: Path) -> str:
    return f"{path.parent.name}-{path.stem}"
