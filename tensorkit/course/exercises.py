"""An exercise is its solution, some inputs to try, hints, and the wrong answers that it knows."""

import ast
import dis
import inspect
import textwrap
import traceback
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, TypeAlias

from ..explain.footprints import note_on
from ..explain.transfers import uncounted
from ..explain.values import values_text
from ..explain.wording import counted, kind_of, listed
from .faults import Fault, are_alike, faults, mode_of
from .slips import uncalled_method, unused_arguments
from .trials import (
    INPUT_SEED,
    Function,
    ModelSnapshot,
    Opaque,
    Snapshot,
    Trial,
    describe,
    freeze,
    library_of,
    run_trial,
    seeded,
)
from .verdicts import LAST_RESORT, Comparison, Note, Verdict

Inputs: TypeAlias = Callable[[Any], Sequence[Any]]


def exercise(
    *, inputs: Inputs, hints: Sequence[str] = (), check_sharing: bool = True
) -> Callable[[Function], "Exercise"]:
    """Turn the function below, which is the solution, into an exercise.

    `inputs` is given the learner's library, tensorkit or PyTorch, and returns a list with the argument of each
    call, or a tuple of them. It runs afresh for every call, so it must give the same values each time.
    An answer has to share memory with just the arguments that the solution does, unless `check_sharing` is False.

    >>> @exercise(inputs=lambda torch: [torch.arange(4), torch.arange(7)], hints=["A slice can have a step."])
    ... def evens(x):
    ...     return x[::2]
    >>> evens.check(lambda x: x[::2].clone())
    ✗ Right values, but it is a copy. It should share memory with `x`.
      x: [0, 1, 2, 3]
    """
    return lambda solution: Exercise(solution, inputs=inputs, hints=hints, check_sharing=check_sharing)


class Exercise:
    """A task that checks itself. Make one with `@exercise(...)`."""

    def __init__(
        self, solution: Function, *, inputs: Inputs, hints: Sequence[str] = (), check_sharing: bool = True
    ) -> None:
        if not callable(inputs):
            raise TypeError("inputs= must be a function, such as `lambda torch: [torch.ones(2), torch.ones(3)]`.")
        if isinstance(hints, str):
            raise TypeError("hints= must be a list of sentences. Put the one hint in square brackets.")
        self._solution, self._inputs, self._check_sharing = solution, inputs, check_sharing
        self._hints = tuple(hints)
        self._mistakes: list[tuple[Function, str]] = []

    def __repr__(self) -> str:
        return f"<Exercise {self._solution.__name__}: use .check(your_function), .hint() or .solution()>"

    def mistake(self, advice: str) -> Callable[[Function], Function]:
        """Mark the function below as a usual wrong answer. A learner whose answer behaves like it gets the advice."""
        if not isinstance(advice, str):
            raise TypeError('A mistake needs its advice, as in @task.mistake("That counts from the wrong end.").')

        def register(wrong_answer: Function) -> Function:
            self._mistakes.append((wrong_answer, advice))
            return wrong_answer

        return register

    def hint(self, number: int = 1) -> Note:
        """One hint. They give more away as the number goes up."""
        if number < 1:
            raise ValueError(f"Hints are counted from 1, so there is no hint {number}.")
        if number > len(self._hints):
            return Note(f"This exercise has {counted(len(self._hints), 'hint')}. {LAST_RESORT}")
        return Note(f"Hint {number} of {len(self._hints)}: {self._hints[number - 1]}")

    def solution(self) -> Note:
        """One right answer."""
        source = textwrap.dedent(inspect.getsource(self._solution))
        below_decorators = source.splitlines()[ast.parse(source).body[0].lineno - 1 :]
        return Note("One solution:", "\n".join(below_decorators))

    @uncounted()
    def check(self, answer: Function) -> Verdict:
        """Try the learner's function on every input. A wrong answer gives a verdict, never an exception."""
        if _is_blank(answer):
            advice = "Replace the `...` with your code and run the cell again."
            return Verdict("blank", f"Not answered yet. {advice}", hints=self._hints)
        if not callable(answer):
            advice = f"Give `check` the function itself, as in `check({self._solution.__name__})`."
            return Verdict("wrong", f"That is {kind_of(answer)}, not a function. {advice}")
        targets = self._targets()
        try:
            trials = self._trials(answer)
        except Exception as error:
            message = "\n".join([_blame(error, answer), *(self._advice_for_error(error) or uncalled_method(error))])
            return Verdict("wrong", message, hints=self._hints)
        for passed, (trial, target) in enumerate(zip(trials, targets, strict=True)):
            if fault := self._first_fault(trial, target):
                opening = f"It works on {counted(passed, 'input')}, but not on the next. " if passed else ""
                remarks = self._advice_for(trials) or unused_arguments(answer, self._solution)
                message = " ".join([opening + fault.sentence, *remarks])
                return Verdict("wrong", message, comparison=_comparison(fault, trial), hints=self._hints)
        return Verdict("right", f"Right, on {counted(len(trials), 'input')} out of {len(trials)}.")

    def _calls(self, library: ModuleType) -> list[dict[str, Any]]:
        """Fresh arguments for each call, under the names that the solution gives them."""
        with seeded(library, INPUT_SEED):
            signature, cases = inspect.signature(self._solution), self._inputs(library)
        if not isinstance(cases, list) or not cases:
            raise ValueError("The exercise's inputs= must return a list, with one item for each call to try.")
        calls = [case if isinstance(case, tuple) else (case,) for case in cases]
        for call in calls:
            signature.bind(*call)
        names = [name for name, part in signature.parameters.items() if part.kind is not part.VAR_POSITIONAL]
        return [{names[i] if i < len(names) else f"argument {i}": x for i, x in enumerate(call)} for call in calls]

    def _trials(self, function: Function) -> list[Trial]:
        library = library_of(function)
        # The inputs are made anew for each call, because two calls may have been given one tensor.
        return [run_trial(function, self._calls(library)[i], library) for i in range(len(self._calls(library)))]

    def _targets(self) -> list[Trial]:
        library = library_of(self._solution)
        if not are_alike(freeze(self._calls(library)), freeze(self._calls(library))):
            raise ValueError("The exercise's inputs= gave different values on a second call. Draw them with `torch`.")
        return self._trials(self._solution)

    def _first_fault(self, trial: Trial, target: Trial) -> Fault | None:
        return next(faults(trial, target, self._check_sharing), None)

    def _behaves_like(self, trial: Trial, known: Trial) -> bool:
        # A mistake whose backward pass fails has no gradients, so the comparison alone would let any through.
        return bool(trial.backward_error) == bool(known.backward_error) and not self._first_fault(trial, known)

    def _advice_for(self, trials: Sequence[Trial]) -> list[str]:
        """The advice for the first known mistake that does just what the learner's answer does."""
        for wrong_answer, advice in self._mistakes:
            known = self._outcome(wrong_answer)
            if not isinstance(known, Exception) and all(map(self._behaves_like, trials, known)):
                return [advice]
        return []

    def _advice_for_error(self, error: Exception) -> list[str]:
        """The advice for the first known mistake that raises the same error."""
        for wrong_answer, advice in self._mistakes:
            known = self._outcome(wrong_answer)
            if isinstance(known, Exception) and _same_error(error, known):
                return [advice]
        return []

    def _outcome(self, wrong_answer: Function) -> list[Trial] | Exception:
        try:
            return self._trials(wrong_answer)
        except Exception as error:
            return error


