"""What the toolkit macros do beyond the example above each of them."""

import re

import pytest
import yaml

import templater
from tests.support import HOST, PREFERRED, REQUIRED, ROOT
from tests.templates.mistakes import values_mistake

IMAGES = {"images": {"tags": {"dep_check": "check:1"}, "pull_policy": "Always", "local_registry": {"active": False}}}


def result(project, call, values):
    return project.spec(f"a: {{{{ toolkit.{call} }}}}\nb: 1", yaml.safe_dump(values)).get("a")


def database(**fields):
    usual = {
        "hosts": {"default": "db"},
        "port": {"sql": {"default": 3306}},
        "auth": {"a": {"username": "u", "password": "p"}},
    }
    return {"endpoints": {"cluster_domain_suffix": "local", "oslo_db": usual | fields}}


def test_the_manual_lists_every_macro_and_each_has_one_file():
    names = [path.stem for path in (ROOT / "templates/macros/toolkit").rglob("[a-z]*.j2")]
    listed = set(re.findall(r"`(\w+)[(`]", (ROOT / "docs/toolkit.md").read_text()))

    assert len(names) == len(set(names))
    assert set(names) - listed == set()


@pytest.mark.parametrize(
    ("call", "fields", "expected"),
    [
        ("hostname_short_endpoint_lookup('oslo-db', 'x')", {"hosts": {"default": "10.0.0.7"}}, "oslo-db"),
        ("hostname_short_endpoint_lookup('oslo-db', 'x')", {"hosts": {"x": {"host": "a.b.c.d"}}}, "a.b.c.d"),
        (
            "service_name_endpoint_with_namespace_lookup('oslo-db', 'x')",
            {"hosts": {"default": "10.0.0.7"}, "namespace": "data"},
            "data:oslo_db",
        ),
        (
            "endpoint_host_lookup('oslo_db', 'x')",
            {"host_fqdn_override": {"x": {"tls": {"crt": "c"}}, "default": {"host": "example.com"}}},
            "example.com",
        ),
        ("host_list('oslo_db', 'x')", {"host_fqdn_override": {"x": "db"}}, {"hosts": ["db", "db.default"]}),
        ("keystone_endpoint_path_lookup('oslo_db', 'x', 'sql')", {"path": {"default": None}}, ""),
        (
            "authenticated_transport_endpoint_uri_lookup('oslo_db', 'x', 'a', 'sql')",
            {"statefulset": {"name": "db", "replicas": 2}, "host_fqdn_override": {"default": "example.com"}},
            "http://u:p@example.com:3306",
        ),
    ],
)
def test_endpoint_lookups(project, call, fields, expected):
    assert result(project, call, database(**fields)) == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("join_list_with_comma(none)", ""),
        ("join_list_with_prefix('-', [])", ""),
        ("to_ini(none)", ""),
        ("to_ini({'a': {'b': 1, 'B': 2}, 'Z': {}})", "[Z]\n[a]\nB = 2\nb = 1\n"),
        ("to_oslo_conf({'a': {'b': {'type': 'csv', 'values': [1, 2]}, 'c': false}})", "[a]\nb = 1,2\nc = false\n"),
        ("to_k8s_env_vars({})", None),
        ("tls_volume(enabled=false, name=none)", None),
        ("service_params({'node_port': {'enabled': false}})", None),
        ("custom_pod_annotations('api')", None),
        (
            "keystone_user_create_env_vars('s', extra_vars=[{'name': 'A', 'value': 0}]) | last",
            {"name": "A", "value": "0"},
        ),
    ],
)
def test_calls_that_need_no_values(project, call, expected):
    assert result(project, call, {}) == expected


@pytest.mark.parametrize(
    ("call", "values", "words"),
    [
        ("endpoint_port_lookup('oslo_db', 'x', 'sql')", database(port={"sql": {"default": "80"}}), "needs a number"),
        ("endpoint_host_lookup('oslo_db', 'x')", database(hosts={"public": "db"}), "has no host"),
        ("endpoint_token_lookup('oslo_db', 'a')", database(), "auth.a.token is not set"),
        (
            "host_and_port_endpoint_uri_lookup('oslo_db', 'x', 'sql')",
            database(statefulset={"name": "db", "replicas": 0}),
            "no pod",
        ),
        ("comma_joined_service_list(values.s)", database() | {"s": [{"service": "olso_db"}]}, "did you mean oslo_db?"),
        ("to_oslo_conf(values.c)", {"c": {"a": {"b": {"type": "multistrng"}}}}, "did you mean multistring?"),
        ("to_ini(values.c)", {"c": {"a": {"b": {"c": 1}}}}, "b cannot be a map"),
        ("custom_pod_annotations('a')", {"annotations": {"pod": {"a": {"port": 80}}}}, "must be a string"),
        ("keystone_openrc_env_vars('s')", {"identity": {"openrc": {"extra_vars": [{"vaule": 1}]}}}, "mean value?"),
        ("entrypoint_init_container('a')", IMAGES | {"dependencies": {"static": {"a": {"jobs": "b"}}}}, "be a list"),
        (
            "upgrades_daemonset('a')",
            {"pod": {"lifecycle": {"upgrades": {"daemonsets": {"a": {"enabled": True}}}}}},
            "min_ready_seconds is not set",
        ),
    ],
)
def test_a_blank_or_broken_field_is_blamed_on_the_values_file(project, call, values, words):
    assert words in values_mistake(project, f"toolkit.{call}", values)


