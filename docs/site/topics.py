"""The headings of the API reference's long pages, which follow PyTorch's manual.

A topic lists the modules and packages whose names go under it. The longest match decides.
"""

import inspect

OPERATIONS = {
    "Tensors and their attributes": "core ops.attributes layouts memory_order storage shapes overrides",
    "Dtypes and devices": "data_types devices",
    "Creating and converting": "ops.creation copying",
    "Views and reshaping": "ops.views",
    "Indexing, slicing and joining": "ops.indexing",
    "Random sampling": "random ops.random",
    "Pointwise operations": "ops.pointwise",
    "Reductions": "ops.reductions",
    "Comparison and sorting": "ops.comparison",
    "Linear algebra": "ops.linalg",
    "Activation and distance functions": "nn ops.pointwise.activations ops.pointwise.softmax",
    "Autograd": "autograd func",
    "Mixed precision": "amp",
    "Serialization": "serialization",
    "Settings and utilities": "ops.settings ops.threads ops.attributes.printing compiler",
    "Legacy API": "ops.deprecated autograd.variable",
}
LAYERS = {
    "Containers and parameters": "nn.modules.module nn.modules.containers nn.parameter",
    "Linear layers": "nn.modules.linear",
    "Convolution layers": "nn.modules.convolution",
    "Pooling layers": "nn.modules.pooling",
    "Padding and upsampling layers": "nn.modules.resizing",
    "Reshaping layers": "nn.modules.reshaping",
    "Activation functions": "nn.modules.activations nn.modules.smooth_activations",
    "Normalization layers": "nn.modules.batchnorm nn.modules.normalization",
    "Dropout layers": "nn.modules.dropout",
    "Embedding layers": "nn.modules.embedding",
    "Recurrent layers": "nn.modules.recurrent nn.modules.cells",
    "Attention and transformer layers": "nn.modules.attention nn.modules.transformer",
    "Loss and distance functions": "nn.modules.losses nn.modules.margin_losses",
    "Lazy layers": "nn.modules.lazy",
}
FUNCTIONS = {
    "Linear functions": "nn.functional.linear_functions",
    "Convolution functions": "nn.functional.convolution nn.functional.transposed_convolution",
    "Pooling functions": "nn.functional.pooling nn.functional.adaptive_pooling",
    "Vision functions": "nn.functional.interpolation nn.functional.padding nn.functional.patches",
    "Activation functions": "nn.functional.activation nn.functional.smooth_activation ops.pointwise",
    "Normalization functions": "nn.functional.normalization",
    "Dropout functions": "nn.functional.regularization",
    "Embedding functions": "nn.functional.embeddings",
    "Attention": "nn.functional.attention",
    "Distance functions": "nn.functional.distance",
    "Loss functions": "nn.functional.losses",
}
TOPICS = {
    "tensorkit": OPERATIONS,
    "tensorkit.Tensor": OPERATIONS,
    "tensorkit.nn": LAYERS,
    "tensorkit.nn.functional": FUNCTIONS,
}
# These classes print as PyTorch's do, and so do not name their modules. Nor do `FloatTensor` and its kin.
HOMES = {"Size": "shapes", "dtype": "data_types", "device": "devices"}


def topic_of(name: str, value: object, topics: dict[str, str]) -> str:
    by_module = {module: topic for topic, modules in topics.items() for module in modules.split()}
    module = _home(name, value)
    while module and module not in by_module:
        module = module.rpartition(".")[0]
    if not module:
        raise LookupError(f"{name}, from {_home(name, value)}, has no topic. Add it to docs/site/topics.py.")
    return by_module[module]


def _home(name: str, value: object) -> str:
    if inspect.isfunction(function := inspect.unwrap(value)):
        return function.__globals__["__name__"].removeprefix("tensorkit.")
    if value.__module__ == "tensorkit":
        return HOMES.get(name, "ops.deprecated")
    return value.__module__.removeprefix("tensorkit.")
