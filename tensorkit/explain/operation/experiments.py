"""What one operation reads, found by changing elements of its operands and seeing which results change.

A gradient cannot say this: it is zero beside a weight of 0, and an integer has none. So the operands are replaced by
arbitrary numbers, among which nothing is zero or tied by chance, and each element is pushed far up and far down. Only
an index or a mask keeps its values, because they decide which elements are read.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..inspect.operands import Numbers
from ..recording.nested import instances_in
from .tape import Step, flat, own_values

MOST_GUESSES = 40  # At which operands are indices or masks.
MOST_INTEGERS = 64  # That are tried in the place of one.


class Experiment:
    def __init__(self, library: Any, step: Step) -> None:
        self.library, self.step = library, step
        self.doubts: set[str] = set()
        self._random = np.random.default_rng(0)
        self._largest = max([1.0, *(abs(float(each)) for each in step.constants if abs(each) < 1e300)])
        self.real = self._faithful_setting()
        arrays = self.real.arrays if self.real else []
        has_floats = any(map(_is_float, arrays))
        self.selectors = {at for at, array in enumerate(arrays) if has_floats and not _is_float(array)}

    def _faithful_setting(self) -> "Setting | None":
        """The real operands, with as many of them in float64 as will give the real result."""
        originals = [operand.values for operand in self.step.operands]
        integers = [at for at, array in enumerate(originals) if not _is_float(array)]
        guesses = (kept for count in range(len(integers) + 1) for kept in itertools.combinations(integers, count))
        for kept in itertools.islice(guesses, MOST_GUESSES):
            widened = [array if at in kept else array.astype(np.float64) for at, array in enumerate(originals)]
            if (setting := self._setting(widened)) and self._is_faithful(setting):
                return setting
        setting = self._setting(originals)
        return setting if setting and self._is_faithful(setting) else None

    def _is_faithful(self, setting: "Setting") -> bool:
        pairs = zip(setting.results, self.step.made, strict=True)
        return all(is_about(result, made.values) for result, made in pairs)

    def _setting(self, arrays: list[Numbers]) -> "Setting | None":
        results = self.run([self.tensor(at, array) for at, array in enumerate(arrays)])
        return None if results is None else Setting(self, arrays, results)

    def filled(self, low: float, high: float) -> "Setting | None":
        """A setting in which all but the indices and masks are arbitrary numbers from this range."""
        assert self.real
        arrays = list(self.real.arrays)
        for at, array in enumerate(arrays):
            if at not in self.selectors:
                arrays[at] = np.asarray(low + (high - low) * self._random.random(array.shape)).astype(array.dtype)
        return self._setting(arrays)

    @cached_property
    def arbitrary(self) -> "Setting | None":
        return self.filled(0.25, 0.75)  # Here a logarithm, a probability and a variance are all valid.

    @cached_property
    def examples(self) -> list["Setting"]:
        """Settings on which to check a formula. Far from 0 on both sides, relu and clamp differ from a copy."""
        far = 7 * self._largest
        settings = [self.arbitrary, self.real, self.filled(far, far + 3), self.filled(-far - 3, -far)]
        return [each for each in settings if each and each.has_real_shapes]

    @cached_property
    def _is_discrete(self) -> bool:
        """A result such as `a == b` or `any(a)` stays the same for nearly all numbers, and needs more trials."""
        setting = self.arbitrary or self.real
        assert setting
        return bool((setting.flat == np.round(setting.flat)).all())

    @cached_property
    def _settings(self) -> list["Setting"]:
        if not self.arbitrary:
            self.doubts.add("it refuses arbitrary numbers, so a 0 may hide a link")
        uniform = [self.filled(0, 0), self.filled(1, 1)] if self._is_discrete else []
        return [each for each in (self.arbitrary, self.real, *uniform) if each]

    def tensor(self, at: int, array: Numbers) -> Any:
        tensor = self.library.from_numpy(array.copy())
        # On a GPU a wrong index would be fatal. But only the device that drew random numbers can draw them again.
        return tensor.to(self.step.operands[at].device) if self.step.random_states else tensor

    def run(self, tensors: list[Any]) -> list[Numbers] | None:
        """The elements that the operation makes from these operands, or None if it refuses them."""
        try:
            results = list(instances_in(self.step.call(tensors), self.library.Tensor))
            made = [tensors[at] for at in self.step.written] + [results[at] for at in self.step.new]
        except Exception:  # Each operation has its own way to refuse.
            return None
        return [own_values(tensor) for tensor in made]

    def reached_by(self, at: int, positions: Numbers) -> tuple[Numbers, Numbers | None]:
        """Which results depend on these elements of operand `at`, and by how much they rose with the first."""
        if at in self.selectors:
            return self._chosen_by(at, positions), None
        trials: list[Numbers] = []
        rates = None
        for setting in self._settings:
            for replacement, results in self._trials(setting, at, positions):
                if not trials and setting is self.arbitrary and len(positions) == 1:
                    rise = replacement - setting.arrays[at].flat[positions].astype(np.float64)
                    rates = (results - setting.flat) / rise
                trials.append(setting.differs_from(results))
        return self._combined(np.logical_or, trials), rates

    def _trials(self, setting: "Setting", at: int, positions: Numbers) -> Iterator[tuple[Any, Numbers]]:
        """Each replacement that the operation accepts, with its results."""
        for alternatives in self._replacements(setting.arrays[at], positions):
            for replacement in alternatives:
                if (results := setting.results_with(at, positions, replacement)) is not None:
                    yield replacement, results
                    break

    def _replacements(self, array: Numbers, positions: Numbers) -> list[list[Any]]:
        """Each inner list ends with gentler values, for an operation that takes only some, such as probabilities."""
        if array.dtype.kind == "b":
            return [[False], [True], [~array.flat[positions]]]
        if not _is_float(array):
            largest = int(min(MOST_INTEGERS, max(array.max(), self._largest, *self.step.made[0].values.shape[-1:])))
            return [[number] for number in sorted({*range(-1, largest + 1), *self.step.constants})]
        now, spread = array.flat[positions], 1 + self._random.random(len(positions))
        far = 1000 * self._largest * spread
        replacements: list[list[Any]] = [[far, 1.0, now * 1.01], [-far, 0.0, now * 0.99]]
        if self._is_discrete:
            replacements += [[number] for number in (0.0, *self.step.constants)]
        if self.step.made[0].values.dtype.kind == "b":
            replacements += [[np.nan], [np.inf], [-np.inf]]
        return replacements

    def _chosen_by(self, at: int, positions: Numbers) -> Numbers:
        """What changes whichever other index is put there. In a scatter, that is just the place it names now."""
        setting = self._settings[0]
        array = setting.arrays[at]
        now = array.flat[positions]
        if array.dtype.kind == "b":
            others = [~now]
        else:
            count = int(array.max()) + 1
            others = [now + 1, *((now + shift) % count for shift in (1, 2) if shift < count)]
            others += [now + 2] if count < 3 else []
        outcomes = [setting.results_with(at, positions, other) for other in others]
        trials = [setting.differs_from(results) for results in outcomes if results is not None]
        # An index into an axis of size 1 has no other value, and neither has one that must equal a size.
        return self._combined(np.logical_and, [changes for changes in trials if changes.any()] or trials)

    def _combined(self, combine: np.ufunc, trials: list[Numbers]) -> Numbers:
        if not trials:
            self.doubts.add("it refuses other values for some elements, so their links are missing")
            return np.zeros(sum(made.values.size for made in self.step.made), bool)
        changes: Numbers = combine.reduce(trials)
        return changes


class Setting:
    """Values for all the operands, and what the operation makes of them."""

    def __init__(self, experiment: Experiment, arrays: list[Numbers], results: list[Numbers]) -> None:
        self.experiment, self.arrays, self.results = experiment, arrays, results
        self._shapes = [made.values.shape for made in experiment.step.made]
        self.has_real_shapes = [result.shape for result in results] == self._shapes

    @cached_property
    def flat(self) -> Numbers:
        return self._in_real_shapes(self.results)

    @cached_property
    def _tensors(self) -> list[Any]:
        return [self.experiment.tensor(at, array) for at, array in enumerate(self.arrays)]

    @cached_property
    def _spoiled(self) -> set[int]:
        """The operands that a run writes to, and that so must be made anew for each."""
        self.experiment.run(self._tensors)
        pairs = enumerate(zip(self._tensors, self.arrays, strict=True))
        changed = {at for at, (tensor, array) in pairs if own_values(tensor).tobytes() != array.tobytes()}
        return changed | set(self.experiment.step.written)

    def results_with(self, at: int, positions: Numbers, replacement: Any) -> Numbers | None:
        changed = self.arrays[at].copy()
        changed.flat[positions] = np.asarray(replacement).astype(changed.dtype)
        tensors = list(self._tensors)
        for each in self._spoiled | {at}:
            tensors[each] = self.experiment.tensor(each, changed if each == at else self.arrays[each])
        results = self.experiment.run(tensors)
        return None if results is None else self._in_real_shapes(results)

    @cached_property
    def _rounding(self) -> Numbers:
        is_precise = all(result.dtype.itemsize == 8 or not _is_float(result) for result in self.results)
        rounding: Numbers = np.nan_to_num(np.abs(self.flat), posinf=0) * (1e-10 if is_precise else 1e-6)
        return rounding

    @cached_property
    def _is_finite(self) -> bool:
        return bool(np.isfinite(self.flat).all())

    def differs_from(self, results: Numbers) -> Numbers:
        same: Numbers = np.abs(results - self.flat) <= self._rounding
        if not self._is_finite:
            same |= (results == self.flat) | (np.isnan(results) & np.isnan(self.flat))
        return ~same

    def _in_real_shapes(self, results: Sequence[Numbers]) -> Numbers:
        if [result.shape for result in results] != self._shapes:
            self.experiment.doubts.add("the shape of its result depends on the values")
            results = [_cropped(result, shape) for result, shape in zip(results, self._shapes, strict=True)]
        return results[0].astype(np.float64).ravel() if len(results) == 1 else flat(results, np.float64)


def _cropped(array: Numbers, shape: tuple[int, ...]) -> Numbers:
    """The array cut to this shape, with nan where it is too short."""
    cropped = np.full(shape, np.nan)
    if array.ndim == len(shape):
        common = tuple(slice(min(sizes)) for sizes in zip(array.shape, shape, strict=True))
        cropped[common] = array[common]
    return cropped


def _is_float(array: Numbers) -> bool:
    return array.dtype.kind == "f"


def is_about(found: Numbers, real: Numbers) -> bool:
    """Whether the two are equal but for rounding, of which half precision has much."""
    if found.shape != real.shape:
        return False
    if not _is_float(real):
        return bool(np.array_equal(found, real))
    scale = float(np.abs(real[np.isfinite(real)]).max(initial=0))
    return bool(np.allclose(found, real, rtol=0.02, atol=0.02 * scale + 1e-6, equal_nan=True))
