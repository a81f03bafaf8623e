"""Sphinx settings: those of a variant's book, and what only this site has."""

import gc
import sys
from importlib import metadata
from pathlib import Path

from khfs_verify.sphinx import theme
from khfs_verify.sphinx.theme import *  # noqa: F403

sys.path.insert(0, str(Path(__file__).parents[1]))
# The document trees live to the end of the build, and scanning them often takes an eighth of it.
gc.set_threshold(100_000)

release = metadata.version("khfs")
extensions = [*theme.extensions, "sphinx.ext.autodoc", "tools.site"]

autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
add_module_names = False
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_title = "The King of Hearts Has Five Sons"
html_static_path = ["_static"]
html_css_files = [*theme.html_css_files, "site.css", "pictures.css"]
