"""An exercise is its solution, some inputs to try, hints, and the wrong answers that it knows."""

import ast
import inspect
import itertools
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from types import EllipsisType, FunctionType, ModuleType
from typing import Any, NamedTuple, TypeAlias

from ..explain.recording.transfers import uncounted
from ..explain.recording.watching import unwatched
from ..explain.wording import counted, kind_of
from .checking.blanks import is_blank
from .checking.common_mistakes import uncalled_method, unused_arguments
from .checking.failures import blame, comparison
from .checking.faults import Fault, are_alike, faults
from .checking.line_limit import LineLimit, Stopped
from .checking.result_calls import plan_calls, sizes_in
from .checking.showing import shown_if_dropped
from .checking.trials import (
    CALL_SEED,
    INPUT_SEED,
    Function,
    ModelSnapshot,
    Outcome,
    ResultCall,
    Snapshot,
    Trial,
    callables_in,
    freeze,
    keeping_random_state,
    library_of,
    run_trial,
)
from .checking.verdicts import LAST_RESORT, Note, Verdict

Inputs: TypeAlias = Callable[[Any], Sequence[Any]]
ResultInputs: TypeAlias = Callable[..., Sequence[Any]]

# An answer may run this many lines on one input, and more for each line of the solution and each number in the input.
MOST_LINES, LINES_PER_LINE, LINES_PER_NUMBER = 5000, 100, 50
BLANK = "Not answered yet. Replace the `...` with your code and run the cell again."
STOPPED = "Your function ran for far longer than the solution does, so the check stopped it. Does every loop end?"


class _Target(NamedTuple):
    """What the solution does on one input, and how to try an answer on it."""

    trial: Trial
    result_calls: tuple[ResultCall, ...]
    most_lines: int


def exercise(
    *, inputs: Inputs, hints: Sequence[str] = (), check_sharing: bool = True, result_inputs: ResultInputs | None = None
) -> Callable[[Function], "Exercise"]:
    """Turn the function below, which is the solution, into an exercise.

    `inputs` is given the learner's library, tensorkit or PyTorch, and returns a list with the argument of each
    call, or a tuple of them. It runs afresh for every call, so it must give the same values each time.
    An answer has to share memory with just the arguments that the solution does, unless `check_sharing` is False.
    A module, class or function in the result is called too. `result_inputs` is given the library and one call's
    arguments, and returns a list like that of `inputs`. Without it, the check looks for arguments that work.

    >>> @exercise(inputs=lambda torch: [torch.arange(4), torch.arange(7)], hints=["A slice can have a step."])
    ... def evens(x):
    ...     return x[::2]
    >>> evens.check(lambda x: x[::2].clone())
    ✗ Right values, but it is a copy. It should share memory with `x`.
      x: [0, 1, 2, 3]
    """
    return partial(Exercise, inputs=inputs, hints=hints, check_sharing=check_sharing, result_inputs=result_inputs)


