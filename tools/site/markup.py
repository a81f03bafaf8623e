"""Small pieces of Markdown and HTML that the generated pages share."""

from pygments import highlight
from pygments.formatters.html import HtmlFormatter

from khfs_verify.sphinx.markup import RecordLexer


def raw_block(markup: str) -> str:
    """HTML as a block of Markdown. Sphinx passes it through, which is quick for a long part."""
    return f"`````{{raw}} html\n{markup}\n`````\n"


def record_html(text: str) -> str:
    coloured = highlight(text, RecordLexer(), HtmlFormatter())
    return f'<div class="highlight-record">{coloured}</div>'


def folded(summary: str, content: str, *, is_open: bool = False) -> str:
    option = ":open:\n" if is_open else ""
    return f":::::{{khfs:fold}} {summary}\n{option}\n{content}\n:::::\n"


def badge(text: str, style: str) -> str:
    return f"[{text}]{{.badge .{style}}}"
