"""Where pickles from 0.1.0 look for these optimizers."""

from . import Adadelta, Adagrad, Adam, AdamW, RMSprop

__all__ = ["Adadelta", "Adagrad", "Adam", "AdamW", "RMSprop"]
