"""Generated layers and flags, against what Helm makes of them."""

import base64
import json
import random
import subprocess

import pytest

from templater.errors import TemplaterError
from templater.origins import DEFAULT
from templater.values.flags import command_line_layers
from templater.values.layers import parse_layer, stack
from templater.yamlio.convert import plain
from tests.support import CHART

KEYS = ["a", "b", "c"]
SCALARS = """1 -5 +5 0 1.10 .5 1e3 0644 0o17 08 0x1F 0b11 1_000 1__0 -_1 0_x1F 1. yes No y OFF tRue null ~ text "7" ''
12:30 2024-01-15 1.2.3 123e4567 500m = 0x 1e 0.0.1 +.5e1 0xFFFFFFFFFFFFFFFFF .5_5 -0 1E3""".split()
TEXTS = [
    "1",
    "-1",
    "+1",
    "-01",
    "0",
    "007",
    "1.5",
    "true",
    "FALSE",
    "null",
    "x",
    "a\\,b",
    "{1,x}",
    "{true}",
    "a=b",
    "[]",
]


def tree(rng, depth=0):
    return "{" + ", ".join(f"{key}: {value(rng, depth + 1)}" for key in rng.sample(KEYS, rng.randrange(4))) + "}"


def value(rng, depth):
    roll = rng.random()
    if depth < 3 and roll < 0.45:
        return tree(rng, depth)
    return f"[{rng.choice(SCALARS)}, {rng.choice(SCALARS)}]" if roll < 0.55 else rng.choice([*SCALARS, *["null"] * 6])


def flag(rng):
    path = ".".join(rng.choice([*KEYS, "d", "e\\.f"]) for _ in range(rng.randint(1, 3))) + rng.choice(
        ["", "", "", "[1]"]
    )
    name = rng.choice(["--set", "--set", "--set-string", "--set-json", "--set-literal"])
    return name, f"{path}={rng.choice(['[1]', '2.5', 'null', json.dumps({'a': 1})] if name == '--set-json' else TEXTS)}"


def without_nulls(node):
    """Helm keeps a null that has no default to delete, and we drop it."""
    return (
        {key: without_nulls(item) for key, item in node.items() if item is not None} if isinstance(node, dict) else node
    )


def typed(node):
    return json.dumps(plain(node), sort_keys=True)


@pytest.mark.parametrize("seed", range(300))
def test_values_equal_helms(project, seed):
    rng = random.Random(seed)
    defaults = tree(rng)
    layers = {f"{index}.yaml": f"# layer\n{tree(rng)}\n" for index in range(rng.randrange(4))}
    flags = [flag(rng) for _ in range(rng.randrange(4))]
    template = "kind: Values\nvalues: {{ toJson .Values | b64enc }}"
    project.write(
        {"chart/Chart.yaml": CHART, "chart/values.yaml": defaults, "chart/templates/a.yaml": template, **layers}
    )

    words = [word for pair in (*(("-f", name) for name in layers), *flags) for word in pair]
    helm = subprocess.run(["helm", "template", "chart", *words], capture_output=True, text=True)
    theirs = None if helm.returncode else typed(without_nulls(json.loads(base64.b64decode(helm.stdout.split()[-1]))))
    try:
        by_flag = {name: [text for other, text in flags if other == name] for name, _ in flags}
        ours = typed(stack(parse_layer(defaults, "values.yaml", DEFAULT), command_line_layers(list(layers), by_flag)))
    except TemplaterError:
        ours = None

    assert ours == theirs, (defaults, layers, flags, helm.stderr)
