"""Every function, layer, optimizer, scheduler and loader takes PyTorch's arguments, and so does each method."""

import ast
import collections
import importlib
import inspect
from inspect import Parameter
from pathlib import Path

from namespaces import LIKE_PYTORCH, in_pytorch
from oracle import pytorch

import tensorkit
from tensorkit.ops.creation import options

# What may differ, and why: "name(argument)", or "name" for all its arguments, or "(argument)" for every function.
EXCEPTIONS = {
    "only PyTorch's type stubs say so; its functions refuse it": """
        full(names) set_num_threads(num) tensor Tensor.contiguous Tensor.new_tensor Tensor.to(other) (from_)
        Tensor.requires_grad_(mode)
    """,
    "a deprecated overload, with the factors before the tensors": """
        add(other) sub(other) addbmm addcdiv addcmul addmm addmv addr baddbmm
    """,
    "it goes only by position here": """
        Generator(seed) device(a) (iterable) (orig_func) result_type Tensor.new(storage)
        autograd.graph.Node.register_hook(fn) autograd.graph.Node.register_prehook(fn)
    """,
    "it goes only by keyword here": "subtract(alpha) Tensor.subtract(alpha) Tensor.subtract_(alpha)",
    "it is in the same place, and has two names": "Tensor.split(split_size)",
    "it is passed on to the ordinary layer": "nn.LazyConvTranspose1d.forward nn.LazyConvTranspose2d.forward",
    "it is private to PyTorch": "func.jacrev(_preallocate_and_copy)",
    "these are the functions of nn.functional": "hardshrink(out) nn.functional.hardshrink(out) threshold(out)",
}


def parameters(function):
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return None


def from_stubs(torch, file, within=None):
    """The overloads of the functions that are written in C++, and so have no signature."""
    body = ast.parse(Path(torch.__file__).with_name("_C").joinpath(file).read_text(encoding="utf-8")).body
    overloads = collections.defaultdict(list)
    for node in next((each.body for each in body if getattr(each, "name", "") == within), body):
        if isinstance(node, ast.FunctionDef):
            names = node.args.posonlyargs + node.args.args, node.args.kwonlyargs
            kinds = Parameter.POSITIONAL_ONLY, Parameter.KEYWORD_ONLY
            pairs = zip(names, kinds, strict=True)
            overloads[node.name].append([Parameter(each.arg, kind) for group, kind in pairs for each in group])
    return overloads


def from_schema(torch, name):
    """For those of `linalg` and `nn.functional`, which the stubs leave out."""
    operator = getattr(getattr(torch.ops.aten, name, None), "default", None)
    kinds = Parameter.POSITIONAL_ONLY, Parameter.KEYWORD_ONLY
    return [[Parameter(each.name, kinds[each.kwarg_only]) for each in operator._schema.arguments]] if operator else []


def public_pairs():
    """Each callable's name, with ours and PyTorch's."""
    for module in LIKE_PYTORCH:
        ours, theirs = importlib.import_module(module), importlib.import_module(in_pytorch(module))
        for name in dir(ours):
            pair = getattr(ours, name), getattr(theirs, name, None)
            if name.startswith("_") or not all(map(callable, pair)):
                continue
            yield (path := f"{module}.{name}".removeprefix("tensorkit.")), *pair
            if inspect.isclass(kind := pair[0]) and (
                kind is tensorkit.Tensor or not issubclass(kind, tensorkit.Tensor)
            ):
                for member in dir(kind):
                    methods = [getattr(each, member, None) for each in pair]
                    if not member.startswith("_") and inspect.isfunction(methods[0]) and callable(methods[1]):
                        yield f"{path}.{member}", *methods


def keywords(function):
    found = set(getattr(function, "other_keywords", ()))
    for each in parameters(function):
        group = getattr(options, str(each.annotation).removeprefix("Unpack[").removesuffix("]"), None)
        found |= set(group.__annotations__) if group and each.kind is each.VAR_KEYWORD else {each.name}
    return found


def differences(function, theirs):
    """The arguments that ours lacks, or has in another place or with another default."""
    ours = parameters(function)
    by_name, known = {each.name: each for each in ours}, keywords(function)
    positional = [each.name for each in ours if each.kind <= each.POSITIONAL_OR_KEYWORD]
    takes_any_number = any(each.kind is each.VAR_POSITIONAL for each in ours)
    for place, each in enumerate(theirs):
        if each.name in ("self", "cls") or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            continue
        if each.name not in known:
            yield each.name
        elif each.kind is each.POSITIONAL_ONLY:  # An overload can have another order, so only the count is known.
            yield from [each.name] * (place >= len(positional) and not takes_any_number)
        elif each.kind is each.POSITIONAL_OR_KEYWORD and positional[place : place + 1] != [each.name]:
            yield each.name
        elif isinstance(each.default, int | float | str | tuple | None) and each.name in by_name:
            yield from [each.name] * (by_name[each.name].default != each.default)


def test_every_signature_is_pytorchs():
    torch, found, compared = pytorch(), set(), 0
    functions, methods = from_stubs(torch, "_VariableFunctions.pyi"), from_stubs(torch, "__init__.pyi", "TensorBase")
    for path, ours, theirs in public_pairs():
        name = getattr(theirs, "__name__", "")
        if (signature := parameters(theirs)) is not None and not inspect.ismethoddescriptor(theirs):
            overloads = [signature]
        else:
            overloads = (methods if path.startswith("Tensor.") else functions)[name] or from_schema(torch, name)
        if overloads and parameters(ours) is not None:
            compared += 1
            found |= {(path, argument) for each in overloads for argument in differences(ours, each)}
    assert compared > 7000
    allowed = " ".join(EXCEPTIONS.values()).split()
    spellings = {f"{path}({argument})": {path, f"({argument})", f"{path}({argument})"} for path, argument in found}
    assert sorted(full for full, each in spellings.items() if each.isdisjoint(allowed)) == []
    assert set(allowed) - set().union(*spellings.values()) == set()
