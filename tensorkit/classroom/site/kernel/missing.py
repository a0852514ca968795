"""What a browser, or this build of the site, cannot do."""

import html
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn, Self

from IPython.display import display

NO_PLOTS = "This site was built without matplotlib, so it cannot draw this plot."
REASONS = {
    "torch": "PyTorch itself does not run in a browser.",
    "torchvision": "torchvision needs PyTorch itself, which does not run in a browser.",
    "cupy": "CuPy needs an NVIDIA GPU, which a browser cannot use. The simulated GPU works here.",
    "psutil": "psutil does not run in a browser.",
    "ml_dtypes": "This site was built without ml_dtypes, which bfloat16 needs.",
}
STYLE = "border-left: 4px solid #e69f00; padding: 6px 10px; background: #80889018"

said: set[str] = set()  # In the cell that is running.


class CannotRunHere(Exception):
    """Its message says why."""


def reason_for(error: BaseException) -> str | None:
    if isinstance(error, CannotRunHere):
        return str(error)
    if isinstance(error, ModuleNotFoundError):
        return REASONS.get(error.name or "")
    if isinstance(error, OSError) and "does not support processes" in str(error):
        return "A browser cannot start another process."
    if isinstance(error, RuntimeError) and "can't start new thread" in str(error):
        return "Python cannot start a thread in a browser."
    return None


def say(sentence: str) -> None:
    if sentence not in said:
        said.add(sentence)
        note = f'<div class="tensorkit-cannot-run mathjax_ignore" style="{STYLE}">{html.escape(sentence)}</div>'
        display({"text/plain": sentence, "text/html": note}, raw=True)


class StandIns(MetaPathFinder, Loader):
    """Answers `import matplotlib.pyplot` if nothing else has, so that a lesson's first cell still runs to its end."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        is_ours = name == "matplotlib" or isinstance(sys.modules.get("matplotlib"), NoPlot)
        return ModuleSpec(name, self, is_package=True) if is_ours and name.split(".")[0] == "matplotlib" else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return NoPlot(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class NoPlot(ModuleType):
    """Any part of matplotlib. A call says that nothing is drawn, and the cell goes on unless it needs the result."""

    def __getattr__(self, name: str) -> "NoPlot":
        if name.startswith("_"):
            raise AttributeError(name)
        return NoPlot(name)

    def __call__(self, *_: Any, **__: Any) -> Self | None:
        say(NO_PLOTS)
        return None if self.__name__ == "show" else self

    def __setitem__(self, _key: object, _value: object) -> None:
        """As in `plt.rcParams[...] = ...`."""

    def __getitem__(self, _key: object) -> NoReturn:
        say(NO_PLOTS)
        raise CannotRunHere("What comes next needs that plot.")

    def __repr__(self) -> str:
        return "<no plot>"
