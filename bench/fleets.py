"""One generated fleet, built by templater, by Helm and by helmfile."""

import itertools
import random
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import yaml

import templater
from bench.timing import HERE, Figures, in_turns, peak_megabytes, run, seconds, write
from templater.checks.values import KnownKeys, empty_overrides
from templater.sources.jinja_chart import JinjaChart
from templater.values.layers import read_layer
from templater.workers import cores

ENVIRONMENTS = ["dev", "staging", "prod-eu", "prod-us", "prod-ap"]
LAYERS = [
    "values/base.yaml",
    "values/env/{environment}.yaml",
    "values/release/{release}.yaml",
    "values/env/{environment}/{release}.yaml",
]

Target = tuple[str, str]


def layers(environment: str, release: str) -> list[str]:
    return [layer.format(environment=environment, release=release) for layer in LAYERS]


def release_values(rng: random.Random, name: str) -> dict[str, Any]:
    values: dict[str, Any] = {
        "image": {"repository": f"registry.example.com/{name}"},
        "env": {
            f"OPTION_{i}": rng.choice([rng.randrange(9999), "off", f"v{rng.random():.5f}"])
            for i in range(rng.randrange(12))
        },
        "config": {f"KEY_{i}": f"{name}-{rng.randrange(10**6)}" for i in range(rng.randrange(1, 8))},
        "autoscaling": {"enabled": rng.random() < 0.4},
    }
    optional = [
        (0.5, "ports", {"metrics": 9090}),
        (0.3, "near", {"application": "service"}),
        (0.5, "nodePools", rng.sample(["general", "memory", "spot"], 2)),
    ]
    return values | {key: value for chance, key, value in optional if rng.random() < chance}


def generate(size: int) -> list[Target]:
    """Writes the fleet as fleet.yaml and as helmfile.yaml, on the same values files."""
    rng = random.Random(1)
    names = [f"svc{i}" for i in range(size // len(ENVIRONMENTS))]
    targets = [(environment, name) for environment in ENVIRONMENTS for name in names]
    for chart in ("chart", "helm-chart"):
        shutil.copytree(HERE / chart, chart, dirs_exist_ok=True)
    write(LAYERS[0], {"podAnnotations": {"prometheus.io/scrape": "true"}})
    hard = {
        "zoneSpread": True,
        "pod": {"affinity": {"anti": {"type": {"default": "requiredDuringSchedulingIgnoredDuringExecution"}}}},
    }
    for environment in ENVIRONMENTS:
        write(
            layers(environment, "")[1],
            {"config": {"ENVIRONMENT": environment}, **(hard if "prod" in environment else {})},
        )
    for name in names:
        write(layers("", name)[2], release_values(rng, name))
    for environment, name in targets:
        hosts = [f"{name}-{i}.{environment}.example.com" for i in range(rng.randrange(3))]
        own = {
            "replicas": rng.randint(2, 9),
            "image": {"tag": f"sha-{rng.getrandbits(40):x}"},
            "ingress": {"hosts": hosts},
        }
        write(layers(environment, name)[3], own)
    releases = {name: {"chart": "chart", "namespace": "shop"} for name in names}
    write("fleet.yaml", {"layers": LAYERS, "environments": {name: {} for name in ENVIRONMENTS}, "releases": releases})
    helm_releases = [
        {"name": name, "namespace": environment, "chart": "./helm-chart", "values": layers(environment, name)}
        for environment, name in targets
    ]
    write("helmfile.yaml", {"releases": helm_releases})
    return targets


def arguments(target: Target, chart: str) -> str:
    return f"{target[1]} {chart} -n shop " + " ".join(f"-f {layer}" for layer in layers(*target))


def clean() -> None:
    shutil.rmtree("rendered", ignore_errors=True)


def objects(folder: Path) -> dict[tuple[str, str], Any]:
    found = (item for path in folder.rglob("*.yaml") for item in yaml.load_all(path.read_bytes(), yaml.CSafeLoader))
    return {(item["kind"], item["metadata"]["name"]): item for item in found if item}


def against_helm() -> Figures:
    targets = generate(1000)

    def helm() -> None:
        with ThreadPoolExecutor(cores()) as pool:
            list(
                pool.map(
                    run,
                    (f"helm template {arguments(t, 'helm-chart')} --output-dir helm/{'/'.join(t)}" for t in targets),
                )
            )

    ours, theirs = seconds("templater build", 5, clean), seconds(helm, 1)
    for target in targets:
        if not (expected := objects(Path("helm", *target))) or expected != objects(Path("rendered", *target)):
            sys.exit(f"the outputs differ for {target}")
    helmfile = seconds(f"helmfile template --skip-deps --concurrency {cores()} --output-dir helmfile", 1)
    yield "build of 1,000 releases, s", ours
    yield "Helm in parallel, s", theirs
    yield "times faster than Helm", theirs / ours
    yield "helmfile, s", helmfile
    yield "times faster than helmfile", helmfile / ours
    yield "build --check, s", seconds("templater build --check")
    yield "build of one release in that tree, s", seconds("templater build -e dev -r svc1")
    write(LAYERS[0], {"podAnnotations": {"prometheus.io/scrape": "false"}})
    yield "diff with every release changed, s", seconds(lambda: run("templater diff --format markdown", 1))
    numbers = itertools.count()
    changed = seconds("templater build", 5, lambda: write(LAYERS[0], {"podAnnotations": {"n": f"n{next(numbers)}"}}))
    yield "build with every release changed, s", changed
    yield "times as long as into an empty tree", changed / seconds("templater build", 5, clean)


def at_ten_times() -> Figures:
    generate(1000)
    small = seconds("templater build", 5, clean)
    generate(10_000)
    large = seconds("templater build", 3, clean)
    yield "build of 10,000 releases, s", large
    yield "times as long as 1,000", large / small
    yield "build of one release in that tree, s", seconds("templater build -e dev -r svc1")
    clean()
    yield "peak memory of all its processes, MB", peak_megabytes("templater build")


def one_release() -> Figures:
    target = generate(5)[-1]
    command = f"templater render {arguments(target, 'chart')}"
    ours, theirs = in_turns(command, f"helm template {arguments(target, 'helm-chart')}", 31)
    yield "render, as a process, s", ours
    yield "helm template, s", theirs
    yield "times as long as Helm", ours / theirs
    render = partial(templater.render, "chart", *layers(*target), name="svc", namespace="shop")
    yield "templater.render, repeated, ms", 1000 * seconds(render, 500)
    yield "the same with check=True, ms", 1000 * seconds(partial(render, check=True), 500)
    yield "templater.check of its objects, ms", 1000 * seconds(partial(templater.check, render()), 500)
    chart, loaded = JinjaChart("chart"), [read_layer(path) for path in layers(*target)]
    judged = seconds(
        lambda: ([*map(KnownKeys([chart]).unknown_in, loaded)], [*empty_overrides(chart.defaults, loaded)]), 500
    )
    yield "the values checks, as a share of a repeated render", judged / seconds(render, 500)
    yield "--version, s", seconds("templater --version", 9)
