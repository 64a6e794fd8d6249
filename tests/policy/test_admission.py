import pytest

import templater
from tests.support import IMAGE, ROOT, admission_policy, applying, json_patching, pod, workload

SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"password": "hunter2"}}


def denials(project, objects, *validations, **spec):
    project.write({"policy.yaml": admission_policy(validations=list(validations), **spec)})
    return [item for item in templater.check(objects, policies="policy.yaml") if item.rule.startswith("policy/")]


def mutated(project, manifest, *mutations, status=0, **spec):
    project.write({"policy.yaml": admission_policy(mutations=list(mutations), **spec), "in.yaml": manifest})
    done = project.run("mutate in.yaml --policy policy.yaml --format json", status)
    return done.stderr if status else project.json("mutate in.yaml --policy policy.yaml")["items"][0]


def test_a_denial_names_the_values_line_and_the_policys(project):
    project.write({"v.yaml": "replicas: 2\nimage:\n  repository: web\n  tag: latest\n"})

    said = project.run(f"render web builtin:app -f v.yaml --policy {ROOT}/policies/pinned-images.yaml", 1).stderr

    assert said.startswith("v.yaml:")
    assert "containers[0].image: pin each image" in said
    assert "pinned-images.yaml:13" in said


def test_a_denial_blames_the_item_that_breaks_the_rule(project):
    two = pod("a", containers=[{"name": "a", "image": "good"}, {"name": "b", "image": "bad"}])

    [denial] = denials(project, [two], {"expression": "object.spec.containers.all(c, c.image == 'good')"})

    assert denial.field == "spec.containers[1].image"
    assert denial.message == "failed expression: object.spec.containers.all(c, c.image == 'good')"


@pytest.mark.parametrize(
    "validation",
    [
        {"expression": "false", "messageExpression": "'is ' + string(base64.decode(object.data.password + 'A'))"},
        {"expression": "false", "messageExpression": "'is ' + object.data.password"},
        {"expression": "false", "messageExpression": "'is ' + variables.password"},
        {"expression": "int(variables.password) > 0"},
        {"expression": "{'a': true}[variables.password]"},
    ],
)
def test_no_message_shows_a_secrets_data(project, validation):
    variables = [{"name": "password", "expression": "object.data.password"}]

    [denial] = denials(project, [SECRET], validation, variables=variables)

    assert "hunter2" not in str(denial)
    assert "aHVudGVyMg" not in str(denial)


def test_a_message_expression_may_name_a_secret_and_its_keys(project):
    message = "object.metadata.name + ' has ' + object.data.map(key, key).join()"

    assert (
        denials(project, [SECRET], {"expression": "false", "messageExpression": message})[0].message == "s has password"
    )


@pytest.mark.parametrize(
    "expression",
    [
        "variables.second.hasValue() && variables.fine",
        "oldObject == null && !has(oldObject.spec) && oldObject.?spec.?a.orValue(1) == 1",
        "object.metadata.name.orValue('b') == 'a' && [1].orValue([]).size() == 1 && (1 + 1).orValue(0) == 2",
        "object.metadata.?labels[?'x'].orValue('y').orValue('z') == 'y'",
        ".variables.fine && !has(.oldObject.spec) && .object.spec.containers.map(c, .c.name) == ['app']",
        "true || 'text'[0].orValue(true)",
        "[1].all(object, .object == 1) && .Object{a: 1}.a == 1",
        "object.spec.containers.all(resource, resource.name == 'app')",
        "'Object{a: 1}' == 'Object' + '{a: 1}' // time.now",
        "{'q': 1, 'w': 2, 'e': 3, 'r': 4, 't': 5}.filter(key, true).map(key, key).join() == 'eqrtw'",
        "request.resource.resource == 'pods' && namespaceObject.metadata.name == 'default'",
        "has(variables.fine) && variables.?fine.orValue(false) && variables.?first.hasValue()",
        "!has(params.data) && params.?data.orValue(1) == 1 && has(namespaceObject.metadata)",
        "isImage('a.io:5000/web:1') && !isImage('A B') && image('nginx').identifier() == 'latest'",
        "json.unmarshal('[1]')[0] == 1 && yaml.parse('a: b').a == 'b' && md5('a').startsWith('0cc175b9')",
        "math.round(1.25, 1) == 1.3 && math.round(1.5) == 2.0 && exceptions.allowedImages == []",
        "listObjToMap([{'a': 'x'}], [{'b': 'y'}], 'a', 'b') == {'x': 'y'}",
        "image('nginx').registry() == 'index.docker.io' && image('a.io/b/c:1').repository() == 'b/c'",
    ],
)
def test_what_holds(project, expression):
    definitions = {"broken": "object.nothing", "first": "object.?spec", "second": "variables.first", "fine": "true"}
    variables = [{"name": name, "expression": text} for name, text in definitions.items()]

    assert denials(project, [pod("a")], {"expression": expression}, variables=variables) == []