def _same_error(error: Exception, known: Exception) -> bool:
    """tensorkit's messages open with PyTorch's words, so the first line serves for both libraries."""
    return type(error) is type(known) and str(error).startswith(str(known).partition("\n")[0])


def _is_blank(answer: object) -> bool:
    """Whether the body is no more than a docstring with `...`, `pass` or `return ...`."""
    if not inspect.isfunction(answer):
        return answer is ...
    return all(
        step.opname in ("RESUME", "NOP", "RETURN_VALUE")
        or (step.opname in ("LOAD_CONST", "RETURN_CONST") and step.argval in (None, ...))
        for step in dis.get_instructions(answer)
    )


def _blame(error: Exception, answer: Function) -> str:
    """Report an error at the last line of the learner's own code that it passed through."""
    file = getattr(getattr(inspect.unwrap(answer), "__code__", None), "co_filename", None)
    own_frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    problem = f"{type(error).__name__}: {error}"
    if not own_frames:
        return f"Your function could not be checked.\n{problem}"
    frame = own_frames[-1]
    return f"Your code raised an error at line {frame.lineno}{f', `{frame.line}`' if frame.line else ''}.\n{problem}"


def _comparison(fault: Fault, trial: Trial) -> Comparison | None:
    pair = [fault.yours, fault.target] if fault.yours and fault.target else []
    if not pair and not trial.before:
        return None
    given = tuple((name, x.drawn if isinstance(x, Snapshot) else _in_brief(x)) for name, x in trial.before.items())
    drawn = [*pair, *(x for x in trial.before.values() if isinstance(x, Snapshot))]
    results = tuple((label, x.drawn) for label, x in zip(fault.labels, pair, strict=False))
    return Comparison(given, results, note_on(x.drawn_device for x in drawn))


def _in_brief(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_in_brief, value))})"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key!r}: {_in_brief(item)}' for key, item in value.items())}}}"
    if isinstance(value, ModelSnapshot):
        layers = listed([layer.partition("(")[0] for layer in value.layers])
        kind = value.kind if len(value.training) == 1 else f"{value.kind} of {layers}"
        return f"{kind}, in {mode_of(value)}"
    if isinstance(value, Opaque):
        return value.description
    return values_text(value.drawn) if isinstance(value, Snapshot) else describe(value)
