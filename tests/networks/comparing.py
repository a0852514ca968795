"""Running code on both libraries, and comparing numbers to within rounding."""

import warnings

import numpy as np
from oracle import fresh_settings, pytorch, scope

import tensorkit


def names(torch):
    return {
        **scope(torch),
        "nn": torch.nn,
        "F": torch.nn.functional,
        "optim": torch.optim,
        "data": torch.utils.data,
        "randn": torch.randn,
    }


def on_both(function):
    """What `function(torch)` gives on tensorkit, and then on PyTorch, from one seed."""
    results = []
    for torch in (tensorkit, pytorch()):
        with fresh_settings(torch), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            results.append(function(torch))
    return results


def assert_same(ours, theirs):
    if isinstance(ours, tensorkit.Tensor):
        assert (tuple(ours.shape), str(ours.dtype), ours.requires_grad) == (
            tuple(theirs.shape),
            str(theirs.dtype),
            theirs.requires_grad,
        )
        np.testing.assert_allclose(ours.tolist(), theirs.tolist(), rtol=2e-4, atol=2e-5)
    elif isinstance(ours, dict):
        assert list(ours) == list(theirs)
        assert_same(list(ours.values()), list(theirs.values()))
    elif isinstance(ours, tuple | list):
        for mine, other in zip(ours, theirs, strict=True):
            assert_same(mine, other)
    else:
        assert ours == theirs


def assert_same_value(expression):
    assert_same(*on_both(lambda torch: eval(expression, names(torch))))


def lines(text):
    return [each.strip() for each in text.strip().splitlines()]
