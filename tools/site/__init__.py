"""What our own site adds to ``khfs_verify.sphinx``: the pages that are made from the checkout.

Start at ``pages``, which fills generated Markdown into the pages under ``docs/``. ``links`` adds
the roles ``rule``, ``theorem`` and ``case``, and ``pictures`` adds the directives ``deck-picture``
and ``table-picture``.
"""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from tools.site import downloads, links, pages, pictures, rules


def setup(app: Sphinx) -> ExtensionMetadata:
    app.setup_extension("khfs_verify.sphinx")
    for part in (rules, pages, downloads, links, pictures):
        part.register(app)
    return {"parallel_read_safe": False, "parallel_write_safe": True}
