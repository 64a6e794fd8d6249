"""A plan as one self-contained HTML page: zones, nodes and pods as a picture."""

from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from templater.kube.affinity import ZONE
from templater.plan.report import summary, trouble
from templater.plan.result import Plan

_MOST_LABELLED_NODES = 60
_GOLDEN_ANGLE = 137.5


def as_html(plan: Plan) -> str:
    pods: dict[str, list[tuple[int, int]]] = {node.name: [] for node in plan.nodes}
    for index, outcome in enumerate(plan.outcomes):
        for name, count in outcome.nodes.items():
            pods[name].append((index, count))
    zones: dict[str, list[dict[str, Any]]] = {}
    for node, others, free in zip(plan.nodes, plan.others, plan.free, strict=True):
        used = {
            name: min(100, round(100 - 100 * free[name] / node.allocatable[name]))
            for name in ("cpu", "memory")
            if node.allocatable.get(name)
        }
        marks = ["cordoned"] * node.cordoned + [str(taint) for taint in node.taints]
        view = {"name": node.name, "pods": pods[node.name], "others": others, "used": used, "marks": marks}
        zones.setdefault(node.labels.get(ZONE, "no zone"), []).append(view)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("page.html.j2").read_text(encoding="utf-8"))
    return (
        template.render(
            plan=plan,
            zones=sorted(zones.items()),
            compact=len(plan.nodes) > _MOST_LABELLED_NODES,
            hues=[round(210 + index * _GOLDEN_ANGLE) % 360 for index in range(len(plan.outcomes))],
            summary=summary(plan),
            trouble=trouble,
        )
        + "\n"
    )
