"""`with explain.diagnose() as report:`"""

import contextlib
import importlib
import sys
from collections.abc import Iterator
from typing import Literal

from ..recording.watching import watch
from .report import Report


@contextlib.contextmanager
def diagnose(*, library: Literal["tensorkit", "torch"] | None = None, steps: int | None = None) -> Iterator[Report]:
    """Watch the training code in this block, and report why it does not learn.

    It watches tensorkit, and PyTorch too if that has been imported. `library` chooses one, and imports it.
    `steps` ends the block after so many updates.

    >>> w = zeros(1, requires_grad=True)
    >>> optimizer = optim.SGD([w], lr=0.1)
    >>> with explain.diagnose() as report:
    ...     for step in range(5):
    ...         ((w - 1) ** 2).sum().backward()
    ...         optimizer.step()
    >>> [finding.kind for finding in report.findings]
    ['gradients-not-cleared']
    """
    if library not in (None, "tensorkit", "torch"):
        raise ValueError(f"library must be 'tensorkit' or 'torch', not {library!r}")
    if steps is not None and (type(steps) is not int or steps < 1):
        raise ValueError(f"steps must be an integer, 1 or more, not {steps!r}")
    names = [library] if library else [name for name in ("tensorkit", "torch") if sys.modules.get(name)]
    report = Report()
    try:
        with watch(report._run, list(dict.fromkeys(map(importlib.import_module, names))), steps):
            yield report
    finally:
        report._finish()
