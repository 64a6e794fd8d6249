import pytest

from tests.templates.test_app_jobs import MIGRATE, made

pytestmark = pytest.mark.filterwarnings("ignore::templater.TemplaterWarning")
PORTS = {"ports": {"metrics": 9090, "http": 8080}}
RULES = [{"ports": [{"port": 53}]}]


@pytest.mark.parametrize(
    ("values", "number"), [({}, 8080), ({"route": {"port": "metrics"}}, 9090), ({"service": {"port": 80}}, 80)]
)
def test_the_route_leads_to_the_services_number_for_its_port(values, number):
    [route] = made("HTTPRoute", PORTS, {"route": {"parentRefs": [{"name": "public"}]}}, values)

    assert route["spec"]["rules"][0]["backendRefs"] == [{"name": "web", "port": number}]


@pytest.mark.parametrize(
    ("ports", "endpoint"), [({"web": 80}, {"port": "web"}), ([{"containerPort": 80}], {"targetPort": 80})]
)
def test_the_monitor_names_its_port_if_it_can(ports, endpoint):
    [monitor] = made("ServiceMonitor", {"ports": ports, "serviceMonitor": {"port": 80}})

    assert monitor["spec"]["endpoints"] == [endpoint]


def test_the_monitor_passes_over_further_services():
    values = PORTS | {"serviceMonitor": {"port": "metrics"}, "services": {"outer": {"ports": ["metrics"]}}}

    [unwanted] = made("ServiceMonitor", values)[0]["spec"]["selector"]["matchExpressions"]

    assert unwanted["operator"] == "DoesNotExist"
    assert [unwanted["key"] in item["metadata"]["labels"] for item in made("Service", values)] == [False, True]


def test_a_further_service_has_only_the_ports_that_it_names_which_may_be_a_sidecars():
    values = {"sidecars": {"a": {"image": "a", "ports": {"tls": 443}}}, "services": {"outer": {"ports": ["tls"]}}}

    _, outer = made("Service", PORTS, values)

    assert outer["metadata"]["name"] == "web-outer"
    assert outer["spec"]["ports"] == [{"name": "tls", "port": 443, "targetPort": "tls"}]


@pytest.mark.parametrize(
    ("policy", "specs"),
    [
        ({}, []),
        ({"ingress": []}, [{"policyTypes": ["Ingress"]}]),
        ({"egress": []}, [{"policyTypes": ["Egress"]}]),
        ({"egress": [], "ingress": RULES}, [{"policyTypes": ["Ingress", "Egress"], "ingress": RULES}]),
    ],
)
def test_an_empty_direction_allows_nothing_and_an_unset_one_is_left_alone(policy, specs):
    selector = {"podSelector": {"matchLabels": {"app.kubernetes.io/name": "web"}}}

    policies = made("NetworkPolicy", {"networkPolicy": policy})

    assert [item["spec"] for item in policies] == [selector | spec for spec in specs]


def test_jobs_get_the_same_way_out_and_no_way_in():
    _, policy = made("NetworkPolicy", MIGRATE, {"networkPolicy": {"ingress": RULES, "egress": RULES}})

    assert policy["spec"] == {
        "podSelector": {"matchLabels": {"templater/job-of": "web"}},
        "policyTypes": ["Ingress", "Egress"],
        "egress": RULES,
    }
