"""A few probability distributions, to draw from and to score values under."""

from ..namespaces import attribute_hooks
from .bernoulli import Bernoulli
from .categorical import Categorical
from .distribution import Distribution
from .multinomial import Multinomial
from .normal import Normal
from .uniform import Uniform

__all__ = ["Bernoulli", "Categorical", "Distribution", "Multinomial", "Normal", "Uniform"]

__getattr__, __dir__ = attribute_hooks(globals())
