import os

from tests.support import CHART

QUOTING_HELM = """\
#!/bin/sh
[ "$1" = template ] || { echo v4.2.0; exit; }
echo 'Error: the token "hunter-two" is refused' >&2
exit 1
"""


def test_a_value_that_helm_quotes_in_its_error_is_hidden(project):
    release = {"helm": "chart", "set": {"auth": {"tokens": ["hunter-two"]}}}
    project.write({"fleet.yaml": {"environments": {"prod": {}}, "releases": {"db": release}}})
    project.write({"chart/Chart.yaml": CHART, "bin/helm": QUOTING_HELM})
    (project.folder / "bin/helm").chmod(0o755)

    said = project.run("build", 2, env={"PATH": f"{project.folder}/bin{os.pathsep}{os.environ['PATH']}"}).stderr

    assert "is refused" in said
    assert "hunter-two" not in said
