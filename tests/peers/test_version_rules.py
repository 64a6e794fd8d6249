import pytest

from templater.checks.api.gates import Gate, gates_of
from templater.kube.schemas import bundled_versions
from tests.checks.test_version_rules import STORABLE, TOO_LARGE, cases_of
from tests.peers.control_plane import ApiError, ControlPlane
from tests.peers.test_api_server import refusal

NOT_IN_1_34 = {Gate.RESTART_ALL, Gate.SUSPENDED_JOB_RESOURCES}


@pytest.mark.parametrize("version", bundled_versions())
def test_the_server_agrees_when_it_has_the_gates_of_a_version(version):
    gates = {gate: gate in gates_of(version) for gate in set(Gate) - NOT_IN_1_34}

    with ControlPlane(scheduler=False, gates=gates) as server:
        verdicts = [(manifest, field, refusal(server, manifest)) for manifest, field in cases_of(version)]

    assert [(manifest, reason) for manifest, field, reason in verdicts if bool(field) != bool(reason)] == []


def test_etcd_stores_what_we_say_that_it_does(plane):
    with pytest.raises(ApiError, match="request is too large"):
        plane.create(TOO_LARGE)
    plane.create(STORABLE)
