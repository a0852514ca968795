"""How a module keeps its parameters, buffers and children: in three dicts, which its attributes read and write."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ....core.tensor import Tensor
from ....errors import missing
from ...parameter import Parameter
from .global_hooks import on_registration

if TYPE_CHECKING:
    from ....declarations import Module

# The three dicts, and what messages call a member of each.
TABLES = {"_parameters": "parameter", "_buffers": "buffer", "_modules": "module"}


def table_of(module: Module, table: str) -> dict[str, Any]:
    if table not in vars(module):
        what = "parameters" if table == "_parameters" else TABLES[table]
        raise AttributeError(
            f"cannot assign {what} before Module.__init__() call\nStart your __init__ with super().__init__()."
        )
    members: dict[str, Any] = vars(module)[table]
    return members


def store(module: Module, table: str, name: str, value: Any) -> None:
    for hook in list(on_registration[table].values()):
        if (replacement := hook(module, name, value)) is not None:
            value = replacement
    vars(module)[table][name] = value


def forget(module: Module, name: str, keep: str) -> None:
    """A name lives in one place only. In the table `keep` it holds on to its place in the order."""
    table_of(module, keep)
    own = vars(module)
    own.pop(name, None)
    for table in TABLES:
        if table != keep:
            own[table].pop(name, None)
    if keep != "_buffers":
        module._non_persistent_buffers_set.discard(name)


def check_name(module: Module, table: str, name: str) -> None:
    members, role = table_of(module, table), TABLES[table]
    if not isinstance(name, str):
        raise TypeError(f"{role} name should be a string. Got {type(name).__name__}")
    if not name or "." in name:
        raise KeyError(f'{role} name can\'t be empty or contain ".", got: {name!r}')
    if name not in members and _has(module, name):
        raise KeyError(f"attribute '{name}' already exists")


def _has(module: Module, name: str) -> bool:
    """`hasattr`, without the time that it takes to look for a misspelling."""
    try:
        object.__getattribute__(module, name)
    except AttributeError:
        return any(name in vars(module)[table] for table in TABLES)
    return True


def check_kind(table: str, kind: type, name: str, value: Any) -> None:
    if value is None or isinstance(value, kind):
        return
    expected = "torch.Tensor" if kind is Tensor else f"torch.nn.{kind.__name__}"
    found = value.type() if isinstance(value, Tensor) else type(value).__name__
    message = f"cannot assign '{found}' as {TABLES[table]} '{name}' ({expected} or None expected)"
    if kind is Parameter:
        message += f"\nTo change its values, write in place under no_grad(): module.{name}.copy_(...)."
    raise TypeError(message)


def not_set_up(module: Module) -> AttributeError:
    return AttributeError(f"{type(module).__name__} was not set up. Start its __init__ with super().__init__().")


def no_attribute(module: Module, name: str) -> AttributeError:
    if name in TABLES or (name.endswith("_hooks") and "_modules" not in vars(module)):
        return not_set_up(module)
    return missing.misspelled(f"'{type(module).__name__}' object", name, () if name.startswith("_") else dir(module))


def member(owner: Module, name: str, kind: type, description: str) -> Any:
    """One step along a dotted name."""
    if not hasattr(owner, name):
        raise missing.misspelled(owner._get_name(), name, dir(owner))
    if not isinstance(found := getattr(owner, name), kind):
        raise AttributeError(f"`{name}` is not {description}, but a {type(found).__name__}")
    return found


def dotted(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name
