"""The manual as a site: `sphinx-build -W -c docs . site`, from the top of the repository."""

project = html_title = "copula-transport"
root_doc = "docs/index"
# The sources are the repository's own pages, so that their links work in both places.
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/*.rst"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 4
default_role = "py:obj"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
napoleon_use_ivar = True
napoleon_use_param = napoleon_use_rtype = False
html_theme = "furo"
html_show_copyright = html_copy_source = False
autodoc_default_options = {"exclude-members": "set_fit_request, set_predict_request"}
