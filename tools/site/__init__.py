"""The Sphinx extension that renders the specification, the proofs and the example games.

Start at ``pages``, which fills generated Markdown into the pages under ``docs/``. ``links`` adds
the roles ``rule``, ``theorem`` and ``case``. ``markup`` adds the directive ``details``, and
``games`` adds ``replay``, ``deck-picture`` and ``table-picture``.
"""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from tools.site import downloads, games, links, markup, pages, rules


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in (rules, downloads, pages, links, markup, games):
        part.register(app)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
