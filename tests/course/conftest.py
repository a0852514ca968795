import pytest
from explain.libraries import torch  # noqa: F401

from tensorkit.course.checking import line_limit


@pytest.fixture
def slowest_computer(monkeypatch):
    """Time is up from the start, so only the number of lines decides whether an answer is stopped."""
    monkeypatch.setattr(line_limit, "CPU_SECONDS", 0)
