"""Small pieces that the pages share: folded sections, and games in the text notation."""

from docutils import nodes
from docutils.parsers.rst import directives
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, String, Text
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from khfs_ref.core.deck import DECKS
from khfs_ref.records.notation.matching import verbs
from khfs_ref.records.notation.words import VERDICTS


class Details(SphinxDirective):
    """An HTML ``details`` element, or fold. The argument is its summary."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = {"open": directives.flag}  # noqa: RUF012

    def run(self) -> list[nodes.Node]:
        summary, _ = self.parse_inline(self.arguments[0], lineno=self.lineno)
        tag = "<details open>" if "open" in self.options else "<details>"
        return [
            html(f"{tag}<summary>"),
            nodes.paragraph("", "", *summary, classes=["summary"]),
            html("</summary>"),
            *self.parse_content_to_nodes(),
            html("</details>"),
        ]


class RecordLexer(RegexLexer):
    """Colours for code blocks whose language is ``record``."""

    tokens = {  # noqa: RUF012
        "root": [
            (r"#.*", Comment),
            (
                r"^(?:players|rules|solution|phase|title|face up|house [^:\n]+|kind \S+|hand \S+):",
                Name.Tag,
            ),
            (words([*verbs(), *VERDICTS, "sees", "reveals"], suffix=r"(?![\w-])"), Keyword),
            (words([c for deck in DECKS.values() for c in deck.cards], suffix=r"\b"), String),
            (r"\w+|.|\n", Text),
        ]
    }


def html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def raw_block(markup: str) -> str:
    """HTML as a block of Markdown. Sphinx passes it through, which is quick for a long part."""
    return f"`````{{raw}} html\n{markup}\n`````\n"


def record_html(text: str) -> str:
    coloured = highlight(text, RecordLexer(), HtmlFormatter())
    return f'<div class="highlight-record">{coloured}</div>'


def folded(summary: str, content: str, *, is_open: bool = False) -> str:
    option = ":open:\n" if is_open else ""
    return f":::::{{details}} {summary}\n{option}\n{content}\n:::::\n"


def badge(text: str, style: str) -> str:
    return f"[{text}]{{.badge .{style}}}"


def register(app: Sphinx) -> None:
    app.add_directive("details", Details)
    app.add_lexer("record", RecordLexer)
