"""The CEL policies beside `kyverno apply`, which is timed on a sample and scaled up."""

import sys

import yaml

from bench.streams import deployments
from bench.timing import HERE, Figures, run, seconds, write

EXAMPLE = HERE.parent / "policies"
SAMPLE = 50
RULES = [
    "!object.spec.?hostNetwork.orValue(false) && !object.spec.?hostPID.orValue(false)",
    "object.spec.?volumes.orValue([]).all(volume, !has(volume.hostPath))",
    "object.spec.containers.all(c, !c.?securityContext.?privileged.orValue(false))",
    "object.spec.containers.all(c, c.?ports.orValue([]).all(port, !has(port.hostPort)))",
    "object.spec.containers.all(c, has(c.readinessProbe))",
    "object.spec.containers.all(c, c.?env.orValue([]).all(item, !item.name.contains('PASSWORD')))",
    "object.spec.containers.all(c, quantity(c.resources.?limits.?memory.orValue('0')).isLessThan(quantity('8Gi')))",
    "object.spec.serviceAccountName != 'default'",
    "'component' in object.metadata.labels",
    "has(object.spec.affinity) || has(object.spec.topologySpreadConstraints)",
]


def validating(number: int, expression: str) -> object:
    policy = yaml.safe_load((EXAMPLE / "pinned-images.yaml").read_text())
    spec = policy["spec"] | {"validations": [{"expression": expression}]}
    return policy | {"metadata": {"name": f"rule-{number}"}, "spec": spec}


def beside_kyverno(command: str, policies: str, passes: int) -> Figures:
    """Kyverno's start, which is timed on one object, is not scaled up."""
    theirs = f"kyverno apply {policies} --resource"
    if f"pass: {passes}," not in run(f"{theirs} 1.yaml"):
        sys.exit(f"Kyverno did not run each of {policies}")
    start, sample = seconds(f"{theirs} 1.yaml", 1), seconds(f"{theirs} {SAMPLE + 1}.yaml", 1)
    ours = seconds(f"templater {command} 1000.yaml --policy {policies}")
    yield f"{command} of 1,000 Deployments with {passes} policies, s", ours
    yield "times faster than kyverno apply", (start + (sample - start) * 999 / SAMPLE) / ours
    yield "10,000 Deployments, times as long", seconds(f"templater {command} 10000.yaml --policy {policies}", 1) / ours


def policies() -> Figures:
    for count in (1, SAMPLE + 1, 1000, 10_000):
        deployments(f"{count}.yaml", count)
    write("validating.yaml", *(validating(number, rule) for number, rule in enumerate(RULES)))
    spread = (EXAMPLE / "zone-spread.yaml").read_text().replace("> 1", "> 0")
    everywhere = "".join(
        line for line in spread.splitlines(True) if "namespaceSelector" not in line and "identity" not in line
    )
    write("mutating.yaml", (EXAMPLE / "hardening.yaml").read_text(), everywhere)
    yield from beside_kyverno("check", "validating.yaml", len(RULES))
    yield from beside_kyverno("mutate", "mutating.yaml", 2)
