"""The switch that makes backward stop at the first nan."""

from __future__ import annotations

from ..lines import warn


class set_detect_anomaly:
    """Have backward raise where a derivative first gives nan: for a block or, as a plain call, from now on.

    >>> with autograd.set_detect_anomaly(True):
    ...     is_anomaly_enabled()
    True
    """

    _enabled = False
    checks_nan = False  # what the engine asks at each step

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        self._outer = set_detect_anomaly._enabled, set_detect_anomaly.checks_nan
        set_detect_anomaly._enabled, set_detect_anomaly.checks_nan = mode, mode and check_nan

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        set_detect_anomaly._enabled, set_detect_anomaly.checks_nan = self._outer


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
