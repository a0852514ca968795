"""A few probability distributions, to draw from and to score values under."""

from ..missing import module_getattr
from .bernoulli import Bernoulli
from .categorical import Categorical
from .multinomial import Multinomial
from .normal import Normal
from .uniform import Uniform

__all__ = ["Bernoulli", "Categorical", "Multinomial", "Normal", "Uniform"]

__getattr__ = module_getattr(globals())
