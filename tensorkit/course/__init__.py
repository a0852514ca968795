"""Exercises that check themselves and predictions, for the lessons and for an instructor's own notebooks."""

from .checking.verdicts import Verdict
from .digits import load_digits
from .exercises import Exercise, exercise
from .predictions import predict
from .stories import load_stories

__all__ = ["Exercise", "Verdict", "exercise", "load_digits", "load_stories", "predict"]
