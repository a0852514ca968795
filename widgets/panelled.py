"""A picture with a panel of controls above it: tabs, a slider with named stops, or a form."""

import traitlets

from .picture import Picture
from .still import static_file


class PanelledPicture(Picture):
    """A subclass describes its panel in `_panel`: a `kind` from static/panels.js, and what that kind reads."""

    # panels.js wraps the plain picture, and is exported in its place.
    _esm = Picture._esm.replace("export default", "const plainPicture =") + static_file("panels.js")
    _css = Picture._css + static_file("panels.css")

    _panel = traitlets.Dict().tag(sync=True)
