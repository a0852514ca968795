"""The server's half of the JupyterLab extension in `labextensions/`, which keeps the answers in open lessons safe."""

from pathlib import Path
from typing import Any

from ..course.lesson_files import current_edition, lesson_paths

FOLDER = Path(__file__).with_name("labextensions")


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    page = server.web_app.settings.setdefault("page_config_data", {})
    page["tensorkitEditions"] = {lesson.name: current_edition(lesson) for lesson in lesson_paths()}