class Exercise:
    """A task that checks itself. Make one with `@exercise(...)`."""

    def __init__(
        self,
        solution: Function,
        *,
        inputs: Inputs,
        hints: Sequence[str] = (),
        check_sharing: bool = True,
        result_inputs: ResultInputs | None = None,
    ) -> None:
        if not callable(inputs):
            raise TypeError("inputs= must be a function, such as `lambda torch: [torch.ones(2), torch.ones(3)]`.")
        if result_inputs is not None and not callable(result_inputs):
            raise TypeError("result_inputs= must be a function, such as `lambda torch, size: [torch.ones(2, size)]`.")
        if isinstance(hints, str):
            raise TypeError("hints= must be a list of sentences. Put the one hint in square brackets.")
        self._solution, self._inputs, self._check_sharing = solution, inputs, check_sharing
        self._hints, self._result_inputs = tuple(hints), result_inputs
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

    def check(self, answer: Function) -> Verdict:
        """Try the learner's function on every input. A wrong answer gives a verdict, never an exception."""
        with uncounted(), unwatched():
            verdict = self._judge(answer)
        return shown_if_dropped(verdict, caller=sys._getframe(1))

    def or_solution(self, answer: Function) -> Function:
        """For later cells to build on: the answer if it is right, and otherwise the solution. It prints which."""
        solution = self._solution
        is_stand_in = getattr(answer, "__code__", None) is solution.__code__  # From an earlier run of the cell.
        with uncounted(), unwatched():
            is_right = not is_stand_in and self._judge(answer)
        if is_right:
            print(f"Using your {solution.__name__}.")
            return answer
        print(f"Your {solution.__name__} is not right yet, so the solution stands in for it.")
        scope = {**solution.__globals__, "torch": library_of(answer)}
        stand_in = FunctionType(solution.__code__, scope, None, solution.__defaults__, solution.__closure__)
        stand_in.__kwdefaults__ = solution.__kwdefaults__
        return stand_in

    def _judge(self, answer: Function) -> Verdict:
        if isinstance(answer, EllipsisType):
            return Verdict("blank", BLANK, hints=self._hints)
        if not callable(answer):
            advice = f"Give `check` the function itself, as in `check({self._solution.__name__})`."
            return Verdict("wrong", f"That is {kind_of(answer)}, not a function. {advice}")
        functions = [answer, self._solution, *(wrong_answer for wrong_answer, _ in self._mistakes)]
        with keeping_random_state(set(map(library_of, functions))):
            return self._verdict(answer, self._targets())

    def _verdict(self, answer: Function, targets: Sequence[_Target]) -> Verdict:
        # The answer is tried on the next input only when that outcome is needed.
        for_blank, for_advice, outcomes = itertools.tee(self._outcomes(answer, targets), 3)
        if is_blank(answer, for_blank):
            return Verdict("blank", BLANK, hints=self._hints)
        for passed, (outcome, target) in enumerate(zip(outcomes, targets, strict=True)):
            opening = f"It works on {counted(passed, 'input')}, but not on the next. " if passed else ""
            if isinstance(outcome, Stopped):
                return self._wrong(Fault(opening + STOPPED), target.trial)
            if not isinstance(outcome, Trial):
                remarks = self._advice_for_error(outcome, targets) or uncalled_method(outcome)
                error = Fault(opening + blame(outcome, answer))
                return self._wrong(error, target.trial if passed else None, remarks, gap="\n")
            if fault := self._first_fault(outcome, target.trial):
                remarks = self._advice_for(for_advice, targets) or unused_arguments(answer, self._solution)
                return self._wrong(replace(fault, sentence=opening + fault.sentence), outcome, remarks)
        message = f"Right, on {counted(len(targets), 'input')} out of {len(targets)}."
        if any(map(_has_uncalled_module, targets)):
            message += " The check found no input to call the module on, so its `forward` is untested."
        return Verdict("right", message)

    def _wrong(self, fault: Fault, trial: Trial | None, remarks: Sequence[str] = (), gap: str = " ") -> Verdict:
        shown = comparison(fault, trial) if trial else None
        return Verdict("wrong", gap.join([fault.sentence, *remarks]), comparison=shown, hints=self._hints)

    def _calls(self, library: ModuleType) -> list[dict[str, Any]]:
        """Fresh arguments for each call, under the names that the solution gives them."""
        library.default_generator.manual_seed(INPUT_SEED)
        signature, calls = inspect.signature(self._solution), _as_tuples(self._inputs(library), "inputs")
        for call in calls:
            signature.bind(*call)
        names = [name for name, part in signature.parameters.items() if part.kind is not part.VAR_POSITIONAL]
        return [{names[i] if i < len(names) else f"argument {i}": x for i, x in enumerate(call)} for call in calls]

    def _result_arguments(self, position: int, library: ModuleType) -> list[tuple[Any, ...]]:
        if not self._result_inputs:
            return []
        arguments = self._calls(library)[position].values()
        return _as_tuples(self._result_inputs(library, *arguments), "result_inputs")

    def _targets(self) -> list[_Target]:
        library = library_of(self._solution)
        calls = freeze(self._calls(library))
        if not are_alike(calls, freeze(self._calls(library))):
            raise ValueError("The exercise's inputs= gave different values on a second call. Draw them with `torch`.")
        targets = [self._target(position, library) for position in range(len(calls))]
        if self._result_inputs and not any(target.result_calls for target in targets):
            raise ValueError("The exercise has result_inputs=, but its solution returns nothing that can be called.")
        return targets

    def _target(self, position: int, library: ModuleType) -> _Target:
        counter = LineLimit(self._solution)
        trial = self._trial(self._solution, position, (), counter)
        result_calls = self._plan(position, library) if any(callables_in(trial.result)) else ()
        if result_calls:
            trial = self._trial(self._solution, position, result_calls, counter)
        most_lines = MOST_LINES + LINES_PER_LINE * counter.lines + LINES_PER_NUMBER * _count_numbers(trial.before)
        return _Target(trial, result_calls, most_lines)

    def _plan(self, position: int, library: ModuleType) -> tuple[ResultCall, ...]:
        def nth(number: int, library: ModuleType) -> tuple[Any, ...]:
            return self._result_arguments(position, library)[number]

        arguments = list(self._calls(library)[position].values())
        given = [partial(nth, number) for number in range(len(self._result_arguments(position, library)))]
        library.default_generator.manual_seed(CALL_SEED)
        with library.enable_grad():
            return plan_calls(self._solution(*arguments), sizes_in(arguments), library, given)

    def _trial(self, function: Function, position: int, result_calls: Sequence[ResultCall], limit: LineLimit) -> Trial:
        library = library_of(function)
        # The inputs are made anew for each call, because two calls may have been given one tensor.
        return run_trial(function, self._calls(library)[position], library, limit, result_calls)

    def _outcomes(self, function: Function, targets: Sequence[_Target]) -> Iterator[Outcome]:
        """A trial for each input, as far as the first on which the function raises an error or has to be stopped."""
        for position, (_, result_calls, most_lines) in enumerate(targets):
            try:
                yield self._trial(function, position, result_calls, LineLimit(function, most_lines))
            except (Exception, SystemExit, Stopped) as error:
                yield error
                return

    def _first_fault(self, trial: Trial, target: Trial) -> Fault | None:
        return next(faults(trial, target, self._check_sharing), None)

    def _behaves_like(self, outcome: Outcome, known: Outcome) -> bool:
        if not isinstance(outcome, Trial) or not isinstance(known, Trial):
            return type(outcome) is type(known)
        # A mistake whose backward pass fails has no gradients, so the comparison alone would let any through.
        return bool(outcome.backward_error) == bool(known.backward_error) and not self._first_fault(outcome, known)

    def _advice_for(self, outcomes: Iterable[Outcome], targets: Sequence[_Target]) -> list[str]:
        """The advice for the first known mistake that does just what the learner's answer does."""
        for wrong_answer, advice in self._mistakes:
            outcomes, again = itertools.tee(outcomes)
            if all(map(self._behaves_like, again, self._outcomes(wrong_answer, targets))):
                return [advice]
        return []

    def _advice_for_error(self, error: BaseException, targets: Sequence[_Target]) -> list[str]:
        """The advice for the first known mistake that raises the same error."""
        for wrong_answer, advice in self._mistakes:
            if _same_error(error, list(self._outcomes(wrong_answer, targets))[-1]):
                return [advice]
        return []


def _as_tuples(cases: object, option: str) -> list[tuple[Any, ...]]:
    if not isinstance(cases, list) or not cases:
        raise ValueError(f"The exercise's {option}= must return a list, with one item for each call to try.")
    return [case if isinstance(case, tuple) else (case,) for case in cases]


def _count_numbers(frozen: Any) -> int:
    """An answer may loop over what the solution does in one operation."""
    if isinstance(frozen, tuple | dict):
        return sum(map(_count_numbers, frozen.values() if isinstance(frozen, dict) else frozen))
    return int(frozen.numbers.size) if isinstance(frozen, Snapshot) else 1


def _has_uncalled_module(target: _Target) -> bool:
    called = {call.path for call in target.result_calls}
    return any(isinstance(x, ModelSnapshot) and path not in called for path, x in callables_in(target.trial.result))


def _same_error(error: Outcome, known: Outcome) -> bool:
    """tensorkit's messages open with PyTorch's words, so the first line serves for both libraries."""
    return type(error) is type(known) and str(error).startswith(str(known).partition("\n")[0])
