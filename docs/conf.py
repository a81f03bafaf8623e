"""Sphinx settings. Nothing here may need a network: the site is read from files too."""

import gc
import sys
from importlib import metadata
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
# The document trees live to the end of the build, and scanning them often takes an eighth of it.
gc.set_threshold(100_000)

project = "khfs"
release = metadata.version("khfs")
extensions = ["myst_parser", "sphinx.ext.autodoc", "tools.site"]

myst_enable_extensions = ["attrs_block", "attrs_inline", "colon_fence", "deflist"]
myst_heading_anchors = 3
highlight_language = "text"
smartquotes_action = "qe"  # no dashes: "--json" stays as typed

autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
add_module_names = False
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "The King of Hearts Has Five Sons"
html_logo = html_favicon = "_static/king.svg"
html_static_path = ["_static"]
html_css_files = ["site.css", "pictures.css"]
html_js_files = ["site.js"]
html_search_scorer = str(Path(__file__).parents[1] / "tools" / "site" / "scorer.js")
html_copy_source = False
html_show_copyright = False
html_show_search_summary = False  # a summary is fetched, which a page read from a file may not do
html_theme_options = {
    "top_of_page_buttons": [],
    "light_css_variables": {
        "color-brand-primary": "#a8192b",
        "color-brand-content": "#a8192b",
        "color-brand-visited": "#a8192b",
        "color-good": "#17663f",
        "color-ruling": "#845200",
    },
    "dark_css_variables": {
        "color-brand-primary": "#ff8f98",
        "color-brand-content": "#ff8f98",
        "color-brand-visited": "#ff8f98",
        "color-good": "#6fd6a0",
        "color-ruling": "#f0bd62",
    },
}
