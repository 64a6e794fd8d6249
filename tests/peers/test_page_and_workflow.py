import os
import re
import subprocess

import pytest

from tests.support import ROOT, workload

CHROMIUM = (
    "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1300,900 --dump-dom"
).split()
PROBE = """<script>
document.querySelector("button").click();
const nodes = [...document.querySelectorAll(".node")].map(node => node.getBoundingClientRect());
document.title = [
  nodes.length,
  document.querySelectorAll(".zones .pod.picked").length,
  nodes.every(box => box.width >= 16 && box.right <= innerWidth && box.bottom <= innerHeight),
  performance.getEntriesByType("resource").length,
].join(" ");
</script>"""


@pytest.mark.parametrize("count", [3, 1000])
def test_page_shows_every_node_on_one_screen_and_picks_out_a_workload(project, count):
    sketch = {"pools": [{"count": count, "zones": ["a", "b", "c"], "cpu": 4, "memory": "8Gi"}]}
    project.write({"nodes.yaml": sketch, "all.yaml": [workload("web", count), workload("db", 2)]})
    project.write({"plan.html": project.run("plan all.yaml --nodes nodes.yaml --format html").stdout + PROBE})

    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [
        *CHROMIUM,
        *as_root,
        f"--user-data-dir={project.folder}/profile",
        (project.folder / "plan.html").as_uri(),
    ]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout

    assert re.search("<title>(.*)</title>", page)[1] == f"{count} {count} true 0"


@pytest.mark.parametrize(
    "workflow",
    [ROOT / "integrations/github-workflow.yaml", *sorted((ROOT / ".github/workflows").iterdir())],
    ids=lambda path: path.name,
)
def test_workflow_passes_actionlint(workflow):
    done = subprocess.run(["actionlint", workflow], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout
