"""`tensorkit link`."""

import argparse

from ..classroom.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(options: argparse.Namespace) -> None:
    raise Refusal("`link` is not written yet.")
