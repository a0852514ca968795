"""Tells the pictures when a name or a number may have changed: after a cell runs, or a picture is edited."""

from collections.abc import Callable, Mapping

from IPython.core.getipython import get_ipython

_followers: dict[Callable[[], None], None] = {}  # A set that keeps its order.


def notebook_variables() -> Mapping[str, object]:
    shell = get_ipython()
    return {} if shell is None else shell.user_ns


def follow(catch_up: Callable[[], None]) -> None:
    _followers[catch_up] = None
    shell = get_ipython()
    if shell is not None and notify_followers not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", notify_followers)


def unfollow(catch_up: Callable[[], None]) -> None:
    _followers.pop(catch_up, None)


def notify_followers(_cell_result: object = None) -> None:
    for catch_up in list(_followers):
        catch_up()
