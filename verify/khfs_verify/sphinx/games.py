"""Showing a game: as a replay in a frame, or as text with its replay folded beneath it."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import dropwhile
from pathlib import Path

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

from khfs_ref import BadInput, Record, load_record, record_to_text
from khfs_ref.errors import printable
from khfs_ref.records.excerpts import Viewer, seen_by, viewer_named, viewer_of
from khfs_ref.records.notation.writer import Writer
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.legality import check
from khfs_verify.sphinx.directive import GameDirective
from khfs_verify.sphinx.markup import block, fold, only, text
from khfs_verify.viewer.page import page_of
from khfs_verify.viewer.replay_data import tell

_AS_A_FILE = "The game as a file"


def register(app: Sphinx) -> None:
    app.add_node(Frame, html=(_visit_frame, None))


class Frame(nodes.General, nodes.Element):
    """A page among the downloads, at ``address``. Only HTML can show it."""


def _visit_frame(translator: HTML5Translator, node: Frame) -> None:
    address = escape(posixpath.join(translator.builder.dlpath, node["address"]))
    translator.body.append(
        f'<iframe class="replay" src="{address}" title="{escape(node["title"])}" loading="lazy">'
        f'</iframe><p class="under-replay"><a href="{address}">Open on a page of its own</a></p>'
    )
    raise nodes.SkipNode


class ReplayDirective(GameDirective):
    """The legal record in a file. Each line of the content is a formula for its timeline."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = {  # noqa: RUF012
        "title": directives.unchanged_required,
        "seat": directives.unchanged_required,
        "folded": directives.flag,
    }

    def show(self) -> list[nodes.Node]:
        path = self.file(self.arguments[0])
        record = legal_record(path)
        seat = viewer_named(self.options.get("seat"), record)
        title = self.options.get("title") or record.title or "Replay"
        formulas = [line for line in self.content if line.strip()]
        if "folded" not in self.options:
            frame = _frame(self, record, title, seat, formulas)
            link = [self.download(path, _AS_A_FILE, "under-replay")] if seat is None else []
            told = record if seat is None else _as_seen(record, seat)
            as_text = nodes.rubric("", "", text(title)), _text_block(told)
            return [only("html", frame), *link, only("not html", *as_text)]
        if seat is not None:
            raise BadInput("a folded replay gives the whole game as text, so it takes no seat")
        return game_nodes(self, record, title, formulas)


def legal_record(path: Path) -> Record:
    record = load_record(path)
    verdict = check(record)
    if not verdict.ok:
        raise BadInput(f"{path.name} breaks {verdict.rule}: {verdict.reason}")
    return record


def game_nodes(
    directive: GameDirective, game: Record, title: str, formulas: Sequence[str] = ()
) -> list[nodes.Node]:
    """The deal and the play as text, and a replay that opens at the end, where the point is."""
    frame = _frame(directive, game, title, None, formulas, first_step=len(game.events))
    link = record_link(directive, game, _AS_A_FILE, "under-replay")
    return [_text_block(game), only("html", *fold("Step through this game", [frame, link]))]


def _text_block(game: Record) -> nodes.Node:
    return block([*deal_lines(game), "", *play_lines(game)], "record")


def _as_seen(record: Record, seat: Viewer) -> Record:
    if not record.is_full:
        return record
    return seen_by(transcribe(record), viewer_of(record, seat)).record


def record_link(directive: GameDirective, game: Record, label: str, style: str) -> nodes.Node:
    """To the whole record, with its rules, which every command of khfs reads."""
    whole = record_to_text(game)
    return directive.download(
        directive.cache.file("game.txt", (whole,), lambda: whole), label, style
    )


def deal_lines(game: Record) -> Iterator[str]:
    """Without the rules, which the page has told."""
    headers = Writer(replace(game, rules=game.rules.without_house())).headers()
    return dropwhile(lambda line: not line.startswith("players:"), headers)


def play_lines(game: Record) -> Iterator[str]:
    return map(Writer(game).event, game.events)


def _frame(
    directive: GameDirective,
    record: Record,
    title: str,
    seat: Viewer,
    formulas: Sequence[str],
    first_step: int = 0,
) -> Frame:
    def page() -> str:
        return page_of(
            tell(record, seat, formulas=formulas).data | {"firstStep": first_step}, title
        )

    record = replace(record, rules=replace(record.rules, wording=()))
    key = record, record.comments, title, seat, formulas, first_step
    path = directive.cache.file("replay.html", key, page)
    env = directive.env
    address = env.dlfiles.add_file(env.docname, directive.from_the_top(path))
    return Frame(address=Path(address).as_posix(), title=printable(title))
