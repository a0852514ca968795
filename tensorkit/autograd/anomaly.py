"""The switch that makes backward stop at the first nan."""

from __future__ import annotations

from ..core.graph import Gradients, Node
from ..errors import autograd_errors
from ..errors.lines import warn
from ..observer import Listener, listeners


def check_for_nan(node: Node, outgoing: Gradients) -> None:
    for index, grad in enumerate(outgoing):
        if grad is not None and not grad.is_meta and grad.isnan().any():
            raise autograd_errors.nan_gradient(node, index)


class _NanCheck(Listener):
    def after_step(self, node: Node, outgoing: Gradients, frees: bool) -> None:
        check_for_nan(node, outgoing)


_nan_check = _NanCheck()


def _switch(enabled: bool, checks_nan: bool) -> None:
    set_detect_anomaly._enabled, set_detect_anomaly.checks_nan = enabled, checks_nan
    if _nan_check in listeners:
        listeners.remove(_nan_check)
    if checks_nan:
        listeners.insert(0, _nan_check)  # First, so that the others see the step as the one that failed.


class set_detect_anomaly:
    """Have backward raise where a derivative first gives nan: for a block or, as a plain call, from now on.

    >>> with autograd.set_detect_anomaly(True):
    ...     is_anomaly_enabled()
    True
    """

    _enabled = False
    checks_nan = False

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        self._outer = set_detect_anomaly._enabled, set_detect_anomaly.checks_nan
        _switch(mode, mode and check_nan)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        _switch(*self._outer)


class detect_anomaly:
    """Inside this block, backward raises where a derivative first gives nan, and names the forward line.

    >>> x = tensor(-1.0, requires_grad=True)
    >>> with autograd.detect_anomaly():
    ...     x.sqrt().backward()
    Traceback (most recent call last):
    RuntimeError: Function 'SqrtBackward0' returned nan values in its 0th output...
    """

    def __init__(self, check_nan: bool = True) -> None:
        self._check_nan = check_nan
        warn("Anomaly Detection has been enabled. It slows backward down, so use it only while debugging.")

    def __enter__(self) -> None:
        self._switch = set_detect_anomaly(True, self._check_nan)

    def __exit__(self, *exception: object) -> None:
        self._switch.__exit__()


def is_anomaly_enabled() -> bool:
    """Whether anomaly detection is on.

    >>> is_anomaly_enabled()
    False
    """
    return set_detect_anomaly._enabled
