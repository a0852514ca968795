"""Many more inputs for an exercise: its own, with other sizes and with random values of every sign and scale."""

import itertools
import random

import numpy as np

import tensorkit
from tensorkit.course.checking.faults import faults
from tensorkit.course.checking.line_limit import LineLimit, Stopped
from tensorkit.course.checking.trials import is_module, run_trial


class WideInputs:
    """`count` inputs on which the solution works, and for which `is_allowed` is true."""

    def __init__(self, task, count, is_allowed=None):
        self._task, self._targets = task, task._targets()
        self._expected = dict(itertools.islice(self._solved(range(100 * count), is_allowed), count))
        assert len(self._expected) == count

    def first_difference(self, function):
        """An input on which the function differs from the solution, and how. None if there is none."""
        for seed, expected in self._expected.items():
            try:
                trial = self._trial(function, self._arguments(seed), seed)
                fault = next(faults(trial, expected, self._task._check_sharing), None)
            except (Exception, Stopped) as error:
                return self._arguments(seed), repr(error)
            if fault:
                return self._arguments(seed), fault.sentence
        return None

    def _solved(self, seeds, is_allowed):
        for seed in seeds:
            try:
                arguments = self._arguments(seed)
                if is_allowed is None or is_allowed(*arguments.values()):
                    yield seed, self._trial(self._task._solution, arguments, seed)
            except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError, UnboundLocalError):
                continue

    def _trial(self, function, arguments, seed):
        target = self._targets[seed % len(self._targets)]
        return run_trial(function, arguments, tensorkit, LineLimit(function, target.most_lines), target.result_calls)

    def _arguments(self, seed):
        own = self._task._calls(tensorkit)[seed % len(self._targets)]
        vary = _Varier(seed, keeps_sizes=any(map(is_module, own.values())))
        return {name: vary(value) for name, value in own.items()}


class _Varier:
    """Sizes that were equal stay equal, so that the arguments of one call still fit together."""

    def __init__(self, seed, keeps_sizes):
        self._random, self._numbers = random.Random(seed), np.random.default_rng(seed)
        self._sizes, self._resized = {}, 0.3 if keeps_sizes else 0.6
        self._scale = self._random.choice([0, 0, 0.1, 1, 1, 5, 40])

    def __call__(self, value):
        match value:
            case bool() | str():
                return value
            case int():
                return self._random.choice([value, self._size(value), self._random.randint(-2, 6)])
            case float():
                return self._random.choice([value, value * self._random.uniform(0, 2), float(self._floats(()))])
            case list() | tuple():
                return type(value)(map(self, value))
            case np.ndarray():
                return self._array(value)
            case tensorkit.Tensor():
                return self._tensor(value)
        return value

    def _size(self, size):
        if size not in self._sizes:
            self._sizes[size] = self._random.randint(1, 7) if self._random.random() < self._resized else size
        return self._sizes[size]

    def _floats(self, shape):
        """At scale 0 they are a few multiples of a half, so ties and zeros are common."""
        return self._numbers.normal(0, self._scale, shape) if self._scale else self._numbers.integers(-4, 5, shape) / 2

    def _array(self, old):
        shape = tuple(map(self._size, old.shape))
        if old.dtype.kind == "f":
            values = self._floats(shape)
            return np.array(np.abs(values) if self._random.random() < 0.3 else values, old.dtype)
        low, high = self._random.choice([(0, 1), (0, 2), (-9, 9), (0, 255), (0, max(1, int(old.max(initial=0))))])
        return self._numbers.integers(low, high + 1, shape).astype(old.dtype)

    def _tensor(self, old):
        new = tensorkit.tensor(self._array(old.detach().cpu().numpy()), device=old.device)
        if new.ndim > 1 and self._random.random() < 0.2:
            new = new.transpose(0, -1).contiguous().transpose(0, -1).detach()
        new.requires_grad_(old.requires_grad)
        if old.is_leaf and old.grad is not None:
            new.grad = tensorkit.tensor(self._array(old.grad.numpy()))
        return new
