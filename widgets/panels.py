"""A picture with a panel of controls above it: tabs, a slider with named stops, or a form."""

import traitlets

from .picture import Picture


class PictureWithPanel(Picture):
    """A subclass describes its panel in `_panel`: a `kind` from static/panels.js, and what that kind reads."""

    _panel = traitlets.Dict().tag(sync=True)

    def _saved_traits(self) -> dict[str, object]:
        return {**super()._saved_traits(), "_panel": self._panel}
