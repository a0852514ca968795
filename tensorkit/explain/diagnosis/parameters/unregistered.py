"""A module holds weights where `parameters()` does not look, such as in a plain list."""

from ...recording.run import Parameter
from ..evidence import Evidence, is_under
from ..findings import Finding, finding
from ..lessons import OWN_MODULE


def check(evidence: Evidence) -> Finding | None:
    for parameter in evidence.left_out:
        # If no part of its model learns, the whole of it may be frozen on purpose.
        model = parameter.hidden_in.layer.lineage[-1] if parameter.hidden_in else None
        if model and any(is_under(each, model) for each in evidence.updated):
            return explain(parameter)
    return None


def explain(parameter: Parameter) -> Finding | None:
    hiding = parameter.hidden_in
    if not hiding:
        return None
    attribute = f"`{hiding.layer.path}.{hiding.attribute}`"
    if hiding.container == "Tensor":
        what = f"{attribute} is a plain tensor, not an `nn.Parameter`, so `parameters()` leaves it out"
        fix = "Wrap it in `nn.Parameter(...)` as the very last step, after any scaling or conversion."
    elif hiding.container.lower() not in ("list", "tuple", "dict", "ordereddict", "defaultdict"):
        what = f"{attribute} is no `nn.Module`, so `parameters()` leaves out what is in it"
        fix = f"Keep those layers in a subclass of `nn.Module`, in place of the `{hiding.container}`."
    else:
        what = f"{attribute} is a plain {hiding.container}, so `parameters()` leaves out what is in it"
        contents = "Module" if parameter.layer else "Parameter"
        container = "Dict" if "dict" in hiding.container.lower() else "List"
        fix = f"Use `nn.{contents}{container}` in its place."
    return finding(
        "parameters-not-optimized",
        f"{what}. Those weights are never updated, and `state_dict()` does not save them.",
        fix,
        OWN_MODULE,
        [
            (hiding.layer.attributes.get(hiding.attribute), "assigns the attribute"),
            (parameter.made_at, "makes the weights"),
        ],
    )
