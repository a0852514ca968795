"""A Jupyter server extension that makes a saved lesson show its pictures when it is opened again.

A widget's output refers to a live object in the kernel. Once that is gone, JupyterLab shows "model not found" and
ignores the still picture stored beside the reference. So the reference is left out of the saved file.

The extension also serves the widgets' scripts, with which a saved picture can be pointed at and stepped through.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .. import drawing

WIDGET_REFERENCE = "application/vnd.jupyter.widget-view+json"
SCRIPTS_ADDRESS = "tensorkit/pictures"  # Under the server's own. Saved notebooks hold it, so it must not change.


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


def static_folders() -> list[Path]:
    """Where the scripts and stylesheets are. All are served under one address, so no two may have the same name."""
    widgets = find_spec("tensorkit_widgets")  # Importing them would cost every learner's server the memory of IPython.
    if widgets is None or widgets.origin is None:
        raise ModuleNotFoundError("tensorkit_widgets is missing; install tensorkit again")
    folders = {file.parent for file in Path(widgets.origin).parent.glob("*/*") if file.suffix in (".css", ".js")}
    return [Path(drawing.__file__).parent, *sorted(folders)]


def _before_saving(model: dict[str, Any], **_: object) -> None:
    if model.get("type") == "notebook" and model.get("content"):
        drop_widget_references(model["content"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(_before_saving)
    _serve_scripts(server)


def _serve_scripts(server: Any) -> None:
    from jupyter_server.base.handlers import FileFindHandler  # Here, so that a kernel need not load the server.

    options = {"path": [str(folder) for folder in static_folders()], "no_cache_paths": ["/"]}
    route = rf"{server.base_url}{SCRIPTS_ADDRESS}/(\w+\.(?:js|css))"
    server.web_app.add_handlers(".*$", [(route, FileFindHandler, options)])
