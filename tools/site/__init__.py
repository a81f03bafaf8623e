"""The Sphinx extension that renders the specification, the proofs and the example games.

Roles: ``rule``, ``theorem`` and ``case``. Directives: ``details``, ``listing``, ``replay``,
``deck-picture`` and ``table-picture``. Whole parts of pages are written by ``generating``.
"""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from tools.site import coverage, generating, links, listings, markup, pictures, replays


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in (coverage, generating, links, listings, markup, pictures, replays):
        part.register(app)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
