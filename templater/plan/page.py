"""A plan as one self-contained HTML page: zones, nodes and pods as a picture."""

from collections import defaultdict
from importlib.resources import files
from typing import NamedTuple

from jinja2.environment import Environment
from jinja2.runtime import StrictUndefined

from templater.kube.affinity import ZONE
from templater.plan.nodes import ClusterNode
from templater.plan.report import drained, grown, summary, trouble
from templater.plan.result import Plan

_MOST_DETAILED_NODES = 60
_MOST_NAMED_NODES = 300
_GOLDEN_ANGLE = 137.5
_LIGHTNESSES = (50, 38, 62)
_HUES_TOLD_APART = 8


class _Pods(NamedTuple):
    """The pods of one workload on one node."""

    workload: int
    movable: int
    tied: int


class _NodeView(NamedTuple):
    name: str
    pods: list[_Pods]
    others: int
    used: dict[str, int]
    """The percentage of its cpu and memory that pods request."""
    marks: list[str]
    added: bool
    stops_drain: bool


def as_html(plan: Plan) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("page.html.j2").read_text(encoding="utf-8"))
    count = len(plan.nodes)
    page = template.render(
        plan=plan,
        zones=sorted(_by_zone(plan).items()),
        size="detailed" if count <= _MOST_DETAILED_NODES else "named" if count <= _MOST_NAMED_NODES else "compact",
        colours=[_colour(index) for index in range(len(plan.outcomes))],
        summary=summary(plan),
        trouble=trouble,
        grown=grown,
        drained=drained,
    )
    return page + "\n"


def _colour(index: int) -> str:
    lightness = _LIGHTNESSES[index // _HUES_TOLD_APART % len(_LIGHTNESSES)]
    return f"hsl({round(210 + index * _GOLDEN_ANGLE) % 360} 62% {lightness}%)"


def _by_zone(plan: Plan) -> dict[str, list[_NodeView]]:
    pods: defaultdict[str, list[_Pods]] = defaultdict(list)
    for index, outcome in enumerate(plan.outcomes):
        for name, count in outcome.nodes.items():
            tied = outcome.tied.get(name, 0)
            pods[name].append(_Pods(workload=index, movable=count - tied, tied=tied))
    stopped_at = plan.drain.stopped_at if plan.drain else None
    zones: dict[str, list[_NodeView]] = {}
    for node, others, free in zip(plan.nodes, plan.others, plan.free, strict=True):
        view = _NodeView(
            name=node.name,
            pods=pods[node.name],
            others=others,
            used=_used(node, free),
            marks=[*(["cordoned"] if node.cordoned else []), *map(str, node.taints)],
            added=node.spare,
            stops_drain=node.name == stopped_at,
        )
        zones.setdefault(node.labels.get(ZONE, "no zone"), []).append(view)
    return zones


def _used(node: ClusterNode, free: dict[str, int]) -> dict[str, int]:
    return {
        name: min(100, round(100 - 100 * free[name] / node.allocatable[name]))
        for name in ("cpu", "memory")
        if node.allocatable.get(name)
    }
