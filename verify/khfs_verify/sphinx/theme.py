"""Settings for a site like ours, which needs no network and is read from files too.

A ``conf.py`` takes them by ``from khfs_verify.sphinx.theme import *``.
"""

from pathlib import Path as _Path

project = "khfs"
extensions = ["myst_parser", "sphinx_copybutton", "khfs_verify.sphinx"]

myst_enable_extensions = ["attrs_block", "attrs_inline", "colon_fence", "deflist"]
myst_heading_anchors = 3
highlight_language = "text"
smartquotes_action = "qe"  # no dashes: "--json" stays as typed

copybutton_selector = "div[class*=highlight-]:not(.highlight-record, .highlight-json, .listing) pre"
copybutton_prompt_text = r"\$ |>>> "
copybutton_prompt_is_regexp = True

html_theme = "furo"
html_logo = html_favicon = str(_Path(__file__).with_name("static") / "king.svg")
html_css_files = ["khfs-furo.css"]
html_js_files = ["khfs-furo.js"]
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
