"""A plan as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from templater.kube.affinity import ZONE
from templater.kube.manifest import Manifest
from templater.plan.reasons import Reason
from templater.plan.result import Outcome, Plan
from templater.wording import counted, listed


def as_json(plan: Plan) -> dict[str, Any]:
    def entry(manifest: Manifest, reason: Reason | None, **fields: object) -> dict[str, Any]:
        return {"object": manifest.ref, "namespace": manifest.namespace, **fields, "reason": reason and str(reason)}

    workloads = [
        entry(item.manifest, item.reason, scheduled=item.scheduled, pending=item.pending)
        | {"rollout": item.rollout, "nodes": item.nodes}
        for item in plan.outcomes
    ]
    losses = [
        {
            "domain": loss.domain,
            "workloads": [
                entry(item.manifest, item.reason, survive=item.survive, placedAgain=item.placed_again, down=item.down)
                for item in loss.damage
            ],
        }
        for loss in plan.losses
    ]
    extras = {"losses": losses, "warnings": plan.warnings, "notes": plan.notes}
    return {"workloads": workloads} | {key: value for key, value in extras.items() if value}


def summary(plan: Plan) -> str:
    scheduled, pending = sum(item.scheduled for item in plan.outcomes), sum(item.pending for item in plan.outcomes)
    stuck = sum(item.rollout == "stuck" for item in plan.outcomes)
    placed = f"{counted(scheduled, 'pod')} placed on {counted(len(plan.nodes), 'node')}"
    return f"{placed}, {pending:,} pending, {counted(stuck, 'rollout')} stuck"


def trouble(outcome: Outcome) -> str:
    return f"{counted(outcome.pending, 'pod')} pending" if outcome.pending else "the rollout is stuck"


def as_text(plan: Plan) -> str:
    zones = {node.name: node.labels.get(ZONE) for node in plan.nodes}
    rows = [("WORKLOAD", "NAMESPACE", "PLACED", "PENDING", "ROLLOUT", "ZONES", "NODES")]
    for item in plan.outcomes:
        by_zone: Counter[str] = Counter()
        for name, count in item.nodes.items():
            by_zone[zones[name] or ""] += count
        in_zones = listed([f"{zone}:{count}" for zone, count in sorted(by_zone.items()) if zone])
        on_nodes = listed([name if count == 1 else f"{name}:{count}" for name, count in item.nodes.items()], 3)
        counts = (str(item.scheduled), str(item.pending), item.rollout or "-")
        rows.append((item.manifest.ref, item.manifest.namespace, *counts, in_zones or "-", on_nodes or "-"))
    lines = list(_table(rows))
    for item in plan.outcomes:
        if item.reason:
            lines += ["", f"{item.manifest.ref}: {trouble(item)}", *_reason(item.reason)]
    for loss in plan.losses:
        lines += ["", f"Losing {loss.domain} ({counted(loss.nodes, 'node')})"]
        cells = [(hit.manifest.ref, str(hit.survive), str(hit.placed_again), str(hit.down)) for hit in loss.damage]
        lines += (
            _table([("WORKLOAD", "SURVIVE", "PLACED AGAIN", "DOWN"), *cells])
            if cells
            else ["No planned pod runs there."]
        )
        for hit in loss.damage:
            if hit.reason and hit.reason.fix:
                lines += [
                    f"{hit.manifest.ref}: {counted(hit.down, 'pod')} cannot be placed again",
                    *_reason(hit.reason),
                ]
    remarks = [f"warning: {text}" for text in plan.warnings] + [f"note: {text}" for text in plan.notes]
    return "\n".join([*lines, "", *remarks, summary(plan)]) + "\n"


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _reason(reason: Reason) -> list[str]:
    return [f"  why: {reason.why}", f"  fix: {reason.fix}"]
