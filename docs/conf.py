"""Sphinx's settings. The site's root is the repository's: `sphinx-build -W -c docs . site`."""

import sys

import numpy

import arrayshim

project, release = "arrayshim", arrayshim.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "docs/index"
include_patterns = ["*.md", "docs/**", "examples/**"]
exclude_patterns = [".*", "gpu-bundle", "site"]
myst_heading_anchors = 3
default_role = "code"
add_module_names = False
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "imported-members": True}

# A wrapped namespace has our text for every function, where a native one may have the library's.
xp = arrayshim.wrapped(numpy)
sys.modules.update({"xp": xp, "xp.linalg": xp.linalg, "xp.fft": xp.fft})
