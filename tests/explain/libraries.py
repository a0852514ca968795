"""A fixture that runs a test twice: on tensorkit, and on PyTorch where that is installed."""

import types

import pytest

import tensorkit


def import_pytorch():
    return pytest.importorskip("torch", reason="PyTorch is not installed")


@pytest.fixture(params=["tensorkit", "PyTorch"])
def torch(request):
    return tensorkit if request.param == "tensorkit" else import_pytorch()


def written_for(library, function):
    """The function as it would be in a notebook that imported this library as `torch`."""
    return types.FunctionType(function.__code__, {**function.__globals__, "torch": library})
