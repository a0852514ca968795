"""A package, so that the browser can be a fixture of this folder alone."""
