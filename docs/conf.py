"""The site. Its source is the repository's root, so that the pages' links work in both places."""

project = "graphssl"
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
default_role = "code"
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_inherit_docstrings = False
autodoc_preserve_defaults = True
autodoc_typehints = "none"
napoleon_use_ivar = True
html_theme = "classic"
html_theme_options = {"body_max_width": "none"}
