"""`tensorkit assign`."""

import argparse

from ..classroom.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> None:
    raise Refusal("`assign` is not written yet.")
