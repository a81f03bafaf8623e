"""A Sphinx extension that shows rules, claims, comparisons and games, and checks what it shows.

Add ``"khfs_verify.sphinx"`` to ``extensions``. A false claim or an illegal game fails the build.

``directive``  what the directives share: their settings, their files and their cache
``failure``    how an error fails the build
``rules``      ``khfs:rule`` and ``khfs:house``
``claims``     ``khfs:claim`` and ``khfs:compare``
``games``      ``khfs:replay``, and a game as the others show it
``markup``     ``khfs:fold``, and the other small pieces of a page
``domain``     links to rules, and the search for them
``theme``      the settings that give a site the look of ours

The directives make document nodes and never parse a user's title, wording or name, so those stay
text, in reStructuredText and in Markdown alike.
"""

from importlib.metadata import version
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.typing import ExtensionMetadata

from khfs_verify.book.cache import own_fingerprint
from khfs_verify.claims.problem import DEFAULT_MEGABYTES, DEFAULT_SECONDS
from khfs_verify.sphinx import claims, domain, failure, games, markup, rules

__all__ = ["setup"]

_DIRECTIVES = {
    "rule": rules.RuleDirective,
    "house": rules.HouseDirective,
    "claim": claims.ClaimDirective,
    "compare": claims.CompareDirective,
    "replay": games.ReplayDirective,
    "fold": markup.FoldDirective,
}


def setup(app: Sphinx) -> ExtensionMetadata:
    """Sphinx calls this."""
    app.add_config_value("khfs_rules", None, "env", (str, type(None)))
    app.add_config_value("khfs_players", None, "env", (int, type(None)))
    app.add_config_value("khfs_timeout", DEFAULT_SECONDS, "env", (int, float))
    app.add_config_value("khfs_memory", DEFAULT_MEGABYTES, "env", (int, float))
    app.add_config_value("khfs_cache", None, "env", (str, type(None)))
    for part in (domain, failure, games):
        part.register(app)
    for name, directive in _DIRECTIVES.items():
        app.add_directive_to_domain("khfs", name, directive)
    app.add_lexer("record", markup.RecordLexer)
    app.connect("config-inited", _add_static_files)
    app.add_css_file("khfs.css")
    app.add_js_file("khfs.js")
    return {
        "version": version("khfs"),
        "env_version": int(own_fingerprint()[:8], 16),  # so another khfs checks every page again
        "parallel_read_safe": False,  # the solvers' thread would not survive the fork
        "parallel_write_safe": True,
    }


def _add_static_files(_: Sphinx, config: Config) -> None:
    config.html_static_path = [str(Path(__file__).with_name("static")), *config.html_static_path]
