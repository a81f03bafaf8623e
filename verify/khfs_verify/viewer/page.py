"""A page as one file: a template of ``assets``, filled with its data, styles and scripts."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from khfs_ref import Record
from khfs_ref.errors import printable
from khfs_ref.records.excerpts import Viewer
from khfs_ref.rulebook import without_markup
from khfs_verify.runtime.workers import Progress
from khfs_verify.viewer.replay_data import tell

_PANEL_SCRIPTS = ("common.js", "names.js", "table.js", "notepad.js", "reason.js")
_REPLAY_SCRIPTS = ("steps.js", "timeline.js", "plot.js", "log.js", "player.js")
_LIVE_SCRIPTS = tuple(f"live/{name}.js" for name in ("link", "form", "setup", "panels", "main"))


def replay_page(
    record: Record,
    *,
    seat: Viewer = None,
    title: str | None = None,
    formulas: Sequence[str] = (),
    progress: Progress | None = None,
) -> str:
    """A record as one web page that needs no other file and no network.

    A full record is shown as the dealer and as every seat, with a timeline of any ``formulas``,
    unless ``seat`` is a number or ``"spectator"``: then the page holds only what that viewer saw
    or could tell. Any other record is shown as its owner saw it. ``title`` replaces the record's
    own. An illegal game is shown up to its fault, and the page says so. An illegal deal raises
    :class:`IllegalRecord`.
    """
    replay = tell(record, seat, formulas=formulas, progress=progress)
    return page_of(replay.data, title or record.title)


def page_of(data: object, title: str | None, back: str = "") -> str:
    """The replay of ``data``, which comes from :func:`tell`, with a link ``back`` to any game."""
    heading = printable(title or "Replay")
    return filled("page.html", title=heading, data=data, back=back, script=replay_script())


def replay_script() -> Markup:
    return asset(*_PANEL_SCRIPTS, *_REPLAY_SCRIPTS)


@cache
def live_page() -> str:
    """The page of ``khfs table`` and ``khfs play --web``. It asks its server for all its data."""
    return filled("live/page.html", title="khfs", script=asset(*_PANEL_SCRIPTS, *_LIVE_SCRIPTS))


def filled(template: str, **values: object) -> str:
    """A template of ``assets``, in which every value is escaped unless it is an asset itself."""
    return _templates().get_template(template).render(values)


def asset(*names: str) -> Markup:
    """The text of these files of ``assets``, to be put into a page as it is."""
    folder = files("khfs_verify.viewer") / "assets"
    return Markup("\n".join((folder / name).read_text(encoding="utf-8") for name in names))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FunctionLoader(lambda name: str(asset(name))),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals["asset"] = asset
    templates.filters["hash_source"] = _hash_source
    templates.filters["without_markup"] = without_markup
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def _hash_source(script: str) -> Markup:
    """The source expression by which a Content Security Policy allows just this script."""
    return Markup(f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'")
