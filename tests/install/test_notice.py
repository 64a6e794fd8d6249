import subprocess
import sys
import zipfile

from tests.support import ROOT


def test_the_wheel_carries_the_schemas_notice_and_licence(tmp_path):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")

    folder = zipfile.Path(wheel, "templater/kube/")

    assert "The Kubernetes Authors" in (folder / "openapi.NOTICE").read_text()
    assert "Version 2.0, January 2004" in (folder / "openapi.LICENSE").read_text()
