"""The arithmetic of a PodDisruptionBudget."""

from typing import NamedTuple

from templater.kube.affinity import PodSelector
from templater.kube.manifest import Manifest
from templater.kube.quantity import scaled
from templater.kube.selectors import label_selector


class Budget(NamedTuple):
    """The pods that a budget covers, and its limit."""

    selector: PodSelector
    field: str | None
    """minAvailable or maxUnavailable. None if the budget has neither."""
    amount: int | str

    @property
    def needs_scale(self) -> bool:
        """Whether the controller asks each pod's owner how many there should be."""
        return self.field == "maxUnavailable" or isinstance(self.amount, str)

    def allowed_evictions(self, pods: int) -> int:
        """How many of this many healthy pods may be evicted. Percentages round up, whichever field holds them."""
        if self.field is None:  # the controller then expects no pods, and so allows no eviction
            return 0
        limit = scaled(self.amount, pods, round_up=True)
        return max(0, pods - limit if self.field == "minAvailable" else limit)


def budget_of(manifest: Manifest) -> Budget | None:
    """None for any other kind. The object must have passed the schema."""
    if (manifest.group, manifest.kind) != ("policy", "PodDisruptionBudget"):
        return None
    spec = manifest.data.get("spec", {})
    field = next((name for name in ("minAvailable", "maxUnavailable") if name in spec), None)
    selector = PodSelector(label_selector(spec.get("selector")), (manifest.namespace,))
    return Budget(selector=selector, field=field, amount=spec.get(field, 0))
