"""JupyterLab shrinks a plot to fit its pane, and the plot's text with it."""

import base64
import io

from matplotlib.image import imread
from notebooks.running import code_cells, read

from tensorkit.course.lesson_files import lesson_paths

PANE = 332  # Pixels for an output, in a window of 700 with the file browser open.
TEXT = 10 * 100 / 72  # matplotlib's default, in pixels.


def test_no_plot_is_so_wide_that_its_text_falls_below_11_pixels():
    widths = {
        (path.name, cell.id): imread(io.BytesIO(base64.b64decode(output.data["image/png"]))).shape[1]
        for path in lesson_paths()
        for cell in code_cells(read(path))
        for output in cell.outputs
        if "image/png" in output.get("data", {})
    }
    assert widths
    assert {plot: width for plot, width in widths.items() if TEXT * PANE / width < 11} == {}
