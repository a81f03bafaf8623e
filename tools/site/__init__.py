"""The Sphinx extension that renders the specification, the proofs and the example games.

Roles: ``rule``, ``theorem`` and ``case``. Directives: ``details``, ``replay``,
``deck-picture`` and ``table-picture``. Whole parts of pages are written by ``generating``.
"""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from tools.site import coverage, downloads, generating, links, markup, pictures, replays


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in (coverage, downloads, generating, links, markup, pictures, replays):
        part.register(app)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
