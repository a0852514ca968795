"""The SVG pieces that the widgets and the course both draw with. Nothing here needs Jupyter."""
