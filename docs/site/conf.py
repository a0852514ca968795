"""Sphinx's settings. The pages are gathered by build.py."""

from reference import docstring_as_rst

import tensorkit

project = html_title = "tensorkit"
release = str(tensorkit.__version__)
copyright = "2026 the tensorkit contributors"

extensions = ["myst_nb", "sphinx.ext.autodoc"]
nb_execution_mode = "off"  # The lessons are committed with their outputs, which the tests keep true.
nb_merge_streams = True
nb_render_error_lexer = "text"  # An error is stored as its message, with no traceback.
myst_enable_extensions = ["dollarmath", "html_image"]
myst_dmath_allow_digits = False
myst_heading_anchors = 4
smartquotes = False

default_role = "code"
add_module_names = False
autodoc_inherit_docstrings = False  # Or every layer repeats what `Module` says of `extra_repr`.
autodoc_member_order = "alphabetical"
autodoc_preserve_defaults = True
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = False


def setup(app):
    app.connect("autodoc-process-docstring", docstring_as_rst)
