"""A plan as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from templater.kube.manifest import Manifest
from templater.plan.reasons import Reason
from templater.plan.result import Drain, Growth, Loss, Outcome, Plan
from templater.wording import counted, listed, visible


def as_json(plan: Plan) -> dict[str, Any]:
    """The workloads' outcomes, and any growth, losses, drain, warnings and notes."""

    def entry(manifest: Manifest, reason: Reason | None, **fields: object) -> dict[str, Any]:
        return {"object": manifest.ref, "namespace": manifest.namespace, **fields, "reason": reason and str(reason)}

    workloads = [
        entry(item.manifest, item.reason, scheduled=item.scheduled, pending=item.pending)
        | {"rollout": item.rollout, "update": item.update, "nodes": item.nodes}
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
    pools = [
        {"name": item.pool, "count": item.initial, "added": item.added, "peak": item.peak, "max": item.max}
        for item in plan.growth
    ]
    drain = plan.drain and {
        "nodes": plan.drain.nodes,
        "emptied": plan.drain.emptied,
        "stoppedAt": plan.drain.stopped_at,
        "reason": plan.drain.reason and str(plan.drain.reason),
    }
    notes = [str(note) for note in plan.notes]
    extras = {"pools": pools, "losses": losses, "drain": drain, "warnings": plan.warnings, "notes": notes}
    return {"workloads": workloads} | {key: value for key, value in extras.items() if value}


def summary(plan: Plan) -> str:
    """The totals, on one line."""
    scheduled = sum(item.scheduled for item in plan.outcomes)
    pending = sum(item.pending for item in plan.outcomes)
    stuck = sum(item.verdict == "stuck" for item in plan.outcomes)
    placed = f"{counted(scheduled, 'pod')} placed on {counted(len(plan.nodes), 'node')}"
    drain = ", the drain stuck" if plan.drain and plan.drain.stopped_at else ""
    return f"{placed}, {pending:,} pending, {counted(stuck, 'rollout')} stuck{drain}"


def trouble(outcome: Outcome) -> str:
    """What is wrong with a workload that is in trouble, in a few words."""
    return f"{counted(outcome.pending, 'pod')} pending" if outcome.pending else "the rollout is stuck"


def grown(growth: Growth) -> str:
    """How a pool grew, as a sentence."""
    size = growth.initial + growth.added
    at_times = f"to {growth.peak:,} at its busiest"
    if not growth.added:
        change = f"grows from {counted(size, 'node')} {at_times}"
    else:
        change = f"grows by {counted(growth.added, 'node')}, from {growth.initial:,} to {size:,}"
        change += f", and {at_times}" if growth.peak > size else ""
    return f"The pool {growth.pool} {change}. Its max is {growth.max:,}."


def drained(drain: Drain) -> str:
    """How far a drain gets, in a few words."""
    if drain.stopped_at:
        return (
            f"The drain stops at {drain.stopped_at}, with {drain.emptied:,} of {counted(drain.nodes, 'node')} emptied"
        )
    return f"The drain empties every node, {drain.nodes:,} in all"


def as_text(plan: Plan) -> str:
    """A table of the workloads, then each trouble and loss, the remarks and the totals."""
    heading = ("WORKLOAD", "NAMESPACE", "PLACED", "PENDING", "ROLLOUT", "ZONES", "NODES")
    lines = list(_table([heading, *(_row(item, plan.zones) for item in plan.outcomes)]))
    for item in plan.outcomes:
        if item.reason:
            lines += ["", f"{item.manifest.ref}: {trouble(item)}", *_reason(item.reason)]
    if plan.growth:
        lines += ["", *map(grown, plan.growth)]
    if plan.drain:
        lines += ["", drained(plan.drain), *(_reason(plan.drain.reason) if plan.drain.reason else ())]
    for loss in plan.losses:
        lines += ["", *_loss_lines(loss)]
    remarks = [f"warning: {text}" for text in plan.warnings] + [f"note: {note}" for note in plan.notes]
    return "\n".join(map(visible, [*lines, "", *remarks, summary(plan)])) + "\n"


def _row(outcome: Outcome, zones: dict[str, str]) -> tuple[str, ...]:
    by_zone: Counter[str] = Counter()
    for name, count in outcome.nodes.items():
        by_zone[zones[name]] += count
    in_zones = [f"{zone}:{count}" for zone, count in sorted(by_zone.items()) if zone]
    on_nodes = [name if count == 1 else f"{name}:{count}" for name, count in outcome.nodes.items()]
    return (
        outcome.manifest.ref,
        outcome.manifest.namespace,
        str(outcome.scheduled),
        str(outcome.pending),
        outcome.verdict or "-",
        listed(in_zones) or "-",
        listed(on_nodes, 3) or "-",
    )


def _loss_lines(loss: Loss) -> Iterator[str]:
    yield f"Losing {loss.domain} ({counted(loss.nodes, 'node')})"
    if not loss.damage:
        yield "No planned pod runs there."
        return
    rows = [(hit.manifest.ref, str(hit.survive), str(hit.placed_again), str(hit.down)) for hit in loss.damage]
    yield from _table([("WORKLOAD", "SURVIVE", "PLACED AGAIN", "DOWN"), *rows])
    for hit in loss.damage:
        if hit.reason and hit.reason.fix:
            yield f"{hit.manifest.ref}: {counted(hit.down, 'pod')} cannot be placed again"
            yield from _reason(hit.reason)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _reason(reason: Reason) -> list[str]:
    return [f"  why: {reason.why}", f"  fix: {reason.fix}"]
