"""Tells the widgets that follow later writes when one may have happened: after a cell runs, or a picture is edited."""

from collections.abc import Callable

from IPython.core.getipython import get_ipython

_followers: list[Callable[[], None]] = []


def follow(catch_up: Callable[[], None]) -> None:
    _followers.append(catch_up)
    shell = get_ipython()
    if shell is not None and notify_followers not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", notify_followers)


def unfollow(catch_up: Callable[[], None]) -> None:
    if catch_up in _followers:
        _followers.remove(catch_up)


def notify_followers(_cell_result: object = None) -> None:
    for catch_up in list(_followers):
        catch_up()
