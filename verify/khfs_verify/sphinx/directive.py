"""What the directives share: the rules and the table that they are about, files and titles."""

from collections.abc import Callable, Iterable
from os.path import relpath
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.util.docutils import SphinxDirective

from khfs_ref import PRESETS, BadInput, Refused, Rules, load_rules
from khfs_ref.core.dealing import MAX_PLAYERS, MIN_PLAYERS
from khfs_verify.book.cache import Cache
from khfs_verify.book.verdicts import Limits
from khfs_verify.runtime.errors import Undecided
from khfs_verify.sphinx.domain import GameDomain, Target
from khfs_verify.sphinx.failure import fail
from khfs_verify.sphinx.markup import only, paragraph, text

OptionSpec = dict[str, Callable[[str], Any]]


def _players(written: str) -> int:
    return int(directives.choice(written, list(map(str, range(MIN_PLAYERS, MAX_PLAYERS + 1)))))


ABOUT_A_TABLE: OptionSpec = {"rules": directives.unchanged_required, "players": _players}


class GameDirective(SphinxDirective):
    """A subclass says what it shows in :meth:`show`, which may raise :class:`BadInput`."""

    option_spec: ClassVar[OptionSpec] = {}

    def show(self) -> list[nodes.Node]:
        raise NotImplementedError

    def run(self) -> list[nodes.Node]:
        try:
            return self.show()
        except (BadInput, Refused, Undecided) as error:
            self.fail(str(error))
            return []

    def fail(self, problem: str) -> None:
        fail(self.env, problem, self.get_location())

    @property
    def rules(self) -> Rules:
        """Those of the option, or else of the setting ``khfs_rules``, or else the standard ones."""
        if "rules" in self.options:
            return self.rules_at(self.options["rules"])
        return self.rules_at(self.config.khfs_rules or "standard", is_from_the_top=True)

    def rules_at(self, written: str, *, is_from_the_top: bool = False) -> Rules:
        """A file, or else a preset and options."""
        path = self._path(f"/{written}" if is_from_the_top else written)
        # A file of that name where Sphinx was started is not meant, and would not be watched.
        if written.casefold() in PRESETS or not (path.is_file() or Path(written).exists()):
            return load_rules(written)
        self.env.note_dependency(path)
        return load_rules(path)

    @property
    def players(self) -> int | None:
        players: int | None = self.options.get("players", self.config.khfs_players)
        return players

    @property
    def limits(self) -> Limits:
        seconds = self.options.get("timeout", self.config.khfs_timeout)
        return Limits(float(seconds), float(self.config.khfs_memory))

    @property
    def cache(self) -> Cache:
        folder = self.config.khfs_cache
        return Cache(Path(self.env.srcdir, folder) if folder else Path(self.env.doctreedir, "khfs"))

    def file(self, written: str) -> Path:
        """From this page's folder or, after a slash, from the top. A change to it is noticed."""
        path = self._path(written)
        self.env.note_dependency(path)
        return path

    def _path(self, written: str) -> Path:
        return Path(self.env.relfn2path(written)[1])

    def from_the_top(self, path: Path) -> str:
        """A file as Sphinx names one."""
        return Path(relpath(path, self.env.srcdir)).as_posix()

    def download(self, path: Path, label: str, style: str) -> nodes.Node:
        """A paragraph with a link to the file."""
        link = addnodes.download_reference("", "", text(label))
        link["reftarget"] = f"/{self.from_the_top(path)}"
        return only("html", paragraph(link, style=style))

    def titled(
        self, anchor: str, title: Iterable[nodes.Node], content: Iterable[nodes.Node]
    ) -> nodes.Element:
        """A box with this title or, with the option ``section``, a section of the page."""
        is_section = "section" in self.options
        box = nodes.section() if is_section else nodes.container(classes=["khfs-box"])
        box.extend([(nodes.title if is_section else nodes.rubric)("", "", *title), *content])
        document = self.state.document
        if anchor in document.ids:
            anchor += f"-{self.env.new_serialno('khfs') + 2}"
        box["ids"].append(anchor)
        document.set_id(box)
        self.set_source_info(box)
        return box

    def note(self, kind: str, name: str, box: nodes.Element, summary: str, more: str = "") -> None:
        """Let links and the search lead to a box from :meth:`titled`."""
        title = box[0].astext()
        target = Target(
            self.env.docname, box["ids"][0], title, summary, f"{title} {summary} {more}"
        )
        GameDomain.of(self.env).note(kind, name, target)
