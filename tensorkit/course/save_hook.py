"""A Jupyter server extension that makes a saved lesson show its pictures when it is opened again.

A widget's output refers to a live object in the kernel. Once that is gone, JupyterLab shows "model not found" and
ignores the still picture stored beside the reference. So the reference is left out of the saved file.
"""

from typing import Any

WIDGET_REFERENCE = "application/vnd.jupyter.widget-view+json"


def drop_widget_references(notebook: dict[str, Any]) -> bool:
    """Leave tensorkit's widgets as still pictures, and say whether there were any. Other widgets are not touched."""
    dropped = False
    for cell in notebook.get("cells", ()):
        for output in cell.get("outputs", ()):
            data = output.get("data", {})
            if WIDGET_REFERENCE in data and 'class="tensorkit-' in str(data.get("text/html")):
                del data[WIDGET_REFERENCE]
                dropped = True
    return dropped


def _before_saving(model: dict[str, Any], **_: object) -> None:
    if model.get("type") == "notebook" and model.get("content"):
        drop_widget_references(model["content"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(_before_saving)