@pytest.mark.parametrize(
    ("expression", "named"),
    [
        ("resource.Get('v1', 'pods', 'a', 'b') != null", "resource.Get is not supported"),
        ("http.Get('a').ok", "http.Get is not supported"),
        ("time.now() > timestamp(0)", "time.now is not supported"),
        ("authorizer.group('').allowed()", "authorizer.group is not supported"),
        ("request.userInfo.username == 'a'", "request.userInfo is not supported"),
        ("nonsense(object)", "uses nonsense"),
        ("variables.missing", "reads variables.missing"),
        ("object.spec.(", "is not valid CEL"),
    ],
)
def test_what_cannot_run_is_refused_at_its_line(project, expression, named):
    with pytest.raises(templater.TemplaterError, match=named) as raised:
        denials(project, [], {"expression": expression})

    assert raised.value.at.file == "policy.yaml"


def test_a_policy_without_its_binding_and_the_reverse(project):
    policy, binding = admission_policy(validations=[{"expression": "false"}])
    project.write({"policy.yaml": [policy, binding | {"spec": binding["spec"] | {"policyName": "huose"}}]})

    findings = templater.check([pod("a")], policies="policy.yaml")

    assert [(item.rule, item.hint) for item in findings] == [
        ("policy/unbound", "add a ValidatingAdmissionPolicyBinding"),
        ("policy/unbound", "did you mean house?"),
    ]


def test_a_policy_among_the_objects_applies_to_nothing():
    findings = templater.check([pod("a"), *admission_policy(validations=[{"expression": "false"}])])

    assert findings == []


def test_policies_see_a_namespace_that_another_release_makes(project):
    rule = {"expression": "namespaceObject.metadata.annotations.team == 'shop'"}
    releases = {"web": {"chart": "builtin:app", "namespace": "a", "set": IMAGE}, "base": {"manifests": "base.yaml"}}
    project.write(
        {
            "fleet.yaml": {"policies": ["policy.yaml"], "environments": {"prod": {}}, "releases": releases},
            "policy.yaml": admission_policy("deployments", validations=[rule]),
        }
    )
    for team, status in (("shop", 0), ("other", 1)):
        metadata = {"name": "a", "annotations": {"team": team}}
        project.write({"base.yaml": {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}})

        assert ("[policy/denied]" in project.run("build", status).stderr) == bool(status)


def test_a_patch_sees_defaults_and_writes_none(project):
    container = {"name": "app", "image": "a", "ports": [{"containerPort": 80}]}
    original = workload(replicas=None, containers=[container])
    del original["spec"]["replicas"]
    patches = [
        "{op: 'replace', path: '/spec/replicas', value: object.spec.replicas + 1}",
        "{op: 'add', path: '/spec/template/spec/securityContext/runAsUser', value: 1}",
        "{op: 'remove', path: '/spec/revisionHistoryLimit'}",
        "{op: 'add', path: '/spec/template/spec/containers', value: object.spec.template.spec.containers}",
    ]

    result = mutated(project, original, json_patching(*patches))

    assert result == workload(replicas=2, containers=[container], securityContext={"runAsUser": 1})


def test_a_failed_test_drops_its_patch_and_a_missing_parent_denies(project):
    label = "{op: 'add', path: '/metadata/annotations/a', value: 'b'}"

    assert mutated(project, pod("a"), json_patching("{op: 'test', path: '/kind', value: 'Job'}", label)) == pod("a")
    assert "cannot add /metadata/annotations/a" in mutated(project, pod("a"), json_patching(label), status=1)


def test_an_apply_configuration_may_not_name_what_is_atomic(project):
    patch = applying("Object{spec: Object.spec{tolerations: [Object.spec.tolerations{key: 'a'}]}}")

    assert "names spec.tolerations, which only a JSONPatch" in mutated(project, pod("a"), patch, status=1)


def test_new_keys_come_in_the_order_of_the_expression(project):
    keys = list("zebra")
    patch = applying(f"Object{{metadata: Object.metadata{{annotations: {dict.fromkeys(keys, 'x')}}}}}")

    assert list(mutated(project, pod("a"), patch)["metadata"]["annotations"]) == keys


@pytest.mark.parametrize(("again", "expected"), [("Never", "no"), ("IfNeeded", "yes")])
def test_a_policy_may_ask_for_a_second_turn(project, again, expected):
    def labelling(key, value):
        return [applying(f"Object{{metadata: Object.metadata{{labels: {{'{key}': {value}}}}}}}")]

    first = admission_policy(
        mutations=labelling("copy", "object.metadata.?labels.?late.orValue('no')"), reinvocationPolicy=again
    )
    project.write({"1.yaml": first, "2.yaml": admission_policy(name="b", mutations=labelling("late", "'yes'"))})
    project.write({"in.yaml": pod("a")})

    [result] = project.json("mutate in.yaml --policy 1.yaml --policy 2.yaml")["items"]

    assert result["metadata"]["labels"]["copy"] == expected


def test_autogen_puts_a_json_patch_on_the_pod_template(project):
    [policy] = admission_policy(
        kyverno=True,
        mutations=[json_patching("{op: 'add', path: '/spec/hostname', value: object.spec.dnsPolicy.lowerAscii()}")],
    )
    project.write({"policy.yaml": policy, "in.yaml": workload()})

    assert project.json("mutate in.yaml --policy policy.yaml")["items"] == [workload(hostname="clusterfirst")]


