"""`tensorkit export`."""

import argparse

from ..classroom.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> None:
    raise Refusal("`export` is not written yet.")
