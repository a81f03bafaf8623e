"""The ``replay`` directive: a record as a page of the viewer, framed in a page of the site."""

from html import escape
from pathlib import Path

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from khfs_ref import BadInput, Record, load_record
from khfs_verify import check
from khfs_verify.viewer.page import replay_page
from tools.site.definitions import ROOT
from tools.site.downloads import made_files
from tools.site.markup import html


class RecordDirective(SphinxDirective):
    """A directive whose argument is the path of a legal record, from the project's root."""

    required_arguments = 1

    def record(self) -> Record:
        try:
            record = load_record(ROOT / self.arguments[0])
        except BadInput as error:
            raise self.error(str(error)) from None
        if not (verdict := check(record)).ok:
            raise self.error(f"{self.arguments[0]} breaks {verdict.rule}: {verdict.reason}")
        return record


class FramedReplay(RecordDirective):
    """Each line of its content is a formula for the timeline."""

    has_content = True
    option_spec = {"title": directives.unchanged_required}  # noqa: RUF012

    def run(self) -> list[nodes.Node]:
        path, title = self.arguments[0], self.options.get("title", "Replay")
        address = f"replays/{Path(path).stem}.html"
        formulas = [line for line in self.content if line.strip()]
        page = replay_page(self.record(), title=title, formulas=formulas)
        made_files(self.env)[address] = page.encode()
        attributes = f'class="replay" src="{address}" title="{escape(title)}" loading="lazy"'
        frame = f"<iframe {attributes}></iframe>"
        links = f'<a href="{address}">Open on a page of its own</a> · [`{path}`](../{path})'
        return [html(frame), *self.parse_text_to_nodes(f"{{.under-replay}}\n{links}")]


def register(app: Sphinx) -> None:
    app.add_directive("replay", FramedReplay)
