from tests.checks.test_related_fields import ACCEPTED, REFUSED
from tests.peers.test_api_server import refusal


def test_the_server_gives_the_verdicts_that_we_expect(plane):
    assert [reason for manifest in ACCEPTED if (reason := refusal(plane, manifest))] == []
    assert [manifest for manifest, _ in REFUSED if not refusal(plane, manifest)] == []
