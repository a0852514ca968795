"""What the site's kernel does as it starts, so that the lessons need no cell of their own for the browser."""

from .start import load_ipython_extension

__all__ = ["load_ipython_extension"]
