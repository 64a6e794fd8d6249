"""Several commands in one folder. README.md explains the keys of a step."""

import json

from tests.recorded.loading import each_case, strict

STEP_KEYS = set(
    "write copy remove run exit says never equals object objects holds finds exists missing unchanged".split()
)


@each_case(
    "placement.yaml",
    "clusters.yaml",
    "authors.yaml",
    "lint.yaml",
    "fleet.yaml",
    "field.yaml",
    "defaults.yaml",
    "authoring.yaml",
    "references.yaml",
)
def test_scenario(project, case):
    project.write(case.get("files", {}))
    piped = ""
    for step in case["steps"]:
        assert step.keys() <= STEP_KEYS
        change_files(project, step)
        before = watched_files(project, step)
        status = step.get("exit", 0)

        done = project.run(step["run"], (1, 2) if status == "fails" else status, piped)

        assert_text(step, done.stdout + done.stderr)
        assert_data(step, done.stdout)
        assert [path for path in step.get("exists", []) if not (project.folder / path).exists()] == []
        assert [path for path in step.get("missing", []) if (project.folder / path).exists()] == []
        for path, texts in step.get("holds", {}).items():
            assert_text({"says": texts}, (project.folder / path).read_text())
        assert watched_files(project, step) == before
        piped = done.stdout


def change_files(project, step):
    project.write(step.get("write", {}))
    for source, target in step.get("copy", {}).items():
        project.write({target: (project.folder / source).read_bytes()})
    for path in step.get("remove", []):
        (project.folder / path).unlink()


def watched_files(project, step):
    if "unchanged" not in step:
        return {}
    folder = project.folder / step["unchanged"]
    return {name: (content, (folder / name).stat().st_mtime_ns) for name, content in project.tree(folder).items()}


def assert_text(step, said):
    for words in step.get("says", []):
        assert words in said
    for words in step.get("never", []):
        assert words not in said


def assert_data(step, stdout):
    if "finds" in step:
        findings = json.loads(stdout)["findings"]
        assert bool(findings) == bool(step["finds"]), findings
        for wanted in step["finds"]:
            assert wanted in [{key: finding[key] for key in wanted} for finding in findings]
    if "objects" in step:
        made = [f"{item['kind']}/{item['metadata']['name']}" for item in json.loads(stdout)["items"]]
        assert sorted(made) == sorted(step["objects"])
    for path, expected in step.get("equals", {}).items():
        data = json.loads(stdout)
        if "object" in step:
            [data] = [item for item in data["items"] if f"{item['kind']}/{item['metadata']['name']}" == step["object"]]
        assert strict(value_at(data, path)) == strict(expected), path


def value_at(data, path):
    """None where a map lacks the key."""
    for key in path.split(".") if path else []:
        if data is None:
            break
        data = data[int(key)] if isinstance(data, list) else data.get(key)
    return data
