"""What a notebook keeps of a widget: a still picture, and the frames that bring it back without a kernel.

JupyterLab runs the script only in a notebook that it trusts. Everywhere else, the still picture stays.
"""

from collections.abc import Mapping, Sequence

from tensorkit.course.save_hook import SCRIPTS_ADDRESS
from tensorkit.drawing.still import Frame, image_html

from .packing import pack
from .static_files import joined

MOST_BYTES = 200_000  # Packed. Of a widget with more, only the still picture is kept.
NOTE = "This is a still picture. To make it interactive, run its cell, after those above it."

# The server has the code, so that a notebook need not hold a copy for each picture.
LOADER = f"""{{
const still = document.currentScript.parentNode, lab = document.getElementById('jupyter-config-data');
if (lab) import(JSON.parse(lab.text).baseUrl + '{SCRIPTS_ADDRESS}/saved.js').then(m => m.revive(still), console.warn);
}}""".replace("\n", " ")


def saved_html(still: Frame, stylesheets: Sequence[str], traits: Mapping[str, object], most: int | None = None) -> str:
    """`traits` are what static/picture.js reads from a live widget."""
    packed = pack({**traits, "stylesheets": stylesheets})
    scripts = f'<script type="text/plain">{packed}</script><script>{LOADER}</script>'
    note = f'<div style="font-size: 12px; opacity: 0.75; margin-bottom: 4px">{NOTE}</div>'
    image = image_html(still, still.sentence, joined(stylesheets))
    return f'<div class="tensorkit-still">{note}{image}{scripts if len(packed) <= (most or MOST_BYTES) else ""}</div>'
