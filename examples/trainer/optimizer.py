"""Gradient descent with momentum and dynamic loss scaling, as a pure function of its state."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from arrayshim import Array, array_namespace, device

Weights = dict[str, Array]
State = dict[str, Any]


@dataclass(frozen=True)
class SGD:
    """With a `loss_scale`, which keeps small half-precision gradients from vanishing, a step whose
    gradients are not finite is skipped and halves the scale. `patience` good steps double it.
    """

    rate: float | Callable[[Array], Array]
    momentum: float = 0.9
    constraints: dict[str, Callable[[Array], Array]] = field(default_factory=dict)
    loss_scale: float | None = None
    patience: int = 200

    def start(self, weights: Weights) -> State:
        if unknown := self.constraints.keys() - weights.keys():
            raise ValueError(f"There are no weights {sorted(unknown)} to constrain.")
        xp, place = array_namespace(*weights.values()), device(next(iter(weights.values())))
        return {
            "velocity": {name: xp.zeros_like(w) for name, w in weights.items()},
            "step": xp.asarray(0, device=place),
            "streak": xp.asarray(0, device=place),
            "scale": xp.asarray(self.loss_scale or 1.0, dtype=xp.float32, device=place),
        }

    def update(self, weights: Weights, state: State, gradients: Weights) -> tuple[Weights, State]:
        """The next weights and state, given the gradients of `state["scale"] * loss`."""
        step, scale = state["step"], state["scale"]
        rate = self.rate(step) if callable(self.rate) else self.rate
        moved, velocity = {}, {}
        for name, w in weights.items():
            descent = rate * (gradients[name] / scale)
            velocity[name] = self.momentum * state["velocity"][name] - descent
            moved[name] = w + velocity[name]
            if name in self.constraints:
                moved[name] = self.constraints[name](moved[name])
        if self.loss_scale is None:
            return moved, {**state, "velocity": velocity, "step": step + 1}

        # `where` stands in for `if`, which a compiler could not follow.
        xp = array_namespace(step)
        good = xp.all(xp.stack([xp.all(xp.isfinite(g)) for g in gradients.values()]))
        streak = xp.where(good, state["streak"] + 1, 0)
        scale = xp.where(good, xp.where(streak == self.patience, scale * 2, scale), scale / 2)

        def if_good(new: Weights, old: Weights) -> Weights:
            return {name: xp.where(good, new[name], old[name]) for name in old}

        return if_good(moved, weights), {
            "velocity": if_good(velocity, state["velocity"]),
            "step": xp.where(good, step + 1, step),
            "streak": streak % self.patience,
            "scale": xp.clip(scale, 1.0, 2.0**24),  # from 0 or inf there would be no way back
        }
