"""Limited-memory BFGS. Nocedal and Wright, "Numerical Optimization" (2006), algorithms 7.4 and 7.5.

All the parameters count as one long vector. `s` is a step that it took, and `y` the change in the gradient that
followed. The state has PyTorch's names: `old_stps` for the latest s, `old_dirs` for y, and `ro` for 1 / (y @ s).
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..autograd.grad_mode import enable_grad, no_grad
from ..core.tensor import Tensor
from ..ops.creation.factories import zeros_like
from ..ops.indexing.joining import cat
from .hooks import with_hooks
from .line_search import Point, StrongWolfe
from .optimizer import Optimizer, ParamsT
from .settings import Rate, checked


class LBFGS(Optimizer):
    """Estimates the loss's curvature from its last few steps, and heads for where the minimum should be.

    One `step` is up to `max_iter` iterations, so it needs a closure that computes the loss and the gradients afresh.

    >>> w = tensor([0.0, 0.0], requires_grad=True)
    >>> optimizer = optim.LBFGS([w], line_search_fn="strong_wolfe")
    >>> def closure():
    ...     optimizer.zero_grad()
    ...     loss = (w[0] - 3) ** 2 + 10 * (w[1] + 1) ** 2
    ...     loss.backward()
    ...     return loss
    >>> optimizer.step(closure).item()
    19.0
    >>> w
    tensor([ 3.0000, -1.0000], requires_grad=True)
    """

    def __init__(
        self,
        params: ParamsT,
        lr: Rate = 1,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-7,
        tolerance_change: float = 1e-9,
        history_size: int = 100,
        line_search_fn: str | None = None,
    ) -> None:
        defaults = checked(
            lr=lr,
            max_iter=max_iter,
            max_eval=max_iter * 5 // 4 if max_eval is None else max_eval,
            tolerance_grad=tolerance_grad,
            tolerance_change=tolerance_change,
            history_size=history_size,
            line_search_fn=line_search_fn,
        )
        super().__init__(params, defaults)
        self._check_one_group()

    @with_hooks
    @no_grad()
    def step(self, closure: Callable[[], Any]) -> Any:  # type: ignore[override]
        """Iterate until a limit or a tolerance is reached. It returns the loss from before the first iteration."""
        self._check_one_group()
        group, state = self.param_groups[0], self._shared_state
        if group["line_search_fn"] not in (None, "strong_wolfe"):
            raise RuntimeError(f"only 'strong_wolfe' is supported as line_search_fn, not {group['line_search_fn']!r}")
        lr, tolerance = float(group["lr"]), group["tolerance_change"]
        eval_limit = state.setdefault("func_evals", 0) + group["max_eval"]
        state.setdefault("n_iter", 0)
        first_loss, grad = self._evaluate(closure)
        loss = float(first_loss)
        for iteration in range(1, group["max_iter"] + 1):
            if _largest(grad) <= group["tolerance_grad"]:
                break
            state["n_iter"] += 1
            if state["n_iter"] == 1:  # Nothing is known about the scale yet, so go carefully.
                state.update(d=-grad, t=lr / max(1, float(grad.abs().sum())), old_dirs=[], old_stps=[], ro=[], H_diag=1)
            else:
                self._remember(s=state["d"] * state["t"], y=grad - state["prev_flat_grad"])
                state.update(d=self._direction(grad), t=lr)
            state.update(prev_flat_grad=grad, prev_loss=loss)
            direction = state["d"]
            if (slope := float(grad.dot(direction))) > -tolerance:
                break
            if group["line_search_fn"]:
                start, retries = Point(0, loss, slope, grad), eval_limit - state["func_evals"]
                state["t"], loss, _, grad = self._search(closure, start, retries)
            self._move(state["t"], direction)
            if iteration == group["max_iter"]:
                break
            if not group["line_search_fn"]:
                new_loss, grad = self._evaluate(closure)
                loss = float(new_loss)
            has_settled = _largest(direction) * state["t"] <= tolerance or abs(loss - state["prev_loss"]) < tolerance
            if has_settled or state["func_evals"] >= eval_limit:
                break
        return first_loss

    def _remember(self, s: Tensor, y: Tensor) -> None:
        """Add a pair to the history, unless the loss did not curve upwards along this step."""
        state, curvature = self._shared_state, y.dot(s)
        if curvature > 1e-10:
            for name, latest in ("old_stps", s), ("old_dirs", y), ("ro", 1 / curvature):
                state[name] = [*state[name], latest][-self.param_groups[0]["history_size"] :]
            state["H_diag"] = curvature / y.dot(y)

    def _direction(self, grad: Tensor) -> Tensor:
        """The two-loop recursion: `-grad` times the estimate of the inverse Hessian, which is never built."""
        state = self._shared_state
        history = list(zip(state["old_stps"], state["old_dirs"], state["ro"], strict=True))
        q, alphas = -grad, []
        for s, y, rho in reversed(history):
            alphas.append(s.dot(q) * rho)
            q.sub_(y, alpha=alphas[-1])
        r = q.mul_(state["H_diag"])
        for s, y, rho in history:
            r.add_(s, alpha=alphas.pop() - y.dot(r) * rho)
        return r

    def _search(self, closure: Callable[[], Any], start: Point, retries: int) -> Point:
        """A good point in the present direction. The parameters are left where they were."""
        state, params = self._shared_state, self._all_params()
        direction, origin = state["d"], [each.clone() for each in params]

        def evaluate(t: float) -> Point:
            self._move(t, direction)
            loss, grad = self._evaluate(closure)
            for param, values in zip(params, origin, strict=True):
                param.copy_(values)
            return Point(t, float(loss), float(grad.dot(direction)), grad)

        resolution = 1e-9 / (_largest(direction) or math.inf)
        return StrongWolfe(evaluate, start, retries, resolution).search(state["t"])

    def _evaluate(self, closure: Callable[[], Any]) -> tuple[Any, Tensor]:
        """The loss, and a copy of all the gradients as one vector."""
        with enable_grad():
            loss = closure()
        if loss is None:
            raise TypeError("LBFGS needs its closure to return the loss, but it returned None")
        self._shared_state["func_evals"] += 1
        grads = [zeros_like(each) if each.grad is None else each.grad for each in self._all_params()]
        return loss, cat([each.reshape(-1) for each in grads])

    def _move(self, t: float, direction: Tensor) -> None:
        params = self._all_params()
        for param, part in zip(params, direction.split([each.numel() for each in params]), strict=True):
            param.add_(part.view_as(param), alpha=t)

    @property
    def _shared_state(self) -> Any:
        """It is filed under the first parameter, so that `state_dict` finds it."""
        return self.state[self.param_groups[0]["params"][0]]

    def _check_one_group(self) -> None:
        if len(self.param_groups) != 1:
            raise ValueError("LBFGS doesn't support per-parameter options: it moves all the parameters as one vector")


def _largest(vector: Tensor) -> float:
    return float(vector.abs().max())
