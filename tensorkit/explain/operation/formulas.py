"""The arithmetic of one element of one operation: the first common formula that gives its value on every example.

The experiments have found which elements it reads. An operation's name may suggest a formula, but never proves one.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .expressions import OF_MANY, OF_ONE, Element, Expression, apply, evaluate, substituted
from .links import Findings
from .tape import flat

MOST_READ = 160  # A result that reads more elements than this has no short arithmetic.

Guesses: TypeAlias = Iterator[Expression]

# Few examples tell `<` from `<=`, so a formula for a result that is not a float must also have the operation's name.
_LOGIC = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "and": "and", "or": "or", "xor": "xor"}


@dataclass(frozen=True)
class Reading:
    """What one element of a result is computed from."""

    name: str
    operands: list[list[Element]]  # For each operand that it reads, the elements.
    rates: dict[Element, float]  # How much it rises with each, in the arbitrary example.
    arbitrary: list[float]  # The value of every element in that example.
    own: Element | None  # The first operand's element at the same index, if the shapes are equal.
    constants: list[float]

    @property
    def elements(self) -> list[Element]:
        return [element for operand in self.operands for element in operand]


def copies(read: Reading) -> Guesses:
    if len(read.elements) == 1:
        yield read.elements[0]


def pairs(read: Reading) -> Guesses:
    """One operator between two elements, or between an element and a number."""
    elements = read.elements
    others: list[Expression] = [*elements[1:]] if len(elements) == 2 else [*read.constants]
    for other in others if len(elements) <= 2 else ():
        for sign in ("+", "−", "×", "/", "**", "//", "%"):
            yield apply(sign, elements[0], other)
            yield apply(sign, other, elements[0])


def functions(read: Reading) -> Guesses:
    if len(read.elements) == 1:
        [x] = read.elements
        yield apply("max", 0, x)
        yield from (apply(name, x) for name in OF_ONE if name == read.name or name == "-")
        yield from (apply("**", x, 2), apply("/", 1, x), apply("/", 1, apply("sqrt", x)))
        for low in read.constants:
            yield from (apply("max", x, low), apply("min", x, low), apply("max", x, apply("×", low, x)))
            yield from (apply("min", apply("max", x, low), high) for high in read.constants)


def sums(read: Reading) -> Guesses:
    """A sum, a mean, or a sum with fixed weights, as in interpolation or dropout."""
    elements, rates = read.elements, [read.rates[element] for element in read.elements]
    if len(elements) > 1:
        yield apply("+", *elements)
    if all(np.isfinite(rates)) and all(rates):
        if 1 < 1 / rates[0] < 1e9:
            yield apply("/", apply("+", *elements), round(1 / rates[0]))
        if len(read.operands) == 1:
            weights = [float(f"{rate:.9g}") for rate in rates]
            yield apply("+", *(apply("×", weight, x) for weight, x in zip(weights, elements, strict=True)))


def sums_of_products(read: Reading) -> Guesses:
    """Matrix products, convolutions and einsum, with or without a bias."""
    operands = read.operands
    for factors, bias in ((operands, []), (operands[:-1], operands[-1]), (operands[1:], operands[0])):
        if len(factors) > 1 and len(bias) < 2 and (terms := _products(read, factors)):
            yield apply("+", *terms, *bias)


def _products(read: Reading, factors: list[list[Element]]) -> list[Expression]:
    """The rate of an element is the product of its partners, and arbitrary numbers differ enough to say which."""
    longest = max(factors, key=len)
    others = [factor for factor in factors if factor is not longest]
    if np.prod([len(factor) for factor in others]) > 10 * MOST_READ:
        return []
    values = [[read.arbitrary[element.number] for element in factor] for factor in others]
    products = functools.reduce(np.multiply.outer, values, np.ones(())).ravel()
    nearest = np.abs(np.subtract.outer([read.rates[element] for element in longest], products)).argmin(axis=1)
    partners = list(itertools.product(*others))
    terms = [sorted((x, *partners[at]), key=lambda each: each.number) for x, at in zip(longest, nearest, strict=True)]
    return [apply("×", *term) for term in terms]


def reductions(read: Reading) -> Guesses:
    elements = read.elements
    if len(elements) > 1:
        yield apply("×", *elements)
        names = (name for name in OF_MANY if name in read.name and name not in ("argmax", "argmin", "any", "all"))
        yield from (apply(name, *elements) for name in names)
        yield apply("sqrt", apply("+", *(apply("**", x, 2) for x in elements)))
        yield apply("log", _exponentials(elements))


def softmaxes(read: Reading) -> Guesses:
    if read.own and len(read.operands) == 1:
        yield apply("/", apply("exp", read.own), _exponentials(read.elements))
        yield apply("−", read.own, apply("log", _exponentials(read.elements)))


def _exponentials(elements: list[Element]) -> Expression:
    return apply("+", *(apply("exp", x) for x in elements))


def normalizations(read: Reading) -> Guesses:
    group, rest = read.operands[0], read.elements[len(read.operands[0]) :]
    if not read.own or len(rest) > 4:
        return
    mean, variance = apply("mean", *group), apply("variance", *group)
    if len(group) == 1 and len(rest) > 1:  # Running statistics
        mean, variance, *rest = rest
    for eps in (*(each for each in read.constants[::-1] if 0 < each < 1), 1e-5):
        normalized = apply("/", apply("−", read.own, mean), apply("sqrt", apply("+", variance, eps)))
        yield apply("+", apply("×", normalized, *rest[:1]), *rest[1:])


def squared_errors(read: Reading) -> Guesses:
    if len(read.operands) == 2 and len(read.operands[0]) == len(read.operands[1]):
        total = apply("+", *(apply("**", apply("−", a, b), 2) for a, b in zip(*read.operands, strict=True)))
        yield from (total, apply("/", total, len(read.operands[0])))


def decisions(read: Reading) -> Guesses:
    """For a result that is a bool or a position."""
    name, elements = read.name.removeprefix("logical_").removeprefix("bitwise_"), read.elements
    parts: list[Expression] = [*elements, *read.constants]
    if name in _LOGIC and len(parts) == 2:
        yield apply(_LOGIC[name], *parts)
    if name in ("not", "invert"):
        yield apply("not", elements[0])
    for reduction in (name, f"arg{name}"):
        if reduction in ("argmax", "argmin", "any", "all"):
            yield apply(reduction, *elements)


FAMILIES = (copies, functions, pairs, sums_of_products, sums, softmaxes, normalizations, reductions, squared_errors)


class Formulas:
    """Those of one operation. Here an element's number is its place among all the operands, laid in one row."""

    def __init__(self, findings: Findings) -> None:
        self._findings, self.step = findings, findings.experiment.step
        examples = findings.experiment.examples
        self._operands = np.array([flat(example.arrays, np.float64) for example in examples]).T
        self._results = np.array([example.flat for example in examples]).T
        self._rounding = 1e-6 * np.nan_to_num(np.abs(self._results), posinf=0) + 1e-9
        self._is_checkable = len(examples) > 1 and examples[0] is findings.experiment.arbitrary
        self._arbitrary = self._operands[:, 0].tolist()
        self._is_float = flat([np.full(each.shape, each.dtype.kind == "f") for each in examples[0].results], bool)
        self._starts = [0, *itertools.accumulate(operand.ids.size for operand in self.step.operands)]
        self._ids = flat([operand.ids for operand in self.step.operands], np.int64).tolist()
        self._constants = self.step.constants
        self._families: list[Callable[[Reading], Guesses]] = list(FAMILIES)

    def of(self, result: int) -> Expression | None:
        """The formula of this element of the results, in terms of the tape's numbers."""
        read = self._findings.read_for(result)
        if not self._is_checkable or not 0 < len(read) <= MOST_READ:
            return None
        reading = self._reading(result, read)
        for family in self._families if self._is_float[result] else [decisions]:
            for guess in family(reading):
                if self._fits(guess, result):
                    if family is not copies and family is not decisions:  # It is likely to fit the next one too.
                        self._families = list(dict.fromkeys([copies, family, *self._families]))
                    return substituted(guess, lambda element: Element(self._ids[element.number]))
        return None

    def _reading(self, result: int, read: list[tuple[int, int, float]]) -> Reading:
        operands: dict[int, list[Element]] = {}
        rates = {}
        for at, position, rate in read:
            element = Element(self._starts[at] + position)
            operands.setdefault(at, []).append(element)
            rates[element] = rate
        position = result - sum(made.ids.size for made in self.step.made[:-1])
        has_own = position >= 0 and self.step.made[-1].ids.shape == self.step.operands[0].ids.shape
        own = Element(position) if has_own else None
        return Reading(self.step.name.strip("_"), list(operands.values()), rates, self._arbitrary, own, self._constants)

    def _fits(self, guess: Expression, result: int) -> bool:
        found, real = evaluate(guess, self._operands), self._results[result]
        close = np.abs(found - real) <= self._rounding[result]
        # Written plainly, a softmax may overflow where the library's does not. That does not count against it.
        return bool(close[0] and (close | (found == real) | np.isnan(found)).all())