@pytest.mark.parametrize(
    ("written", "seen"),
    [(1, "1"), (0.5, "500m"), ("2000m", "2"), ("1024Mi", "1Gi"), ("1.5Gi", "1536Mi"), (1000, "1k"), ("12e3", "12e3")],
)
def test_a_quantity_is_seen_as_the_server_writes_it(project, written, seen):
    limited = pod("a", containers=[{"name": "a", "image": "a", "resources": {"limits": {"cpu": written}}}])
    rule = {"expression": f"object.spec.containers[0].resources.limits.cpu == '{seen}'"}

    assert denials(project, [limited], rule) == []


def test_a_null_in_a_custom_resource_is_there_and_has_no_fields(project):
    custom = {"apiVersion": "a.io/v1", "kind": "Site", "metadata": {"name": "a"}, "spec": {"tls": None}}
    rules = ["object.spec.tls == null", "!object.spec.?tls.?insecure.orValue(false)"]

    assert denials(project, [custom], *({"expression": rule} for rule in rules)) == []


def test_kyvernos_patch_may_need_a_parent_that_the_server_adds(project):
    patch = json_patching("{op: 'add', path: '/spec/securityContext/runAsUser', value: 1}")

    assert mutated(project, pod("a"), patch, kyverno=True) == pod("a", securityContext={"runAsUser": 1})


def test_string_data_does_not_undo_a_patch_of_a_secrets_data(project):
    secret = SECRET | {"stringData": {"password": "hunter2", "user": "a"}}

    result = mutated(project, secret, json_patching("{op: 'remove', path: '/data/password'}"))

    assert result["data"] == {"user": "YQ=="}
    assert "stringData" not in result


def test_a_failed_patch_does_not_show_a_secret_that_the_object_holds(project):
    holder = {"apiVersion": "a.io/v1", "kind": "Object", "metadata": {"name": "a"}, "spec": SECRET}
    patch = json_patching("{op: 'remove', path: '/' + object.spec.stringData.password}")

    assert "does not fit the object" in mutated(project, holder, patch, status=1)


@pytest.mark.parametrize(
    ("groups", "resource", "hints"),
    [
        (["apps"], "deployment", ["did you mean deployments?"]),
        (["networking.k8s.io"], "Ingress", ["did you mean ingresses?"]),
        ([""], "deployments", ['it is in the group "apps"']),
        (["apps/v1"], "deployments", ['it is in the group "apps"']),
        (["apps"], "pods/exec", ['it is in the group ""']),
        (["", "apps"], "deployments/scale", []),
        (["serving.knative.dev"], "services", []),
        (["*"], "deployment", []),
        (["apps"], "*", []),
    ],
)
def test_a_resource_that_its_groups_lack_is_a_warning(project, groups, resource, hints):
    rule = {"apiGroups": groups, "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [resource]}

    found = denials(project, [pod("a")], {"expression": "true"}, matchConstraints={"resourceRules": [rule]})

    assert [(item.rule, item.hint) for item in found] == [("policy/unknown-kind", hint) for hint in hints]


def test_a_workload_whose_pods_would_be_refused_gets_a_warning(project):
    rule = admission_policy("pods", validations=[{"expression": "has(object.spec.hostname)", "message": "name it"}])
    mending = admission_policy("pods", mutations=[json_patching("{op: 'add', path: '/spec/hostname', value: 'a'}")])
    project.write({"rule.yaml": rule, "mending.yaml": mending})

    [warning] = templater.check([workload()], policies="rule.yaml")

    assert (warning.rule, warning.object) == ("policy/warned", "Deployment/web")
    assert (warning.field, warning.message) == ("spec.template.spec", "its pods would be refused: name it")
    assert templater.check([workload()], policies=["rule.yaml", "mending.yaml"]) == []


@pytest.mark.parametrize(("name", "denied"), [("a", False), ("banned-59", True)])
def test_an_expression_may_read_many_variables(project, name, denied):
    definitions = {
        "name": "object.metadata.name",
        "verb": "request.operation",
        "broken": "object.nothing",
        **{f"ok{number}": f"variables.name != 'banned-{number}'" for number in range(60)},
    }
    variables = [{"name": key, "expression": text} for key, text in definitions.items()]
    tests = [
        *(f"variables.ok{number}" for number in range(60)),
        "(true || variables.broken)",
        "[1].all(request, variables.verb == 'CREATE')",
    ]

    assert bool(denials(project, [pod(name)], {"expression": " && ".join(tests)}, variables=variables)) == denied


def test_an_object_too_malformed_for_defaults_is_seen_as_written(project):
    marking = json_patching("{op: 'add', path: '/metadata/labels', value: {'first': object.spec.containers[0]}}")
    project.write({"policy.yaml": admission_policy(mutations=[marking]), "in.yaml": pod("a", containers=["web"])})

    [made] = project.json("mutate in.yaml --policy policy.yaml --no-check")["items"]

    assert made["metadata"]["labels"] == {"first": "web"}
