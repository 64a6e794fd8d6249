"""Comparisons with the real tools. `make test-peers` installs them."""

import os

import pytest

from tests.peers.control_plane import ControlPlane


@pytest.fixture(autouse=True)
def no_real_cluster(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("KUBECONFIG", os.devnull)
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"HELM_{name}_HOME", str(tmp_path_factory.getbasetemp() / "helm" / name))


@pytest.fixture(scope="module")
def plane():
    with ControlPlane() as running:
        yield running