def test_a_config_file_spells_booleans_and_numbers_as_helm_does(project):
    values = "conf: {a: {b: True, c: 1.0, d: 1048576000, e: '1.10', f: [no, 0.50]}}"

    text = project.spec("a: {{ toolkit.to_oslo_conf(values.conf) }}", values)["a"]

    assert text == "[a]\nb = true\nc = 1\nd = 1048576000\ne = 1.10\nf = false,0.5\n"


WAITING = """
images: {tags: {dep_check: "check:1"}, pull_policy: Always, local_registry: {active: true, exclude: [dep_check]}}
manifests: {job_rabbit_init: true, job_ks_user: false}
pod: {security_context: {kubernetes_entrypoint: {container: {kubernetes_entrypoint: {readOnlyRootFilesystem: false}}}}}
endpoints: {db: {hosts: {default: db}}, registry: {namespace: a, hosts: {default: registry}}}
dependencies:
  static:
    api:
      jobs: [nova-db-sync, nova-ks-user]
      services: [{service: db, endpoint: internal}]
      custom_resources: [{apiVersion: example.com/v1, kind: Queue, name: q}]
  dynamic:
    job_rabbit_init: {api: {jobs: [nova-rabbit-init]}}
    common:
      local_image_registry:
        jobs: [nova-image-repo-sync]
        services: [{endpoint: internal, service: db}, {service: registry, endpoint: node}]
"""


def test_the_init_container_waits_for_each_dependency_once_and_for_no_job_that_is_off(project):
    [container] = result(project, "entrypoint_init_container('api', [])", yaml.safe_load(WAITING))
    env = {entry["name"]: entry.get("value") for entry in container["env"]}

    assert env["DEPENDENCY_SERVICE"] == "default:db,a:registry"
    assert env["DEPENDENCY_JOBS"] == "nova-db-sync,nova-image-repo-sync,nova-rabbit-init"
    assert yaml.safe_load(env["DEPENDENCY_CUSTOM_RESOURCE"])[0]["namespace"] == "default"
    assert container["securityContext"] == {
        "runAsUser": 65534,
        "readOnlyRootFilesystem": False,
        "allowPrivilegeEscalation": False,
    }


def test_each_namespace_gets_a_role_for_what_is_awaited_there(project):
    objects = result(project, "pod_rbac_serviceaccount('api', 'nova')", yaml.safe_load(WAITING))
    services = ["services", "endpoints", "endpointslices"]

    assert [
        (item["metadata"]["namespace"], [rule["resources"] for rule in item["rules"]])
        for item in objects
        if item["kind"] == "Role"
    ] == [("a", [services]), ("default", [[*services, "jobs", "pods"], ["queues"]])]


def test_a_service_without_an_endpoint_is_readable_in_the_releases_namespace(project):
    values = {"dependencies": {"static": {"api": {"services": [{"service": "placement"}]}}}}

    role = result(project, "pod_rbac_serviceaccount('api', 'nova') | last", values)

    assert (role["kind"], role["metadata"]["namespace"]) == ("Role", "default")


def anti_affinities(project, template, **entries):
    defaults = {"type": {"default": PREFERRED}, "topologyKey": {"default": HOST}}
    project.write({"prod.yaml": {"pod": {"affinity": {"anti": entries}}}})
    return project.spec(template, yaml.safe_dump({"pod": {"affinity": {"anti": defaults}}}), "prod.yaml")


@pytest.mark.parametrize(
    ("entries", "meant"),
    [
        ({"type": {"sever": REQUIRED}}, "server"),
        ({"type": {"server": PREFERRED, "sever": REQUIRED}}, "server"),
        ({"topologyKey": {"Server": "rack"}}, "server"),
        ({"weight": {"default": 1, "defualt": 5}}, "default"),
    ],
)
def test_a_misspelt_component_is_an_error(project, entries, meant):
    with pytest.raises(templater.TemplaterError) as caught:
        anti_affinities(project, "a: {{ toolkit.pod_anti_affinity('shop', 'server') }}", **entries)

    assert (caught.value.file, caught.value.hint) == ("prod.yaml", f"did you mean {meant}?")


@pytest.mark.parametrize(
    ("key", "rest"),
    [
        ("ovsdb_nb", ""),
        ("conductor", ""),
        ("ovsdb-sb", "b: {{ toolkit.pod_anti_affinity('ovn', 'ovsdb-' ~ 'sb') }}"),
        ("ovsdb-sb", "b: {{ toolkit.pod_anti_affinity('ovn', 'ovsdb-sb') if false }}"),
    ],
)
def test_another_component_or_another_separator_is_no_slip(project, key, rest):
    template = "a: {{ toolkit.pod_anti_affinity('ovn', 'ovsdb-nb') }}\n" + rest

    assert list(anti_affinities(project, template, type={key: REQUIRED})["a"]["podAntiAffinity"]) == [PREFERRED]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("'v1.2' is matching('[0-9][.][0-9]')", True),
        ("'v1.2' is matching('^[0-9]')", False),
        ("none is matching('')", False),
        ("['a1', 'b', 2] | select('matching', '[0-9]')", ["a1", 2]),
        ("{'b': [{'d': 1, 'c': 2}], 'a': 3} | to_yaml(sort_keys=true)", "a: 3\nb:\n  - c: 2\n    d: 1\n"),
        ("{'b': 1, 'a': 2} | to_yaml", "b: 1\na: 2\n"),
        ("'p@s/s:w+ é~' | url_escape", "p%40s%2Fs%3Aw%2B%20%C3%A9~"),
    ],
)
def test_the_filters_and_tests_that_ported_charts_need(project, expression, expected):
    assert project.spec(f"a: {{{{ {expression} }}}}")["a"] == expected
