"""Writing a layer's settings, for its printed form."""

from .module import Module


def settings(module: Module, *names: str) -> str:
    return ", ".join(f"{name}={getattr(module, name)}" for name in names)


def unusual(module: Module, **defaults: object) -> str:
    """The settings that differ from their defaults, each after a comma."""
    return "".join(
        f", {name}={getattr(module, name)}" for name, usual in defaults.items() if getattr(module, name) != usual
    )
