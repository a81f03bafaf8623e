"""Small pieces that the pages share: folded sections, and games in the text notation."""

from docutils import nodes
from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, String, Text
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from khfs_ref.core.deck import DECKS
from khfs_ref.records.notation.words import VERBS, VERDICTS


class Details(SphinxDirective):
    """Content that is folded away under its argument."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        summary, _ = self.parse_inline(self.arguments[0], lineno=self.lineno)
        return [
            html("<details><summary>"),
            nodes.paragraph("", "", *summary),
            html("</summary>"),
            *self.parse_content_to_nodes(),
            html("</details>"),
        ]


class RecordLexer(RegexLexer):
    """Colours for code blocks whose language is ``record``."""

    tokens = {  # noqa: RUF012
        "root": [
            (r"#.*", Comment),
            (r"^(?:players|rules|solution|phase|title|kind \S+|hand \S+):", Name.Tag),
            (words([*VERBS, *VERDICTS, "sees"], suffix=r"(?![\w-])"), Keyword),
            (words([c for deck in DECKS.values() for c in deck.cards], suffix=r"\b"), String),
            (r"\w+|.|\n", Text),
        ]
    }


def html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def folded(summary: str, content: str) -> str:
    return f":::::{{details}} {summary}\n\n{content}\n:::::\n"


def record_block(text: str) -> str:
    return f"```record\n{text.rstrip()}\n```\n"


def badge(text: str, style: str) -> str:
    return f"[{text}]{{.badge .{style}}}"


def register(app: Sphinx) -> None:
    app.add_directive("details", Details)
    app.add_lexer("record", RecordLexer)
