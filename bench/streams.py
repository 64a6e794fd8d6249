"""`check` beside PyYAML, and `mutate` beside Kyverno, on one stream of manifests."""

import sys

import yaml

from bench.timing import HERE, Figures, in_turns, run, seconds, write

POLICY = HERE / "cluster-policy.yaml"


def release() -> str:
    return run(f"helm template placeholder {HERE / 'helm-chart'} -n shop")


def repeat(name: str, text: str, count: int) -> None:
    write(name, "".join(text.replace("placeholder", f"svc{i}") for i in range(count)))


def deployments(name: str, count: int) -> None:
    deployment = next(item for item in yaml.safe_load_all(release()) if item and item["kind"] == "Deployment")
    repeat(name, "---\n" + yaml.safe_dump(deployment), count)


def check() -> Figures:
    repeat("small.yaml", release(), 1000)
    repeat("large.yaml", release(), 10_000)
    write("load.py", "import yaml; list(yaml.load_all(open('small.yaml', 'rb'), yaml.CSafeLoader))")
    ours, load = in_turns("templater check small.yaml", f"{sys.executable} load.py", 5)
    large = seconds("templater check large.yaml")
    yield "check of 5,000 objects, s", ours
    yield "times as long as PyYAML's C loader takes to read them", ours / load
    yield "check of 50,000 objects, s", large
    yield "times as long as 5,000", large / ours


def mutate() -> Figures:
    deployments("all.yaml", 1000)
    commands = f"templater mutate all.yaml --policy {POLICY}", f"kyverno apply {POLICY} --resource all.yaml"
    for command in commands:
        if run(command).count("allowPrivilegeEscalation: false") != 1000:
            sys.exit(f"{command} did not patch every Deployment")
    ours, theirs = in_turns(*commands, 3)
    yield "mutate of 1,000 Deployments, s", ours
    yield "times faster than kyverno apply", theirs / ours
    text = POLICY.read_text()
    write(
        "many.yaml",
        *(text.replace("hardening", f"p{i}").replace("[Pod]}", f"[Pod], namespaces: [team{i}]}}") for i in range(99)),
        text,
    )
    yield "with 100 policies, of which one matches, s", seconds("templater mutate all.yaml --policy many.yaml")
    write("many.yaml", *(text.replace("hardening", f"p{i}") for i in range(20)))
    yield "with 20 policies that all match, s", seconds("templater mutate all.yaml --policy many.yaml")
