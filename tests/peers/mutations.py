"""Seeded small changes to valid objects, of the kinds that people make by mistake."""

import copy

from templater.kube.schemas import bundle, child_schema, resolved

KINDS, DEFINITIONS = bundle("1.34")
STRINGS = [
    *"a Web a_b a.b a/b a/b/c -a a- 1 80 0 5% 0% 101% 1Gi 1gb 1.5 -1 Mi /a ../a a//b * *.a.com".split(),
    *"None Always Never In NotIn Exists Gt Equal NoExecute NoSchedule DoNotSchedule ScheduleAnyway Honor TCP".split(),
    *"Recreate OnDelete NodePort ClusterIP ExternalName Exact Local pod-template-hash metadata.name".split(),
    *["10.0.0.1", "app", "tier", "zone", "@daily"],
    *["", " ", "a b", "a" * 16, "a" * 53, "a" * 63, "a" * 64, "a" * 254],
]
NUMBERS = [0, 1, 2, -1, 100, 101, 600, 30001, 65536, 2**31]
ANYTHING = [None, None, "", "a", 1, 1.5, True, [], {}, ["a"], {"a": "b"}, [{}], [None]]


def places(value, schema, path=()):
    schema = resolved(schema or {}, DEFINITIONS)
    yield path, value, schema
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            if (*path, step) not in (("apiVersion",), ("kind",), ("metadata", "namespace")):
                yield from places(item, child_schema(schema, step), (*path, step))


def invented(rng, schema, depth=0):
    schema = resolved(schema, DEFINITIONS)
    kind = rng.choice(schema["type"]) if isinstance(schema.get("type"), list) else schema.get("type")
    if kind == "array":
        return [invented(rng, schema["items"], depth + 1) for _ in range(rng.randrange(3))]
    if "properties" in schema:
        names = [
            name
            for name in schema["properties"]
            if name in schema.get("required", ()) or rng.random() < 0.3 / (depth + 1)
        ]
        return {name: invented(rng, schema["properties"][name], depth + 1) for name in names}
    if "additionalProperties" in schema:
        return {rng.choice(STRINGS): invented(rng, schema["additionalProperties"], depth + 1)}
    return rng.choice({"string": STRINGS, "boolean": [True, False], "object": [{}]}.get(kind, NUMBERS))


def mutated(rng, original):
    """A changed copy, and the path of the change."""
    manifest = copy.deepcopy(original)
    root = DEFINITIONS[KINDS[f"{manifest['apiVersion']}/{manifest['kind']}"]]
    path, value, schema = rng.choice([place for place in places(manifest, root) if place[0]])
    parent = manifest
    for step in path[:-1]:
        parent = parent[step]
    move = rng.random()
    if move < 0.15:
        del parent[path[-1]]
    elif move < 0.3:
        parent[path[-1]] = copy.deepcopy(rng.choice(ANYTHING))
    elif move < 0.37 and isinstance(parent, dict):
        parent[rng.choice([path[-1] + "s", path[-1].title(), *STRINGS[:8]])] = parent.pop(path[-1])
    elif isinstance(value, list) and value:
        value.append(copy.deepcopy(rng.choice(value)))
    elif isinstance(value, dict) and "properties" in schema:
        name = rng.choice([name for name in schema["properties"] if name not in ("namespace", "managedFields")])
        value[name], path = invented(rng, schema["properties"][name]), (*path, name)
    else:
        parent[path[-1]] = invented(rng, schema)
    return manifest, path
