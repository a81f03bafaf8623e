"""Failing a build, with or without ``-W``.

Sphinx only prints most errors. Here the build also ends with exit status 1, and the page is read
again by the next build, which so fails too.
"""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

logger = logging.getLogger(__name__)


def register(app: Sphinx) -> None:
    app.connect("doctree-read", _check_that_ours_ran)


def fail(env: BuildEnvironment, problem: str, location: str) -> None:
    logger.error(problem, location=location, type="khfs", subtype="check")
    _fail_with_this_page(env)


def _check_that_ours_ran(app: Sphinx, page: nodes.document) -> None:
    """A directive with a mistyped name or option is reported and skipped, and so checks nothing."""
    if any("khfs:" in message.astext() for message in page.findall(nodes.system_message)):
        _fail_with_this_page(app.env)


def _fail_with_this_page(env: BuildEnvironment) -> None:
    env.note_reread()
    env.events.connect("write-started", lambda app, _: setattr(app, "statuscode", 1), 500)
