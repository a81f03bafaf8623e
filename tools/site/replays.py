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
from tools.site.listings import ROOT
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
    option_spec = {"title": directives.unchanged_required}  # noqa: RUF012

    def run(self) -> list[nodes.Node]:
        path, title = self.arguments[0], self.options.get("title", "Replay")
        address = f"replays/{Path(path).stem}.html"
        pages(self.env)[address] = replay_page(self.record(), title=title)
        frame = f'<iframe class="replay" src="{address}" title="{escape(title)}"></iframe>'
        links = f'<a href="{address}">Open on a page of its own</a> · [`{path}`](../{path})'
        return [html(frame), *self.parse_text_to_nodes(f"{{.under-replay}}\n{links}")]


def pages(env: object) -> dict[str, str]:
    """The viewer's pages by address, from when they are read until the site is written."""
    kept: dict[str, str] = vars(env).setdefault("khfs_replays", {})
    return kept


def register(app: Sphinx) -> None:
    app.add_directive("replay", FramedReplay)
    app.connect("env-before-read-docs", lambda _, env, __: pages(env).clear())
    app.connect("build-finished", _write_pages)


def _write_pages(app: Sphinx, error: Exception | None) -> None:
    for address, page in {} if error else pages(app.env).items():
        path = Path(app.outdir, address)
        path.parent.mkdir(exist_ok=True)
        path.write_text(page, encoding="utf-8")
