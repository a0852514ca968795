"""Treating a module as a function of its weights."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ..core.tensor import Tensor
from ..nn.modules.module import Module
from ..ops.indexing.joining import stack


def functional_call(
    module: Module,
    parameter_and_buffer_dicts: dict[str, Tensor] | Sequence[dict[str, Tensor]],
    args: Any = None,
    kwargs: dict[str, Any] | None = None,
    *,
    tie_weights: bool = True,
    strict: bool = False,
) -> Any:
    """Call a module with other tensors in place of the parameters and buffers that have these names.

    >>> func.functional_call(nn.Linear(2, 1), {"weight": ones(1, 2), "bias": zeros(1)}, tensor([3.0, 4.0]))
    tensor([7.])
    """
    given = _merged(parameter_and_buffer_dicts)
    own = dict([*module.named_parameters(remove_duplicate=False), *module.named_buffers(remove_duplicate=False)])
    replacements = _with_ties(given, own) if tie_weights else given
    if strict and replacements.keys() != own.keys():
        lists = {"Unexpected": replacements.keys() - own.keys(), "Missing": own.keys() - replacements.keys()}
        faults = [f"\n\t{kind} key(s): {', '.join(map(repr, sorted(keys)))}." for kind, keys in lists.items() if keys]
        raise RuntimeError(f"Error(s) in reparametrizing for {type(module).__name__}:{''.join(faults)}")
    with contextlib.ExitStack() as swaps:
        for name, tensor in replacements.items():
            swaps.enter_context(_swapped(module, name, tensor, given))
        return module(*(() if args is None else args if isinstance(args, tuple) else (args,)), **(kwargs or {}))


def _merged(dicts: Any) -> dict[str, Tensor]:
    if isinstance(dicts, dict):
        return dicts
    if not isinstance(dicts, Sequence) or not all(isinstance(each, dict) for each in dicts):
        raise ValueError("Expected parameter_and_buffer_dicts to be a dict, or a list/tuple of dicts")
    if repeated := [name for name, count in Counter(name for each in dicts for name in each).items() if count > 1]:
        raise ValueError(f"{repeated} appeared in multiple dictionaries; behavior of functional call is ambiguous")
    return {name: tensor for each in dicts for name, tensor in each.items()}


def _with_ties(given: dict[str, Tensor], own: dict[str, Tensor]) -> dict[str, Tensor]:
    """A tensor that the module has under several names is replaced under all of them."""
    chosen: dict[int, str] = {}
    for name in [name for name in given if name in own]:
        first = chosen.setdefault(id(own[name]), name)
        if given[first] is not given[name]:
            raise ValueError(
                f"functional_call got multiple values for keys {[first, name]}, which are tied.\n"
                "Give one of them, or pass tie_weights=False."
            )
    return given | {name: given[chosen[id(each)]] for name, each in own.items() if id(each) in chosen}


@contextlib.contextmanager
def _swapped(module: Module, name: str, tensor: Tensor, given: dict[str, Tensor]) -> Iterator[None]:
    """This writes to the module's tables, since assigning would refuse a tensor that is no Parameter."""
    path, _, last = name.rpartition(".")
    owner = module.get_submodule(path)
    table = next((each for each in (owner._parameters, owner._buffers) if last in each), vars(owner))
    if not isinstance(tensor, Tensor | None):
        raise TypeError(f"functional_call: the value for '{name}' is not an instance of torch.Tensor")
    if last in owner._modules or not isinstance(table.get(last), Tensor | None):
        raise TypeError(f"functional_call: the module's attribute '{name}' is not an instance of torch.Tensor")
    was_there, original = last in table, table.get(last)
    table[last] = tensor
    try:
        yield
    finally:
        if name in given and table.get(last, tensor) is not tensor:  # `forward` assigned to it.
            given[name] = table[last]
        if was_there:
            table[last] = original
        else:
            table.pop(last, None)


def stack_module_state(models: Sequence[Module]) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """Copies of the parameters, and of the buffers, of like models, stacked along a new first axis for `vmap`.

    >>> parameters, buffers = func.stack_module_state([nn.Linear(3, 2) for _ in range(5)])
    >>> parameters["weight"].shape
    torch.Size([5, 2, 3])
    """
    if not len(models):
        raise RuntimeError("stack_module_state: Expected at least one model, got 0.")
    if len({model.training for model in models}) > 1:
        raise RuntimeError("stack_module_state: Expected all models to have the same training/eval mode.")
    if len({type(model) for model in models}) > 1:
        raise RuntimeError("stack_module_state: Expected all models to be of the same class.")
    parameters = _stacked([dict(model.named_parameters()) for model in models])
    return parameters, _stacked([dict(model.named_buffers()) for model in models])


def _stacked(tables: list[dict[str, Any]]) -> dict[str, Tensor]:
    stacked = {}
    for name, first in tables[0].items():
        tensors = [table[name] for table in tables]
        if any(each.requires_grad != first.requires_grad for each in tensors):
            raise RuntimeError(f"Expected {name} from each model to have the same .requires_grad")
        stacked[name] = stack(tensors).detach().requires_grad_(first.requires_grad)
    return stacked
