"""The arithmetic of a Deployment's rolling update."""

from typing import NamedTuple

from templater.kube.manifest import Data
from templater.kube.quantity import scaled


class Bounds(NamedTuple):
    surge: int
    unavailable: int


def rolling_bounds(spec: Data, replicas: int) -> Bounds | None:
    """How far above and below `replicas` an update may go. None for Recreate, which removes every pod first."""
    strategy = spec.get("strategy", {})
    if strategy.get("type") == "Recreate":
        return None
    rolling = strategy.get("rollingUpdate", {})
    surge = scaled(rolling.get("maxSurge", "25%"), replicas, round_up=True)
    unavailable = scaled(rolling.get("maxUnavailable", "25%"), replicas, round_up=False)
    if not surge and not unavailable:
        unavailable = 1  # both were rounded to 0, and the controller must be able to move
    return Bounds(surge=surge, unavailable=min(unavailable, replicas))
