from tests.checks.test_admission_expressions import ACCEPTED, REFUSED
from tests.peers.test_api_server import refusal


def test_the_server_takes_the_expressions_that_we_take(plane):
    assert [reason for manifest in ACCEPTED if (reason := refusal(plane, manifest))] == []


def test_the_server_blames_the_expressions_that_we_refuse(plane):
    assert [manifest for manifest, *_ in REFUSED if "xpression: Invalid" not in (refusal(plane, manifest) or "")] == []
