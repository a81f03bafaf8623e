"""The small pieces of a page: folds, badges, and games in the text notation."""

from collections.abc import Iterable

from docutils import nodes
from docutils.parsers.rst import directives
from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, Name, String, Text
from sphinx import addnodes
from sphinx.util.docutils import SphinxDirective

from khfs_ref.core.deck import DECKS
from khfs_ref.errors import printable
from khfs_ref.records.notation.matching import verbs
from khfs_ref.records.notation.words import VERDICTS


class FoldDirective(SphinxDirective):
    """Content that opens on a click. The argument is its summary."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = {"open": directives.flag}  # noqa: RUF012

    def run(self) -> list[nodes.Node]:
        summary, _ = self.parse_inline(self.arguments[0], lineno=self.lineno)
        return fold(summary, self.parse_content_to_nodes(), is_open="open" in self.options)


def fold(
    summary: str | Iterable[nodes.Node], content: Iterable[nodes.Node], *, is_open: bool = False
) -> list[nodes.Node]:
    """An HTML ``details`` element. Other formats get the summary and the content."""
    parts = [summary] if isinstance(summary, str) else summary
    return [
        html("<details open><summary>" if is_open else "<details><summary>"),
        paragraph(*parts, style="summary"),
        html("</summary>"),
        *content,
        html("</details>"),
    ]


def html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def only(formats: str, *content: nodes.Node) -> nodes.Node:
    """Content for "html", or for "not html"."""
    return addnodes.only("", *content, expr=formats)


def text(words: str) -> nodes.Text:
    """On one line, and with no control character."""
    return nodes.Text(printable(words.translate(str.maketrans("\r\n\t", "   "))))


def paragraph(*parts: str | nodes.Node, style: str = "") -> nodes.paragraph:
    children = (part if isinstance(part, nodes.Node) else text(part) for part in parts)
    return nodes.paragraph("", "", *children, classes=style.split())


def badge(word: str, style: str = "") -> nodes.inline:
    return nodes.inline("", word, classes=["badge", style or word])


def block(lines: Iterable[str], language: str, style: str = "") -> nodes.literal_block:
    code = "\n".join(map(printable, lines))
    return nodes.literal_block(code, code, language=language, classes=style.split())


def formula_block(formula: str, definitions: Iterable[tuple[str, str]]) -> nodes.literal_block:
    lines = [formula, *(f"where {head} = {body}" for head, body in definitions)]
    return block((" ".join(line.split()) for line in lines), "text", "wrap")


class RecordLexer(RegexLexer):
    """Colours for code blocks whose language is ``record``."""

    tokens = {  # noqa: RUF012
        "root": [
            (r"#.*", Comment),
            (r"^(?:players|rules|solution|phase|title|face up|face down):", Name.Tag),
            (r"^(?:house|wording|kind|hand) [^:\n]+:", Name.Tag),
            (words([*verbs(), *VERDICTS, "sees", "reveals"], suffix=r"(?![\w-])"), Keyword),
            (words([c for deck in DECKS.values() for c in deck.cards], suffix=r"\b"), String),
            (r"\w+|.|\n", Text),
        ]
    }
