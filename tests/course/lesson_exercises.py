"""Every exercise of every lesson, by a name such as `tour.slope`."""

import importlib
import pkgutil

from tensorkit.course import Exercise, lessons

EXERCISES = {
    f"{module.name}.{name}": value
    for module in pkgutil.iter_modules(lessons.__path__)
    for name, value in vars(importlib.import_module(f"{lessons.__name__}.{module.name}")).items()
    if isinstance(value, Exercise)
}
