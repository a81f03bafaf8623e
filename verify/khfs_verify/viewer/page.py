"""Putting a story, the style and the scripts into one file."""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from khfs_ref import Record
from khfs_ref.errors import printable
from khfs_ref.records.excerpts import Viewer
from khfs_verify.viewer.story import Story, tell
from khfs_verify.workers import Progress

DEFAULT_TITLE = "Replay"
_STYLES = ("page.css", "panels.css")
_SCRIPTS = ("common.js", "table.js", "notepad.js", "plot.js", "player.js")


def replay_page(
    record: Record,
    *,
    seat: Viewer = None,
    title: str = DEFAULT_TITLE,
    progress: Progress | None = None,
) -> str:
    """A record as one web page that needs no other file and no network.

    A full record is shown as the dealer and as every seat, unless ``seat`` is a number or
    ``"spectator"``: then the page holds only what that viewer saw. Any other record is shown as
    its owner saw it. An illegal game is shown up to its fault, and the page says so. An illegal
    deal raises :class:`IllegalRecord`.
    """
    return page_of(tell(record, seat, progress), title)


def page_of(story: Story, title: str) -> str:
    script = "\n".join(map(_asset, _SCRIPTS))
    # With no "<" left in the data, no name can end its element or open a comment.
    data = json.dumps(story.data, separators=(",", ":")).replace("<", "\\u003c")
    return Template(_asset("page.html")).substitute(
        title=escape(printable(title)),
        style="\n".join(map(_asset, _STYLES)),
        data=data,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return (files("khfs_verify.viewer") / "assets" / name).read_text(encoding="utf-8")
