"""Sphinx's settings for the site. website.py makes its pages."""

project = html_title = "rsgan_np"
extensions = ["myst_parser"]
myst_fence_as_directive = ["math"]
myst_heading_anchors = 4
smartquotes = False  # it would turn the dashes of a flag into one
mathjax_path = "tex-svg-full.js"

html_theme = "furo"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = html_use_index = False
html_show_search_summary = False  # it fetches each page, which a browser refuses on a disk
